"""The functions that the compiler knows, as plain Python."""

import hashlib
from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any, TypeVar

from msgspec.structs import replace

from channelkit.errors import IllegalMove, RulesError
from channelkit.rules.codec import codec_of
from channelkit.rules.types import Array, Record

__all__ = ["filled", "pack", "replace", "replaced", "require", "sha256"]

T = TypeVar("T")


def require(condition: object, message: str = "the rules refuse this move") -> None:
    """Makes the move illegal unless `condition` holds."""
    if not condition:
        raise IllegalMove(message)


def filled(item: T, length: int) -> Array[T]:
    """An array of `length` times `item`."""
    return (item,) * length


def replaced(array: Sequence[T], index: int, item: T) -> Array[T]:
    """A copy of `array` with `item` at `index`."""
    if not 0 <= index < len(array):
        raise IllegalMove(f"index {index} is outside 0..{len(array) - 1}")
    return (*array[:index], item, *array[index + 1 :])


def sha256(*values: object) -> bytes:
    """The SHA-256 of `pack(*values)`."""
    return hashlib.sha256(_pack_all(values)).digest()


def pack(*values: object) -> bytes:
    """The values, one after another.

    Bytes go in as they are; a record, an enum or a bool as it is encoded; a tuple item by item.
    An int outside a record has no declared size, so it takes 8 bytes, signed.
    `number.to_bytes(2)` is tighter.
    """
    return _pack_all(values)


def _pack_all(values: Sequence[Any]) -> bytes:
    data = b""
    for value in values:
        kind = type(value)
        data += value if kind is bytes else (_PACKERS.get(kind) or _packer_of(kind))(value)
    return data


def _pack_int(value: int) -> bytes:
    return value.to_bytes(8, signed=True)


def _packer_of(kind: type) -> Callable[[Any], bytes]:
    if not issubclass(kind, Record | Enum | bool):
        raise RulesError(f"cannot pack a {kind.__name__}; put it in a Record")
    _PACKERS[kind] = codec_of(kind).encode
    return _PACKERS[kind]


_PACKERS: dict[type, Callable[[Any], bytes]] = {int: _pack_int, tuple: _pack_all, list: _pack_all}
