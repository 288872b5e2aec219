"""The Groth16 prover.

Its proofs are ordinary Groth16. Two things make it quick.

- Most of a proof is linear in the wires, so the sums for one witness are kept and only the wires
  that differ in the next cost anything.
- The quotient h = (a * b - c) / z is taken at the roots of unity themselves, where it equals
  (a * b' + a' * b - c') / z'. The c' term is linear, so the key has it built in. That leaves four
  transforms instead of seven, and no work for a constraint whose a and b are both zero.
"""

from collections.abc import Sequence
from typing import NamedTuple

from py_arkworks_bls12381 import G1Point, G2Point, Scalar

from channelkit.zk.curve import MODULUS, random_nonzero, scalar
from channelkit.zk.domain import domain_of
from channelkit.zk.errors import Malformed
from channelkit.zk.multiexp import Workers
from channelkit.zk.proving_key import ProvingKey
from channelkit.zk.r1cs import Witness
from channelkit.zk.verifier import Proof

_WRONG_KEY = "the proving key was not made for this circuit; after a change, run the setup again"


class _Sums(NamedTuple):
    """The linear parts of a proof for these wires, before blinding."""

    wires: Sequence[int]
    a: G1Point
    b1: G1Point
    b2: G2Point
    c: G1Point


class Prover:
    """Proves statements of one circuit, quickest when each witness is like the one before.

    It remembers that witness, so keep it as private as the secrets themselves.
    """

    def __init__(self, key: ProvingKey) -> None:
        self._key = key
        self._last: _Sums | None = None

    def prove(self, witness: Witness) -> Proof:
        key, last = self._key, self._last
        rows = len(witness.left) + len(witness.public) + 1
        if len(witness.wires) != len(key.a) or rows > len(key.h):
            raise Malformed(_WRONG_KEY)
        proof, sums = self._prove_from(last or self._empty_sums(), witness)
        # Checking one proof shows that key and circuit belong together.
        if last is None and not key.verifying_key.verify(proof, witness.public):
            raise Malformed(_WRONG_KEY)
        self._last = sums
        return proof

    def _empty_sums(self) -> _Sums:
        key, public = self._key, self._key.verifying_key
        return _Sums([0] * len(key.a), public.alpha, key.beta, public.beta, G1Point.identity())

    def _prove_from(self, last: _Sums, witness: Witness) -> tuple[Proof, _Sums]:
        key = self._key
        changes = [
            (wire, (new - old) % MODULUS)
            for wire, (old, new) in enumerate(zip(last.wires, witness.wires, strict=True))
            if new != old
        ]
        r, s = scalar(random_nonzero()), scalar(random_nonzero())
        with Workers() as workers:
            b2 = workers.add_wires(last.b2, key.b2, changes)
            a = workers.add_wires(last.a, key.a, changes)
            b1 = workers.add_wires(last.b1, key.b1, changes)
            c = workers.add_wires(last.c, key.c, changes)
            b_blinding = workers.add(G2Point.identity(), [key.verifying_key.delta], [s])
            points, factors = self._quotient(witness)
            blinded_a = a.result() + key.delta * r
            rest = workers.add(c.result(), [*points, blinded_a, b1.result()], [*factors, s, r])
            proof = Proof(blinded_a, b2.result() + b_blinding.result(), rest.result())
        return proof, _Sums(witness.wires, a.result(), b1.result(), b2.result(), c.result())

    def _quotient(self, witness: Witness) -> tuple[list[G1Point], list[Scalar]]:
        domain = domain_of(len(self._key.h))
        left = _padded([*witness.left, 1, *witness.public], domain.size)
        right = _padded(witness.right, domain.size)
        points, factors = [], []
        rows = zip(self._key.h, left, right, domain.slopes(left), domain.slopes(right), strict=True)
        for point, a, b, a_slope, b_slope in rows:
            if a is not _ZERO or b is not _ZERO:
                points.append(point)
                factors.append(a * b_slope + b * a_slope)
        return points, factors


_ZERO = scalar(0)


def _padded(values: Sequence[int], size: int) -> list[Scalar]:
    return [scalar(value) if value else _ZERO for value in values] + [_ZERO] * (size - len(values))
