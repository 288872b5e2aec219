"""Values as Cairo's `Serde` lays them out in calldata and events."""

from collections.abc import Iterable, Sequence
from typing import Final

from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature
from poseidon_py.poseidon_hash import poseidon_hash_many  # type: ignore[import-untyped]

from channelkit.errors import BackendError, Rejected

ADDRESS_LIMIT: Final = 2**251 - 256
_FELT_BYTES: Final = 31


def poseidon(felts: Iterable[int]) -> bytes:
    return int(poseidon_hash_many(felts)).to_bytes(32)


def u256(value: bytes) -> list[int]:
    return [int.from_bytes(value[-16:]), int.from_bytes(value[:-16])]


def byte_array(data: bytes) -> list[int]:
    whole, rest = divmod(len(data), _FELT_BYTES)
    starts = range(0, len(data) + 1, _FELT_BYTES)
    return [whole, *(int.from_bytes(data[at : at + _FELT_BYTES]) for at in starts), rest]


def key(public: bytes) -> list[int]:
    return [*u256(public[1:]), public[0] & 1]


def signature(der: bytes) -> list[int]:
    try:
        r, s = decode_dss_signature(der)
        return [*u256(r.to_bytes(32)), *u256(s.to_bytes(32))]
    except (ValueError, OverflowError):
        raise Rejected("bad signature") from None


def short_string(felt: int) -> str:
    """Text from a chain, with nothing that a terminal would act on."""
    return "".join(chr(byte) for byte in felt.to_bytes(32) if 32 <= byte < 127)


def checked(number: object, bits: int = 252) -> int:
    """A number from a node. starknet-py passes on many without looking at them."""
    if type(number) is not int or number >> bits:
        raise BackendError("the node gave malformed data")
    return number


class Felts:
    """Reads values back, in order."""

    def __init__(self, felts: Iterable[int]) -> None:
        self._felts = iter(felts)

    def one(self, bits: int = 252) -> int:
        return checked(next(self._felts, None), bits)

    def many(self, count: int) -> Sequence[int]:
        return [self.one() for _ in range(count)]

    def u256(self) -> bytes:
        low, high = self.one(128), self.one(128)
        return high.to_bytes(16) + low.to_bytes(16)

    def key(self) -> bytes:
        x = self.u256()
        return bytes([2 + self.one(1)]) + x

    def byte_array(self) -> bytes:
        words = [self.one(8 * _FELT_BYTES).to_bytes(_FELT_BYTES) for _ in range(self.one())]
        last, size = self.one(8 * _FELT_BYTES).to_bytes(_FELT_BYTES), self.one(5)
        return b"".join(words) + last[_FELT_BYTES - size :]
