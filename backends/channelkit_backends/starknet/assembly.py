"""Laying a portable program out for the Cairo interpreter (`program.cairo`, `machine.cairo`).

Signed states name a program by the hash of this layout, so it may change only with the contract.
"""

from collections.abc import Hashable, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Final, NamedTuple

from channelkit.errors import BackendError
from channelkit.program import Op, Program
from channelkit_backends.starknet.felts import poseidon

MAX_SLOTS: Final = 1_800
"""One transaction must store them all: a slot takes 475,000 gas and 2 of a block's 4,000 felts."""

_FIRST_VARIABLE: Final = 0x2000  # a register below this holds its own number
_OPERAND_LIMIT: Final = 0x4000
_LINE_LENGTH: Final = 4
_STRING_SLOT_BYTES: Final = 16

Code = IntEnum(
    "Code",
    "COPY ADD SUB MUL DIV MOD AND OR XOR EQ NE LT LE POW2 SELECT READ SAME CLONE BYTES SLICE"
    " SPLICE CONCAT SORT SHA256 REQUIRE IF NEXT JUMP WORD STRING HALT",
)
_LITERALS: Final = {Op.READ: 1, Op.BYTES: 1, Op.SLICE: 1, Op.SORT: 2}


class Assembly(NamedTuple):
    slots: tuple[int, ...]
    commitment: bytes


class _Line(NamedTuple):
    """The slot at which this instruction of the listing starts."""

    instruction: int


class _Data(NamedTuple):
    """The slot of a constant, counted from the end of the lines."""

    offset: int


_Operand = int | _Line | _Data


@lru_cache(maxsize=64)
def assemble(program: Program) -> Assembly:
    if "groth16" in program.builtins:
        raise BackendError("the Starknet referee cannot verify Groth16 proofs")
    slots = _Assembler(program).slots()
    return Assembly(slots, poseidon(slots))


def _too_large(what: str) -> BackendError:
    return BackendError(f"the game is too large for Starknet: {what}")


