"""Characters and items that players own on a chain, for rooms whose games outlast a match.

A realm is one game's part of a chain. Owners adopt and equip characters. Its admin, the room's
server, is trusted to write back what they did, and can do nothing else.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Annotated, Final, Self, TypeAlias

from msgspec import Meta, Struct

from channelkit.backend import Account, Backend
from channelkit.errors import BackendError
from channelkit.plugins import installed

SLOTS: Final = 3
KINDS: Final = 16
"""Of item. Kind 0 is an empty slot."""
MAX_CHARACTERS: Final = 8
"""For one account."""
MAX_DEEDS: Final = 256
"""In one write-back."""
JOURNAL_BYTES: Final = 16

Byte: TypeAlias = Annotated[int, Meta(ge=0, lt=2**8)]
Count: TypeAlias = Annotated[int, Meta(ge=0, lt=2**32)]
Kind: TypeAlias = Annotated[int, Meta(ge=0, lt=KINDS)]


class Character(Struct, frozen=True, array_like=True):
    owner: bytes
    """As `Account.payout`."""
    land: Byte
    aboard: bool = False
    equipment: tuple[Kind, Kind, Kind] = (0, 0, 0)
    score: Count = 0
    experience: Count = 0
    level: Byte = 1


class Holdings(Struct, frozen=True, array_like=True):
    key: bytes = b""
    """Whoever signs in with this key plays for the account."""
    characters: Annotated[tuple[Count, ...], Meta(max_length=MAX_CHARACTERS)] = ()
    items: Annotated[tuple[Count, ...], Meta(min_length=KINDS, max_length=KINDS)] = (0,) * KINDS
    """How many of each kind, besides those that are worn."""


class _Deed(Struct, frozen=True, array_like=True, tag=True):
    character: Count


class Onboarded(_Deed, frozen=True):
    pass


class Collected(_Deed, frozen=True):
    kind: Annotated[int, Meta(ge=1, lt=KINDS)]


class Progressed(_Deed, frozen=True):
    score: Count
    experience: Count
    level: Byte


class Offboarded(_Deed, frozen=True):
    land: Byte


Deed: TypeAlias = Onboarded | Collected | Progressed | Offboarded


class Written(Struct, frozen=True):
    """How many of a journal's deeds the chain has."""

    latest: int
    final: int


class Realm(ABC):
    """Reads show only what is final. A change returns once it is in a block, or raises Rejected."""

    id: bytes
    origin: bytes
    """Tells it from a realm with the same id on another chain, such as an earlier devnet."""

    @classmethod
    @abstractmethod
    async def found(cls, backend: Backend, admin: Account) -> Self:
        """The admin's realm, which is made unless it exists."""

    @classmethod
    @abstractmethod
    async def find(cls, backend: Backend, id: bytes) -> Self:
        """Raises BackendError unless `id` names a realm."""

    @abstractmethod
    async def character(self, id: int) -> Character | None: ...

    @abstractmethod
    async def holdings(self, owner: bytes) -> Holdings: ...

    @abstractmethod
    async def name_key(self, owner: Account, key: bytes) -> None:
        """Replace `Holdings.key` with a compressed secp256k1 key."""

    @abstractmethod
    async def adopt(self, owner: Account, land: int) -> None:
        """A new character, for the fee alone."""

    @abstractmethod
    async def equip(self, owner: Account, character: int, slot: int, kind: int) -> None:
        """Swap what a slot holds for one of the owner's items, or with kind 0 for nothing."""

    @abstractmethod
    async def written(self, journal: bytes) -> Written: ...

    @abstractmethod
    async def quote(
        self, admin: Account, journal: bytes, first: int, deeds: Sequence[Deed], attempt: int = 0
    ) -> int:
        """The most real money that this `write_back` may cost, in `Backend.fee_unit`."""

    @abstractmethod
    async def write_back(
        self, admin: Account, journal: bytes, first: int, deeds: Sequence[Deed], attempt: int = 0
    ) -> None:
        """Apply all the deeds, if the chain has exactly `first` of this journal's; else none.

        So a repeat is harmless. A deed for an unknown character is counted and has no effect.
        Each later `attempt` offers a higher fee, and replaces one that is stuck.
        """


def load_realm(backend: type[Backend]) -> type[Realm]:
    """The backend's implementation, from the entry-point group `channelkit.ownership`."""
    known = installed("ownership")
    if backend.name not in known:
        raise BackendError(
            f"characters cannot be owned on {backend.name}; choose from: {', '.join(known)}"
        )
    realm: type[Realm] = known[backend.name].load()
    return realm
