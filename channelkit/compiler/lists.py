"""Changing local lists. Programs have only values, so a list may change only while one name has it.

Whether a name owns its list is kept as a hidden variable, which paths merge like any other.
"""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from types import FunctionType

from channelkit.compiler.frames import Compiler
from channelkit.compiler.sequences import Sequence
from channelkit.compiler.source import definition_of, own_nodes
from channelkit.compiler.values import (
    FALSE,
    TRUE,
    Fields,
    Method,
    Packed,
    Static,
    Tuple,
    Unsupported,
    Value,
    Variant,
    name_of,
)
from channelkit.rules.schema import ArraySchema, RecordSchema, Schema, TupleSchema, UnionSchema


def _flag(name: str) -> str:
    return f"{name} owns its list"


def _rows_flag(name: str) -> str:
    return f"{name} owns each of its rows"


def members(c: Compiler, value: Value) -> Value:
    """What looping over an enum's class or a constant dict goes through; else `value`."""
    match value:
        case Static(dict() as table):
            return c.lift(tuple(table))
        case Static(type() as cls) if issubclass(cls, Enum):
            return c.lift(tuple(cls))
    return value


def _holds_list(value: Value | Schema, *, inside: bool = False) -> bool:
    match value:
        case Tuple() | Packed() | TupleSchema() | ArraySchema() if (
            value.kind is list and not inside
        ):
            return True
        case Tuple() | Fields() | TupleSchema() | RecordSchema():
            return any(map(_holds_list, value.items))
        case Packed() | ArraySchema():
            return _holds_list(value.item)
        case Method(_, owner):
            return _holds_list(owner)
        case Variant(schema=UnionSchema(variants)) | UnionSchema(variants):
            return any(map(_holds_list, variants))
    return False


def _is_new(c: Compiler | None, node: ast.expr) -> bool:
    """Whether a list from `node` is one that nothing else has. Without `c`, helpers are unseen."""
    match node:
        case ast.List() | ast.ListComp() | ast.BinOp() | ast.Subscript(slice=ast.Slice()):
            return True
        case ast.Call(func=ast.Name("list" | "sorted") | ast.Attribute(attr="copy")):
            return True
        case ast.IfExp(_, one, other):
            return _is_new(c, one) and _is_new(c, other)
        case ast.Call(func=ast.Name(name)) if c and name not in c.frame.variables:
            helper = c.frame.function.__globals__.get(name)
            is_global = not c.frame.enclosing and name not in c.frame.function.__code__.co_freevars
            return is_global and isinstance(helper, FunctionType) and _returns_new(helper)
    return False


