"""Groth16 cases that every executor must judge as `channelkit.zk.verify_bytes` does.

The keys' secrets are derived from fixed words, so the cases never change, and so that a proof
can be made to satisfy the pairing equation while breaking one other rule.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import sha256
from itertools import count
from typing import NamedTuple

from py_arkworks_bls12381 import G1Point, G2Point

from channelkit.zk import MODULUS, Proof, VerifyingKey
from channelkit.zk.curve import BASE_MODULUS, G1_BYTES, G2_BYTES, inverse, scalar


class ProofVector(NamedTuple):
    name: str
    key: bytes
    proof: bytes
    inputs: tuple[bytes, ...]
    expected: bool


@cache
def proof_vectors() -> tuple[ProofVector, ...]:
    """Cases with a sound key, a 192-byte proof and as many 32-byte inputs as the key takes."""
    return (*_accepted(), *_wrong_statements(), *_bad_points())


@cache
def misshapen_vectors() -> tuple[ProofVector, ...]:
    """Cases that a typed program cannot express: wrong lengths and unusable keys."""
    good = _case("", _INPUTS, _prove(_INPUTS), False)
    key, nine = good.key, [*range(9)]
    return (
        good._replace(name="truncated proof", proof=good.proof[:-1]),
        good._replace(name="proof with a byte added", proof=good.proof + b"\0"),
        good._replace(name="empty proof", proof=b""),
        good._replace(name="input missing", inputs=good.inputs[:1]),
        good._replace(name="zero input added", inputs=(*good.inputs, bytes(32))),
        good._replace(name="short input", inputs=(good.inputs[0][:1], good.inputs[1])),
        good._replace(name="truncated key", key=key[:-1]),
        good._replace(name="key with a byte added", key=key + b"\0"),
        good._replace(name="key with a wrong count", key=key[:336] + b"\2" + key[337:]),
        good._replace(name="key outside the subgroup", key=_outsider(G1Point) + key[G1_BYTES:]),
        _case("nine inputs", nine, _prove(nine), False),
    )


def _secret(word: str) -> int:
    return int.from_bytes(sha256(word.encode()).digest(), "big") % MODULUS


_INPUTS = (7, _secret("second input"))
_ALPHA, _BETA, _GAMMA, _DELTA = map(_secret, ("alpha", "beta", "gamma", "delta"))
_WEIGHTS = [_secret(f"weight {index}") for index in range(10)]
_A, _B = _secret("a"), _secret("b")


def _case(name: str, inputs: Sequence[int], proof: bytes, expected: bool) -> ProofVector:
    beta, gamma, delta = (G2Point() * scalar(x) for x in (_BETA, _GAMMA, _DELTA))
    alpha, *weights = (G1Point() * scalar(x) for x in (_ALPHA, *_WEIGHTS[: len(inputs) + 1]))
    key = VerifyingKey(alpha, beta, gamma, delta, tuple(weights)).to_bytes()
    return ProofVector(name, key, proof, tuple(x.to_bytes(32, "little") for x in inputs), expected)


def _target(inputs: Sequence[int]) -> int:
    """What a * b - c * delta must equal."""
    folded = sum(weight * x for weight, x in zip(_WEIGHTS, (1, *inputs), strict=False))
    return _ALPHA * _BETA + folded * _GAMMA


def _prove(inputs: Sequence[int], a: int = _A, b: int = _B) -> bytes:
    c = (a * b - _target(inputs)) * inverse(_DELTA)
    return Proof(G1Point() * scalar(a), G2Point() * scalar(b), G1Point() * scalar(c)).to_bytes()


def _accepted() -> Iterator[ProofVector]:
    statements = {
        "two inputs": _INPUTS,
        "one input": (1,),
        "eight inputs": [_secret(f"input {index}") for index in range(8)],
        "zero and the largest input": (0, MODULUS - 1),
        "inputs that look negative in either byte order": (0x80, 0xFF << 240),
        "inputs that fold to infinity": (-_WEIGHTS[0] * inverse(_WEIGHTS[1]) % MODULUS, 0),
    }
    for name, inputs in statements.items():
        yield _case(name, inputs, _prove(inputs), True)


def _wrong_statements() -> Iterator[ProofVector]:
    first, second = _INPUTS
    proof = _prove(_INPUTS)
    yield _case("another statement", (first + 1, second), proof, False)
    yield _case("inputs swapped", (second, first), proof, False)
    yield _case("input plus the modulus", (first + MODULUS, second), proof, False)
    yield _case("input equal to the modulus", (first, MODULUS), _prove((first, 0)), False)
    yield _case("input of all ones", (first, 2**256 - 1), _prove((first, 2**256 - 1)), False)
    yield _case("input that wraps if signed", (first, 2**256 - 1), _prove((first, -1)), False)


def _bad_points() -> Iterator[ProofVector]:
    good = _prove(_INPUTS)
    a, b, c = good[:G1_BYTES], good[G1_BYTES:-G1_BYTES], good[-G1_BYTES:]
    no_a = _prove(_INPUTS, a=0)
    proofs = {
        "A negated": bytes([a[0] ^ 0x20]) + good[1:],
        "A and C swapped": c + b + a,
        "A without the compression flag": bytes([a[0] & 0x7F]) + good[1:],
        "A off the curve": _flagged(1, G1_BYTES) + b + c,
        "B off the curve": a + _flagged(1, G2_BYTES) + c,
        "B outside the subgroup": a + _outsider(G2Point) + c,
        "all zeros": bytes(len(good)),
        # The rest satisfy the pairing equation, so only the check of the encoding stops them.
        "A outside the subgroup": _with_torsion(a) + b + c,
        "C outside the subgroup": a + b + _with_torsion(c),
        "A with x plus the base modulus": _with_unreduced_a(),
        "A at infinity": no_a,
        "A at infinity with stray bits": no_a[:47] + b"\1" + no_a[48:],
        "B at infinity": _prove(_INPUTS, b=0),
        "C at infinity": _prove(_INPUTS, a=_target(_INPUTS) * inverse(_B)),
    }
    for name, proof in proofs.items():
        yield _case(name, _INPUTS, proof, False)


def _flagged(x: int, size: int) -> bytes:
    return (1 << 8 * size - 1 | x).to_bytes(size, "big")


def _outsider(group: type[G1Point] | type[G2Point]) -> bytes:
    """A point of the curve outside the subgroup."""
    return _flagged(4, G1_BYTES) if group is G1Point else _flagged(2, G2_BYTES)


def _with_torsion(point: bytes) -> bytes:
    outsider = G1Point.from_compressed_bytes_unchecked(_outsider(G1Point))
    torsion = outsider * scalar(MODULUS - 1) + outsider
    return (G1Point.from_compressed_bytes(point) + torsion).to_compressed_bytes()


def _with_unreduced_a() -> bytes:
    proofs = (_prove(_INPUTS, a=a) for a in count(1))
    proof = next(proof for proof in proofs if proof[0] & 0x1F < 5)  # leaves room below the flags
    shifted = int.from_bytes(proof[:G1_BYTES], "big") + BASE_MODULUS
    return shifted.to_bytes(G1_BYTES, "big") + proof[G1_BYTES:]
