"""What a lobby shows. The hub and its clients both validate these, as neither trusts the other."""

import json
from functools import partial
from hashlib import sha256
from typing import Annotated, Final, Self
from unicodedata import normalize

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, FiniteFloat

from channelkit.backend import MAX_AMOUNT, ChannelTerms, Kind, digest
from channelkit.errors import Declined, Violation, printable
from channelkit.hub import codes
from channelkit.hub.signin import HubKey, Key, Signature, is_signed
from channelkit.play.dealing import Deal
from channelkit.plugins import load_backend
from channelkit.protocol.messages import encode
from channelkit.rules import Player

MAX_NAME_LENGTH: Final = 24
MAX_CHAT_LENGTH: Final = 500
_SHOWN_TERMS: Final = 16
_SHOWN_LENGTH: Final = 64


def _one_line(length: int, text: str) -> str:
    line = " ".join(printable(normalize("NFC", text)).split())
    if not line:
        raise ValueError("it is blank")
    if len(line) > length:  # only now, since normalising can lengthen it
        raise ValueError(f"it is over {length} characters")
    return line


def _no_tag(name: str) -> str:
    if "#" in normalize("NFKC", name):
        raise ValueError("# is kept for the tag that follows a name")
    return name


Name = Annotated[str, AfterValidator(partial(_one_line, MAX_NAME_LENGTH)), AfterValidator(_no_tag)]
Line = Annotated[str, AfterValidator(partial(_one_line, MAX_CHAT_LENGTH))]
Shown = Annotated[str, Field(max_length=_SHOWN_LENGTH), AfterValidator(printable)]
Word = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]{1,64}$")]
Token = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
Code = Annotated[str, Field(pattern=r"^[a-z2-7]{4}(-[a-z2-7]{4}){3}$")]
Amount = Annotated[int, Field(ge=0, le=MAX_AMOUNT)]


class Model(BaseModel):
    model_config = ConfigDict(frozen=True)

    def canonical(self, kind: type["Model"]) -> bytes:
        """The fields that `kind` declares, in the one form that is hashed or signed."""
        fields = self.model_dump(mode="json", include=set(kind.model_fields))
        return f"channelkit {kind.__name__} 1\n{json.dumps(fields, sort_keys=True)}".encode()


class Person(Model):
    key: Key
    name: Name

    @property
    def label(self) -> str:
        """Anyone may take any name, so it is shown with the end of the key."""
        return f"{self.name}#{self.key[-6:]}"


class Wish(Model):
    """A match, exactly. Matchmaking pairs equal wishes."""

    game: Word
    backend: Word
    stake: Amount
    terms: Annotated[dict[Shown, Shown], Field(max_length=_SHOWN_TERMS)]
    move_timeout: Amount
    dispute_timeout: Amount
    intent: Hash
    """Covers the rules' program and the terms in full."""

    @staticmethod
    def of(deal: Deal, dispute_timeout: int) -> "Wish":
        terms = list(deal.rules.terms.to_json(deal.terms).items())[:_SHOWN_TERMS]
        return Wish(
            game=deal.name,
            backend=deal.backend.name,
            stake=deal.stake,
            terms={key[:_SHOWN_LENGTH]: str(value)[:_SHOWN_LENGTH] for key, value in terms},
            move_timeout=deal.move_timeout,
            dispute_timeout=dispute_timeout,
            intent=sha256(encode(deal.intent)).hexdigest(),
        )

    @property
    def wish(self) -> str:
        return sha256(self.canonical(Wish)).hexdigest()


class Advert(Wish):
    id: Token
    host: Person
    seat: Player
    """The host's."""
    bot: bool
    spectators: bool
    line: Token
    fingerprint: Token
    code: Code | None
    """Given only by a host who wants to be listed."""


class Offer(Advert):
    seal: Hash
    signature: Signature

    @classmethod
    def signed(cls, advert: Advert, code: str, key: HubKey) -> Self:
        text = advert.canonical(Advert)
        return cls(**dict(advert), seal=codes.seal(code, text), signature=key.sign(text))

    def check(self, code: str | None) -> None:
        """That its host made it and, given a code, that this is the offer of that code."""
        text = self.canonical(Advert)
        sealed = not code or (self.id, self.seal) == (codes.offer_id(code), codes.seal(code, text))
        if not (sealed and is_signed(self.host.key, text, self.signature)):
            raise Declined("this offer is forged: it is not what its host signed")


class Seating(Model):
    channel: Hash
    seat: Player
    player: Person
    game: Word
    spectators: bool


class Claim(Seating):
    """Binds a hub key to a seat. Each of the two keys signs for the other."""

    voucher: Signature
    """By the seat's channel key."""
    signature: Signature
    """By the hub key."""

    def check(self, terms: ChannelTerms, seat: Player) -> None:
        text, backend = self.canonical(Seating), load_backend(terms.domain.backend)
        if backend.name != terms.domain.backend:
            raise Violation("the channel misspells its backend")
        try:
            verify = backend.scheme.verifier(terms.parties[seat].key)
        except ValueError:
            raise Violation("the channel has a malformed key") from None
        if not (
            (self.channel, self.seat) == (terms.id.hex(), seat)
            and verify(digest(Kind.VOUCH, terms.id, 0, text), bytes.fromhex(self.voucher))
            and is_signed(self.player.key, text, self.signature)
        ):
            raise Violation("the claim to this seat is not signed by its player")


class Listing(Model):
    """A match in play. Its id is its channel's."""

    id: Hash
    game: Word
    backend: Word
    players: tuple[Person, Person]
    stakes: tuple[Amount, Amount]
    watchable: bool
    rated: bool


class ChatLine(Model):
    sender: Person
    text: Line
    time: FiniteFloat


class Standing(Model):
    game: Word
    player: Person
    rating: int
    wins: int
    losses: int
