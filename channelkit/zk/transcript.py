"""The record of who put a secret into a setup, with proof that each knew theirs."""

from collections.abc import Sequence
from hashlib import sha256, sha512

import msgspec
from py_arkworks_bls12381 import G1Point, G2Point, Scalar

from channelkit.errors import UsageError
from channelkit.zk.curve import (
    G1_BYTES,
    G2_BYTES,
    Point,
    compress,
    decompress,
    random_nonzero,
    scalar,
)
from channelkit.zk.errors import Malformed
from channelkit.zk.keygen import Powers
from channelkit.zk.progress import Track

MAX_NAME_LENGTH = 100


class Step(msgspec.Struct, frozen=True, array_like=True):
    """A point multiplied by a secret, with a Schnorr proof of knowing that secret."""

    after: bytes
    commitment: bytes
    response: bytes


class Contribution(msgspec.Struct, frozen=True, array_like=True):
    name: str
    steps: tuple[Step, ...]


class Round(msgspec.Struct, frozen=True, array_like=True):
    """Contributions in order. Each proof covers its name, all before it and the round's origin."""

    contributions: tuple[Contribution, ...] = ()

    def extended(self, origin: bytes, name: str, secrets: Sequence[int]) -> "Round":
        if not _is_plain(name):
            raise UsageError(f"a name is 1 to {MAX_NAME_LENGTH} printable characters")
        context = self.receipts(origin)[-1] + name.encode()
        starts = [G1Point()] * len(secrets)
        if self.contributions:
            starts = [_point(step.after) for step in self.contributions[-1].steps]
        steps = tuple(_step(context, *pair) for pair in zip(starts, secrets, strict=True))
        return Round((*self.contributions, Contribution(name, steps)))

    def receipts(self, origin: bytes) -> list[bytes]:
        """The origin, then the round's digest after each contribution."""
        digests = [origin]
        for contribution in self.contributions:
            digests.append(sha256(digests[-1] + msgspec.msgpack.encode(contribution)).digest())
        return digests

    def check(self, origin: bytes, results: Sequence[G1Point]) -> None:
        """Require that the contributions, and nothing else, led to these points."""
        points = [G1Point()] * len(results)
        for contribution, digest in zip(self.contributions, self.receipts(origin), strict=False):
            name, steps = contribution.name, contribution.steps
            if not (_is_plain(name) and len(steps) == len(points)) or not all(
                _holds(digest + name.encode(), *pair) for pair in zip(points, steps, strict=True)
            ):
                raise Malformed(f"the contribution of {name[:MAX_NAME_LENGTH]!r} is not valid")
            points = [_point(step.after) for step in steps]
        if points != list(results) or G1Point() in points:
            raise Malformed("the keys are not the result of the transcript's contributions")


class Transcript(
    msgspec.Struct, frozen=True, tag="channelkit setup transcript 1", forbid_unknown_fields=True
):
    circuit: bytes
    """The SHA-256 of the circuit's `.r1cs` file, as we write it."""
    first: Round
    """Tau, alpha and beta."""
    second: Round
    """Delta."""
    powers: tuple[bytes, bytes, bytes, bytes, bytes]

    @property
    def second_origin(self) -> bytes:
        return self.first.receipts(self.circuit)[-1]

    def unpack_powers(self, track: Track) -> Powers:
        tau, alpha, beta = (_points(G1Point, part, G1_BYTES, track) for part in self.powers[:3])
        tau2 = _points(G2Point, self.powers[3], G2_BYTES, track)
        return Powers(tau, alpha, beta, tau2, decompress(G2Point, self.powers[4], _A_POINT))


def pack_powers(powers: Powers) -> tuple[bytes, bytes, bytes, bytes, bytes]:
    tau, alpha, beta, tau2, beta2 = powers
    return compress(tau), compress(alpha), compress(beta), compress(tau2), compress([beta2])


_A_POINT = "a point of the transcript"


def _point(data: bytes) -> G1Point:
    return decompress(G1Point, data, _A_POINT)


def _points(group: type[Point], data: bytes, size: int, track: Track) -> list[Point]:
    starts = track(range(0, len(data), size), "Reading the transcript")
    return [decompress(group, data[at : at + size], _A_POINT) for at in starts]


def _is_plain(name: str) -> bool:
    return 0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()


def _challenge(context: bytes, *points: G1Point) -> Scalar:
    digest = sha512(b"channelkit setup" + compress(points) + context).digest()
    return Scalar.from_le_bytes_mod_order(digest)


def _step(context: bytes, before: G1Point, secret: int) -> Step:
    nonce, factor = scalar(random_nonzero()), scalar(secret)
    after, commitment = before * factor, before * nonce
    response = nonce + _challenge(context, before, after, commitment) * factor
    return Step(compress([after]), compress([commitment]), response.to_le_bytes())


def _holds(context: bytes, before: G1Point, step: Step) -> bool:
    after, commitment = _point(step.after), _point(step.commitment)
    response = scalar(int.from_bytes(step.response, "little"))
    challenge = _challenge(context, before, after, commitment)
    canonical = response.to_le_bytes() == step.response
    return canonical and before * response == commitment + after * challenge
