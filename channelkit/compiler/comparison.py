"""Truth, equality and order of any two values."""

from functools import partial, reduce

from channelkit.compiler import layout, logic, strings
from channelkit.compiler.builder import Builder
from channelkit.compiler.merging import choose
from channelkit.compiler.shapes import is_ordered, join, possible_tags, shape_of, variant_key
from channelkit.compiler.values import (
    FALSE,
    NONE,
    TEXT,
    TRUE,
    Fields,
    Int,
    Mixed,
    Packed,
    Static,
    Tuple,
    Unsupported,
    Value,
    Variant,
    View,
    expect_int,
    name_of,
    number,
)
from channelkit.rules.schema import RecordSchema


def truth(b: Builder, value: Value) -> Int:
    match value := layout.narrowed(b, value):
        case Int():
            return logic.truth(b, value)
        case Tuple() | Packed():
            return logic.truth(b, layout.length_of(value))
        case View(length, _, kind) if kind is range:
            return logic.truth(b, length)
        case Fields(cls) if not hasattr(cls, "__bool__") and not hasattr(cls, "__len__"):
            return TRUE
        case Static(None):
            return FALSE
        case Variant() if "value" not in map(variant_key, value.schema.variants):
            return logic.negation(b, is_none(b, value))
        case Variant():
            either = choose(b, is_none(b, value), lambda: FALSE, lambda: truth(b, value))
            return logic.truth(b, expect_int(either))
    raise Unsupported(f"{name_of(value)} is not a condition; compare it with something")


def _has_tag(b: Builder, value: Variant, tags: list[int]) -> Int:
    others = [tag for tag in possible_tags(b, value) if tag not in tags]
    if len(others) < len(tags):
        tests = (logic.equal(b, value.tag, number(tag), expected=False) for tag in others)
        return reduce(partial(logic.both, b), tests, TRUE)
    tests = (logic.equal(b, value.tag, number(tag)) for tag in tags)
    return reduce(partial(logic.either, b), tests, FALSE)


def is_none(b: Builder, value: Value) -> Int:
    if not isinstance(value, Variant):
        return number(value == NONE)
    return _has_tag(b, value, [0] if variant_key(value.schema.variants[0]) is None else [])


def is_instance(b: Builder, value: Value, classes: type | tuple[type, ...]) -> Int:
    match value := layout.narrowed(b, value):
        case Int(kind=kind) | Tuple(kind=kind) | Packed(kind=kind) if kind in (Mixed, set):
            pass  # programs do not know if it is a bool, an int or an enum, or if a set is frozen
        case Fields(cls=kind) | Int(kind=kind) | Tuple(kind=kind) | Packed(kind=kind):
            return number(issubclass(kind, classes))
        case Static(None):
            return number(isinstance(None, classes))
        case Variant() if "value" not in map(variant_key, value.schema.variants):
            kinds = [
                v.cls if isinstance(v, RecordSchema) else type(None) for v in value.schema.variants
            ]
            return _has_tag(
                b, value, [t for t, kind in enumerate(kinds) if issubclass(kind, classes)]
            )
    raise Unsupported("isinstance tells Records apart; here write `is None` or `is not None`")


def equal(b: Builder, left: Value, right: Value) -> Int:
    left, right = layout.narrowed(b, left), layout.narrowed(b, right)
    match left, right:
        case Int(), Int():
            return logic.equal(b, left, right)
        case _ if TEXT in (left, right):
            raise Unsupported("text is only for messages; use an IntEnum, or bytes such as b'abc'")
        case _ if NONE in (left, right):
            return is_none(b, right if left == NONE else left)
        case Static(), Static():
            return number(left == right)
        case Fields(), Fields() if left.cls is not right.cls:
            return FALSE
        case Fields(), Fields():
            return _all_equal(b, left.items, right.items)
        case Tuple(), Tuple() if left.kind is right.kind:
            return _all_equal(b, left.items, right.items)
        case Packed(), Packed() if left.kind is right.kind is bytes:
            alike = left.capacity == right.capacity
            return strings.same(b, left.string, right.string) if alike else FALSE
        case Packed(), _ if left.kind is set:
            raise Unsupported("sets cannot be compared; compare sorted(...) of each")
    shape = join(shape_of(b, left), shape_of(b, right))
    return strings.same(b, layout.encode(b, left, shape), layout.encode(b, right, shape))


def _all_equal(b: Builder, left: tuple[Value, ...], right: tuple[Value, ...]) -> Int:
    if len(left) != len(right):
        return FALSE
    return reduce(partial(logic.both, b), map(partial(equal, b), left, right), TRUE)


def less(b: Builder, left: Value, right: Value) -> Int | None:
    """None for sequences that differ in length, which take a loop."""
    left, right = layout.narrowed(b, left), layout.narrowed(b, right)
    if isinstance(left, Int) and isinstance(right, Int):
        return logic.less(b, left, right)
    if not (
        isinstance(left, Tuple | Packed)
        and isinstance(right, Tuple | Packed)
        and left.kind is right.kind is not set
    ):
        raise Unsupported(
            f"{name_of(left)} and {name_of(right)} have no order;"
            " compare two numbers, two tuples, two lists or two bytes"
        )
    if b.bounds(layout.length_of(left)) != b.bounds(layout.length_of(right)):
        return None
    shape = join(shape_of(b, left), shape_of(b, right))
    if not is_ordered(shape):
        return None
    encoded = [layout.encode(b, side, shape) for side in (left, right)]
    result = FALSE
    for at in reversed(range(0, shape.size, 16)):
        x, y = (
            strings.read_whole(b, each, number(at), min(16, shape.size - at)) for each in encoded
        )
        result = logic.either(b, logic.less(b, x, y), logic.both(b, logic.equal(b, x, y), result))
    return result
