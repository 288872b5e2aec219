"""Expressions."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from channelkit.compiler import comparison, integers, layout, logic, names, operators, sequences
from channelkit.compiler.comprehensions import collect, comprehend
from channelkit.compiler.frames import Closure, Compiler, Generator
from channelkit.compiler.intrinsics import LIST_CHANGES
from channelkit.compiler.merging import choose
from channelkit.compiler.patterns import Test, all_hold, any_holds
from channelkit.compiler.values import (
    NONE,
    TEXT,
    Int,
    Method,
    Packed,
    Static,
    Tuple,
    Unsupported,
    Value,
    expect_constant,
    expect_int,
)
from channelkit.rules import require

_ADVICE: dict[type[ast.expr], str] = {
    ast.Dict: "a dict must be a constant of the module; here use a Record or a tuple",
    ast.DictComp: "a dict must be a constant of the module; here use a list",
    ast.GeneratorExp: "a generator must go straight into a built-in; write [...] instead of (...)",
    ast.NamedExpr: "`:=` is not supported; assign on a line of its own",
}
_CONSUMERS = (any, all, next, sum, min, max, sorted, tuple, list, set, frozenset, bytes)


def evaluate(c: Compiler, node: ast.expr) -> Value:
    b = c.b
    match node:
        case ast.Name(name):
            return names.variable(c, name)
        case ast.Attribute(owner, name):
            return names.attribute(c, c.evaluate(owner), name)
        case ast.Constant(value):
            return c.lift(value)
        case ast.Call():
            return _call(c, node)
        case ast.BinOp(left, op, right):
            return operators.binary(b, op, c.evaluate(left), c.evaluate(right))
        case ast.Compare() | ast.UnaryOp(ast.Not()):
            return c.condition(node)
        case ast.Subscript():
            return operators.subscript(c, node)
        case ast.UnaryOp(ast.USub(), operand):
            return integers.negate(b, expect_int(c.evaluate(operand)))
        case ast.UnaryOp(ast.UAdd(), operand):
            return replace(expect_int(c.evaluate(operand)), kind=int)
        case ast.UnaryOp(ast.Invert(), operand):
            return integers.invert(b, expect_int(c.evaluate(operand)))
        case ast.BoolOp(op, operands):
            return _first_decisive(c, operands, isinstance(op, ast.Or))
        case ast.IfExp(test, then, otherwise):
            return choose(
                b, c.condition(test), lambda: c.evaluate(then), lambda: c.evaluate(otherwise)
            )
        case ast.Tuple(items) | ast.List(items):
            return _display(c, items, tuple if isinstance(node, ast.Tuple) else list)
        case ast.Set(items):
            return c.call(set, _display(c, items, list))
        case ast.ListComp():
            return comprehend(c, node, list)
        case ast.SetComp():
            return c.call(set, comprehend(c, node, list))
        case ast.Lambda():
            return Static(Closure(node, c.frame))
        case ast.JoinedStr(parts):
            # Only for what may fail in them, since Python works them out even for a legal move.
            for part in parts:
                if isinstance(part, ast.FormattedValue):
                    _require_formattable(c.evaluate(part.value), part.format_spec)
            return TEXT
    raise Unsupported(_ADVICE.get(type(node), "this is not supported; use a plain helper function"))


def _require_formattable(value: Value, spec: ast.expr | None) -> None:
    """A format that could raise in Python would refuse a move that the program accepts."""
    match spec:
        case None:
            return
        case ast.JoinedStr([ast.Constant(str(text))]) if isinstance(value, Int):
            if re.fullmatch(r"[<>^]?\+?\d{0,2}(,?d?|[bx])", text):
                return
    raise Unsupported("a message can give a number a plain format, such as {n:,}; drop this one")


def condition(c: Compiler, node: ast.expr) -> Int:
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            return logic.negation(c.b, c.condition(operand))
        case ast.BoolOp(ast.Or(), operands):
            return any_holds(c, [partial(c.condition, operand) for operand in operands])
        case ast.BoolOp() | ast.Compare():
            return all_hold(c, list(_conjuncts(c, node)))
    return comparison.truth(c.b, c.evaluate(node))


def require_that(c: Compiler, node: ast.expr) -> None:
    for test in _conjuncts(c, node):
        c.b.require(test())


def _conjuncts(c: Compiler, node: ast.expr) -> Iterator[Test]:
    """The tests that must all hold, to be compiled in order."""
    match node:
        case ast.BoolOp(ast.And(), operands):
            for operand in operands:
                yield from _conjuncts(c, operand)
        case ast.Compare(first, ops, others):
            values: list[Value] = []

            def link(op: ast.cmpop, other: ast.expr) -> Int:
                left = values[-1] if values else c.evaluate(first)
                if isinstance(other, ast.Set) and isinstance(op, ast.In | ast.NotIn):
                    values.append(_display(c, other.elts, set))
                else:
                    values.append(c.evaluate(other))
                c.frame.node = node
                return operators.compare(c, op, left, values[-1])

            yield from map(partial(partial, link), ops, others)
        case _:
            yield partial(c.condition, node)


def _first_decisive(c: Compiler, operands: Sequence[ast.expr], decisive: bool) -> Value:
    """`a or b` and `a and b` as values."""
    first = c.evaluate(operands[0])
    if len(operands) == 1:
        return first
    arms = [lambda: layout.narrowed(c.b, first), lambda: _first_decisive(c, operands[1:], decisive)]
    return choose(c.b, comparison.truth(c.b, first), *(arms if decisive else arms[::-1]))


def _display(c: Compiler, nodes: Sequence[ast.expr], kind: type) -> sequences.Sequence:
    result: sequences.Sequence = Tuple((), kind)
    for node in nodes:
        if isinstance(node, ast.Starred):
            part = collect(c, _argument(c, node.value, lazy=True), tuple)
        else:
            part = Tuple((c.evaluate(node),))
        result = sequences.joined(c.b, result, part, kind)
    return result


def _argument(c: Compiler, node: ast.expr, *, lazy: bool) -> Value:
    if lazy and isinstance(node, ast.GeneratorExp):
        return Static(Generator(node))
    return c.evaluate(node)


def _call(c: Compiler, node: ast.Call) -> Value:
    callee = c.evaluate(node.func)
    if callee == Static(require) and node.args and not isinstance(node.args[0], ast.Starred):
        require_that(c, node.args[0])
        for message in [*node.args[1:], *(keyword.value for keyword in node.keywords)]:
            c.evaluate(message)
        return NONE
    if isinstance(callee, Method) and callee.function in map(vars(list).get, LIST_CHANGES):
        raise Unsupported(
            "this changes the list, so it needs a line of its own,"
            " such as `cards.sort()` or `card = cards.pop()`"
        )
    return apply(c, callee, node)


def apply(c: Compiler, callee: Value, node: ast.Call) -> Value:
    lazy = any(callee == Static(consumer) for consumer in _CONSUMERS)
    lazy = lazy or (isinstance(callee, Method) and callee.function in (bytes.join, list.extend))
    arguments: list[Value] = []
    for argument in node.args:
        if isinstance(argument, ast.Starred):
            arguments += _each(c, collect(c, _argument(c, argument.value, lazy=True), tuple))
        else:
            arguments.append(_argument(c, argument, lazy=lazy))
    keywords = {}
    for keyword in node.keywords:
        if keyword.arg is None:
            raise Unsupported("`**` is not supported in calls; name each argument")
        keywords[keyword.arg] = c.evaluate(keyword.value)
    return c.call(callee, *arguments, **keywords)


def _each(c: Compiler, sequence: Tuple | Packed) -> list[Value]:
    length = logic.settled(c.b, layout.length_of(sequence))
    count = expect_constant(length, "the number of arguments")
    return [layout.narrowed(c.b, item) for item in layout.unpacked(c.b, sequence, count, "this")]
