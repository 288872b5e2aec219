"""Each pure instruction as an expression, priced by the chain's cost table at its largest operands.

A word is a number in CLVM's one shortest form, so zero is nil and `=` compares words.
"""

from collections.abc import Sequence
from typing import Final

from channelkit.program import Instruction, Op, Registers
from channelkit_backends.chia.translation.code import IF_COST, Operator
from channelkit_backends.chia.translation.values import NIL, Constant, Operation, Value

_WORD: Final = 17
"""Bytes, with room for the sign."""
_ALLOCATION: Final = 10
"""The cost of each byte of a new atom."""
_NEW_WORD: Final = _ALLOCATION * _WORD
_SUM_COST: Final = 99 + 2 * (320 + 3 * _WORD) + _NEW_WORD
_QUOTIENT_COST: Final = 988 + 2 * 4 * _WORD + _NEW_WORD
_BITS_COST: Final = 100 + 2 * (264 + 3 * _WORD) + _NEW_WORD
_ARITHMETIC: Final = {
    Op.ADD: (Operator.ADD, _SUM_COST),
    Op.SUB: (Operator.SUBTRACT, _SUM_COST),
    Op.MUL: (Operator.MULTIPLY, 92 + 885 + 2 * 6 * _WORD + _WORD**2 // 128 + _NEW_WORD),
    Op.DIV: (Operator.DIVIDE, _QUOTIENT_COST),
    Op.MOD: (Operator.MOD, _QUOTIENT_COST),
    Op.AND: (Operator.LOGAND, _BITS_COST),
    Op.OR: (Operator.LOGIOR, _BITS_COST),
    Op.XOR: (Operator.LOGXOR, _BITS_COST),
}
_MOST_SHIFTED_BYTES: Final = 65_535 // 8
SHORT_ZEROS: Final = 20
"""Up to this many zero bytes are cheaper written out than computed."""


def evaluate(instruction: Instruction, inputs: Sequence[Value], registers: Registers) -> Value:
    """Uses each input once, except that SPLICE uses its string and its offset twice."""
    op, literals = instruction.op, instruction.literals
    sizes = [registers.size(register) for register in instruction.inputs]
    match op, inputs:
        case Op.COPY | Op.CLONE, [a]:
            return a
        case Op.EQ, [a, b]:
            return equal(a, b)
        case Op.NE, [a, b]:
            return negate(equal(a, b))
        case Op.LT, [a, b]:
            return greater(b, a)
        case Op.LE, [a, b]:
            return at_most(a, b)
        case Op.POW2, [a]:
            return _shift(Constant(1), a)
        case Op.SELECT, [condition, a, b]:
            condition, holds = plain_condition(condition)
            return Operation(Operator.IF, (condition, *((a, b) if holds else (b, a))), IF_COST)
        case Op.READ, [string, offset]:
            return _shift(cut(string, sizes[0], offset, literals[0]), NIL)
        case Op.SAME, [s, t]:
            return Operation(Operator.EQUAL, (s, t), 117 + sum(sizes))
        case Op.BYTES, [a]:
            return _substr(_add(a, 256 ** literals[0]), Constant(1))
        case Op.SLICE, [string, offset]:
            return cut(string, sizes[0], offset, literals[0])
        case Op.SPLICE, [string, offset, piece]:
            head = [] if offset == NIL else [_substr(string, NIL, offset)]
            end = _add(offset, sizes[2])
            tail = [] if end == Constant(sizes[0]) else [_substr(string, end)]
            return concat([*head, piece, *tail], sizes[0])
        case Op.CONCAT, _:
            return concat(inputs, sum(sizes))
        case Op.SHA256, [string]:
            pieces = _pieces([string])
            cost = 87 + 134 * len(pieces) + 2 * sizes[0] + _ALLOCATION * 32
            return Operation(Operator.SHA256, pieces, cost)
    operator, cost = _ARITHMETIC[op]
    return Operation(operator, inputs, cost)


def equal(a: Value, b: Value) -> Value:
    if NIL in (a, b):
        return negate(b if a == NIL else a)
    return Operation(Operator.EQUAL, (a, b), 117 + 2 * _WORD)


def negate(value: Value) -> Value:
    return Operation(Operator.NOT, (value,), 200)


def greater(a: Value, b: Value) -> Value:
    return Operation(Operator.GREATER, (a, b), 498 + 2 * 2 * _WORD)


def at_most(a: Value, b: Value) -> Value:
    if isinstance(b, Constant) and isinstance(b.value, int):
        return greater(Constant(b.value + 1), a)
    if isinstance(a, Constant) and isinstance(a.value, int):
        return greater(b, Constant(a.value - 1))
    return negate(greater(a, b))


def every(conditions: Sequence[Value]) -> Value:
    if len(conditions) == 1:
        return conditions[0]
    return Operation(Operator.ALL, conditions, 200 + 300 * len(conditions))


def plain_condition(condition: Value) -> tuple[Value, bool]:
    """Without its negations, and whether it then means the same."""
    holds = True
    while isinstance(condition, Operation) and condition.operator is Operator.NOT:
        condition, holds = condition.operands[0], not holds
    return condition, holds


def successor(counter: Value) -> Value:
    return _add(counter, 1)


def length(string: Value, most: int) -> Value:
    return Operation(Operator.STRLEN, (string,), 173 + most + _NEW_WORD)


def concat(strings: Sequence[Value], size: int) -> Value:
    pieces = _pieces(strings)
    if len(pieces) == 1:
        return pieces[0]
    return Operation(Operator.CONCAT, pieces, 142 + 135 * len(pieces) + (3 + _ALLOCATION) * size)


def cut(string: Value, size: int, offset: Value, count: int) -> Value:
    if count == size:
        return string
    if not isinstance(offset, Constant):
        return _substr(_substr(string, offset), NIL, Constant(count))
    end = _add(offset, count)
    return _substr(string, offset) if end == Constant(size) else _substr(string, offset, end)


def zeros(size: int) -> Value:
    if size <= SHORT_ZEROS:
        return Constant(bytes(size))
    sizes = [min(_MOST_SHIFTED_BYTES, left) for left in range(size, 0, -_MOST_SHIFTED_BYTES)]
    powers = [_shift(Constant(1), Constant(8 * each), each + 1) for each in sizes]
    return concat([_substr(power, Constant(1)) for power in powers], size)


def _pieces(strings: Sequence[Value]) -> list[Value]:
    """`concat` and `sha256` both join their operands."""
    pieces: list[Value] = []
    for string in strings:
        if isinstance(string, Operation) and string.operator is Operator.CONCAT:
            pieces += string.operands
        else:
            pieces.append(string)
    return pieces


def _add(value: Value, number: int) -> Value:
    if isinstance(value, Constant) and isinstance(value.value, int):
        return Constant(value.value + number)
    return Operation(Operator.ADD, (value, Constant(number)), _SUM_COST)


def _shift(value: Value, bits: Value, size: int = _WORD) -> Value:
    """Reads its operand as unsigned, so a shift by nothing turns bytes into a word."""
    return Operation(Operator.LSH, (value, bits), 277 + (2 * 3 + _ALLOCATION) * size)


def _substr(*operands: Value) -> Value:
    return Operation(Operator.SUBSTR, operands, 1)
