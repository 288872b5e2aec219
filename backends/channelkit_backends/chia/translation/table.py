"""The oldest frame of the environment: functions, built-ins and long constants, each held once."""

from collections import Counter
from collections.abc import Sequence
from typing import Final

from channelkit.program import Instruction, Op, Program, walk
from channelkit_backends.chia import clvm
from channelkit_backends.chia.translation import operations
from channelkit_backends.chia.translation.code import Code, Operator
from channelkit_backends.chia.translation.values import (
    NIL,
    Constant,
    Environment,
    Frame,
    Operation,
    Slot,
    Value,
    apply,
    pair,
    tree,
)

_LONG_CONSTANT: Final = 8
_BUILTINS: Final = {Op.SORT: "sort", Op.GROTH16: "groth16"}


class Table:
    """Functions are filled in last to first, since each calls only later ones."""

    def __init__(self, program: Program) -> None:
        self.registers = program.registers
        self.functions: dict[int, Code] = {}
        self._function_count = len(program.functions) - 1
        statements = (each for function in program.functions for each in walk(function.body))
        instructions = [each for each in statements if isinstance(each, Instruction)]
        reads = Counter(register for each in instructions for register in each.inputs)
        reads.update(each.inputs[0] for each in instructions if each.op is Op.SPLICE)
        self._builtins = [op for op in _BUILTINS if any(each.op is op for each in instructions)]
        self._constants = {
            register: constant
            for register, count in reads.items()
            if isinstance(constant := self.registers.constant(register), bytes)
            and count > 1
            and len(constant) > _LONG_CONSTANT
        }
        self._frame = Frame(0, self._function_count + len(self._builtins) + len(self._constants))
        first_constant = self._function_count + len(self._builtins)
        self._slots = {
            register: Slot(self._frame, index)
            for index, register in enumerate(self._constants, first_constant)
        }

    def environment(self) -> bytes:
        functions = [self.functions[index + 1].data for index in range(self._function_count)]
        builtins = [clvm.compiled(_BUILTINS[op]) for op in self._builtins]
        constants = map(clvm.atom, self._constants.values())
        return clvm.listed(_balanced([*functions, *builtins, *constants]))

    def constant(self, register: int) -> Value | None:
        constant = self.registers.constant(register)
        if constant is None or register in self._slots:
            return self._slots.get(register)
        if isinstance(constant, bytes) and not any(constant):
            return operations.zeros(len(constant))
        return Constant(constant)

    def call(self, instruction: Instruction, inputs: Sequence[Value]) -> Value:
        """CALL, SORT or GROTH16."""
        if instruction.op is Op.SORT:
            return self._sort(instruction, inputs[0])
        if instruction.op is Op.GROTH16:
            return self._groth16(instruction, inputs)
        index = instruction.literals[0]
        _, cost, pairs = self.functions[index]
        return apply(Slot(self._frame, index - 1), pair(tree(inputs), Environment(0)), cost, pairs)

    def _sort(self, instruction: Instruction, string: Value) -> Value:
        width, descending = instruction.literals
        size = self.registers.size(instruction.inputs[0])
        if size <= width:
            return string
        count = size // width
        merges = count * (count - 1).bit_length()
        cost = 14_000 * count + (3_200 + 4 * width) * merges + 7 * size * (count + 1)
        arguments = (Constant(width), Constant(descending), string)
        return self._builtin(Op.SORT, arguments, cost, 150 * count + 50 * merges)

    def _groth16(self, instruction: Instruction, inputs: Sequence[Value]) -> Value:
        from channelkit.zk import Malformed, VerifyingKey

        key = self.registers.constant(instruction.inputs[0])
        assert isinstance(key, bytes)
        try:
            count = len(VerifyingKey.from_bytes(key).inputs) - 1
        except Malformed:
            return Operation(Operator.RAISE, (), 0)
        return self._builtin(Op.GROTH16, inputs, 7_900_000 + 3_600_000 * count, 1_200 * count)

    def _builtin(self, op: Op, arguments: Sequence[Value], cost: int, pairs: int) -> Value:
        slot = Slot(self._frame, self._function_count + self._builtins.index(op))
        first, second, third = arguments
        return apply(slot, pair(first, pair(second, pair(third, NIL))), cost, pairs)


def _balanced(items: Sequence[bytes]) -> bytes:
    if len(items) <= 1:
        return items[0] if items else clvm.NIL
    half = len(items) // 2
    return clvm.cons(_balanced(items[:half]), _balanced(items[half:]))
