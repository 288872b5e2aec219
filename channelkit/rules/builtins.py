"""The functions that the compiler knows, as plain Python."""

from collections.abc import Callable, Sequence
from enum import Enum
from hashlib import sha256 as _sha256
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
    data = b""
    for value in values:  # not `_pack_all`, since most moves pay for each call here
        data += value if type(value) is bytes else _PACKERS[type(value)](value)
    return _sha256(data).digest()


def pack(*values: object) -> bytes:
    """The values, one after another.

    Bytes go in as they are; a record, an enum or a bool as it is encoded; a tuple item by item.
    An int outside a record has no declared size, so it takes 8 bytes, signed.
    `number.to_bytes(2)` is tighter.
    """
    return _pack_all(values)


def _pack_all(values: Sequence[Any]) -> bytes:
    return b"".join([_PACKERS[type(value)](value) for value in values])


def _pack_int(value: int) -> bytes:
    return value.to_bytes(8, signed=True)


class _Packers(dict[type, Callable[[Any], bytes]]):
    def __missing__(self, kind: type) -> Callable[[Any], bytes]:
        if not issubclass(kind, Record | Enum | bool):
            raise RulesError(f"cannot pack a {kind.__name__}; put it in a Record")
        self[kind] = codec_of(kind).encode
        return self[kind]


_PACKERS = _Packers({bytes: bytes, int: _pack_int, tuple: _pack_all, list: _pack_all})
