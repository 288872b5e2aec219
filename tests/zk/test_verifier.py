import math
import subprocess
import sys
from random import Random

import pytest

from channelkit import zk
from channelkit.testing.proof_vectors import misshapen_vectors, proof_vectors
from channelkit.zk import verifier
from tests.zk import reference
from tests.zk.circuits import factors

VECTORS = {vector.name: vector for vector in proof_vectors() + misshapen_vectors()}


def encoded(values):
    return [value.to_bytes(32, "little") for value in values]


@pytest.mark.parametrize("name", VECTORS)
def test_vector_and_the_reference_agrees(name, monkeypatch):
    _, key, proof, inputs, expected = VECTORS[name]
    for plain_uses in (math.inf, 0):
        monkeypatch.setattr(verifier, "_PLAIN_USES", plain_uses)
        assert zk.verify_bytes(key, proof, inputs) is expected
    assert reference.verify(key, proof, inputs) is expected


def test_the_reference_accepts_a_real_proof_for_its_own_inputs_only(setup, proof):
    key = setup.key.verifying_key.to_bytes()
    assert reference.verify(key, proof.to_bytes(), encoded([35, 9]))
    assert not reference.verify(key, proof.to_bytes(), encoded([36, 9]))


def test_no_flipped_bit_survives():
    _, key, proof, inputs, _ = VECTORS["two inputs"]
    number = int.from_bytes(proof)
    flags = [8 * (192 - at) - bit for at in (0, 48, 96, 144) for bit in (1, 2, 3)]
    for bit in flags + Random(1).sample(range(8 * 192), 100):
        assert not zk.verify_bytes(key, (number ^ 1 << bit).to_bytes(192), inputs)


def test_a_key_with_a_point_at_infinity_is_refused():
    key = VECTORS["two inputs"].key
    with pytest.raises(zk.Malformed, match="infinity"):
        zk.VerifyingKey.from_bytes(key[:144] + b"\xc0" + bytes(95) + key[240:])


@pytest.mark.parametrize("inputs", [[35 + zk.MODULUS, 9], [35 - zk.MODULUS, 9], [35], [35, 9, 0]])
def test_inputs_are_neither_reduced_nor_padded(setup, proof, inputs):
    assert not setup.key.verifying_key.verify(proof, inputs)


def test_verifying_loads_no_prover():
    script = "import sys, channelkit.zk; print('channelkit.zk.prover' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_every_public_name_loads():
    assert all(getattr(zk, name) is not None for name in zk.__all__)
    assert not hasattr(zk, "nothing")


def test_a_prepared_key_agrees_with_the_plain_equation_on_inputs_of_every_size(monkeypatch):
    monkeypatch.setattr(verifier, "_PLAIN_USES", 0)
    trapdoor, random = zk.Trapdoor.for_tests("sizes of input"), Random(2)
    key = trapdoor.proving_key(factors.r1cs).verifying_key
    edges = [0, 1, 15, 16, 255, 256, 2**252, zk.MODULUS - 1]
    values = edges + [random.getrandbits(random.randrange(255)) for _ in range(20)]
    for inputs in zip(values, random.sample(values, len(values)), strict=True):
        proof = trapdoor.forge(key, inputs)
        for claim in (inputs, (inputs[0] ^ 1 << random.randrange(254), inputs[1])):
            assert key.verify(proof, claim) is (claim == inputs)
            assert zk.verify_bytes(key.to_bytes(), proof.to_bytes(), encoded(claim)) is (
                claim == inputs
            )
