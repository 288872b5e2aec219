"""What Python's operators and subscripts mean for each kind of value."""

import ast
from collections.abc import Callable, Mapping
from enum import IntEnum
from functools import partial, reduce

from channelkit.compiler import comparison, integers, layout, logic, prelude, sequences
from channelkit.compiler.builder import Builder
from channelkit.compiler.comprehensions import collect
from channelkit.compiler.frames import Compiler
from channelkit.compiler.lists import members
from channelkit.compiler.merging import pick
from channelkit.compiler.values import (
    FALSE,
    NONE,
    TEXT,
    Fields,
    Int,
    Packed,
    Static,
    Tuple,
    Unsupported,
    Value,
    Variant,
    View,
    expect_constant,
    expect_int,
    name_of,
    number,
)
from channelkit.program import Op

MAX_LISTED_CHOICES = 8  # `in` loops over anything longer

_ARITHMETIC: dict[type[ast.operator], Callable[[Builder, Int, Int], Int]] = {
    ast.Add: integers.add,
    ast.Sub: integers.subtract,
    ast.Mult: integers.multiply,
    ast.FloorDiv: integers.divide,
    ast.Mod: integers.modulo,
    ast.Pow: integers.power,
    ast.LShift: integers.shift_left,
    ast.RShift: integers.shift_right,
    ast.BitAnd: partial(integers.bitwise, Op.AND),
    ast.BitOr: partial(integers.bitwise, Op.OR),
    ast.BitXor: partial(integers.bitwise, Op.XOR),
}


def binary(b: Builder, op: ast.operator, left: Value, right: Value) -> Value:
    match op, left, right:
        case ast.Add(), Tuple() | Packed(), Tuple() | Packed():
            if left.kind is not right.kind or left.kind is set:
                raise Unsupported(f"cannot add {name_of(right)} to {name_of(left)}; write (*a, *b)")
            return sequences.joined(b, left, right, left.kind)
        case (ast.Mult(), Tuple() | Packed() as items, Int() as times) | (
            ast.Mult(),
            Int() as times,
            Tuple() | Packed() as items,
        ):
            return sequences.repeated(b, items, expect_constant(times, "the number of copies"))
        case ast.BitOr(), Static(), Static():
            return Static(left.value | right.value)
        case ast.Add(), _, _ if left == right == TEXT:
            return TEXT
        case _ if TEXT in (left, right):
            raise Unsupported('text is only for messages; write an f-string, as in f"{n} is taken"')
        case _, Fields(cls), _:
            raise Unsupported(f"operators are for numbers; give {cls.__name__} a named method")
        case _, Tuple(kind=kind) | Packed(kind=kind), _ if kind is set:
            raise Unsupported("sets have no operators; write [x for x in one if x in other]")
    if type(op) not in _ARITHMETIC:
        raise Unsupported("rules have whole numbers only; write // to divide")
    return _ARITHMETIC[type(op)](b, expect_int(left), expect_int(right))


def compare(c: Compiler, op: ast.cmpop, left: Value, right: Value) -> Int:
    b = c.b
    match op:
        case ast.Eq():
            return comparison.equal(b, left, right)
        case ast.Is():
            return _identical(b, left, right)
        case ast.In():
            return _contains(c, right, left)
        case ast.Lt():
            return less(c, left, right)
        case ast.Gt():
            return less(c, right, left)
    opposite = _OPPOSITES[type(op)]()
    if isinstance(left, Int) and isinstance(right, Int) and isinstance(op, ast.LtE | ast.GtE):
        return logic.at_most(b, *((left, right) if isinstance(op, ast.LtE) else (right, left)))
    return logic.negation(b, compare(c, opposite, left, right))


_OPPOSITES: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.NotEq: ast.Eq,
    ast.IsNot: ast.Is,
    ast.NotIn: ast.In,
    ast.GtE: ast.Lt,
    ast.LtE: ast.Gt,
}


def less(c: Compiler, left: Value, right: Value) -> Int:
    result = comparison.less(c.b, left, right) or c.call(prelude.less, left, right)
    return logic.truth(c.b, expect_int(result))


def _identical(b: Builder, left: Value, right: Value) -> Int:
    kinds = {_number_kind(left), _number_kind(right)}
    singletons = len(kinds) == 1 and issubclass(kinds.pop(), IntEnum | bool)
    if singletons or NONE in (left, right) or isinstance(left, Static):
        return comparison.equal(b, left, right)
    raise Unsupported("`is` is for None and for members of one enum; write == here")


