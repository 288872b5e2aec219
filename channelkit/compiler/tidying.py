"""Turns a draft into statements, with its gaps closed and its control flow made simple."""

from collections.abc import Iterator

from channelkit.compiler.builder import Draft, DraftIf, DraftLoop
from channelkit.program import Block, If, Instruction, Loop, Op, Statement
from channelkit.program.instructions import EXITS

_JUMPS = (Op.BREAK, Op.CONTINUE)


def tidy(draft: Draft) -> Block:
    statements = []
    for statement in _statements(draft):
        statements.append(statement)
        if not falls_through((statement,)):
            break
    return tuple(statements)


def _statements(draft: Draft) -> Iterator[Statement]:
    for item in draft:
        if isinstance(item, list):
            yield from _statements(item)
        elif isinstance(item, DraftIf):
            yield If(item.condition, tidy(item.then), tidy(item.otherwise))
        elif isinstance(item, DraftLoop):
            body = tidy(item.body)
            # A loop that runs once never reads its counter, which is known to be 0.
            plain = _without_jumps(body) if item.times == 1 else None
            yield from [Loop(item.counter, item.times, body)] if plain is None else plain
        else:
            yield item


def falls_through(block: Block) -> bool:
    if not block:
        return True
    match block[-1]:
        case If(_, then, otherwise):
            return falls_through(then) or falls_through(otherwise)
        case Loop(_, _, body):
            return falls_through(body) or jumps(body)
        case Instruction(op):
            return op not in EXITS


def jumps(block: Block) -> bool:
    """Whether `block` has a BREAK or a CONTINUE for the loop around it."""
    return any(
        jumps(statement.then) or jumps(statement.otherwise)
        if isinstance(statement, If)
        else isinstance(statement, Instruction) and statement.op in _JUMPS
        for statement in block
    )


def _without_jumps(block: Block) -> Block | None:
    """The body of a loop that runs once, as nested ifs. None if that would repeat code."""
    for at, statement in enumerate(block):
        if not jumps((statement,)):
            continue
        if not isinstance(statement, If):
            return block[:at]
        condition, arms = statement.condition, (statement.then, statement.otherwise)
        rest = block[at + 1 :]
        if rest and all(map(falls_through, arms)):
            return None
        then, otherwise = (_without_jumps(arm + rest * falls_through(arm)) for arm in arms)
        if then is None or otherwise is None:
            return None
        return (*block[:at], If(condition, then, otherwise))
    return block
