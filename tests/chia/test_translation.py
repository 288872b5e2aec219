"""The translation to CLVM gives the reference interpreter's answers, within its own bounds."""

from hashlib import sha256
from random import Random

import pytest
from chia_rs import MEMPOOL_MODE, run_chia_program

from channelkit.errors import BackendError, IllegalMove
from channelkit.program import Instruction, Op, interpret
from channelkit.testing.proof_vectors import proof_vectors
from channelkit_backends.chia import ChiaBackend, clvm
from channelkit_backends.chia.translation import VERSION, translate
from tests.chia.programs import SIZE, Maker, entry, spinning

CHANNEL = bytes(range(32))


def run(program, number=0, stakes=(0, 0), terms=b"", state=b"", move=b""):
    """Runs both executors, and returns the answer that they share."""
    try:
        expected = interpret(program, CHANNEL, number, *stakes, terms, 7, 1, state, move)
    except IllegalMove:
        expected = None
    code = translate(program)
    inputs = clvm.atoms(number, *stakes, 7, 1, CHANNEL, terms, state, move)
    try:
        cost, result = run_chia_program(code.data, inputs, clvm.BLOCK_COST, MEMPOOL_MODE)
    except ValueError:
        assert expected is None
        return None
    turn, (share_a, after) = result.pair[0], result.pair[1].pair
    assert expected is not None
    assert clvm.atoms(turn.atom, share_a.atom, after.atom) == clvm.atoms(*expected)
    assert cost <= code.cost
    return expected


def test_random_programs():
    legal = 0
    for seed in range(150):
        program, random = Maker(seed).program(), Random(seed)
        for _ in range(6):
            stakes = random.getrandbits(63), random.getrandbits(8)
            terms, state, move = map(random.randbytes, (SIZE, SIZE, random.randint(0, SIZE)))
            legal += bool(run(program, random.getrandbits(32), stakes, terms, state, move))
    assert legal > 400


def test_a_translation_never_changes():
    """Games in progress are known by these hashes. See the translation package before editing."""
    hashes = b"".join(translate(Maker(seed).program()).hash for seed in range(40))
    assert (VERSION, sha256(hashes).hexdigest()[:16]) == (1, "f354c5c30cd52b4e")


def echo(size):
    def body(move, **_):
        return [Instruction(Op.RETURN, (), (0, 0, move))]

    return entry(body, words=(0,), state=size, move=size)


@pytest.mark.parametrize("size", [0, 1, 21, 8_191, 8_192, 16_384])
def test_sizes_are_checked_and_moves_padded(size):
    program, state = echo(size), bytes(size)
    assert run(program, state=state) == (0, 0, state)
    assert run(program, state=state, move=b"\xff" * size) == (0, 0, b"\xff" * size)
    assert run(program, state=state, move=bytes(size + 1)) is None
    assert run(program, state=state + b"\0") is None
    assert run(program, state=state, terms=b"\0") is None


@pytest.mark.parametrize(("width", "count"), [(1, 2), (1, 7), (16, 33), (2, 1_025), (16, 1_024)])
@pytest.mark.parametrize("descending", [0, 1])
def test_sorting(width, count, descending):
    def body(state, **_):
        sort = Instruction(Op.SORT, (width, descending), (state,), (state,))
        return [sort, Instruction(Op.RETURN, (), (0, 0, state))]

    program = entry(body, words=(0,), state=width * count)
    assert run(program, state=Random(count).randbytes(width * count))


@pytest.mark.parametrize("vector", proof_vectors(), ids=lambda vector: vector.name)
def test_groth16(vector):
    inputs = b"".join(vector.inputs)

    def body(constant, state, move, **_):
        check = Instruction(Op.GROTH16, (), (constant, move, state))
        return [check, Instruction(Op.RETURN, (), (0, 0, state))]

    program = entry(body, words=(0,), strings=(vector.key,), state=len(inputs), move=192)
    assert bool(run(program, state=inputs, move=vector.proof)) == vector.expected


def unrolled(steps):
    """Every value is read twice, and the first is still needed at the end."""

    def body(number, variable, state, **_):
        yield Instruction(Op.COPY, (), (number,), (variable,))
        for _ in range(steps):
            yield Instruction(Op.DIV, (), (variable, 1), (variable + 1,))
            yield Instruction(Op.XOR, (), (variable, variable + 1), (variable,))
        yield Instruction(Op.RETURN, (), (number, variable, state))

    return entry(body, words=(0, 2), variables=2)


def test_long_programs_grow_in_proportion():
    short, long = unrolled(300), unrolled(3_000)
    assert run(long, number=2**31 + 5)
    assert len(translate(long).data) < 11 * len(translate(short).data)


@pytest.mark.parametrize(
    ("program", "message"),
    [
        (lambda: spinning(60_000), "too costly for chia"),
        (lambda: unrolled(20_000), "too costly for chia"),
        (lambda: echo(16_385), "a move may be at most"),
        (lambda: echo(65_535), "state must fit"),
    ],
    ids=["long loops", "long code", "large moves", "large states"],
)
def test_a_game_beyond_the_chain_is_refused(program, message):
    with pytest.raises(BackendError, match=message):
        ChiaBackend.price(program())
