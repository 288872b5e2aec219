from dataclasses import replace
from random import Random

import pytest

from channelkit import zk
from tests.zk.circuits import factors


def test_one_prover_serves_any_run_of_witnesses(setup):
    prover, random = zk.Prover(setup.key), Random(1)
    for _ in range(25):
        p, q = random.randrange(2, 10), random.choice([0, 1, random.randrange(zk.MODULUS)])
        witness = factors.witness(product=p * q % zk.MODULUS, memo=random.randrange(2), p=p, q=q)
        assert setup.key.verifying_key.verify(prover.prove(witness), witness.public)


def test_a_proof_is_tied_to_an_input_that_no_constraint_mentions(setup, proof):
    assert setup.key.verifying_key.verify(proof, [35, 9])
    assert not setup.key.verifying_key.verify(proof, [35, 10])


def test_every_proof_is_blinded_afresh(setup, witness):
    prover = zk.Prover(setup.key)
    proofs = [prover.prove(witness) for _ in range(3)]
    assert len({point for proof in proofs for point in (proof.a, proof.b, proof.c)}) == 9


def test_a_key_crafted_to_cancel_a_gets_an_ordinary_proof():
    empty = zk.Circuit(lambda c: None)
    key = zk.Trapdoor(tau=5, alpha=zk.MODULUS - 3, beta=7, delta=11).proving_key(empty.r1cs)
    assert key.a[0] == -key.verifying_key.alpha
    proof = zk.Prover(key).prove(empty.witness())
    assert zk.verify_bytes(key.verifying_key.to_bytes(), proof.to_bytes(), [])


@pytest.mark.parametrize("length", [0, 1, 2, 6, 7, 8, 200])
@pytest.mark.parametrize("inputs", [0, 1])
def test_sizes_around_a_power_of_two(length, inputs):
    @zk.Circuit
    def squares(c):
        c.public_list("tags", inputs)
        x = c.private("x")
        for _ in range(length):
            x = x * (x + 1)

    key = zk.Trapdoor.for_tests("sizes").proving_key(squares.r1cs)
    proof = zk.Prover(key).prove(squares.witness(tags=[5] * inputs, x=3))
    assert key.verifying_key.verify(proof, [5] * inputs)


def test_wires_that_break_a_constraint_prove_nothing(setup, witness):
    prover = zk.Prover(setup.key)
    prover.prove(witness)
    wires = [1, 36, *witness.wires[2:]]
    false = zk.Witness((36, 9), wires, witness.left, witness.right)
    assert not setup.key.verifying_key.verify(prover.prove(false), false.public)


def test_a_key_for_another_circuit_is_named(setup):
    @zk.Circuit
    def changed(c):
        product, _, p, q = c.public("product"), c.public("memo"), c.private("p"), c.private("q")
        zk.to_bits(p - 3, 3)
        c.equal(p * q, product)

    smaller = zk.Circuit(lambda c: c.private("x"))
    for witness in (changed.witness(product=35, memo=9, p=5, q=7), smaller.witness(x=1)):
        with pytest.raises(zk.Malformed, match="not made for this circuit"):
            zk.Prover(replace(setup.key)).prove(witness)


def test_a_trapdoor_forges_for_its_own_key_only(setup):
    trapdoor = zk.Trapdoor.for_tests("forgery")
    key = trapdoor.proving_key(factors.r1cs).verifying_key
    assert key.verify(trapdoor.forge(key, [1, 2]), [1, 2])
    real = setup.key.verifying_key
    assert not real.verify(trapdoor.forge(real, [1, 2]), [1, 2])
    assert str(trapdoor.delta) not in repr(trapdoor)
