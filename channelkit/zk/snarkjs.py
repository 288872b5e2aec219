"""snarkjs's JSON files: `verification_key.json`, `proof.json` and `public.json`."""

import json
from collections.abc import Sequence
from typing import Annotated, TypeVar

import msgspec
from py_arkworks_bls12381 import G1Point, G2Point

from channelkit.zk.curve import BASE_MODULUS, G1_BYTES, MODULUS, Point
from channelkit.zk.errors import Malformed
from channelkit.zk.verifier import Proof, VerifyingKey

MAX_BRACKETS = 10_000
"""Bounds nesting. The recursion limit cannot: py-ecc raises it past what the stack can take."""

T = TypeVar("T")
_Decimal = Annotated[str, msgspec.Meta(pattern=r"^[0-9]{1,120}\Z")]
_G1 = tuple[_Decimal, _Decimal, _Decimal]
_Pair = tuple[_Decimal, _Decimal]
_G2 = tuple[_Pair, _Pair, _Pair]


class _File(msgspec.Struct, kw_only=True):
    protocol: str = "groth16"
    curve: str = "bls12381"


class _KeyFile(_File):
    public_count: int = msgspec.field(name="nPublic")
    vk_alpha_1: _G1
    vk_beta_2: _G2
    vk_gamma_2: _G2
    vk_delta_2: _G2
    inputs: list[_G1] = msgspec.field(name="IC")


class _ProofFile(_File):
    pi_a: _G1
    pi_b: _G2
    pi_c: _G1


def key_to_json(key: VerifyingKey) -> str:
    in_g2 = _from_g2(key.beta), _from_g2(key.gamma), _from_g2(key.delta)
    inputs = [_from_g1(point) for point in key.inputs]
    return _dump(_KeyFile(len(inputs) - 1, _from_g1(key.alpha), *in_g2, inputs))


def key_from_json(text: str | bytes) -> VerifyingKey:
    file = _load(text, _KeyFile, "verification key")
    if file.public_count < 0 or len(file.inputs) != file.public_count + 1:
        raise Malformed("the verification key's IC does not match its nPublic")
    beta, gamma, delta = map(_to_g2, (file.vk_beta_2, file.vk_gamma_2, file.vk_delta_2))
    if gamma == delta:
        raise Malformed("anyone can forge proofs for this key: run `snarkjs zkey contribute` first")
    inputs = tuple(map(_to_g1, file.inputs))
    return VerifyingKey(_to_g1(file.vk_alpha_1), beta, gamma, delta, inputs)


def proof_to_json(proof: Proof) -> str:
    return _dump(_ProofFile(_from_g1(proof.a), _from_g2(proof.b), _from_g1(proof.c)))


def proof_from_json(text: str | bytes) -> Proof:
    file = _load(text, _ProofFile, "proof")
    return Proof(_to_g1(file.pi_a), _to_g2(file.pi_b), _to_g1(file.pi_c))


def inputs_to_json(inputs: Sequence[int]) -> str:
    return _dump([str(int(value)) for value in inputs])


def inputs_from_json(text: str | bytes) -> list[int]:
    values = [int(value) for value in _load(text, list[_Decimal], "list of public inputs")]
    if any(value >= MODULUS for value in values):
        raise Malformed("a public input is at or above the modulus")
    return values


def _dump(value: object) -> str:
    return json.dumps(msgspec.to_builtins(value), indent=1) + "\n"


def _load(text: str | bytes, layout: type[T], kind: str) -> T:
    data = text.encode() if isinstance(text, str) else text
    if data.count(b"[") + data.count(b"{") > MAX_BRACKETS:
        raise Malformed(f"a snarkjs {kind} may hold at most {MAX_BRACKETS:,} lists and objects")
    try:
        file = msgspec.convert(json.loads(data), layout)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise Malformed(f"this is not a snarkjs {kind}: {error}") from None
    if isinstance(file, _File) and (file.protocol, file.curve) != ("groth16", "bls12381"):
        found = f"{file.protocol!r} on {file.curve!r}"
        raise Malformed(f"the {kind} is for {found}, not 'groth16' on 'bls12381'")
    return file


def _coordinates(point: G1Point | G2Point) -> list[str]:
    data = point.to_xy_bytes_le()
    starts = range(0, len(data), G1_BYTES)
    return [str(int.from_bytes(data[at : at + G1_BYTES], "little")) for at in starts]


def _from_g1(point: G1Point) -> _G1:
    x, y = _coordinates(point)
    return x, y, "1"


def _from_g2(point: G2Point) -> _G2:
    x0, x1, y0, y1 = _coordinates(point)
    return (x0, x1), (y0, y1), ("1", "0")


def _to_g1(point: _G1) -> G1Point:
    return _to_point(G1Point, point[:2], affine=point[2] == "1")


def _to_g2(point: _G2) -> G2Point:
    return _to_point(G2Point, point[0] + point[1], affine=point[2] == ("1", "0"))


def _to_point(group: type[Point], coordinates: Sequence[str], affine: bool) -> Point:
    values = [int(coordinate) for coordinate in coordinates]
    if not affine or not 0 < max(values) < BASE_MODULUS:
        raise Malformed("a point is at infinity, or its coordinates are not reduced")
    try:
        return group.from_xy_bytes_le(b"".join(x.to_bytes(G1_BYTES, "little") for x in values))
    except ValueError:
        raise Malformed("a point is off the curve or outside the subgroup") from None
