"""What players send the room, and what the room and its steward tell each other."""

from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

from channelkit.ownership import SLOTS, Character
from channelkit.rules import Array, MaxSize, Range, Record, Size, Uint8, Uint32, Uint64
from channelkit_games.pixelland.rules import Item, Tile


class Onboard(Record):
    monster: Uint32


class Walk(Record):
    monster: Uint32
    to: Tile


class Shoot(Record):
    monster: Uint32
    at: Tile


class Equip(Record):
    """Says what its owner has asked of the chain. It counts once the chain shows it."""

    monster: Uint32
    slot: Annotated[int, Range(0, SLOTS - 1)]
    item: Item


class Reply(Record):
    """Whether to stake money on the duel that the arena has arranged."""

    monster: Uint32
    accept: bool


Action: TypeAlias = Onboard | Walk | Shoot | Equip | Reply


class Charter(Record):
    """Where this world's monsters are owned, and what its duels are played for."""

    backend: Annotated[Array[Uint8], MaxSize(32)]
    realm: Annotated[Array[Uint8], MaxSize(32)]
    stake: Uint64
    health: Uint8


class Loot(Record):
    item: Item


class Fight(Record):
    """In seat order. Health and positions are the duel's, and empty until its channel is funded."""

    fighters: tuple[Uint32, Uint32]
    accepted: Annotated[Array[bool], Size(2)] = (False, False)
    health: Annotated[Array[Uint8], MaxSize(2)] = ()
    positions: Annotated[Array[Tile], MaxSize(2)] = ()


class Invitation(Struct, frozen=True):
    """A notice to one fighter: seat 0 hosts under this code, and seat 1 joins."""

    code: str
    seat: Annotated[int, Meta(ge=0, le=1)]
    opponent: str


class Inquiry(Struct, frozen=True):
    """A job: ask the chain about an action."""

    member: int
    key: str
    action: Onboard | Equip


class Pairing(Struct, frozen=True):
    """A job: see through a duel that both have accepted."""

    number: int
    keys: tuple[str, str]


class _Signal(Struct, frozen=True, tag=True):
    pass


class Chartered(_Signal, frozen=True):
    backend: str
    realm: bytes
    stake: int
    health: int


class Answered(_Signal, frozen=True):
    """Ends an inquiry. With a refusal, there is no character."""

    member: int
    monster: int
    refusal: str = ""
    boarding: Character | None = None


class Refitted(_Signal, frozen=True):
    monster: int
    equipment: tuple[Item, Item, Item]


class Invited(_Signal, frozen=True):
    duel: int
    code: str


class Sighted(_Signal, frozen=True):
    duel: int
    health: tuple[int, ...]
    positions: tuple[tuple[int, int], ...]


class Ended(_Signal, frozen=True):
    duel: int
    winner: int | None


Signal: TypeAlias = Chartered | Answered | Refitted | Invited | Sighted | Ended
