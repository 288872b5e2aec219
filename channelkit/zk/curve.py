"""BLS12-381: its scalar field, and points as they are written down."""

import secrets
from collections.abc import Iterable, Sequence
from typing import TypeVar

from py_arkworks_bls12381 import G1Point, G2Point, Scalar

from channelkit.zk.errors import Malformed

MODULUS = 0x73EDA753299D7D483339D80809A1D80553BDA402FFFE5BFEFFFFFFFF00000001
"""The order of both groups. Every value in a circuit is an integer modulo this prime."""

BASE_MODULUS = int(
    "1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf"
    "6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab",
    16,
)
"""The prime of the points' coordinates."""

SCALAR_BYTES = 32
G1_BYTES = 48
G2_BYTES = 96
INFINITY_FLAG = 0x40

Point = TypeVar("Point", G1Point, G2Point)


def scalar(value: int) -> Scalar:
    # Twenty times quicker than Scalar(value).
    return Scalar.from_le_bytes((value % MODULUS).to_bytes(SCALAR_BYTES, "little"))


def scalars(values: Iterable[int]) -> list[Scalar]:
    return [scalar(value) for value in values]


def random_nonzero() -> int:
    return 1 + secrets.randbelow(MODULUS - 1)


def inverse(value: int) -> int:
    return pow(value, -1, MODULUS)


def decompress(group: type[Point], data: bytes, name: str) -> Point:
    """Read a finite point of the prime-order subgroup from its one compressed encoding."""
    try:
        point = group.from_compressed_bytes(data)
    except ValueError:
        raise Malformed(f"{name} is not a point of the curve's prime-order subgroup") from None
    # The library reads anything with this flag as infinity, whatever the other bits hold.
    if data[0] & INFINITY_FLAG:
        raise Malformed(f"{name} is the point at infinity")
    return point


def compress(points: Sequence[G1Point | G2Point]) -> bytes:
    return b"".join(point.to_compressed_bytes() for point in points)