def _returns_new(helper: FunctionType) -> bool:
    """Whether each `return` gives a new list, or a variable that only ever holds new ones."""
    definition = definition_of(helper)
    nodes = list(own_nodes(definition))
    harmless: set[ast.expr] = set()
    for node in nodes:
        match node:
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                harmless |= {target} if _is_new(None, value) else set()
            case ast.AugAssign(target):
                harmless.add(target)
    stores = [n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    own = {store.id for store in stores} - {store.id for store in stores if store not in harmless}
    own -= {node.arg for node in nodes if isinstance(node, ast.arg)}
    own -= {node.name for node in nodes if isinstance(node, ast.MatchAs)}
    results = [node.value for node in nodes if isinstance(node, ast.Return) and node.value]
    return bool(results) and all(
        result.id in own if isinstance(result, ast.Name) else _is_new(None, result)
        for result in results
    )


def _has_new_rows(c: Compiler, node: ast.expr) -> bool:
    match node:
        case ast.ListComp(row):
            return _is_new(None, row)
        case ast.List(rows):
            return all(_is_new(c, row) for row in rows)
    return False


def _reached_by(c: Compiler, node: ast.expr) -> set[str]:
    """The variables whose lists `node` could give. A call may reach what nested functions do."""
    roots: list[ast.AST] = [node]
    if any(isinstance(part, ast.Call) for part in ast.walk(node)):
        nested = ast.FunctionDef | ast.Lambda
        roots += [part for part in own_nodes(c.frame.definition) if isinstance(part, nested)]
    return {part.id for root in roots for part in ast.walk(root) if isinstance(part, ast.Name)}


def note_stored(c: Compiler, node: ast.expr, value: Value, *, new: bool = False) -> None:
    """`value` is being kept, so any list that went into it is now shared."""
    if _holds_list(value) and _holds_list(value, inside=new or _is_new(c, node)):
        for name in _reached_by(c, node):
            disown(c, name)


def note_assigned(c: Compiler, targets: list[ast.expr], node: ast.expr, value: Value) -> None:
    match targets, node, value:
        case [ast.Name(name)], _, Tuple() | Packed() if value.kind is list and _is_new(c, node):
            c.frame.variables[_flag(name)] = TRUE
            if _holds_list(value, inside=True) and _has_new_rows(c, node):
                c.frame.variables[_rows_flag(name)] = TRUE
        case [ast.Tuple(names)], ast.Tuple(nodes), Tuple(items) if len(names) == len(nodes):
            for target, part, item in zip(names, nodes, items, strict=False):
                note_assigned(c, [target], part, item)


def disown(c: Compiler, name: str) -> None:
    _lower(c, _flag(name))
    _lower(c, _rows_flag(name))


def _lower(c: Compiler, flag: str) -> None:
    if flag in c.frame.variables:
        c.frame.variables[flag] = FALSE


@contextmanager
def borrowed(c: Compiler, node: ast.expr, source: Value) -> Iterator[None]:
    """A list may not change while a loop goes through it."""
    flags = [_flag(name) for name in _looped_over(c, node, source)]
    flags = [flag for flag in flags if c.frame.variables.get(flag) == TRUE]
    for flag in flags:
        c.frame.variables[flag] = Static(node)
    yield
    for flag in flags:
        if c.frame.variables[flag] == Static(node):
            c.frame.variables[flag] = TRUE


def _looped_over(c: Compiler, node: ast.expr, source: Value) -> set[str]:
    match node:
        case _ if _is_new(c, node) or getattr(source, "kind", None) in (tuple, bytes, range, set):
            return set()
        case ast.Call(ast.Name("range" | "tuple")):
            return set()
        case ast.Call(ast.Name("enumerate" | "zip" | "reversed"), arguments):
            return {name for part in arguments for name in _looped_over(c, part, source)}
    return _reached_by(c, node)


def _changeable(value: Value) -> Sequence:
    if not isinstance(value, Tuple | Packed) or value.kind is not list:
        raise Unsupported(
            f"{name_of(value)} cannot be changed; write new = replaced(array, index, item),"
            " or work on a copy made with list(...)"
        )
    return value


def owned(c: Compiler, node: ast.expr) -> tuple[str, Sequence]:
    """The name and the value of a list that is about to be changed."""
    value = _changeable(c.evaluate(node))
    if not isinstance(node, ast.Name):
        raise Unsupported(
            "a list inside another value can only be changed as rows[y][x] = item;"
            " use one flat list, or write rows[y] = [*rows[y], item]"
        )
    if c.frame.variables.get(_flag(node.id)) != TRUE:
        raise Unsupported(
            "this list may be shared, or a loop is going through it;"
            " change a copy of its own, as in `cards = list(cards)`"
        )
    _lower(c, _rows_flag(node.id))  # the change may bring in a row that is shared
    return node.id, value


def owned_rows(c: Compiler, row: ast.Subscript, name: ast.Name) -> tuple[Sequence, Sequence]:
    """A list of lists, and the row of it that is about to be changed."""
    rows, items = _changeable(c.evaluate(name)), _changeable(c.evaluate(row))
    if any(c.frame.variables.get(flag(name.id)) != TRUE for flag in (_flag, _rows_flag)):
        raise Unsupported(
            "these rows may be shared, or a loop is going through them;"
            f" change a copy of each, as in `{name.id} = [list(row) for row in {name.id}]`"
        )
    return rows, items
