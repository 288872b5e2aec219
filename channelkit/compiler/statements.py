"""Statements."""

import ast
from typing import NoReturn

from channelkit.compiler import (
    expressions,
    layout,
    lists,
    logic,
    loops,
    operators,
    patterns,
    sequences,
)
from channelkit.compiler.builder import Dead
from channelkit.compiler.comprehensions import collect
from channelkit.compiler.frames import Closure, Compiler, Exit, branch
from channelkit.compiler.intrinsics import LIST_CHANGES
from channelkit.compiler.values import (
    NONE,
    Method,
    Packed,
    Static,
    Tuple,
    Unsupported,
    Value,
    View,
    expect_constant,
    number,
)
from channelkit.errors import IllegalMove

_ADVICE: dict[type[ast.stmt], str] = {
    ast.While: "every loop needs a bound; write `for _ in range(100):` with a `break`",
    ast.Try: "referees cannot catch errors; test with `if` beforehand",
    ast.With: "rules do no I/O; load constants at the top of the module",
    ast.Global: "rules cannot change globals; keep it in the state",
    ast.Nonlocal: "a nested function cannot change outer variables; return the new value",
    ast.Import: "move this import to the top of the module",
    ast.ImportFrom: "move this import to the top of the module",
    ast.ClassDef: "move this class to the top of the module",
    ast.Delete: "`del` is not supported; write cards.pop(index)",
}


def execute(c: Compiler, node: ast.stmt) -> None:
    match node:
        case ast.Expr(ast.Call(ast.Attribute(owner, "pop")) as call) if _changes_list(c, call):
            _pop(c, owner, call)
        case ast.Assign(targets, ast.Call(ast.Attribute(owner, "pop")) as call) if _changes_list(
            c, call
        ):
            item = _pop(c, owner, call)
            lists.note_stored(c, call, item)
            for target in targets:
                c.bind(target, item)
        case ast.Expr(ast.Call(ast.Attribute(owner, method)) as call) if _changes_list(c, call):
            name, items = lists.owned(c, owner)
            changed = expressions.apply(c, Method(getattr(list, method), items), call)
            for argument in call.args:
                lists.note_stored(c, argument, changed, new=True)
            c.frame.variables[name] = changed
        case ast.Expr(value):
            c.evaluate(value)
        case ast.Assign(targets, value):
            _assign(c, targets, value)
        case ast.AnnAssign(target, _, value):
            if value:
                _assign(c, [target], value)
        case ast.AugAssign():
            _update(c, node)
        case ast.If(test, then, otherwise):
            branch(c, c.condition(test), lambda: c.execute(then), lambda: c.execute(otherwise))
        case ast.Return(value):
            leave_with(c, c.evaluate(value) if value else NONE)
        case ast.For():
            loops.for_loop(c, node)
        case ast.Break():
            loops.leave(c, Exit.BREAK)
        case ast.Continue():
            loops.leave(c, Exit.CONTINUE)
        case ast.Match(subject, cases):
            matched = c.evaluate(subject)
            lists.note_stored(c, subject, matched)
            patterns.match(c, matched, cases)
        case ast.Assert(test):
            expressions.require_that(c, test)
        case ast.Raise(error):
            _raise(c, error)
        case ast.FunctionDef(name) if not node.decorator_list:
            c.frame.variables[name] = Static(Closure(node, c.frame))
        case ast.Pass():
            pass
        case _:
            raise Unsupported(
                _ADVICE.get(type(node), "this is not supported; use a plain function")
            )


def leave_with(c: Compiler, value: Value) -> NoReturn:
    c.frame.returns.append((c.b.gap(), value))
    raise Dead


def _raise(c: Compiler, error: ast.expr | None) -> NoReturn:
    kind = c.evaluate(error.func if isinstance(error, ast.Call) else error) if error else NONE
    if kind != Static(IllegalMove):
        raise Unsupported('rules can only refuse a move; write raise IllegalMove("why")')
    c.b.fail()


