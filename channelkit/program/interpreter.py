"""The reference interpreter: the readable definition that every other executor is held to."""

import hashlib
import operator
from collections.abc import Callable
from typing import Any

from channelkit.errors import IllegalMove
from channelkit.program.instructions import REFUSAL, WORD_LIMIT, Op
from channelkit.program.program import Program, Result


class Fault(IllegalMove):
    """A broken promise of the compiler. Only terms or a state that no codec made can cause one."""


def interpret(
    program: Program,
    channel: bytes,
    number: int,
    stake_a: int,
    stake_b: int,
    terms: bytes,
    move_number: int,
    mover: int,
    state: bytes,
    move: bytes,
) -> Result:
    """Runs one move. Returns (turn, share_a, state), or raises IllegalMove."""
    if (
        len(terms) != program.max_terms_size
        or len(state) != program.max_state_size
        or len(move) > program.max_move_size
    ):
        raise IllegalMove(REFUSAL)
    words = [number, stake_a, stake_b, move_number, mover, len(move)]
    strings = [channel, terms, state, move.ljust(program.max_move_size, b"\0")]
    turn, share_a, after = _Machine(program).call(0, [*words, *strings])
    return turn, share_a, after


class _Machine:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.registers: list[Any] = [
            *map(program.registers.constant, range(program.registers.total))
        ]

    def load(self, registers: tuple[int, ...]) -> list[Any]:
        return [self.registers[register] for register in registers]

    def store(self, registers: tuple[int, ...], values: list[Any]) -> None:
        for register, value in zip(registers, values, strict=True):
            self.registers[register] = value

    def call(self, function: int, arguments: list[Any]) -> list[Any]:
        instructions, starts = self.program.listing
        registers = self.registers
        self.store(self.program.functions[function].parameters, arguments)
        at = starts[function]
        while True:
            op, operands = instructions[at]
            at += 1
            if op in _OPERATIONS:
                literals = _LITERALS.get(op, 0)
                value = _OPERATIONS[op](*operands[:literals], *self.load(operands[literals:-1]))
                _promise(isinstance(value, bytes) or 0 <= value < WORD_LIMIT)
                registers[operands[-1]] = value
                continue
            match op, operands:
                case Op.IF, (target, condition):
                    if not registers[condition]:
                        at = target
                case Op.ELSE | Op.BREAK | Op.CONTINUE, (target,):
                    at = target
                case Op.LOOP, (counter,):
                    registers[counter] = 0
                case Op.NEXT, (target, times, counter):
                    registers[counter] += 1
                    if registers[counter] < times:
                        at = target
                case Op.CALL, (callee, *_):
                    split = 1 + len(self.program.functions[callee].parameters)
                    self.store(operands[split:], self.call(callee, self.load(operands[1:split])))
                case Op.RETURN, _:
                    return self.load(operands)
                case Op.REQUIRE, (condition,):
                    _require(registers[condition])
                case Op.GROTH16, _:
                    _require(groth16(*self.load(operands)))
                case Op.FAIL, _:
                    _require(False)


def _require(condition: object) -> None:
    if not condition:
        raise IllegalMove(REFUSAL)


def _promise(kept: bool) -> None:
    if not kept:
        raise Fault("the terms or the state are not canonical")


def _div(a: int, b: int) -> int:
    _promise(b != 0)
    return a // b


def _mod(a: int, b: int) -> int:
    _promise(b != 0)
    return a % b


def _pow2(exponent: int) -> int:
    _promise(exponent < 128)
    return 1 << exponent


def _bytes(width: int, word: int) -> bytes:
    _promise(word < 256**width)
    return word.to_bytes(width)


def _slice(size: int, string: bytes, offset: int) -> bytes:
    _promise(offset + size <= len(string))
    return string[offset : offset + size]


def _splice(string: bytes, offset: int, piece: bytes) -> bytes:
    _promise(offset + len(piece) <= len(string))
    return string[:offset] + piece + string[offset + len(piece) :]


def _chunks(width: int, string: bytes) -> list[bytes]:
    return [string[at : at + width] for at in range(0, len(string), width)]


def sort(width: int, descending: int, string: bytes) -> bytes:
    return b"".join(sorted(_chunks(width, string), reverse=bool(descending)))


def groth16(key: bytes, proof: bytes, inputs: bytes) -> bool:
    from channelkit.zk import verify_bytes

    return verify_bytes(key, proof, _chunks(32, inputs))


_LITERALS = {Op.READ: 1, Op.BYTES: 1, Op.SLICE: 1, Op.SORT: 2}
_OPERATIONS: dict[Op, Callable[..., int | bytes]] = {
    Op.COPY: lambda word: word,
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.DIV: _div,
    Op.MOD: _mod,
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.XOR: operator.xor,
    Op.EQ: lambda a, b: int(a == b),
    Op.NE: lambda a, b: int(a != b),
    Op.LT: lambda a, b: int(a < b),
    Op.LE: lambda a, b: int(a <= b),
    Op.POW2: _pow2,
    Op.SELECT: lambda condition, a, b: a if condition else b,
    Op.READ: lambda width, string, offset: int.from_bytes(_slice(width, string, offset)),
    Op.SAME: lambda s, t: int(s == t),
    Op.CLONE: lambda string: string,
    Op.BYTES: _bytes,
    Op.SLICE: _slice,
    Op.SPLICE: _splice,
    Op.CONCAT: lambda *strings: b"".join(strings),
    Op.SORT: sort,
    Op.SHA256: lambda string: hashlib.sha256(string).digest(),
}
