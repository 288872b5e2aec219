"""Groth16 verification, and the byte formats that every referee shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, repeat
from math import prod
from operator import mul
from typing import Self

from py_arkworks_bls12381 import GT, G1Point, G2Point

from channelkit.zk.curve import (
    G1_BYTES,
    G2_BYTES,
    MODULUS,
    SCALAR_BYTES,
    compress,
    decompress,
    scalars,
)
from channelkit.zk.errors import Malformed

PROOF_BYTES = 2 * G1_BYTES + G2_BYTES
MAX_REFEREED_INPUTS = 8
"""Sui's limit, held everywhere so that a game behaves alike on every chain."""

_PLAIN_USES = 12
"""Preparing a key can cost this many checks, so a stream of new keys must not bring it about."""

_COUNT_AT = G1_BYTES + 3 * G2_BYTES
_INPUTS_AT = _COUNT_AT + 8


@dataclass(frozen=True)
class Proof:
    a: G1Point
    b: G2Point
    c: G1Point

    def to_bytes(self) -> bytes:
        return compress([self.a, self.b, self.c])

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        if len(data) != PROOF_BYTES:
            raise Malformed(f"a proof has {PROOF_BYTES} bytes, not {len(data)}")
        return cls(
            decompress(G1Point, data[:G1_BYTES], "the proof's A"),
            decompress(G2Point, data[G1_BYTES:-G1_BYTES], "the proof's B"),
            decompress(G1Point, data[-G1_BYTES:], "the proof's C"),
        )


@dataclass(frozen=True)
class VerifyingKey:
    alpha: G1Point
    beta: G2Point
    gamma: G2Point
    delta: G2Point
    inputs: tuple[G1Point, ...]
    """One point for the constant 1, then one for each public input."""

    def to_bytes(self) -> bytes:
        head = compress([self.alpha, self.beta, self.gamma, self.delta])
        return head + len(self.inputs).to_bytes(8, "little") + compress(self.inputs)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        count = int.from_bytes(data[_COUNT_AT:_INPUTS_AT], "little")
        if count == 0 or len(data) != _INPUTS_AT + count * G1_BYTES:
            raise Malformed("the verifying key's length does not match its number of inputs")
        beta, gamma, delta = (
            decompress(G2Point, data[at : at + G2_BYTES], "a point of the verifying key")
            for at in range(G1_BYTES, _COUNT_AT, G2_BYTES)
        )
        alpha, *inputs = (
            decompress(G1Point, data[at : at + G1_BYTES], "a point of the verifying key")
            for at in (0, *range(_INPUTS_AT, len(data), G1_BYTES))
        )
        return cls(alpha, beta, gamma, delta, tuple(inputs))

    def verify(self, proof: Proof, inputs: Sequence[int]) -> bool:
        """Whether the proof holds for these public inputs, given in the circuit's order."""
        return self.takes(inputs) and GT.pairing_check(
            [-proof.a, self.alpha, self.statement(inputs), proof.c],
            [proof.b, self.beta, self.gamma, self.delta],
        )

    def takes(self, inputs: Sequence[int]) -> bool:
        return len(inputs) + 1 == len(self.inputs) and all(0 <= x < MODULUS for x in inputs)

    def statement(self, inputs: Sequence[int]) -> G1Point:
        """The public inputs, folded into one point."""
        return G1Point.multiexp_unchecked(list(self.inputs), scalars([1, *inputs]))


class _Powers:
    """Raises one pairing value to many exponents, with a table lookup for each four bits."""

    def __init__(self, base: GT) -> None:
        self._rows: dict[int, list[GT]] = {0: self._row(base)}
        # A game's large inputs, such as a commitment, recur in every proof.
        self.to = lru_cache(maxsize=64)(self._to)

    @staticmethod
    def _row(base: GT) -> list[GT]:
        return list(accumulate(repeat(base, 16), mul, initial=GT.one()))

    def _to(self, exponent: int) -> GT:
        rows, places = self._rows, -(-exponent.bit_length() // 4)
        for place in range(len(rows), places):
            rows[place] = self._row(rows[place - 1][16])
        return prod((rows[at][exponent >> 4 * at & 15] for at in range(places)), start=GT.one())


class _PreparedKey:
    """For many proofs: what the key alone decides is paired once, which leaves two pairings."""

    def __init__(self, data: bytes) -> None:
        self._key = VerifyingKey.from_bytes(data)
        self._uses = 0

    @cached_property
    def _paired(self) -> tuple[GT, list[_Powers]]:
        key = self._key
        constant = GT.multi_pairing([key.alpha, key.inputs[0]], [key.beta, key.gamma])
        return constant, [_Powers(GT.pairing(point, key.gamma)) for point in key.inputs[1:]]

    def verify(self, proof: Proof, inputs: Sequence[int]) -> bool:
        self._uses += 1
        if self._uses <= _PLAIN_USES:
            return self._key.verify(proof, inputs)
        if not self._key.takes(inputs):
            return False
        constant, tables = self._paired
        factors = (powers.to(value) for powers, value in zip(tables, inputs, strict=True))
        expected = prod(factors, start=constant)
        return GT.multi_pairing([proof.a, -proof.c], [proof.b, self._key.delta]) == expected


_prepared_key = lru_cache(maxsize=16)(_PreparedKey)


def verify_bytes(key: bytes, proof: bytes, inputs: Sequence[bytes]) -> bool:
    """The rules' Groth16 check, which every referee must match. It never raises.

    The key is alpha, beta, gamma, delta, a little-endian u64 count and that many input points.
    The proof is A, B, C. Points are compressed; inputs are 32 bytes, little-endian.

    False for a wrong length, more than eight inputs, an input at or above the modulus, and any
    point that is off the curve, outside the subgroup, not canonically written or at infinity.
    """
    if len(inputs) > MAX_REFEREED_INPUTS or any(len(x) != SCALAR_BYTES for x in inputs):
        return False
    if len(key) != _INPUTS_AT + (len(inputs) + 1) * G1_BYTES:
        return False
    values = [int.from_bytes(x, "little") for x in inputs]
    try:
        parsed = Proof.from_bytes(proof)
        return _prepared_key(key).verify(parsed, values)
    except Malformed:
        return False