def _changes_list(c: Compiler, call: ast.Call) -> bool:
    if not isinstance(call.func, ast.Attribute) or call.func.attr not in LIST_CHANGES:
        return False
    return isinstance(c.evaluate(call.func.value), Tuple | Packed)


def _pop(c: Compiler, owner: ast.expr, call: ast.Call) -> Value:
    name, items = lists.owned(c, owner)
    if call.keywords or len(call.args) > 1:
        raise Unsupported("pop takes an index or nothing; write cards.pop() or cards.pop(0)")
    index, from_end = operators.position(c, call.args[0]) if call.args else (number(-1), True)
    index = sequences.checked_index(c.b, items, index, from_end=from_end)
    item = sequences.item(c.b, items, index)
    c.frame.variables[name] = sequences.without(c.b, items, index)
    return item


def _assign(c: Compiler, targets: list[ast.expr], node: ast.expr) -> None:
    value = c.evaluate(node)
    if isinstance(value, View) and value.kind is not range and isinstance(targets[0], ast.Name):
        raise Unsupported(f"{value.kind.__name__} can be used only once; wrap it in tuple(...)")
    lists.note_stored(c, node, value)
    for target in targets:
        c.bind(target, value)
    lists.note_assigned(c, targets, node, value)


def _update(c: Compiler, node: ast.AugAssign) -> None:
    old = c.evaluate(node.target)
    if isinstance(old, Tuple | Packed) and old.kind is list:
        name, items = lists.owned(c, node.target)
        operand = c.evaluate(node.value)
        if isinstance(node.op, ast.Add):
            operand = collect(c, operand, list)
        c.frame.variables[name] = changed = operators.binary(c.b, node.op, items, operand)
        lists.note_stored(c, node.value, changed, new=True)
    else:
        c.bind(node.target, new := operators.binary(c.b, node.op, old, c.evaluate(node.value)))
        lists.note_stored(c, node.value, new)


def bind(c: Compiler, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name(name):
            c.frame.variables[name] = value
            lists.disown(c, name)
        case ast.Tuple(parts) | ast.List(parts):
            _unpack(c, parts, collect(c, layout.narrowed(c.b, value), list))
        case ast.Subscript(slice=ast.Slice()) | ast.Subscript(ast.Subscript(slice=ast.Slice())):
            raise Unsupported("a slice cannot be assigned to; build a new list with +")
        case ast.Subscript(ast.Subscript(ast.Name(name) as owner, y) as row, x):
            rows, items = lists.owned_rows(c, row, owner)
            c.frame.variables[name] = _with_item(c, rows, y, _with_item(c, items, x, value))
        case ast.Subscript(owner, place):
            name, items = lists.owned(c, owner)
            c.frame.variables[name] = _with_item(c, items, place, value)
        case ast.Attribute(attr=name):
            raise Unsupported(
                f"records and the game never change; write state = replace(state, {name}=...)"
            )


def _with_item(c: Compiler, items: sequences.Sequence, place: ast.expr, item: Value) -> Value:
    index, from_end = operators.position(c, place)
    index = sequences.checked_index(c.b, items, index, from_end=from_end)
    return sequences.with_item(c.b, items, index, item, list)


def _unpack(c: Compiler, parts: list[ast.expr], items: sequences.Sequence) -> None:
    stars = [(at, part) for at, part in enumerate(parts) if isinstance(part, ast.Starred)]
    if not stars:
        values = list(layout.unpacked(c.b, items, len(parts), "the right side"))
    else:
        [(first, star)] = stars
        length = expect_constant(logic.settled(c.b, layout.length_of(items)), "the length")
        last = length - (len(parts) - first - 1)
        values = list(layout.unpacked(c.b, items, max(length, len(parts) - 1), "the right side"))
        values[first:last] = [sequences.sliced(c.b, items, number(first), number(last))]
        parts = [*parts[:first], star.value, *parts[first + 1 :]]
    for part, value in zip(parts, values, strict=True):
        c.bind(part, value)
