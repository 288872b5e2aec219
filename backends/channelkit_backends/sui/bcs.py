"""BCS, the encoding of Move values: little-endian numbers, and a length before each vector."""

from collections.abc import Callable, Sequence
from typing import Final, TypeVar

from channelkit.errors import BackendError

ADDRESS_BYTES: Final = 32

Item = TypeVar("Item")


def number(value: int, size: int) -> bytes:
    return value.to_bytes(size, "little")


def length(count: int) -> bytes:
    """ULEB128."""
    return bytes([count]) if count < 0x80 else bytes([count & 0x7F | 0x80]) + length(count >> 7)


def blob(data: bytes) -> bytes:
    return length(len(data)) + data


def vector(items: Sequence[bytes]) -> bytes:
    return length(len(items)) + b"".join(items)


class Cursor:
    def __init__(self, data: bytes, at: int = 0) -> None:
        self._data = data
        self.at = at

    @property
    def done(self) -> bool:
        return self.at == len(self._data)

    def take(self, size: int) -> bytes:
        self.at += size
        if self.at > len(self._data):
            raise BackendError("Sui gave a truncated object")
        return self._data[self.at - size : self.at]

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def length(self) -> int:
        count = 0
        for shift in range(0, 35, 7):
            byte = self.number(1)
            count |= (byte & 0x7F) << shift
            if byte < 0x80:
                return count
        raise BackendError("Sui gave a malformed object")

    def address(self) -> bytes:
        return self.take(ADDRESS_BYTES)

    def blob(self) -> bytes:
        return self.take(self.length())

    def vector(self, item: Callable[[], Item]) -> tuple[Item, ...]:
        return tuple(item() for _ in range(self.length()))

    def option(self, item: Callable[[], Item]) -> Item | None:
        return item() if self.length() else None
