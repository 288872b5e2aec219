from dataclasses import replace
from random import Random

import pytest
from msgspec.structs import replace as amend
from py_arkworks_bls12381 import G1Point, G2Point, Scalar

from channelkit import zk
from channelkit.errors import StorageError, UsageError
from channelkit.zk.keygen import key_from_powers, with_delta
from channelkit.zk.progress import quietly
from channelkit.zk.transcript import Round, pack_powers
from tests.zk.circuits import factors

R1CS = factors.r1cs


@pytest.fixture(scope="module")
def shared(setup):
    return setup.contribute(R1CS, "second").contribute(R1CS, " First ")


def refused(key, transcript, message=None):
    with pytest.raises(zk.Malformed, match=message):
        zk.Setup(key, transcript).check(R1CS)


def test_contributions_give_a_new_key_that_checks_and_proves(setup, shared, witness, proof):
    shared.check(R1CS)
    names = [(receipt.round, receipt.name) for receipt in shared.receipts]
    assert names == [(1, "first"), (1, "second"), (2, "second"), (2, "First")]
    assert shared.receipts[0] == setup.receipts[0]
    key = shared.key.verifying_key
    assert key.verify(zk.Prover(shared.key).prove(witness), witness.public)
    assert not key.verify(proof, witness.public)


def test_a_key_from_powers_equals_one_from_the_secrets():
    secret = zk.Trapdoor.for_tests("two ways")
    blind = key_from_powers(R1CS, secret.powers(R1CS.domain_size), quietly)
    assert with_delta(blind, secret.delta, quietly) == secret.proving_key(R1CS)


def test_no_secret_is_saved(tmp_path, monkeypatch):
    secret = zk.Trapdoor.for_tests("marker")
    monkeypatch.setattr(zk.Trapdoor, "random", lambda: secret)
    zk.Setup.create(R1CS, "first").save(tmp_path / "keys")
    saved = b"".join(file.read_bytes() for file in tmp_path.rglob("*.*"))
    assert b"first" in saved
    for value in vars(secret).values():
        for form in (value.to_bytes(32), value.to_bytes(32, "little"), str(value).encode()):
            assert form not in saved


@pytest.mark.parametrize("part", ["a", "b", "c", "h"])
def test_every_point_of_the_key_is_checked(setup, part):
    points = getattr(setup.key, part)
    for index, point in enumerate(points):
        changed = [*points[:index], point + type(point)(), *points[index + 1 :]]
        refused(replace(setup.key, **{part: changed}), setup.transcript, "does not follow")


def test_the_keys_constants_are_checked(setup):
    key, public = setup.key, setup.key.verifying_key
    refused(replace(key, delta=G1Point()), setup.transcript)
    changes = {name: G2Point() * Scalar(2) for name in ("beta", "gamma", "delta")}
    changes |= {"alpha": G1Point(), "inputs": public.inputs[::-1]}
    for name, value in changes.items():
        refused(replace(key, verifying_key=replace(public, **{name: value})), setup.transcript)


def test_a_public_input_cannot_be_made_private(setup):
    """Moving weight from an input's point to its wire's leaves honest proofs valid."""
    key, public = setup.key, setup.key.verifying_key
    inputs = (*public.inputs[:2], public.inputs[2] - key.delta)
    c = [*key.c[:2], key.c[2] + G1Point(), *key.c[3:]]
    refused(replace(key, c=c, verifying_key=replace(public, inputs=inputs)), setup.transcript)


def test_a_point_that_would_mark_proofs_is_refused(setup):
    order_three = G1Point.from_compressed_bytes_unchecked(b"\x80" + bytes(47))
    a = [*setup.key.a[:-1], setup.key.a[-1] + order_three]
    refused(replace(setup.key, a=a), setup.transcript, "outside the subgroup")


@pytest.mark.parametrize("part", ["tau", "alpha", "beta", "tau2"])
@pytest.mark.parametrize("index", [0, 2, -1])
def test_the_powers_are_checked(setup, part, index):
    powers = setup.transcript.unpack_powers(quietly)
    getattr(powers, part)[index] *= Scalar(2)
    refused(setup.key, amend(setup.transcript, powers=pack_powers(powers)), "not the powers")


def test_contributions_cannot_be_dropped_renamed_reordered_or_borrowed(setup, shared):
    record = shared.transcript
    for name in ("first", "second"):
        one, two = getattr(record, name).contributions
        for forged in ((one,), (two,), (two, one), (one, amend(two, name="other")), ()):
            refused(shared.key, amend(record, **{name: Round(forged)}))
    refused(setup.key, amend(record, powers=setup.transcript.powers), "not the result")


def test_a_key_with_no_delta_is_refused(setup):
    key = key_from_powers(R1CS, setup.transcript.unpack_powers(quietly), quietly)
    refused(key, amend(setup.transcript, second=Round()), "not the result")


def test_nobody_contributes_to_a_bad_setup(setup, shared):
    with pytest.raises(zk.Malformed):
        zk.Setup(shared.key, setup.transcript).contribute(R1CS, "third")
    with pytest.raises(zk.Malformed, match="another circuit"):
        setup.contribute(zk.Circuit(lambda c: c.public("x")).r1cs, "third")


@pytest.mark.parametrize("name", ["", " ", "x" * 101, "a\x1b[2J", "a\nRound 1: b"])
def test_names_are_plain_text(name):
    with pytest.raises(UsageError, match="printable"):
        zk.Setup.create(R1CS, name)


def test_saving_never_overwrites(setup, shared, tmp_path):
    setup.save(tmp_path / "keys")
    with pytest.raises(UsageError, match="already exists"):
        shared.save(tmp_path / "keys")
    assert zk.Setup.load(tmp_path / "keys") == setup
    with pytest.raises(StorageError, match="cannot read"):
        zk.Setup.load(tmp_path / "missing")


@pytest.mark.parametrize("file", ["proving.key", "verifying.key", "transcript.bin"])
def test_damaged_files_are_refused(setup, tmp_path, file):
    setup.save(tmp_path / "keys")
    path, random = tmp_path / "keys" / file, Random(1)
    data = path.read_bytes()
    spots = [*range(0, 60, 3), *random.sample(range(len(data)), 25)]
    flipped = [data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :] for at in spots]
    for damaged in (b"", data[:-1], data + b"\0", *flipped):
        path.write_bytes(damaged)
        with pytest.raises(zk.Malformed):
            zk.Setup.load(tmp_path / "keys").check(R1CS)