class _Assembler:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.variables: dict[Hashable, int] = {}
        self.loads: list[tuple[_Operand, ...]] = []
        self.data: list[int] = []
        self.emitted: list[tuple[_Operand, ...] | _Line] = []
        for parameter in program.functions[0].parameters:
            self.variable(parameter)

    def slots(self) -> tuple[int, ...]:
        instructions, starts = self.program.listing
        for function, (start, end) in enumerate(
            zip(starts, [*starts[1:], len(instructions)], strict=True)
        ):
            for at in range(start, end):
                self.emitted.append(_Line(at))
                self.translate(function, at, *instructions[at])
        self.emitted.append(_Line(len(instructions)))
        program = self.program
        header = (1, program.max_terms_size, program.max_state_size, program.max_move_size)
        return (int.from_bytes(b"".join(n.to_bytes(2) for n in header)), *self.lines(), *self.data)

    def translate(self, function: int, at: int, op: Op, operands: Sequence[int]) -> None:
        match op, operands:
            case Op.IF, (target, condition):
                self.emit(Code.IF, _Line(target), self.register(condition))
            case Op.ELSE | Op.BREAK | Op.CONTINUE, (target,):
                self.emit(Code.JUMP, _Line(target))
            case Op.LOOP, (counter,):
                self.emit(Code.COPY, 0, to=self.register(counter))
            case Op.NEXT, (target, times, counter):
                self.emit(Code.NEXT, _Line(target), self.word(times), to=self.register(counter))
            case Op.REQUIRE, (condition,):
                self.emit(Code.REQUIRE, self.register(condition))
            case Op.FAIL, _:
                self.emit(Code.REQUIRE, 0)
            case Op.CALL, (callee, *registers):
                self.call(at, callee, registers)
            case Op.RETURN, _:
                self.leave(function, operands)
            case Op.CONCAT, (*parts, result):
                for first in range(0, len(parts), 3):
                    to = self.register(result) if first + 3 >= len(parts) else 0
                    self.emit(Code.CONCAT, *map(self.register, parts[first : first + 3]), to=to)
            case _:
                literals = _LITERALS.get(op, 0)
                *inputs, output = map(self.register, operands[literals:])
                self.emit(Code[op.name], *operands[:literals], *inputs, to=output)

    def call(self, at: int, callee: int, registers: Sequence[int]) -> None:
        """Nothing recurses, so each function has fixed registers for its way back and results."""
        parameters = self.program.functions[callee].parameters
        for argument, parameter in zip(registers, parameters, strict=False):
            self.emit(self.copier(argument), self.register(argument), to=self.register(parameter))
        back = _Line(~at)
        self.emit(Code.COPY, back, to=self.variable(("back", callee)))
        self.emit(Code.JUMP, _Line(self.program.listing.starts[callee]))
        self.emitted.append(back)
        for index, result in enumerate(registers[len(parameters) :]):
            self.emit(self.copier(result), self.variable((callee, index)), to=self.register(result))

    def leave(self, function: int, results: Sequence[int]) -> None:
        if function == 0:
            self.emit(Code.HALT, *map(self.register, results))
            return
        for index, result in enumerate(results):
            to = self.variable((function, index))
            self.emit(self.copier(result), self.register(result), to=to)
        self.emit(Code.JUMP, self.variable(("back", function)))

    def copier(self, register: int) -> Code:
        return Code.COPY if self.program.registers.is_word(register) else Code.CLONE

    def emit(self, code: Code, *inputs: _Operand, to: int = 0) -> None:
        self.emitted.append((code, *inputs, *[0] * (3 - len(inputs)), to))

    def register(self, register: int) -> int:
        match self.program.registers.constant(register):
            case int(word):
                return self.word(word)
            case bytes(string):
                starts = range(0, len(string), _STRING_SLOT_BYTES)
                slots = [int.from_bytes(string[at : at + _STRING_SLOT_BYTES]) for at in starts]
                return self.constant(string, Code.STRING, slots, len(string))
            case _:
                return self.variable(register)

    def word(self, word: int) -> int:
        return word if word < _FIRST_VARIABLE else self.constant(word, Code.WORD, [word], 0)

    def constant(self, value: int | bytes, code: Code, slots: list[int], size: int) -> int:
        """A variable that is loaded before the program starts."""
        name = ("constant", value)
        if name not in self.variables:
            self.loads.append((code, _Data(len(self.data)), size, 0, self.variable(name)))
            self.data += slots
        return self.variables[name]

    def variable(self, name: Hashable) -> int:
        return self.variables.setdefault(name, _FIRST_VARIABLE + len(self.variables))

    def lines(self) -> list[int]:
        """A jump can only reach the start of a line."""
        targets = {o for each in self.emitted for o in each if isinstance(o, _Line)}
        lines: list[list[tuple[_Operand, ...]]] = [[]]
        slot_of: dict[_Line, int] = {}
        for each in [*self.loads, *self.emitted]:
            is_target = isinstance(each, _Line) and each in targets
            if len(lines[-1]) == _LINE_LENGTH or (is_target and lines[-1]):
                lines.append([])
            if isinstance(each, _Line):
                slot_of[each] = len(lines)
            else:
                lines[-1].append(each)
        lines = [line for line in lines if line]
        if (size := 1 + len(lines) + len(self.data)) > MAX_SLOTS:
            raise _too_large(f"its program takes {size:,} slots, and the most is {MAX_SLOTS:,}")

        def resolve(operand: _Operand) -> int:
            if isinstance(operand, _Data):
                return 1 + len(lines) + operand.offset
            return slot_of[operand] if isinstance(operand, _Line) else operand

        return [_pack([[*map(resolve, each)] for each in line]) for line in lines]


def _pack(line: Sequence[Sequence[int]]) -> int:
    slot = 0
    for shift, (code, *operands) in zip((0, 61, 128, 189), line, strict=False):
        if max(operands) >= _OPERAND_LIMIT:
            raise _too_large("it has too many variables, or too long a string")
        a, b, c, d = operands
        slot |= (a << 47 | b << 33 | c << 19 | d << 5 | code) << shift
    return slot
