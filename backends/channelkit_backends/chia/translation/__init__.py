"""The portable program as native CLVM.

A game is known on chain by the hash of its translation. So the bytes made here are part of the
contract: a change to them needs a new `VERSION`, and this one must stay for the channels it opened.
"""

from functools import lru_cache
from typing import Final, NamedTuple

from chia_rs import tree_hash

from channelkit.program import Function, Program
from channelkit_backends.chia.translation import code, flow, operations
from channelkit_backends.chia.translation.blocks import Writer
from channelkit_backends.chia.translation.code import Code, Operator
from channelkit_backends.chia.translation.table import Table
from channelkit_backends.chia.translation.values import FIRST, NIL, REST, Constant, Frame, Slot

VERSION: Final = 1


class Translation(NamedTuple):
    """Takes (number stake_a stake_b move_number mover channel terms state move), and returns
    (turn share_a . state) or fails. `cost` and `pairs` bound the running of any legal move.
    """

    data: bytes
    hash: bytes
    cost: int
    pairs: int


@lru_cache(maxsize=64)
def translate(program: Program) -> Translation:
    table = Table(program)
    for index in range(len(program.functions) - 1, 0, -1):
        table.functions[index] = _function(table, program.functions[index])
    environment = code.quote(table.environment())
    frames = code.call(Operator.CONS, code.CONS_COST, code.EVERYTHING, environment)
    data, cost, pairs = code.within(frames, _entry(table, program))
    return Translation(data, bytes(tree_hash(data)), cost, pairs)


def _plan(function: Function) -> flow.Plan:
    return flow.plan(function.body, flow.Reads(), flow.Reads())


def _function(table: Table, function: Function) -> Code:
    arguments = Slot(Frame(1)).members(len(function.parameters))
    writer = Writer(table, dict(zip(function.parameters, arguments, strict=True)))
    return writer.block(_plan(function))


def _entry(table: Table, program: Program) -> Code:
    """Checks the sizes of the inputs and pads the move, as every executor must."""
    inputs, rest = [], Slot(Frame(1))
    for _ in range(9):
        inputs.append(rest.at(FIRST))
        rest = rest.at(REST)
    *words, channel, terms, state, move = inputs
    most = program.max_move_size
    move_size = operations.length(move, most)
    long_enough = operations.concat([move, operations.zeros(most)], 2 * most)
    padded = operations.cut(long_enough, 2 * most, NIL, most)

    writer, plan = Writer(table, {}), _plan(program.functions[0])
    writer.checks.append(operations.at_most(move_size, Constant(most)))
    for string, size in ((terms, program.max_terms_size), (state, program.max_state_size)):
        writer.checks.append(operations.equal(operations.length(string, size), Constant(size)))
    arguments = [*words, move_size, channel, terms, state, padded]
    for register, value in zip(program.functions[0].parameters, arguments, strict=True):
        writer.assign(register, value, shared=bool(plan.reads.shared >> register & 1))
    return writer.block(plan)
