"""Looks up variables, globals and attributes."""

import builtins
import inspect
from dataclasses import replace
from difflib import get_close_matches
from enum import IntEnum
from functools import cached_property
from types import FunctionType, MethodDescriptorType, ModuleType

from channelkit.compiler import layout
from channelkit.compiler.frames import Compiler, Frame, unset
from channelkit.compiler.intrinsics import INTRINSICS
from channelkit.compiler.logic import equal
from channelkit.compiler.merging import choose
from channelkit.compiler.shapes import possible_tags
from channelkit.compiler.values import (
    Fields,
    Int,
    Method,
    Packed,
    Static,
    Tuple,
    Unsupported,
    Unusable,
    Value,
    Variant,
    name_of,
    not_narrowed,
    number,
)
from channelkit.rules.schema import RecordSchema

_MISSING = object()


def variable(c: Compiler, name: str) -> Value:
    frame: Frame | None = c.frame
    while frame:
        if name in frame.variables or name in frame.local_names:
            value = frame.variables.get(name) or unset(name)
            if isinstance(value, Unusable):
                raise Unsupported(value.reason)
            return value
        frame = frame.enclosing
    function = c.frame.function
    if name in function.__code__.co_freevars and function.__closure__:
        return c.lift(function.__closure__[function.__code__.co_freevars.index(name)].cell_contents)
    for scope in (function.__globals__, vars(builtins)):
        if name in scope:
            return c.lift(scope[name])
    raise Unsupported(
        f"{name} is not defined; {_hint(name, [*c.frame.variables, *function.__globals__])}"
    )


def _hint(name: str, known: list[str]) -> str:
    close = get_close_matches(name, known, n=1)
    return f"did you mean {close[0]}?" if close else "define it first"


def attribute(c: Compiler, owner: Value, name: str) -> Value:
    match owner:
        case Fields(_, names, items) if name in names:
            return items[names.index(name)]
        case Int(kind=kind) if issubclass(kind, IntEnum) and name in ("value", "name"):
            return replace(owner, kind=int) if name == "value" else c.lift("")
        case Fields(cls=cls) | Int(kind=cls) | Tuple(kind=cls) | Packed(kind=cls):
            return _member(c, owner, cls, name)
        case Static(dict()):
            return _member(c, owner, dict, name)
        case Static(type() | ModuleType() as scope) if hasattr(scope, name):
            return c.lift(getattr(scope, name))
        case Static(type() | ModuleType() as scope):
            raise Unsupported(f"{scope.__name__} has no {name}; {_hint(name, dir(scope))}")
        case Variant():
            return _common_attribute(c, owner, name)
    raise Unsupported(f"rules cannot read .{name} of {name_of(owner)}; use a Record or a constant")


def _member(c: Compiler, owner: Value, cls: type, name: str) -> Value:
    member = inspect.getattr_static(cls, name, _MISSING)
    match member:
        case property():
            return c.call(member.fget, owner)
        case cached_property():
            return c.call(member.func, owner)
        case staticmethod() | classmethod():
            return c.lift(getattr(cls, name))
        case FunctionType():
            return Method(member, owner)
        case MethodDescriptorType() if member in INTRINSICS:
            return Method(member, owner)
        case MethodDescriptorType():
            raise Unsupported(f".{name}() is not supported; use a slice, a comprehension or a loop")
    if member is _MISSING:
        known = [*(owner.names if isinstance(owner, Fields) else ()), *dir(cls)]
        raise Unsupported(f"{name_of(owner)} has no {name}; {_hint(name, known)}")
    return c.lift(getattr(cls, name))


def _common_attribute(c: Compiler, owner: Variant, name: str) -> Value:
    """A field that each of the possible kinds has."""
    tags = possible_tags(c.b, owner)
    kinds = [owner.schema.variants[tag] for tag in tags]
    if not all(isinstance(kind, RecordSchema) and name in kind.names for kind in kinds):
        raise not_narrowed()

    def read() -> Value:
        return attribute(c, layout.narrowed(c.b, owner), name)

    return choose(c.b, equal(c.b, owner.tag, number(tags[0])), read, read)
