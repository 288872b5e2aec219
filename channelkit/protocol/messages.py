"""What players send each other: one MessagePack array to a frame, its first item the tag."""

from typing import Annotated, Final

from msgspec import DecodeError, Meta, Struct, msgpack

from channelkit.backend.signed import (
    U32,
    Amount,
    Blob,
    Domain,
    GameState,
    Hash,
    Party,
    Signature,
    SignedState,
    Turn,
)
from channelkit.errors import Violation

MAX_MESSAGE_BYTES: Final = 1024 * 1024
MAX_ADVICE_BYTES: Final = 4096
MAX_REASON_LENGTH: Final = 300

Name = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_.-]{1,64}\Z")]
Reason = Annotated[str, Meta(max_length=MAX_REASON_LENGTH)]


class _Tagged(Struct, frozen=True, array_like=True, forbid_unknown_fields=True, gc=False):
    pass


class Move(_Tagged, frozen=True, tag=0):
    """A move, with the result that its sender signs."""

    game: U32
    move: Blob
    turn: Turn
    share_a: Amount
    state: Blob


class Propose(_Tagged, frozen=True, tag=1):
    """A group of games, known by the first one's number. Seat a's are even, seat b's odd."""

    name: Name
    program: Hash
    terms: Blob
    stake: Amount
    games: Annotated[tuple[GameState, ...], Meta(min_length=1)]

    @property
    def number(self) -> int:
        return self.games[0].setup.number

    @property
    def stakes(self) -> tuple[int, int]:
        setups = [game.setup for game in self.games]
        return sum(each.stakes[0] for each in setups), sum(each.stakes[1] for each in setups)


class Accept(_Tagged, frozen=True, tag=2):
    number: U32


class Cancel(_Tagged, frozen=True, tag=3):
    number: U32
    reason: Reason


class Resign(_Tagged, frozen=True, tag=4):
    game: U32


Request = Propose | Accept | Cancel | Resign
Action = Move | Request


class Pass(_Tagged, frozen=True, tag=0):
    epoch: U32
    sequence: Amount
    actions: tuple[Action, ...]
    state_hash: Hash
    signature: Signature


class WantPotato(_Tagged, frozen=True, tag=1):
    epoch: U32
    sequence: Amount


class Advice(_Tagged, frozen=True, tag=2):
    game: U32
    data: Annotated[bytes, Meta(max_length=MAX_ADVICE_BYTES)]


class Close(_Tagged, frozen=True, tag=3):
    epoch: U32
    signature: Signature


class Resume(_Tagged, frozen=True, tag=4):
    epoch: U32
    sequence: Amount
    signature: Signature


class Sync(_Tagged, frozen=True, tag=5):
    """Where the sender stands. Sent on connecting, and whenever the epoch or a flag changes."""

    epoch: U32
    sequence: Amount
    stopped: bool
    resumable: bool
    held: SignedState
    """The newest state that the receiver signed: proof, should the receiver have forgotten it."""


class Confirm(_Tagged, frozen=True, tag=6):
    """The sender's signature on the opening, and their half of the funding."""

    signature: Signature
    endorsement: Blob


class Offer(_Tagged, frozen=True, tag=7):
    """The host's half of a new channel."""

    version: U32
    domain: Domain
    seat: Annotated[int, Meta(ge=0, le=1)]
    party: Party
    guest_deposit: Amount
    dispute_timeout: U32
    intent: Propose | None
    """What the host means to propose, dealt for a channel id of zeros."""


class Join(_Tagged, frozen=True, tag=8):
    party: Party
    funding_deadline: Amount


class Refuse(_Tagged, frozen=True, tag=9):
    reason: Reason


Message = Pass | WantPotato | Advice | Close | Resume | Sync | Confirm | Offer | Join | Refuse

encode: Final = msgpack.Encoder().encode
_decode: Final = msgpack.Decoder(Message).decode


def decode(frame: bytes) -> Message:
    if len(frame) > MAX_MESSAGE_BYTES:
        raise Violation(f"a message of {len(frame)} bytes is over the limit of 1 MiB")
    try:
        message: Message = _decode(frame)
    except (DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Violation(f"malformed message: {str(error)[:200]!r}") from None
    return message
