"""A program as bytes: tables, then instructions with their jumps worked out."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from channelkit.errors import RulesError
from channelkit.program.instructions import (
    SIGNATURES,
    Block,
    Function,
    If,
    Instruction,
    Loop,
    Op,
    Registers,
    Statement,
)

MAGIC = b"CKP\x01"
MAX_OPERANDS = 255
MAX_DEPTH = 80


class Flat(NamedTuple):
    """An instruction for an executor with a program counter, which counts instructions."""

    op: Op
    operands: tuple[int, ...]


class Listing(NamedTuple):
    """All instructions in one row, and where each function starts in it."""

    instructions: tuple[Flat, ...]
    starts: tuple[int, ...]


def malformed(reason: str) -> RulesError:
    return RulesError(f"malformed program: {reason}")


def flatten(functions: Sequence[Function]) -> Listing:
    row: list[Flat] = []
    starts = []
    for function in functions:
        starts.append(len(row))
        _flatten_block(function.body, row, [])
    return Listing(tuple(row), tuple(starts))


def _flatten_block(block: Block, row: list[Flat], loop_exits: list[int]) -> None:
    for statement in block:
        at = len(row)
        match statement:
            case If(condition, then, otherwise):
                row.append(Flat(Op.IF, ()))
                _flatten_block(then, row, loop_exits)
                middle = len(row)
                row[at] = Flat(Op.IF, (middle + bool(otherwise), condition))
                if otherwise:
                    row.append(Flat(Op.ELSE, ()))
                    _flatten_block(otherwise, row, loop_exits)
                    row[middle] = Flat(Op.ELSE, (len(row),))
            case Loop(counter, times, body):
                row.append(Flat(Op.LOOP, (counter,)))
                exits: list[int] = []
                _flatten_block(body, row, exits)
                for position in exits:
                    op = row[position].op
                    row[position] = Flat(op, (len(row) + (op is Op.BREAK),))
                row.append(Flat(Op.NEXT, (at + 1, times, counter)))
            case Instruction(op, literals, inputs, outputs):
                if op in (Op.BREAK, Op.CONTINUE):
                    loop_exits.append(at)
                row.append(Flat(op, (*literals, *inputs, *outputs)))


def encode(registers: Registers, functions: Sequence[Function]) -> bytes:
    listing = flatten(functions)
    try:
        parts = [MAGIC, _numbers(len(registers.word_constants))]
        for word in registers.word_constants:
            width = (word.bit_length() + 7) // 8
            parts += [bytes([width]), word.to_bytes(width)]
        parts.append(_numbers(registers.word_variables, len(registers.string_constants)))
        for string in registers.string_constants:
            parts += [_numbers(len(string)), string]
        parts.append(_numbers(len(registers.string_sizes), *registers.string_sizes))
        parts.append(_numbers(len(functions)))
        for start, (parameters, _) in zip(listing.starts, functions, strict=True):
            parts.append(_numbers(start, len(parameters), *parameters))
        parts.append(_numbers(len(listing.instructions)))
        for op, operands in listing.instructions:
            parts += [struct.pack("BB", op, len(operands)), _numbers(*operands)]
    except struct.error:
        raise RulesError(
            "the program is too large: it may have 65,535 instructions, registers and bytes in"
            f" a string, and {MAX_OPERANDS} values in a call; use loops and arrays"
        ) from None
    return b"".join(parts)


def _numbers(*numbers: int) -> bytes:
    return struct.pack(f">{len(numbers)}H", *numbers)


def decode(code: bytes) -> tuple[Registers, tuple[Function, ...]]:
    """Ignores what `encode` works out, so the caller must check that it encodes to `code`."""
    reader = _Reader(code)
    if reader.take(len(MAGIC)) != MAGIC:
        raise malformed("it is not in version 1 of the format")
    registers = Registers(
        tuple(int.from_bytes(reader.take(reader.take(1)[0])) for _ in range(reader.number())),
        reader.number(),
        tuple(reader.take(reader.number()) for _ in range(reader.number())),
        reader.numbers(reader.number()),
    )
    headers = [(reader.number(), reader.numbers(reader.number())) for _ in range(reader.number())]
    row = [reader.instruction() for _ in range(reader.number())]
    starts = [start for start, _ in headers]
    if not starts or starts != sorted(starts) or starts[-1] > len(row):
        raise malformed("its functions are out of order")
    parser = _Parser(row, [len(parameters) for _, parameters in headers])
    return registers, tuple(
        Function(parameters, parser.block(start, end, 0))
        for (start, parameters), end in zip(headers, [*starts[1:], len(row)], strict=True)
    )


class _Reader:
    def __init__(self, code: bytes) -> None:
        self.code = code
        self.at = 0

    def take(self, size: int) -> bytes:
        self.at += size
        if self.at > len(self.code):
            raise malformed("it is cut short")
        return self.code[self.at - size : self.at]

    def number(self) -> int:
        return int.from_bytes(self.take(2))

    def numbers(self, count: int) -> tuple[int, ...]:
        return struct.unpack(f">{count}H", self.take(2 * count))

    def instruction(self) -> Flat:
        op, count = self.take(2)
        if op >= len(Op):
            raise malformed(f"there is no instruction {op}")
        return Flat(Op(op), self.numbers(count))


class _Parser:
    """Recovers the tree from the jumps."""

    def __init__(self, row: list[Flat], arities: list[int]) -> None:
        self.row = row
        self.arities = arities
        self.loop_ends = {
            operands[0] - 1: at
            for at, (op, operands) in enumerate(row)
            if op is Op.NEXT and len(operands) == 3
        }

    def block(self, at: int, end: int, depth: int) -> Block:
        if depth > MAX_DEPTH:
            raise malformed(f"it nests more than {MAX_DEPTH} deep")
        statements = []
        while at < end:
            statement, at = self.statement(at, end, depth + 1)
            statements.append(statement)
        return tuple(statements)

    def statement(self, at: int, end: int, depth: int) -> tuple[Statement, int]:
        match self.row[at]:
            case Op.IF, (target, condition) if at < target <= end:
                match self.row[target - 1]:
                    case Op.ELSE, (after,) if target < after <= end:
                        then = self.block(at + 1, target - 1, depth)
                        return If(condition, then, self.block(target, after, depth)), after
                return If(condition, self.block(at + 1, target, depth)), target
            case Op.LOOP, (counter,) if at < (last := self.loop_ends.get(at, at)) < end:
                times = self.row[last].operands[1]
                return Loop(counter, times, self.block(at + 1, last, depth)), last + 1
        return self.instruction(at), at + 1

    def instruction(self, at: int) -> Instruction:
        op, operands = self.row[at]
        if op in (Op.BREAK, Op.CONTINUE):
            return Instruction(op)
        if op in SIGNATURES:
            literals, inputs = SIGNATURES[op].literals, len(SIGNATURES[op].inputs)
        elif op is Op.CALL and operands and operands[0] < len(self.arities):
            literals, inputs = 1, self.arities[operands[0]]
        elif op in (Op.CONCAT, Op.RETURN):
            literals, inputs = 0, len(operands) - (op is Op.CONCAT)
        else:
            raise malformed(f"instruction {at} ({op.name}) is out of place")
        split = literals + inputs
        return Instruction(op, operands[:literals], operands[literals:split], operands[split:])
