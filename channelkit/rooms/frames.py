"""The binary messages: inputs one way, snapshots and deltas the other. See docs/rooms.md."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, Final, NamedTuple

from channelkit.rooms.table import Change, Table

SNAPSHOT: Final = 0
DELTA: Final = 1
INPUT: Final = 1
JSON: Final = ord("{")
SEQUENCES: Final = 2**16

_MAX_VARINT_BYTES: Final = 5
_BYTES: Final = [bytes([number]) for number in range(256)]
_DIGITS: Final = b"0" + b"1" * 255


def varint(number: int) -> bytes:
    """Seven bits a byte, low bits first; the top bit says that more follow."""
    return _BYTES[number] if number < 128 else _BYTES[number & 127 | 128] + varint(number >> 7)


class Reader:
    """Raises ValueError at the end of its data."""

    __slots__ = ("at", "data")

    def __init__(self, data: bytes, at: int = 0) -> None:
        self.data, self.at = data, at

    def take(self, size: int) -> bytes:
        self.at += size
        if self.at > len(self.data):
            raise ValueError("a message is cut short")
        return self.data[self.at - size : self.at]

    def varint(self) -> int:
        number = 0
        for shift in range(0, 7 * _MAX_VARINT_BYTES, 7):
            [byte] = self.take(1)
            number |= (byte & 127) << shift
            if byte < 128:
                return number
        raise ValueError("a number is too long")


def encode_input(member: int, sequence: int, payload: bytes) -> bytes:
    return _BYTES[INPUT] + varint(member) + sequence.to_bytes(2) + payload


def decode_input(data: bytes) -> tuple[int, int, bytes]:
    reader = Reader(data, 1)
    return reader.varint(), int.from_bytes(reader.take(2)), data[reader.at :]


def encode_header(kind: int, tick: int, acknowledged: Sequence[tuple[int, int]] = ()) -> bytes:
    """`acknowledged` pairs a member with the sequence number of its last input in this tick."""
    header = bytes((kind, tick & 255, len(acknowledged)))
    for member, sequence in acknowledged:
        header += varint(member) + sequence.to_bytes(2)
    return header


def encode_changes(tables: Iterable[list[Change]]) -> bytes:
    """A changed row is a mask of the bytes that differ, and then old XOR new for those bytes."""
    parts = []
    for index, changes in enumerate(tables):
        if changes:
            parts += [_BYTES[index], varint(len(changes))]
        for key, old, new in changes:
            if new is None:
                parts.append(varint(2 * key + 1))
                continue
            size = len(new)
            flips = (int.from_bytes(old) ^ int.from_bytes(new)).to_bytes(size) if old else new
            mask = int(flips.translate(_DIGITS) or b"0", 2).to_bytes((size + 7) // 8)
            parts += [varint(2 * key), mask, flips.replace(b"\0", b"")]
    return b"".join(parts)


class Header(NamedTuple):
    kind: int
    tick: int  # modulo 256
    acknowledged: dict[int, int]


def read_header(reader: Reader) -> Header:
    kind, tick, count = reader.take(3)
    if kind not in (SNAPSHOT, DELTA):
        raise ValueError("a message is of an unknown kind")
    return Header(
        kind, tick, {reader.varint(): int.from_bytes(reader.take(2)) for _ in range(count)}
    )


def apply_changes(reader: Reader, tables: Sequence[Table[Any]]) -> None:
    """Raises ValueError or IndexError for malformed data."""
    while reader.at < len(reader.data):
        table = tables[reader.take(1)[0]]
        read_row = partial(_read_row, reader, table.codec.max_size)
        for _ in range(reader.varint()):
            key, removed = divmod(reader.varint(), 2)
            table.apply(key, (lambda _: None) if removed else read_row)


def _read_row(reader: Reader, size: int, old: bytes | None) -> bytes:
    mask = int.from_bytes(reader.take((size + 7) // 8))
    if mask >> size:
        raise ValueError("a mask is wider than its row")
    row = bytearray(old or size)
    for flip in reader.take(mask.bit_count()):
        highest = mask.bit_length()
        row[size - highest] ^= flip
        mask ^= 1 << highest - 1
    return bytes(row)
