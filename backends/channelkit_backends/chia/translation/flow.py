"""Reshapes a function for a machine with no jumps, and finds how often each value is read.

A set of registers is an integer with one bit for each.
"""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from channelkit.program import Block, If, Instruction, Loop, Op, Statement, walk

_LOOP_EXITS = (Op.BREAK, Op.CONTINUE)
_EXITS = (Op.FAIL, Op.RETURN, *_LOOP_EXITS)


class Reads(NamedTuple):
    """The registers whose present values are yet to be read, and those read more than once."""

    live: int = 0
    shared: int = 0

    def plus(self, *others: "Reads") -> "Reads":
        live, shared = self
        for other in others:
            live, shared = live | other.live, shared | other.shared | (live & other.live)
        return Reads(live, shared)

    def without(self, registers: int) -> "Reads":
        return Reads(self.live & ~registers, self.shared & ~registers)


class Step(NamedTuple):
    instruction: Instruction
    shared: bool
    """Whether its result is read more than once."""


class Guard(NamedTuple):
    """If the condition's truth is `when`, `body` runs in place of the rest of the block."""

    condition: int
    when: bool
    body: "Plan"


class Choice(NamedTuple):
    condition: int
    then: "Plan"
    otherwise: "Plan"
    results: list[int]
    escapes: bool
    """Whether it may return, break or continue."""


class Repeat(NamedTuple):
    counter: int
    times: int
    body: "Plan"
    results: list[int]
    """Handed from each round to the next, and from the last to what follows."""
    escapes: bool


Node: TypeAlias = Step | Guard | Choice | Repeat


class Plan(NamedTuple):
    nodes: list[tuple[int, Node]]
    """Each with the registers that are live before it."""
    reads: Reads


class _Fork(NamedTuple):
    condition: int
    when: bool
    body: Block


def registers_in(registers: int) -> list[int]:
    return [index for index, bit in enumerate(reversed(f"{registers:b}")) if bit == "1"]


def plan(block: Block, at_end: Reads, at_loop_exit: Reads) -> Plan:
    nodes: list[tuple[int, Node]] = []
    reads = at_end
    for statement in reversed(_straighten(block)):
        node: Node
        match statement:
            case Instruction(op, _, inputs, outputs):
                if op in _EXITS:
                    reads = at_loop_exit if op in _LOOP_EXITS else Reads()
                node = Step(statement, bool(reads.shared & _set(outputs)))
                twice = inputs[:2] if op is Op.SPLICE else ()
                reads = reads.without(_set(outputs)).plus(*map(_read, inputs + twice))
            case _Fork(condition, when, body):
                node = Guard(condition, when, plan(body, at_end, at_loop_exit))
                reads = reads.plus(node.body.reads, _read(condition))
            case If(condition, then, otherwise):
                results = _written((statement,)) & reads.live
                yes, no = (plan(each, Reads(results), at_loop_exit) for each in (then, otherwise))
                node = Choice(condition, yes, no, registers_in(results), _escapes(statement))
                reads = reads.without(results).plus(yes.reads, no.reads, _read(condition))
            case Loop(counter, times, body):
                results = _written(body) & (_read_first(body, 0)[0] | reads.live)
                rounds = plan(body, Reads(results), Reads(results))
                node = Repeat(counter, times, rounds, registers_in(results), _escapes(statement))
                outer = rounds.reads.without(results | 1 << counter).live
                reads = reads.without(results).plus(Reads(outer, outer), Reads(results))
        nodes.append((reads.live, node))
    return Plan(nodes[::-1], reads)


def _straighten(block: Block) -> list[Statement | _Fork]:
    """Where two branches never meet again, one of them simply carries the block on."""
    straight: list[Statement | _Fork] = []
    waiting = list(reversed(block))
    while waiting:
        match statement := waiting.pop():
            case If(condition, then, otherwise) if not waiting or not _reaches_end(then):
                straight.append(_Fork(condition, True, then))
                waiting += reversed(otherwise)
            case If(condition, then, otherwise) if not _reaches_end(otherwise):
                straight.append(_Fork(condition, False, otherwise))
                waiting += reversed(then)
            case _:
                straight.append(statement)
    return straight


def _reaches_end(block: Block) -> bool:
    match block[-1:]:
        case [Instruction(op)]:
            return op not in _EXITS
        case [If(_, then, otherwise)]:
            return _reaches_end(then) or _reaches_end(otherwise)
    return True


def _escapes(statement: Statement, exits: tuple[Op, ...] = (Op.RETURN, *_LOOP_EXITS)) -> bool:
    match statement:
        case Instruction(op):
            return op in exits
        case If(_, then, otherwise):
            return any(_escapes(each, exits) for each in then + otherwise)
        case Loop(_, _, body):
            return any(_escapes(each, (Op.RETURN,)) for each in body)


def _written(block: Block) -> int:
    instructions = (each for each in walk(block) if isinstance(each, Instruction))
    return _set(output for each in instructions for output in each.outputs)


def _read_first(block: Block, written: int) -> tuple[int, int]:
    """What a block may read before writing it, and what is surely written at its end."""
    read = 0
    for statement in block:
        match statement:
            case Instruction(_, _, inputs, outputs):
                read |= _set(inputs) & ~written
                written |= _set(outputs)
            case If(condition, then, otherwise):
                yes, no = _read_first(then, written), _read_first(otherwise, written)
                read |= (1 << condition & ~written) | yes[0] | no[0]
                written = yes[1] & no[1]
            case Loop(counter, _, body):
                read |= _read_first(body, written | 1 << counter)[0]
    return read, written


def _set(registers: Iterable[int]) -> int:
    return sum({1 << register for register in registers})


def _read(register: int) -> Reads:
    return Reads(1 << register)
