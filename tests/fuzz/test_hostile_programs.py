"""Whoever can reach a ledger can make it run a program of their own. None may hold it up."""

import pytest
from msgspec.structs import replace

from channelkit.backend import submissions as ask
from channelkit.errors import Rejected
from channelkit.program import Function, Instruction, Loop, Op, Program, Registers
from channelkit.testing.conformance.chain import A, Chain
from channelkit_backends.local import LocalBackend

ZERO, STAKE, COUNTERS, STATE = 0, 2, (7, 8), 11
SQUARE = Instruction(Op.MUL, (), (STAKE, STAKE), (STAKE,))
COPY = Instruction(Op.COPY, (), (ZERO,), (STAKE,))
# Both are kept small enough to end within seconds, should a ledger ever run them through.
BODIES = {
    "a number that doubles its length": Loop(COUNTERS[0], 20, (SQUARE,)),
    "a hundred million steps": Loop(COUNTERS[0], 10_000, (Loop(COUNTERS[1], 10_000, (COPY,)),)),
}


@pytest.mark.anyio
@pytest.mark.parametrize("body", BODIES)
async def test_the_ledger_refuses_to_run(body, tmp_path):
    parameters = (*range(1, 7), *range(9, 13))
    done = Instruction(Op.RETURN, (), (ZERO, ZERO, STATE))
    entry = Function(parameters, (BODIES[body], done))
    program = Program(Registers((0,), 8, (), (32, 1, 1, 1)), (entry,))
    async with LocalBackend.open({}, tmp_path) as backend:
        chain = await Chain.on(backend)
        channel, game = await chain.live(), chain.game()
        game = replace(game, setup=replace(game.setup, program=program.id, terms=b"t"), state=b"s")
        await channel.settle(game)
        mover = replace(channel.submitter(A), programs={program.id: program})
        with pytest.raises(Rejected):
            await chain.payers[A].submit(mover, ask.Move(0, game, b""))
