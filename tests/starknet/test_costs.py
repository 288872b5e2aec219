"""Each instruction gives the reference's result on devnet, for no more gas than it is priced at."""

from random import Random

import pytest

from channelkit import Options, open_pair
from channelkit.backend import GameSetup, GameState, run_move
from channelkit.program import Function, If, Instruction, Loop, Op, Program, Registers
from channelkit_backends.starknet.assembly import MAX_SLOTS, assemble
from channelkit_backends.starknet.felts import byte_array, u256
from channelkit_backends.starknet.node import selector

pytestmark = [pytest.mark.toolchain, pytest.mark.anyio]

ZERO, THREE, WIDE, TOP_BIT = range(4)
ENTRY_WORDS, COUNTER, WORD, ARGUMENT = range(4, 10), 10, 11, 12
TABLE, CHANNEL, TERMS, STATE, MOVE, STRING, LONG, SHORT, DIGEST, OUT = range(13, 23)
SIZE, ROUNDS = 64, 12
REGISTERS = Registers(
    (0, 3, 2**120 + 12_345, 127),
    9,
    (Random(1).randbytes(SIZE),),
    (32, 0, 16 + SIZE, SIZE, SIZE, 4 * SIZE + 32, 16, 32, 16 + SIZE),
)


def do(op, *inputs, to=WORD, literals=()):
    return Instruction(op, literals, inputs, () if to is None else (to,))


BODIES = {
    **{
        op.name: [do(op, WIDE, THREE)]
        for op in (Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.MOD, Op.AND, Op.XOR, Op.NE, Op.LE)
    },
    "POW2": [do(Op.POW2, TOP_BIT)],
    "SELECT": [do(Op.SELECT, COUNTER, WIDE, THREE)],
    "IF": [If(COUNTER, (do(Op.COPY, WIDE),), (do(Op.COPY, THREE),))],
    "CALL": [do(Op.CALL, WIDE, literals=(1,))],
    "READ": [do(Op.READ, TABLE, COUNTER, literals=(16,))],
    "SAME": [do(Op.SAME, MOVE, STRING)],
    "BYTES": [do(Op.BYTES, WIDE, to=SHORT, literals=(16,))],
    "SPLICE": [
        do(Op.SLICE, TABLE, THREE, to=SHORT, literals=(16,)),
        do(Op.SPLICE, STRING, COUNTER, SHORT, to=STRING),
    ],
    "CONCAT": [
        do(Op.CONCAT, TABLE, MOVE, CHANNEL, MOVE, TABLE, to=LONG),
        do(Op.SLICE, LONG, TOP_BIT, to=STRING, literals=(SIZE,)),
    ],
    "SORT bytes": [do(Op.SORT, MOVE, to=STRING, literals=(1, 0))],
    "SORT words": [do(Op.SORT, MOVE, to=STRING, literals=(16, 1))],
    "SHA256": [do(Op.SHA256, MOVE, to=DIGEST), do(Op.SPLICE, STRING, THREE, DIGEST, to=STRING)],
}


def repeating(body, rounds):
    """A program whose new state shows what `body` left in a word and in a string."""
    entry = (
        do(Op.COPY, ZERO),
        do(Op.CLONE, MOVE, to=STRING),
        Loop(COUNTER, rounds, tuple(body)),
        do(Op.BYTES, WORD, to=SHORT, literals=(16,)),
        do(Op.CONCAT, SHORT, STRING, to=OUT),
        do(Op.RETURN, ZERO, ZERO, OUT, to=None),
    )
    identity = Function((ARGUMENT,), (do(Op.RETURN, ARGUMENT, to=None),))
    parameters = (*ENTRY_WORDS, CHANNEL, TERMS, STATE, MOVE)
    return Program(REGISTERS, (Function(parameters, entry), identity))


async def gas_and_price(backend, program):
    channel, move = Random(2).randbytes(32), Random(3).randbytes(SIZE)
    setup = GameSetup(0, backend.commitment(program), (1, 1), 0, b"")
    before = GameState(setup, 0, 0, 0, bytes(16 + SIZE))
    expected = run_move(program, channel, before, move)
    assert await backend.sandbox.execute(program, channel, before, move) == expected

    connection = backend.connection
    arguments = [*u256(channel), *byte_array(before.encode()), *byte_array(move)]
    sent = await (await connection.wallet("default")).execute(
        [connection.call("execute", *arguments)]
    )
    receipt = await connection.node.client.get_transaction_receipt(sent)
    return receipt.execution_resources.l2_gas, backend.price(program).move


@pytest.mark.parametrize("name", BODIES)
async def test_an_instruction_is_right_and_within_its_price(backend, name):
    body = BODIES[name] * (1 if name.startswith(("SORT", "SHA")) else 8)
    few_gas, few_price = await gas_and_price(backend, repeating(body, ROUNDS))
    gas, price = await gas_and_price(backend, repeating(body, 2 * ROUNDS))
    assert gas <= price
    assert gas - few_gas <= price - few_price


async def test_the_largest_program_can_be_registered_and_run(backend):
    program = repeating([do(Op.COPY, WIDE)] * 4 * (MAX_SLOTS - 10), rounds=1)
    assert MAX_SLOTS - 10 <= len(assemble(program).slots) <= MAX_SLOTS
    gas, price = await gas_and_price(backend, program)
    assert gas <= price


async def test_a_refereed_duel_move_takes_at_most_60_million_gas(backend):
    client = backend.connection.node.client
    first_block = await client.get_block_number()
    async with open_pair(100, backend=backend, options=Options(on_chain=True)) as (a, b):
        match = await a.propose("duel", stake=100, terms={"health": 2}, bot="still")
        await (await b.next_proposal()).accept("still")
        moves = (await match.result()).moves
    gas = [
        each.receipt.execution_resources.l2_gas
        for number in range(first_block, await client.get_block_number() + 1)
        for each in (await client.get_block_with_receipts(block_number=number)).transactions
        if selector("move") in getattr(each.transaction, "calldata", ())
    ]
    assert len(gas) == moves
    assert max(gas) <= min(60_000_000, backend.price(match.deal.rules.program).move)
