"""Changing local lists. Programs have only values, so a list may change only while one name has it.

Whether a name owns its list is kept as a hidden variable, which paths merge like any other.
"""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum

from channelkit.compiler.frames import Compiler
from channelkit.compiler.sequences import Sequence, expect_sequence
from channelkit.compiler.values import (
    FALSE,
    TRUE,
    Fields,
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
        case Variant(schema=UnionSchema(variants)) | UnionSchema(variants):
            return any(map(_holds_list, variants))
    return False


def _is_new(node: ast.expr) -> bool:
    match node:
        case ast.List() | ast.ListComp() | ast.BinOp() | ast.Subscript(slice=ast.Slice()):
            return True
        case ast.Call(func=ast.Name("list" | "sorted") | ast.Attribute(attr="copy")):
            return True
        case ast.IfExp(_, one, other):
            return _is_new(one) and _is_new(other)
    return False


def note_stored(c: Compiler, node: ast.expr, value: Value, *, new: bool = False) -> None:
    """`value` is being kept, so any list that went into it is now shared."""
    if _holds_list(value, inside=new or _is_new(node)):
        for name in ast.walk(node):
            if isinstance(name, ast.Name):
                disown(c, name.id)


def note_assigned(c: Compiler, targets: list[ast.expr], node: ast.expr, value: Value) -> None:
    match targets, node, value:
        case [ast.Name(name)], _, Tuple() | Packed() if value.kind is list and _is_new(node):
            c.frame.variables[_flag(name)] = TRUE
        case [ast.Tuple(names)], ast.Tuple(nodes), Tuple(items) if len(names) == len(nodes):
            for target, part, item in zip(names, nodes, items, strict=False):
                note_assigned(c, [target], part, item)


def disown(c: Compiler, name: str) -> None:
    if _flag(name) in c.frame.variables:
        c.frame.variables[_flag(name)] = FALSE


@contextmanager
def borrowed(c: Compiler, node: ast.expr) -> Iterator[None]:
    """A list may not change while a loop goes through it."""
    names = [name for name in _looped_over(node) if c.frame.variables.get(_flag(name)) == TRUE]
    for name in names:
        c.frame.variables[_flag(name)] = Static(node)
    yield
    for name in names:
        if c.frame.variables[_flag(name)] == Static(node):
            c.frame.variables[_flag(name)] = TRUE


def _looped_over(node: ast.expr) -> Iterator[str]:
    match node:
        case ast.Name(name):
            yield name
        case ast.IfExp(_, one, other):
            yield from (*_looped_over(one), *_looped_over(other))
        case ast.Call(ast.Name("enumerate" | "map" | "zip" | "reversed"), arguments):
            for argument in arguments:
                yield from _looped_over(argument)


def owned(c: Compiler, node: ast.expr) -> tuple[str, Sequence]:
    """The name and the value of a list that is about to be changed."""
    value = c.evaluate(node)
    if not isinstance(value, Tuple | Packed) or value.kind is not list:
        raise Unsupported(
            f"{name_of(value)} cannot be changed; write new = replaced(array, index, item),"
            " or work on a copy made with list(...)"
        )
    if not isinstance(node, ast.Name):
        raise Unsupported(
            "a list inside another value cannot be changed; use one flat list,"
            " or write rows[y] = replaced(rows[y], x, item)"
        )
    if c.frame.variables.get(_flag(node.id)) != TRUE:
        raise Unsupported(
            "this list may be shared, or a loop is going through it;"
            " change a copy of its own, as in `cards = list(cards)`"
        )
    return node.id, expect_sequence(value)
