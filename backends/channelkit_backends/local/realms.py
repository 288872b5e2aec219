"""The ledger's contract for characters and items: the specification for every chain's."""

from collections.abc import Callable
from hashlib import sha256
from typing import Annotated, Final, TypeVar

from msgspec import Meta, Struct, msgpack
from msgspec.structs import replace

from channelkit.ownership import (
    JOURNAL_BYTES,
    MAX_CHARACTERS,
    MAX_DEEDS,
    SLOTS,
    Byte,
    Character,
    Collected,
    Count,
    Deed,
    Holdings,
    Kind,
    Offboarded,
    Onboarded,
    Progressed,
)
from channelkit_backends.local.checks import require

T = TypeVar("T")

ENTRY_BYTES: Final = 33  # so that no entry is an address's or a channel's


class _Action(Struct, frozen=True, array_like=True, tag=True):
    pass


class NameKey(_Action, frozen=True):
    key: Annotated[bytes, Meta(min_length=33, max_length=33)]


class Adopt(_Action, frozen=True):
    land: Byte


class Equip(_Action, frozen=True):
    character: Count
    slot: Annotated[int, Meta(ge=0, lt=SLOTS)]
    kind: Kind


class WriteBack(_Action, frozen=True):
    journal: Annotated[bytes, Meta(min_length=JOURNAL_BYTES, max_length=JOURNAL_BYTES)]
    first: int
    deeds: Annotated[tuple[Deed, ...], Meta(max_length=MAX_DEEDS)]


Action = NameKey | Adopt | Equip | WriteBack


class Call(Struct, frozen=True, array_like=True):
    realm: bytes
    """Its admin's address."""
    sender: bytes
    nonce: int
    action: Action
    signature: bytes = b""

    def digest(self, network: bytes) -> bytes:
        signed = ("channelkit realm", network, self.realm, self.nonce, self.action)
        return sha256(msgpack.encode(signed)).digest()


def entry(realm: bytes, table: str, key: bytes | int = 0) -> bytes:
    """Where the ledger keeps one row of a realm's table."""
    return b"r" + sha256(msgpack.encode((realm, table, key))).digest()


class Execution:
    """One call, whose signature the ledger has checked. The ledger stores its `changes`."""

    def __init__(self, read: Callable[[bytes], bytes | None], call: Call, caller: bytes) -> None:
        self.changes: dict[bytes, bytes] = {}
        self._read = read
        self._call = call
        self._caller = caller

    def run(self) -> None:
        nonce = self._load(int, "nonces", self._caller) or 0
        require(self._call.nonce == nonce, "the account's nonce has moved on")
        self._save("nonces", self._caller, nonce + 1)
        match self._call.action:
            case NameKey(key):
                self._save("holdings", self._caller, replace(self._holdings(self._caller), key=key))
            case Adopt(land):
                self._adopt(land)
            case Equip(character, slot, kind):
                self._equip(character, slot, kind)
            case WriteBack(journal, first, deeds):
                self._write_back(journal, first, deeds)

    def _adopt(self, land: int) -> None:
        held = self._holdings(self._caller)
        require(len(held.characters) < MAX_CHARACTERS, "too many characters")
        id = (self._load(int, "population", 0) or 0) + 1
        self._save("population", 0, id)
        self._save("characters", id, Character(self._caller, land))
        self._save("holdings", self._caller, replace(held, characters=(*held.characters, id)))

    def _equip(self, id: int, slot: int, kind: int) -> None:
        character = self._load(Character, "characters", id)
        require(character is not None and character.owner == self._caller, "not your character")
        assert character
        worn = list(character.equipment)
        self._add_items(self._caller, worn[slot], 1)
        self._add_items(self._caller, kind, -1)
        worn[slot] = kind
        self._save("characters", id, replace(character, equipment=tuple(worn)))

    def _write_back(self, journal: bytes, first: int, deeds: tuple[Deed, ...]) -> None:
        require(self._caller == self._call.realm, "not the admin")
        require(first == (self._load(int, "written", journal) or 0), "not the next deed")
        self._save("written", journal, first + len(deeds))
        for deed in deeds:
            if character := self._load(Character, "characters", deed.character):
                self._record(character, deed)

    def _record(self, character: Character, deed: Deed) -> None:
        match deed:
            case Onboarded():
                character = replace(character, aboard=True)
            case Collected(_, kind):
                self._add_items(character.owner, kind, 1)
            case Progressed(_, score, experience, level):
                character = replace(character, score=score, experience=experience, level=level)
            case Offboarded(_, land):
                character = replace(character, aboard=False, land=land)
        self._save("characters", deed.character, character)

    def _add_items(self, owner: bytes, kind: int, count: int) -> None:
        if kind:
            held = self._holdings(owner)
            items = list(held.items)
            items[kind] += count
            require(items[kind] >= 0, "you have no such item")
            self._save("holdings", owner, replace(held, items=tuple(items)))

    def _holdings(self, owner: bytes) -> Holdings:
        return self._load(Holdings, "holdings", owner) or Holdings()

    def _load(self, kind: type[T], table: str, key: bytes | int) -> T | None:
        place = entry(self._call.realm, table, key)
        stored = self.changes.get(place) or self._read(place)
        return None if stored is None else msgpack.decode(stored, type=kind)

    def _save(self, table: str, key: bytes | int, value: object) -> None:
        self.changes[entry(self._call.realm, table, key)] = msgpack.encode(value)
