"""Sui's objects, their ids and their types."""

import re
from collections.abc import Awaitable, Callable, Sequence
from enum import IntEnum
from hashlib import blake2b
from typing import Final

from msgspec import Struct

from channelkit_backends.sui import bcs

_CHILD_SCOPE: Final = b"\xf0"
_BYTES_TYPE_TAG: Final = b"\x06\x01"
_ADDRESS_IN_TYPE: Final = re.compile(r"(?<![\w:])(?:0[xX])?([0-9a-fA-F]{1,64})(?=::)")


class Ownership(IntEnum):
    OWNED = 0
    SHARED = 1
    FROZEN = 2
    FIELD = 3


class SuiObject(Struct, frozen=True):
    id: bytes
    type: str
    contents: bytes
    ownership: Ownership
    version: int = 1
    shared_at: int = 1
    """The version at which it was shared, by which transactions name it."""
    digest: bytes = bytes(32)


Read = Callable[[Sequence[bytes]], Awaitable[list[SuiObject | None]]]


class Entry(IntEnum):
    """What a hash names in the registry."""

    FUNDING = 0
    PROGRAM = 1
    KEY = 2

    def named(self, hashed: bytes) -> bytes:
        return bytes([self]) + hashed


def to_text(address: bytes) -> str:
    return f"0x{address.hex()}"


def from_text(address: str) -> bytes:
    return int(address, 16).to_bytes(bcs.ADDRESS_BYTES)


def canonical(type_name: str) -> str:
    """A type with every address written in full."""
    bare = type_name.replace(" ", "")
    return _ADDRESS_IN_TYPE.sub(lambda found: to_text(from_text(found[1])), bare)


def coin_of(coin_type: str) -> str:
    return canonical(f"0x2::coin::Coin<{coin_type}>")


def coin_value(coin: SuiObject) -> int:
    return bcs.Cursor(coin.contents, bcs.ADDRESS_BYTES).number(8)


def field_id(parent: bytes, name: bytes) -> bytes:
    """Where Sui keeps the dynamic field with this `vector<u8>` name."""
    key = bcs.blob(name)
    hashed = _CHILD_SCOPE + parent + bcs.number(len(key), 8) + key + _BYTES_TYPE_TAG
    return blake2b(hashed, digest_size=32).digest()


def field_value(field: SuiObject) -> bcs.Cursor:
    cursor = bcs.Cursor(field.contents, bcs.ADDRESS_BYTES)
    cursor.blob()
    return cursor


SUI: Final = canonical("0x2::sui::SUI")
UPGRADE_CAP: Final = canonical("0x2::package::UpgradeCap")
CLOCK: Final = SuiObject(from_text("0x6"), canonical("0x2::clock::Clock"), b"", Ownership.SHARED)
