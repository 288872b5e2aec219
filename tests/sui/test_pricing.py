"""Whatever `price` accepts must run within Sui's limits, by the VM's own meter."""

from bisect import bisect
from random import Random

import pytest

from channelkit import load_game
from channelkit.backend import GameSetup, GameState
from channelkit.compiler import compile_game
from channelkit.errors import BackendError, Rejected
from channelkit.program import Function, If, Instruction, Loop, Op, Program, Registers
from channelkit.testing.programs.assembled import proof_check
from channelkit_backends.sui import SuiBackend, pricing
from channelkit_backends.sui.limits import MAX_COMPUTATION, MAX_PROGRAM_BYTES

ZERO, ONE, COUNTER, WORD, STATE, MOVE, SAME_SIZE, HASH, DOUBLE, EIGHT = 0, 1, 8, 9, *range(14, 20)
COPY = Instruction(Op.COPY, (), (ONE,), (WORD,))
BODIES = {
    "copy": [COPY] * 8,
    "xor": [Instruction(Op.XOR, (), (ONE, ONE), (WORD,))] * 8,
    "compare": [Instruction(Op.LE, (), (ONE, ONE), (WORD,))] * 8,
    "select": [Instruction(Op.SELECT, (), (ONE, ONE, ONE), (WORD,))] * 8,
    "branch": [If(ONE, (COPY,), (COPY,))] * 4,
    "loop": [],
    "call": [Instruction(Op.CALL, (1,), (ONE, MOVE), (WORD, SAME_SIZE))],
    "read": [Instruction(Op.READ, (16,), (MOVE, ZERO), (WORD,))],
    "bytes": [Instruction(Op.BYTES, (8,), (ONE,), (EIGHT,))],
    "slice": [Instruction(Op.SLICE, (32,), (MOVE, ZERO), (HASH,))],
    "splice": [Instruction(Op.SPLICE, (), (MOVE, ZERO, MOVE), (SAME_SIZE,))],
    "concat": [Instruction(Op.CONCAT, (), (MOVE, MOVE), (DOUBLE,))],
    "sort": [Instruction(Op.SORT, (1, 1), (MOVE,), (SAME_SIZE,))],
}


def looping(body, times, move_size=256, state_size=0):
    sizes = (32, 0, state_size, move_size, move_size, 32, 2 * move_size, 8, move_size)
    entry = (Loop(COUNTER, times, tuple(body)), Instruction(Op.RETURN, (), (ZERO, ZERO, STATE)))
    echo = Function((10, 20), (Instruction(Op.RETURN, (), (10, 20)),))
    functions = (Function((*range(2, 8), 12, 13, STATE, MOVE), entry), echo)
    return Program(Registers((0, 1), 10, (), sizes), functions)


def many_constants(count):
    entry = Function(
        tuple(range(count, count + 10)), (Instruction(Op.RETURN, (), (0, 0, count + 8)),)
    )
    return Program(Registers(tuple(range(count)), 6, (), (32, 0, 0, 0)), (entry,))


async def gas(backend, program):
    game = GameState(GameSetup(0, program.id, (1, 1), 1, b""), 0, 0, 0, b"")
    move = Random(0).randbytes(program.max_move_size)
    return (await backend.sandbox.measure(program, bytes(32), game, move))[1]


@pytest.mark.anyio
@pytest.mark.parametrize("kind", BODIES)
async def test_the_dearest_program_allowed_stays_within_its_price(embedded, kind):
    def bound(times):
        return pricing.computation(looping(BODIES[kind], times))

    times = bisect(range(1, 2**16), MAX_COMPUTATION, key=bound)
    assert bound(times) / 4 < await gas(embedded, looping(BODIES[kind], times)) <= bound(times)
    with pytest.raises(BackendError, match="a move may take 5,000,000 gas"):
        SuiBackend.price(looping(BODIES[kind], times + 1))


@pytest.mark.anyio
async def test_the_embedded_chain_keeps_to_the_gas_limit(embedded):
    with pytest.raises(Rejected, match="more gas than Sui allows"):
        await gas(embedded, looping(BODIES["xor"], 9_000))


@pytest.mark.anyio
async def test_the_largest_program_can_be_registered(embedded):
    largest = looping([COPY] * (MAX_PROGRAM_BYTES // 6 - 25), 1)
    assert len(largest.code) > MAX_PROGRAM_BYTES - 100
    SuiBackend.price(largest)
    assert await gas(embedded, largest) < MAX_COMPUTATION


@pytest.mark.parametrize(
    ("program", "reason"),
    [
        (looping([COPY] * 11_000, 1), "a program may take 64,000 bytes"),
        (looping([], 1, move_size=4097), "a move may take 4,096 bytes"),
        (looping([], 1, state_size=16_000), "terms and state may take"),
        (many_constants(15_000), "a decoded program may take"),
        (proof_check(bytes(440), 1), "bad verifying key"),
    ],
)
def test_a_program_over_a_limit_is_refused(program, reason):
    with pytest.raises(BackendError, match=reason):
        SuiBackend.price(program)


@pytest.mark.parametrize("game", ["duel", "battleship", "calpoker", "spacepoker", "krunk"])
def test_the_bundled_games_fit(game):
    program = compile_game(load_game(game)).program
    assert pricing.computation(program) < MAX_COMPUTATION / 5
    assert SuiBackend.price(program).move < 60_000


def test_a_move_that_ends_the_game_is_reserved_for_once():
    """Register 1 is the turn's constant here: 2 ends the game, and 1 does not."""

    def price(turn, *after):
        work = Loop(COUNTER, 2_000, (Instruction(Op.XOR, (), (ONE, ONE), (10,)),))
        choice = If(2, (work, COPY), (Instruction(Op.COPY, (), (ZERO,), (WORD,)),))
        body = (choice, *after, Instruction(Op.RETURN, (), (WORD, ZERO, STATE)))
        entry = Function((*range(2, 8), 12, 13, STATE, MOVE), body)
        return SuiBackend.price(Program(Registers((0, turn), 10, (), (32, 0, 0, 1)), (entry,)))

    ending, going_on = price(2), price(1)
    assert ending.move < going_on.move / 100
    assert ending.move + ending.dispute == going_on.move + going_on.dispute
    undone = price(2, If(3, (Instruction(Op.COPY, (), (3,), (WORD,)),), ()))
    assert undone.move >= going_on.move
