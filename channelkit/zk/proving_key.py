"""The proving key and its file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self, TypeVar

import msgspec
from py_arkworks_bls12381 import G1Point, G2Point

from channelkit.zk.curve import G1_BYTES, G2_BYTES, Point
from channelkit.zk.errors import Malformed
from channelkit.zk.verifier import VerifyingKey

Stored = TypeVar("Stored", bound=msgspec.Struct)


class _KeyFile(msgspec.Struct, tag="channelkit proving key 1", forbid_unknown_fields=True):
    verifying_key: bytes
    delta: bytes
    a: bytes
    b: bytes
    c: bytes
    h: bytes


@dataclass(frozen=True, repr=False)
class ProvingKey:
    """Groth16's key, with the quotient's points in the basis that `Prover` explains."""

    verifying_key: VerifyingKey
    delta: G1Point
    a: Sequence[G1Point]
    b: Sequence[G2Point]
    c: Sequence[G1Point]
    """Like `a` and `b`, what each wire adds to that part of a proof."""
    h: Sequence[G1Point]
    """One point for each root of unity."""
    proven: set[int] = field(default_factory=set, init=False, compare=False)
    """The constraint counts of the witnesses for which a proof has been seen to verify."""

    def to_bytes(self) -> bytes:
        parts = ([self.delta], self.a, self.b, self.c, self.h)
        packed = (b"".join(point.to_xy_bytes_le() for point in part) for part in parts)
        return msgspec.msgpack.encode(_KeyFile(self.verifying_key.to_bytes(), *packed))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read a key quickly. Only `Setup.check` shows that it is safe to prove with."""
        file = decode_file(data, _KeyFile, "proving key")
        in_g1 = (file.delta, file.a, file.c, file.h)
        delta, a, c, h = (_unpack(G1Point, part, 2 * G1_BYTES) for part in in_g1)
        b = _unpack(G2Point, file.b, 2 * G2_BYTES)
        if not (len(a) == len(b) == len(c) and len(delta) == 1 and len(h).bit_count() == 1):
            raise Malformed("the proving key's parts have the wrong lengths")
        return cls(VerifyingKey.from_bytes(file.verifying_key), delta[0], a, b, c, h)


def decode_file(data: bytes, layout: type[Stored], kind: str) -> Stored:
    try:
        return msgspec.msgpack.decode(data, type=layout)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Malformed(f"this is not a {kind}, or it is damaged: {error}") from None


def _unpack(group: type[Point], data: bytes, size: int) -> list[Point]:
    read = group.from_xy_bytes_unchecked_le
    try:
        return [read(data[at : at + size]) for at in range(0, len(data), size)]
    except ValueError:
        raise Malformed("a point of the proving key is not on the curve") from None
