"""Checks that a key is exactly the one that its circuit and powers determine.

Each list of points is checked at once, through a sum with random 128-bit weights.
"""

import secrets
from collections.abc import Sequence

from py_arkworks_bls12381 import GT, G1Point, G2Point, Scalar

from channelkit.zk.curve import scalars
from channelkit.zk.domain import domain_of
from channelkit.zk.errors import Malformed
from channelkit.zk.keygen import Powers
from channelkit.zk.multiexp import weighted_sum
from channelkit.zk.progress import Track
from channelkit.zk.proving_key import ProvingKey
from channelkit.zk.r1cs import R1CS, evaluate


def check_powers(powers: Powers, size: int, track: Track) -> None:
    tau, alpha, beta, tau2, beta2 = powers
    if [len(tau), len(alpha), len(beta), len(tau2)] != [2 * size, size, size, size]:
        raise Malformed("the transcript's powers are not the size that the circuit needs")
    sound = tau[0] == G1Point() and tau[size] != tau[0] and _same_exponent(beta[0], beta2)
    for series in track((tau, alpha, beta), "Checking the powers"):
        weights = scalars(_weights(len(series) - 1))
        lower, higher = weighted_sum(series[:-1], weights), weighted_sum(series[1:], weights)
        sound = sound and GT.pairing_check([lower, -higher], [tau2[1], G2Point()])
    weights = scalars(_weights(size))
    if not (
        sound and _same_exponent(weighted_sum(tau[:size], weights), weighted_sum(tau2, weights))
    ):
        raise Malformed("the transcript's points are not the powers of one secret")


def check_key(key: ProvingKey, r1cs: R1CS, powers: Powers, track: Track) -> None:
    shape = (len(key.a), len(key.verifying_key.inputs), len(key.h))
    if shape != (r1cs.wire_count, r1cs.public_count + 1, r1cs.domain_size):
        raise Malformed("the proving key is not the size that the circuit needs")
    points: list[G1Point | G2Point] = [*key.a, *key.b, *key.c, *key.h]
    if not all(point.is_in_subgroup() for point in track(points, "Checking the key's points")):
        raise Malformed("a point of the proving key is outside the subgroup")
    checks = (_constants_match, _inputs_match, _wires_match)
    if not all(check(key, r1cs, powers) for check in track(checks, "Checking the key")):
        raise Malformed("the proving key does not follow from the circuit and the transcript")


def _constants_match(key: ProvingKey, r1cs: R1CS, powers: Powers) -> bool:
    public = key.verifying_key
    return (
        public.alpha == powers.alpha[0]
        and (public.beta, public.gamma) == (powers.beta2, G2Point())
        and _same_exponent(key.delta, public.delta)
    )


def _inputs_match(key: ProvingKey, r1cs: R1CS, powers: Powers) -> bool:
    inputs = key.verifying_key.inputs
    weights = _weights(len(inputs))
    sides = _polynomials(r1cs, weights + [0] * (r1cs.wire_count - len(inputs)))
    return weighted_sum(inputs, scalars(weights)) == _folded(powers, *sides)


def _wires_match(key: ProvingKey, r1cs: R1CS, powers: Powers) -> bool:
    domain, public = domain_of(r1cs.domain_size), key.verifying_key
    wires = _weights(r1cs.wire_count)
    a, b, c = _polynomials(r1cs, wires)
    by_wire, by_root = scalars(wires), scalars(_weights(domain.size))
    quotient = [
        x * domain.inverse_size - y * step
        for x, y, step in zip(domain.interpolate(by_root), c, domain.ramp, strict=True)
    ]
    expected = (
        _folded(powers, a, b, c)
        + weighted_sum(powers.tau, [-x for x in quotient] + quotient)
        - weighted_sum(public.inputs, by_wire[: len(public.inputs)])
    )
    over_delta = weighted_sum([*key.c, *key.h], by_wire + by_root)
    return (
        weighted_sum(key.a, by_wire) == weighted_sum(powers.tau[: domain.size], a)
        and weighted_sum(key.b, by_wire) == weighted_sum(powers.tau2, b)
        and GT.pairing_check([over_delta, -expected], [public.delta, G2Point()])
    )


def _polynomials(r1cs: R1CS, wires: Sequence[int]) -> list[list[Scalar]]:
    """The coefficients of a, b and c for these values of the wires."""
    domain, rows = domain_of(r1cs.domain_size), r1cs.rows
    padding = [0] * (domain.size - len(rows))
    return [
        domain.interpolate(scalars([evaluate(terms, wires) for terms in side] + padding))
        for side in zip(*rows, strict=True)
    ]


def _folded(powers: Powers, a: list[Scalar], b: list[Scalar], c: list[Scalar]) -> G1Point:
    """beta * a(tau) + alpha * b(tau) + c(tau)"""
    return weighted_sum([*powers.beta, *powers.alpha, *powers.tau[: len(c)]], a + b + c)


def _same_exponent(first: G1Point, second: G2Point) -> bool:
    return GT.pairing_check([first, -G1Point()], [G2Point(), second])


def _weights(count: int) -> list[int]:
    return [secrets.randbits(128) for _ in range(count)]
