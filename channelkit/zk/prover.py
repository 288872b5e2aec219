"""The Groth16 prover.

Its proofs are ordinary Groth16. Three things make it quick.

- Most of a proof is linear in the wires, so the sums for one witness are kept and only the wires
  that differ in the next cost anything.
- The quotient h = (a * b - c) / z is taken at the roots of unity themselves, where it equals
  (a * b' + a' * b - c') / z'. The c' term is linear, so the key has it built in. That leaves four
  transforms instead of seven, and no work for a constraint whose a and b are both zero.
- A proof is made with no blinding and then rerandomised, which gives the same distribution
  (Baghery, Kohlweiss, Siim and Volkhov, 2020) and needs no copy of B in G1.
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

_ZERO = scalar(0)
_WRONG_KEY = "the proving key was not made for this circuit; after a change, run the setup again"


class _Sums(NamedTuple):
    """The linear parts of a proof for these wires, before blinding."""

    wires: Sequence[int]
    a: G1Point
    b: G2Point
    c: G1Point


class Prover:
    """Proves statements of one circuit, quickest when each witness is like the one before.

    It remembers that witness, so keep it as private as the secrets themselves.
    """

    def __init__(self, key: ProvingKey) -> None:
        self._key = key
        alpha, beta = key.verifying_key.alpha, key.verifying_key.beta
        self._last = _Sums([0] * len(key.a), alpha, beta, G1Point.identity())

    def prove(self, witness: Witness) -> Proof:
        key, constraints = self._key, len(witness.left)
        if len(witness.wires) != len(key.a) or constraints + len(witness.public) >= len(key.h):
            raise Malformed(_WRONG_KEY)
        proof = self._prove(witness)
        # One good proof shows that key and circuit belong together.
        if constraints not in key.proven and not key.verifying_key.verify(proof, witness.public):
            raise Malformed(_WRONG_KEY)
        key.proven.add(constraints)
        return proof

    def _prove(self, witness: Witness) -> Proof:
        key, last = self._key, self._last
        changes = [
            (wire, (new - old) % MODULUS)
            for wire, (old, new) in enumerate(zip(last.wires, witness.wires, strict=True))
            if new != old
        ]
        with Workers(crowded=2 * len(changes) > len(key.a)) as workers:
            b = workers.add_wires(last.b, key.b, changes)
            a = workers.add_wires(last.a, key.a, changes)
            c = workers.add_wires(last.c, key.c, changes)
            quotient = workers.add(G1Point.identity(), *self._quotient(witness))
            self._last = sums = _Sums(witness.wires, a.result(), b.result(), c.result())
            blinded = _rerandomised(Proof(sums.a, sums.b, sums.c), key.verifying_key.delta)
            return Proof(blinded.a, blinded.b, blinded.c + quotient.result())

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


def _rerandomised(proof: Proof, delta: G2Point) -> Proof:
    a, b = proof.a, proof.b
    if a == G1Point.identity():
        # A crafted key can arrange this for a witness that its maker guesses. Scaling would not
        # hide it, so swap in another pair whose pairing is 1.
        a, b = G1Point(), G2Point.identity()
    r, s = scalar(random_nonzero()), scalar(random_nonzero())
    scaled = G2Point.multiexp_unchecked([b, delta], [r, r * s])
    return Proof(a * r.inverse(), scaled, proof.c + a * s)


def _padded(values: Sequence[int], size: int) -> list[Scalar]:
    return [scalar(value) if value else _ZERO for value in values] + [_ZERO] * (size - len(values))
