"""Turns the Python objects that rules name into values."""

from enum import Enum, Flag
from types import MethodType

from channelkit.compiler import sequences, strings
from channelkit.compiler.builder import Builder
from channelkit.compiler.values import (
    BIG,
    LITTLE,
    TEXT,
    Fields,
    Method,
    Static,
    Tuple,
    Unsupported,
    Value,
    number,
)
from channelkit.rules import Record, pack


def lift(b: Builder, constant: object) -> Value:
    match constant:
        case Enum() if isinstance(constant, Flag) or not isinstance(constant, int):
            name = type(constant).__name__
            raise Unsupported(f"{name} is not an IntEnum; write class {name}(IntEnum)")
        case int():
            return number(constant)
        case bytes():
            return strings.as_bytes(b, b.constant(constant))
        case str():
            return {"big": BIG, "little": LITTLE}.get(constant, TEXT)
        case float() | complex():
            raise Unsupported("rules have whole numbers only; scale it up, as in x * 3 // 2")
        case tuple() if hasattr(constant, "_fields"):
            raise Unsupported("named tuples are not supported; use a Record")
        case tuple() | list():
            kind = list if isinstance(constant, list) else tuple
            return Tuple(tuple(lift(b, item) for item in constant), kind)
        case set() | frozenset():
            return Tuple(tuple(lift(b, item) for item in sorted(constant, key=_order)), set)
        case range(start=start, stop=stop, step=step):
            return sequences.counting(b, number(start), number(stop), step)
        case Record(__struct_fields__=names):
            items = tuple(lift(b, getattr(constant, name)) for name in names)
            return Fields(type(constant), names, items)
        case MethodType():
            return Method(constant.__func__, lift(b, constant.__self__))
    return Static(constant)


def _order(member: object) -> tuple[int, bytes]:
    """A set's own order changes from run to run, and a program must not."""
    return (member, b"") if isinstance(member, int) else (0, pack(member))
