from itertools import product

import pytest

from channelkit import zk
from channelkit.errors import UsageError
from channelkit.zk.hashing import permute
from tests.zk.circuits import factors

MINUS_ONE = zk.MODULUS - 1


def computing(gadget, arity):
    """A circuit that says `out = gadget(*args)`."""

    def define(c):
        out = c.public("out")
        c.equal(gadget(*c.public_list("args", arity)), out)

    return zk.Circuit(define)


def assert_computes(circuit, args, out):
    witness = circuit.witness(out=out, args=args)
    assert circuit.r1cs.witness(witness.wires).left == witness.left
    private = [w for w in circuit.r1cs.loose_wires(witness) if w > circuit.r1cs.public_count]
    assert private == []
    with pytest.raises(zk.Unsatisfied):
        circuit.witness(out=(out + 1) % zk.MODULUS, args=args)


@pytest.mark.parametrize(
    ("gadget", "plain", "cases"),
    [
        (lambda a, b: 3 - a * b + 2 * -b, lambda a, b: 3 - a * b - 2 * b, [(4, 5), (MINUS_ONE, 2)]),
        (zk.is_zero, lambda x: x == 0, [(0,), (1,), (MINUS_ONE,)]),
        (lambda a, b: zk.less_than(a, b, 2), int.__lt__, list(product(range(4), repeat=2))),
        (zk.choose, lambda c, a, b: a if c else b, [(0, 7, 8), (1, 7, 8)]),
        (lambda x: zk.to_bits(x, 3)[1], lambda x: x >> 1 & 1, [(x,) for x in range(8)]),
        (lambda x: zk.from_bits(zk.to_bits(x, 252)), int, [(0,), (2**252 - 1,)]),
        (
            lambda i, a, b: zk.select(i, [a, 9, b]),
            lambda i, a, b: [a, 9, b][i],
            [(index, 0, MINUS_ONE) for index in range(3)],
        ),
        (zk.poseidon, zk.poseidon, [(1, 2), (0, MINUS_ONE)]),
        (zk.poseidon, zk.poseidon, [(1, 2, 3, 4)]),
    ],
)
def test_gadgets_compute_the_right_value_and_leave_no_wire_loose(gadget, plain, cases):
    circuit = computing(gadget, len(cases[0]))
    for args in cases:
        assert_computes(circuit, args, plain(*args) % zk.MODULUS)


@pytest.mark.parametrize(
    ("gadget", "allowed"),
    [
        (zk.assert_bit, 2),
        (lambda x: zk.to_bits(x, 3), 8),
        (lambda x: zk.assert_below(x, 1), 1),
        (lambda x: zk.assert_below(x, 8), 8),
        (lambda x: zk.assert_below(x, 10), 10),
        (lambda x: zk.one_hot(x, 5), 5),
        (lambda x: zk.choose(x, 4, 5), 2),
        (lambda x: zk.less_than(x, x, 2), 4),
    ],
)
def test_ranges_are_exact(gadget, allowed):
    circuit = zk.Circuit(lambda c: gadget(c.private("x")))
    for x in range(allowed):
        circuit.r1cs.witness(circuit.witness(x=x).wires)
    for x in (*range(allowed, 20), MINUS_ONE):
        with pytest.raises(zk.Unsatisfied):
            circuit.witness(x=x)


def test_loose_wires_finds_a_forgotten_constraint_and_a_second_root():
    @zk.Circuit
    def careless(c):
        square, root = c.public("square"), c.private("root")
        c.constrain(root, root, square)
        c.hint(7)

    assert careless.r1cs.loose_wires(careless.witness(square=9, root=3)) == [2, 3]


def test_poseidon_matches_the_vectors_that_its_authors_published():
    assert permute([0, 1, 2]) == [
        0x28CE19420FC246A05553AD1E8C98F5C9D67166BE2C18E9E4CB4B4E317DD2A78A,
        0x51F3E312C95343A896CFD8945EA82BA956C1118CE9B9859B6EA56637B4B1DDC4,
        0x3B2B69139B235626A0BFB56C9527AE66A7BF486AD8C11C14D1DA0C69BBE0F79A,
    ]
    assert permute([0, 1, 2, 3, 4]) == [
        0x2A918B9C9F9BD7BB509331C81E297B5707F6FC7393DCEE1B13901A0B22202E18,
        0x65EBF8671739EEB11FB217F2D5C5BF4A0C3F210E3F3CD3B08B5DB75675D797F7,
        0x2CC176FC26BC70737A696A9DFD1B636CE360EE76926D182390CDB7459CF585CE,
        0x4DC4E29D283AFD2A491FE6AEF122B9A968E74EFF05341F3CC23FDA1781DCB566,
        0x03FF622DA276830B9451B88B85E6184FD6AE15C8AB3EE25A5667BE8592CCE3B1,
    ]
    assert zk.poseidon(1, 2) == permute([0, 1, 2])[0]


@pytest.mark.parametrize(("arity", "cost"), [(2, 240), (4, 297)])
def test_poseidon_costs_what_it_says(arity, cost):
    assert len(computing(zk.poseidon, arity).r1cs.constraints) == cost + 1


@pytest.mark.parametrize("values", [(1,), (1, 2, 3), (zk.MODULUS, 0), (-1, 0)])
def test_poseidon_refuses_inputs_that_would_collide(values):
    with pytest.raises(UsageError):
        zk.poseidon(*values)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"q": zk.MODULUS + 7}, "'q' takes integers"),
        ({"q": -1}, "'q' takes integers"),
        ({"q": 7.0}, "'q' takes integers"),
        ({"q": [7]}, "'q' must be one integer"),
        ({"r": 1}, "unknown input 'r'; choose from: memo, p, product, q"),
    ],
)
def test_bad_inputs_are_named(change, message):
    with pytest.raises(UsageError, match=message):
        factors.witness(**{"product": 35, "memo": 0, "p": 5, "q": 7} | change)


def test_a_missing_input_and_a_false_statement_are_named():
    with pytest.raises(UsageError, match="'memo' is missing"):
        factors.witness(product=35)
    with pytest.raises(zk.Unsatisfied, match="p is not from 2 to 9"):
        factors.witness(product=35, memo=0, p=1, q=35)


@pytest.mark.parametrize(
    ("define", "message"),
    [
        (lambda c: 1 if c.private("x") else 0, "cannot branch"),
        (lambda c: c.private("x") == 1, "constrains nothing"),
        (lambda c: c.private("x") != 1, "constrains nothing"),
        (lambda c: (c.private("x"), c.public("y")), "public inputs first"),
        (lambda c: (c.private("x"), c.private("x")), "twice"),
        (lambda c: zk.to_bits(c.private("x"), 255), "1 to 252 bits"),
    ],
)
def test_mistakes_that_would_leave_a_hole_are_refused(define, message):
    with pytest.raises(UsageError, match=message):
        _ = zk.Circuit(define).r1cs


def test_a_witness_prints_no_secret():
    assert "123456789" not in repr(factors.witness(product=2 * 123456789, memo=0, p=2, q=123456789))
