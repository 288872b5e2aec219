import json
from contextlib import suppress
from random import Random

import pytest

from channelkit import zk
from channelkit.zk.curve import BASE_MODULUS
from tests.zk.circuits import factors

R1CS_FILE = zk.write_r1cs(factors.r1cs)


def test_everything_round_trips(setup, witness, proof):
    key = setup.key.verifying_key
    assert zk.read_r1cs(R1CS_FILE) == factors.r1cs
    assert zk.read_wtns(zk.write_wtns(witness.wires)) == witness.wires
    assert zk.key_from_json(zk.key_to_json(key)) == key
    assert zk.proof_from_json(zk.proof_to_json(proof)) == proof
    assert zk.inputs_from_json(zk.inputs_to_json([True, 9])) == [1, 9]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_as_windows_saves_it(proof, encoding):
    saved = zk.proof_to_json(proof).replace("\n", "\r\n").encode(encoding)
    assert zk.proof_from_json(saved) == proof


def test_cut_files_are_refused(witness):
    for read, data in ((zk.read_r1cs, R1CS_FILE), (zk.read_wtns, zk.write_wtns(witness.wires))):
        for length in range(len(data)):
            with pytest.raises(zk.Malformed):
                read(data[:length])


def test_damaged_circuits_raise_nothing_else():
    random, read = Random(1), 0
    for _ in range(1000):
        data = bytearray(R1CS_FILE)
        data[random.randrange(300)] = random.randrange(256)
        with suppress(zk.Malformed):
            read += zk.read_r1cs(bytes(data)).wire_count > 0
    assert 0 < read < 1000


def test_another_curve_names_the_way_out():
    with pytest.raises(zk.Malformed, match="--prime bls12381"):
        zk.read_r1cs(R1CS_FILE.replace(zk.MODULUS.to_bytes(32, "little"), b"\1" * 32))


def test_a_witness_file_is_checked(witness):
    with pytest.raises(zk.Malformed, match="modulus"):
        zk.read_wtns(zk.write_wtns([1, zk.MODULUS]))
    for wires in (witness.wires[:-1], [0] * len(witness.wires), [1, 36, *witness.wires[2:]]):
        with pytest.raises(zk.Unsatisfied):
            factors.r1cs.witness(wires)


def test_bad_json_proofs_are_refused(proof):
    good = json.loads(zk.proof_to_json(proof))
    x, y, _ = good["pi_a"]
    for change, message in (
        ({"pi_a": [x, x, "1"]}, "off the curve"),
        ({"pi_a": ["0", "2", "1"]}, "outside the subgroup"),
        ({"pi_a": ["0", "1", "0"]}, "infinity"),
        ({"pi_a": ["0", "0", "1"]}, "infinity"),
        ({"pi_a": [str(int(x) + BASE_MODULUS), y, "1"]}, "not reduced"),
        ({"pi_a": [x, "-1", "1"]}, "not a snarkjs proof"),
        ({"pi_b": None}, "pi_b"),
        ({"curve": "bn128"}, "bn128"),
    ):
        with pytest.raises(zk.Malformed, match=message):
            zk.proof_from_json(json.dumps(good | change))


@pytest.mark.parametrize("text", [f'["{zk.MODULUS}"]', "[" * 100_000, "{}", b"\xff", '["1.5"]'])
def test_bad_json_inputs_are_refused(text):
    with pytest.raises(zk.Malformed):
        zk.inputs_from_json(text)


def test_a_key_whose_setup_was_left_unfinished_is_refused(setup):
    key = json.loads(zk.key_to_json(setup.key.verifying_key))
    with pytest.raises(zk.Malformed, match="anyone can forge"):
        zk.key_from_json(json.dumps(key | {"vk_delta_2": key["vk_gamma_2"]}))
