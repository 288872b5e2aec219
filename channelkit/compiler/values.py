"""What an expression evaluates to while compiling: registers, and what is known about them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from channelkit.rules.schema import IntSchema, Schema, UnionSchema

BYTE = IntSchema.between(0, 255)


class Unsupported(Exception):
    """Source outside the language. The message says what to write instead."""


class Mixed(int):
    """The kind of a number that is a bool, an int or an enum depending on the path taken."""


@dataclass(frozen=True, slots=True)
class Int:
    """The number `word + offset`, or just `offset` if there is no word."""

    word: int | None
    offset: int = 0
    kind: type = int


@dataclass(frozen=True, slots=True)
class Tuple:
    """A tuple or list whose items are separate values."""

    items: "tuple[Value, ...]"
    kind: type = tuple


@dataclass(frozen=True, slots=True)
class Fields:
    """A record, or the game."""

    cls: type
    names: tuple[str, ...]
    items: "tuple[Value, ...]"


@dataclass(frozen=True, slots=True)
class Packed:
    """Bytes, or a tuple, list or set held in one string. Items past `length` are zeros."""

    string: int
    item: Schema
    capacity: int
    length: Int
    kind: type = tuple

    @property
    def is_full(self) -> bool:
        return self.length.word is None and self.length.offset == self.capacity


@dataclass(frozen=True, slots=True)
class Variant:
    """One of several kinds of value: `tag` says which one `string` holds."""

    tag: Int
    string: int
    schema: UnionSchema


@dataclass(frozen=True, slots=True, eq=False)
class Static:
    """A Python object that exists only while compiling: None, text, a class, a function."""

    value: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Static) and self.value is other.value

    def __hash__(self) -> int:
        return id(self.value)


@dataclass(frozen=True, slots=True)
class Method:
    function: Any
    owner: "Value"


@dataclass(frozen=True, slots=True)
class View:
    """Something to loop over. `at` needs an index below `length`."""

    length: Int
    at: "Callable[[Int], Value]"
    kind: type
    consecutive_from: Int | None = None  # set for a range with step 1


@dataclass(frozen=True, slots=True)
class Unusable:
    """A variable that must not be read."""

    reason: str


Value: TypeAlias = Int | Tuple | Fields | Packed | Variant | Static | Method | View | Unusable

NONE = Static(None)
TEXT = Static("")  # stands for every message, since programs hold none
BIG, LITTLE = Static("big"), Static("little")
FALSE, TRUE = Int(None, 0, bool), Int(None, 1, bool)


def number(value: int) -> Int:
    return Int(None, int(value), type(value))


def common_kind(*kinds: type) -> type:
    return kinds[0] if len(set(kinds)) == 1 else Mixed


def name_of(value: Value) -> str:
    """The value's type, for messages."""
    match value:
        case Int(kind=kind):
            return "int" if kind is Mixed else kind.__name__
        case Tuple(kind=kind) | Packed(kind=kind) | View(kind=kind) | Fields(cls=kind):
            return kind.__name__
        case Variant():
            return "a value of several kinds"
        case Static(inner):
            return "None" if inner is None else type(inner).__name__
    return "a method"


def expect_int(value: Value) -> Int:
    if isinstance(value, Variant):
        raise not_narrowed()
    if not isinstance(value, Int):
        raise Unsupported(f"a number is needed here, not {name_of(value)}")
    return value


def expect_constant(value: Value, what: str) -> int:
    known = expect_int(value)
    if known.word is not None:
        raise Unsupported(f"{what} must be known when compiling; use a constant")
    return known.offset


def not_narrowed() -> Unsupported:
    return Unsupported(
        "this value may be of several kinds here;"
        " test it first with `is not None`, `isinstance` or `match`"
    )