def _number_kind(value: Value) -> type:
    if isinstance(value, Variant):
        return getattr(value.schema.variants[-1], "kind", object)
    return value.kind if isinstance(value, Int) else object


def _contains(c: Compiler, container: Value, wanted: Value) -> Int:
    b = c.b
    container = members(c, container)
    if isinstance(container, Tuple) and len(container.items) <= MAX_LISTED_CHOICES:
        tests = (comparison.equal(b, wanted, item) for item in container.items)
        return reduce(partial(logic.either, b), tests, FALSE)
    if isinstance(container, View) and container.kind is not range:
        raise Unsupported("`in` needs a sequence; write any(x == wanted for x in ...)")
    wanted = searchable(b, container, wanted)
    if isinstance(container, View) and container.consecutive_from and isinstance(wanted, Int):
        start = container.consecutive_from
        stop = integers.add(b, start, container.length)
        return logic.both(b, logic.at_most(b, start, wanted), logic.less(b, wanted, stop))
    return logic.truth(b, expect_int(c.call(prelude.contains, unordered(c, container), wanted)))


def searchable(b: Builder, container: Value, wanted: Value) -> Value:
    """Bytes can be searched only for a number that fits a byte."""
    if isinstance(container, Packed) and container.kind is bytes:
        logic.require_within(b, expect_int(wanted), 0, 255)
    return wanted


def unordered(c: Compiler, source: Value) -> sequences.Sequence:
    """The items of anything, a set included, for a use in which their order does not matter."""
    if isinstance(source, Tuple | Packed):
        return sequences.as_kind(c.b, source, list)
    return collect(c, source, list)


def position(c: Compiler, node: ast.expr) -> tuple[Int, bool]:
    """An index, and whether it counts from the end, which only one like `-1` may."""
    index = expect_int(c.evaluate(node))
    if isinstance(node, ast.UnaryOp) and c.b.bounds(index)[1] < 0:
        return index, True
    sequences.require_not_negative(c.b, index)
    return index, False


def subscript(c: Compiler, node: ast.Subscript) -> Value:
    container = c.evaluate(node.value)
    if isinstance(container, Static) and isinstance(container.value, Mapping):
        return look_up(c, container.value, c.evaluate(node.slice), None)
    if isinstance(container, Static) and isinstance(container.value, type):
        raise Unsupported("a class cannot be subscripted here; write Mark(number) or Mark.NAME")
    if isinstance(container, View) and container.kind is range:
        container = collect(c, container, tuple)
    sequence = sequences.expect_sequence(container)
    if isinstance(node.slice, ast.Slice):
        return _slice(c, sequence, node.slice)
    index, from_end = position(c, node.slice)
    return sequences.item(c.b, sequence, index, from_end=from_end)


def _slice(c: Compiler, sequence: sequences.Sequence, node: ast.Slice) -> Value:
    b, length = c.b, layout.length_of(sequence)

    def end(node: ast.expr) -> Int:
        index, from_end = position(c, node)
        return integers.larger(b, integers.add(b, length, index), number(0)) if from_end else index

    step = expect_constant(c.evaluate(node.step), "a slice's step") if node.step else 1
    if step == -1 and not node.lower and not node.upper:
        return collect(c, sequences.backwards(b, sequences.view(b, sequence)), sequence.kind)
    if step < 1:
        raise Unsupported("a slice can only go backwards as [::-1]; slice first, then reverse")
    start = end(node.lower) if node.lower else number(0)
    part = sequences.sliced(b, sequence, start, end(node.upper) if node.upper else length)
    if step == 1:
        return part
    whole = sequences.view(b, part)
    places = sequences.counting(b, number(0), whole.length, step)
    return sequences.mapped(b, places, lambda at: whole.at(expect_int(at)), sequence.kind)


def look_up(
    c: Compiler, table: Mapping[object, object], key: Value, default: Value | None
) -> Value:
    """An entry of a constant dict. Without a default, a missing key makes the move illegal."""
    b = c.b
    entries = [(comparison.equal(b, key, c.lift(each)), c.lift(table[each])) for each in table]
    entries = [(found, value) for found, value in entries if b.may_be(found, 1)]
    if default is None:
        b.require(reduce(partial(logic.either, b), (found for found, _ in entries), FALSE))
        default = entries.pop()[1]
    for found, value in entries:
        default = pick(b, found, value, default)
    return default
