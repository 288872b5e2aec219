"""From a circuit and the powers of a secret to its keys."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha512
from typing import Generic, NamedTuple, Self

from py_arkworks_bls12381 import G1Point, G2Point, Scalar

from channelkit.zk.curve import MODULUS, Point, inverse, random_nonzero, scalar
from channelkit.zk.domain import Element, domain_of, powers_of
from channelkit.zk.multiexp import Multiples
from channelkit.zk.progress import Track, quietly
from channelkit.zk.proving_key import ProvingKey
from channelkit.zk.r1cs import R1CS, Terms
from channelkit.zk.verifier import Proof, VerifyingKey


class Powers(NamedTuple):
    """Points that hide tau**k, alpha * tau**k and beta * tau**k, for a domain of size n."""

    tau: Sequence[G1Point]
    """2n of them; the other lists have n."""
    alpha: Sequence[G1Point]
    beta: Sequence[G1Point]
    tau2: Sequence[G2Point]
    beta2: G2Point


@dataclass(frozen=True, repr=False)
class Trapdoor:
    """A setup's secrets. Whoever has them can prove anything."""

    tau: int
    alpha: int
    beta: int
    delta: int

    @classmethod
    def random(cls) -> Self:
        return cls(*(random_nonzero() for _ in range(4)))

    @classmethod
    def for_tests(cls, label: str) -> Self:
        """Secrets that anyone can work out from the label. Its keys must never guard money."""
        digests = (sha512(f"insecure {index} {label}".encode()).digest() for index in range(4))
        return cls(*(int.from_bytes(digest) % MODULUS for digest in digests))

    def proving_key(self, r1cs: R1CS, track: Track = quietly) -> ProvingKey:
        tau, alpha, beta = self.exponents(r1cs.domain_size)
        exponents = _queries(r1cs, tau, alpha, beta, quietly)
        b = _b_query(r1cs, tau[: r1cs.domain_size], quietly)
        g1, g2 = Multiples(G1Point()), Multiples(G2Point())
        over_delta = scalar(inverse(self.delta))
        inputs = tuple(map(g1.times, exponents.inputs))
        beta2, delta2 = g2.times(beta[0]), g2.times(scalar(self.delta))
        return ProvingKey(
            VerifyingKey(g1.times(alpha[0]), beta2, G2Point(), delta2, inputs),
            delta=g1.times(scalar(self.delta)),
            a=[g1.times(x) for x in track(exponents.a, "Key, part 1 of 4")],
            b=[g2.times(x) for x in track(b, "Key, part 2 of 4")],
            c=[g1.times(x * over_delta) for x in track(exponents.c, "Key, part 3 of 4")],
            h=[g1.times(x * over_delta) for x in track(exponents.h, "Key, part 4 of 4")],
        )

    def powers(self, size: int, track: Track = quietly) -> Powers:
        tau, alpha, beta = self.exponents(size)
        g1, g2 = Multiples(G1Point()), Multiples(G2Point())
        return Powers(
            [g1.times(x) for x in track(tau, "Powers, part 1 of 4")],
            [g1.times(x) for x in track(alpha, "Powers, part 2 of 4")],
            [g1.times(x) for x in track(beta, "Powers, part 3 of 4")],
            [g2.times(x) for x in track(tau[:size], "Powers, part 4 of 4")],
            g2.times(beta[0]),
        )

    def mixed_into(self, powers: Powers, track: Track) -> Powers:
        """The powers of someone else's secrets times these."""
        size = len(powers.tau2)
        tau, alpha, beta = self.exponents(size)
        return Powers(
            _scaled(powers.tau, tau, track, "Powers, part 1 of 4"),
            _scaled(powers.alpha, alpha, track, "Powers, part 2 of 4"),
            _scaled(powers.beta, beta, track, "Powers, part 3 of 4"),
            _scaled(powers.tau2, tau[:size], track, "Powers, part 4 of 4"),
            powers.beta2 * beta[0],
        )

    def exponents(self, size: int) -> tuple[list[Scalar], list[Scalar], list[Scalar]]:
        tau = powers_of(scalar(self.tau), 2 * size)
        alpha, beta = scalar(self.alpha), scalar(self.beta)
        return tau, [x * alpha for x in tau[:size]], [x * beta for x in tau[:size]]

    def forge(self, key: VerifyingKey, inputs: Sequence[int]) -> Proof:
        """A proof that the key accepts for these inputs, true or not."""
        a, b = random_nonzero(), random_nonzero()
        surplus = G1Point() * scalar(a * b - self.alpha * self.beta) - key.statement(inputs)
        c = surplus * scalar(inverse(self.delta))
        return Proof(G1Point() * scalar(a), G2Point() * scalar(b), c)


