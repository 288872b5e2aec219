"""The JSON messages between a hub and its clients."""

from typing import Annotated, Final, Literal, TypeVar

from msgspec import DecodeError, msgpack
from pydantic import AfterValidator, Field, TypeAdapter, ValidationError

from channelkit.backend import ChannelTerms
from channelkit.errors import Violation, printable
from channelkit.hub.records import (
    Amount,
    ChatLine,
    Claim,
    Hash,
    Line,
    Listing,
    Model,
    Name,
    Offer,
    Standing,
    Token,
)
from channelkit.hub.signin import Proof

VERSION: Final = 1
CHAT_HISTORY: Final = 50
OFFER_SECONDS: Final = 15
"""An offer lapses unless it is posted again within this time."""
CLAIM_SECONDS: Final = 5
"""A claim lapses unless the other seat is claimed within this time."""
MAX_AVOIDED: Final = 32

Message = TypeVar("Message")


class Asking(Model):
    number: Amount = 0
    """Comes back in the reply."""


class Hello(Asking):
    type: Literal["hello"] = "hello"
    proof: Proof
    name: Name


class Post(Asking):
    type: Literal["post"] = "post"
    offer: Offer


class Seek(Asking):
    """Reserve the oldest listed offer of the same match or, failing that, post this one."""

    type: Literal["seek"] = "seek"
    offer: Offer
    bots: bool
    avoid: Annotated[list[Token], Field(max_length=MAX_AVOIDED)]


class Withdraw(Asking):
    type: Literal["withdraw"] = "withdraw"
    id: Token


class Fetch(Asking):
    type: Literal["fetch"] = "fetch"
    id: Token


class Sit(Asking):
    type: Literal["sit"] = "sit"
    terms: str
    claim: Claim


class Finish(Asking):
    """The channel has settled, so the hub need not wait for its next look at the chain."""

    type: Literal["finish"] = "finish"
    id: Hash


class Say(Asking):
    type: Literal["say"] = "say"
    text: Line


class Challenge(Model):
    type: Literal["challenge"] = "challenge"
    version: int
    challenge: Hash


class Reply(Model):
    type: Literal["reply"] = "reply"
    number: Amount = 0
    refusal: Annotated[str, Field(max_length=500), AfterValidator(printable)] = ""
    offer: Offer | None = None
    opponent: Claim | None = None


class Changes(Model):
    """None stands for an entry that has gone. The first on a connection is the whole lobby."""

    type: Literal["changes"] = "changes"
    offers: dict[Token, Offer | None] = Field(default_factory=dict)
    matches: dict[Hash, Listing | None] = Field(default_factory=dict)
    chat: list[ChatLine] = Field(default_factory=list)
    leaderboard: list[Standing] | None = None


class Curtain(Model):
    """A spectator's first message. Signed passes follow, one to each binary message."""

    type: Literal["curtain"] = "curtain"
    terms: str
    claims: tuple[Claim, Claim]


class Ended(Model):
    type: Literal["ended"] = "ended"
    payouts: tuple[Amount, Amount] | None


Request = Post | Seek | Withdraw | Fetch | Sit | Finish | Say
_BY_TYPE: Final = Field(discriminator="type")
HELLO: Final = TypeAdapter(Hello)
REQUESTS: Final[TypeAdapter[Request]] = TypeAdapter(Annotated[Request, _BY_TYPE])
NOTICES: Final[TypeAdapter[Challenge | Reply | Changes | Curtain | Ended]] = TypeAdapter(
    Annotated[Challenge | Reply | Changes | Curtain | Ended, _BY_TYPE]
)


def read(kind: TypeAdapter[Message], message: bytes | str) -> Message:
    try:
        return kind.validate_json(message)
    except ValidationError as error:
        raise Violation(f"malformed message: {complaint(error)}") from None


def complaint(error: ValidationError) -> str:
    first = error.errors()[0]
    where = ".".join(map(str, first["loc"][-2:]))
    return printable(f"{where}: {first['msg'].removeprefix('Value error, ')}")[:200]


def pack_terms(terms: ChannelTerms) -> str:
    return msgpack.encode(terms).hex()


def unpack_terms(packed: str) -> ChannelTerms:
    try:
        return msgpack.decode(bytes.fromhex(packed), type=ChannelTerms)
    except (DecodeError, ValueError, RecursionError):
        raise Violation("the channel's terms are malformed") from None