def key_from_powers(r1cs: R1CS, powers: Powers, track: Track) -> ProvingKey:
    """The key with delta = 1, made without knowing any secret. Unsound until `with_delta`."""
    points = _queries(r1cs, powers.tau, powers.alpha, powers.beta, track)
    b = _b_query(r1cs, powers.tau2, track)
    inputs = tuple(points.inputs)
    public = VerifyingKey(powers.alpha[0], powers.beta2, G2Point(), G2Point(), inputs)
    return ProvingKey(public, G1Point(), points.a, b, points.c, points.h)


def with_delta(key: ProvingKey, secret: int, track: Track) -> ProvingKey:
    """The key with its delta multiplied by a secret."""
    factor, divisor = scalar(secret), scalar(inverse(secret))
    return replace(
        key,
        verifying_key=replace(key.verifying_key, delta=key.verifying_key.delta * factor),
        delta=key.delta * factor,
        c=[point * divisor for point in track(key.c, "Mixing into the wires")],
        h=[point * divisor for point in track(key.h, "Mixing into the quotient")],
    )


@dataclass
class _Queries(Generic[Element]):
    inputs: list[Element]
    a: list[Element]
    c: list[Element]
    h: list[Element]


def _queries(
    r1cs: R1CS,
    tau: Sequence[Element],
    alpha: Sequence[Element],
    beta: Sequence[Element],
    track: Track,
) -> _Queries[Element]:
    domain = domain_of(r1cs.domain_size)
    size, public = domain.size, r1cs.public_count + 1
    a, b, c = zip(*r1cs.rows, strict=True)

    def basis(powers: Sequence[Element], name: str) -> list[Element]:
        return domain.interpolate(powers, track, f"Basis of {name}")

    def per_wire(side: Sequence[Terms], rows: list[Element], name: str) -> list[Element]:
        return _per_wire(r1cs, side, rows, track, f"Wires of {name}")

    plain = basis(tau[:size], "tau")
    parts = (
        per_wire(a, basis(beta, "beta"), "beta"),
        per_wire(b, basis(alpha, "alpha"), "alpha"),
        per_wire(c, plain, "C"),
    )
    folded = [x + y + z for x, y, z in zip(*parts, strict=True)]
    vanishing = [high - low for low, high in zip(tau[:size], tau[size:], strict=True)]
    ramped = [x * step for x, step in zip(vanishing, domain.ramp, strict=True)]
    c_slopes = per_wire(c, basis(ramped, "slopes"), "slopes")
    return _Queries(
        inputs=folded[:public],
        a=per_wire(a, plain, "A"),
        c=[-x if wire < public else folded[wire] - x for wire, x in enumerate(c_slopes)],
        h=[x * domain.inverse_size for x in basis(vanishing, "the quotient")],
    )


def _b_query(r1cs: R1CS, tau: Sequence[Element], track: Track) -> list[Element]:
    basis = domain_of(r1cs.domain_size).interpolate(tau, track, "Basis of B")
    return _per_wire(r1cs, [row.b for row in r1cs.rows], basis, track, "Wires of B")


def _per_wire(
    r1cs: R1CS, side: Sequence[Terms], basis: Sequence[Element], track: Track, task: str
) -> list[Element]:
    """For each wire, the sum over rows of its coefficient there times the row's element."""
    sums = [basis[0] - basis[0]] * r1cs.wire_count
    for terms, element in zip(track(side, task), basis, strict=False):
        for wire, factor in terms.items():
            # A point's multiple costs in proportion to the factor's length.
            if factor > MODULUS // 2:
                sums[wire] -= element * scalar(-factor)
            else:
                sums[wire] += element * scalar(factor)
    return sums


def _scaled(
    points: Sequence[Point], factors: Sequence[Scalar], track: Track, task: str
) -> list[Point]:
    return [point * factor for point, factor in zip(track(points, task), factors, strict=True)]
