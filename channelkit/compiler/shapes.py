"""The schema that describes a value, and the one that covers two schemas."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce

from channelkit.compiler.builder import Builder
from channelkit.compiler.values import (
    NONE,
    Fields,
    Int,
    Packed,
    Static,
    Tuple,
    Unsupported,
    Unusable,
    Value,
    Variant,
    common_kind,
    name_of,
)
from channelkit.rules.annotations import variant_order
from channelkit.rules.schema import (
    ArraySchema,
    BytesSchema,
    IntSchema,
    NoneSchema,
    RecordSchema,
    Schema,
    TupleSchema,
    UnionSchema,
    width_of,
)

MAX_LOOSE_ITEMS = 4  # a longer tuple of like items travels as one string


@dataclass(frozen=True)
class StaticSchema(NoneSchema):
    """A value that takes no room because it is known when compiling."""

    value: Value = NONE


def is_none(schema: Schema) -> bool:
    return type(schema) is NoneSchema


def possible_tags(b: Builder, value: Variant) -> list[int]:
    return [tag for tag in range(len(value.schema.variants)) if b.may_be(value.tag, tag)]


def shape_of(b: Builder, value: Value) -> Schema:
    match value:
        case Int(kind=kind):
            return IntSchema.between(*b.bounds(value), kind)
        case Tuple(items, kind):
            shapes = tuple(shape_of(b, item) for item in items)
            if len(shapes) > MAX_LOOSE_ITEMS and (item := _like_items(shapes)):
                return ArraySchema(item, len(shapes), None, kind)
            return TupleSchema(shapes, kind)
        case Fields(cls, names, items):
            return RecordSchema(cls, names, tuple(shape_of(b, item) for item in items))
        case Packed(_, item, capacity, length, kind):
            if kind is bytes:
                return BytesSchema(capacity)
            low, high = b.bounds(length)
            return ArraySchema(
                item, high, None if low == high else IntSchema.between(low, high), kind
            )
        case Variant(schema=schema):
            variants = tuple(schema.variants[tag] for tag in possible_tags(b, value))
            return variants[0] if len(variants) == 1 else UnionSchema(variants)
        case Static(inner):
            return NoneSchema() if inner is None else StaticSchema(0, value)
        case Unusable(reason):
            raise Unsupported(reason)
    raise Unsupported(
        f"{name_of(value)} cannot be kept like this; wrap it in tuple(...) or call it"
    )


def _like_items(shapes: tuple[Schema, ...]) -> Schema | None:
    """The items' common schema, if packing them loses nothing but their separate ranges."""
    try:
        item = join_all(shapes)
    except Unsupported:
        return None
    return item if all(_family(shape) == _family(item) for shape in set(shapes)) else None


def _family(schema: Schema) -> object:
    return schema.kind if isinstance(schema, IntSchema) else type(schema)


def join_all(shapes: Iterable[Schema]) -> Schema:
    return reduce(join, dict.fromkeys(shapes))


def join(left: Schema, right: Schema) -> Schema:
    """Keeps the widths of both, so that packed values are rewritten only if they must be."""
    if left == right:
        return left
    match left, right:
        case IntSchema(), IntSchema():
            bias, high = min(left.bias, right.bias), max(left.high, right.high)
            size = max(left.size, right.size, width_of(high - bias))
            kind = common_kind(left.kind, right.kind)
            return IntSchema(min(left.low, right.low), high, kind, bias, size)
        case RecordSchema(), RecordSchema() if left.cls is right.cls:
            return replace(left, items=tuple(map(join, left.items, right.items)))
        case TupleSchema() | ArraySchema(), TupleSchema() | ArraySchema():
            return _join_sequences(left, right)
    variants: dict[object, Schema] = {}
    for variant in (*_variants(left), *_variants(right)):
        key = variant_key(variant)
        if key == "value" and key in variants and {left, right} == {variants[key], variant}:
            raise _mismatch(left, right)
        variants[key] = join(variants[key], variant) if key in variants else variant
    if "value" in variants and variants.keys() != {"value", None}:
        raise _mismatch(left, right)
    return UnionSchema(tuple(sorted(variants.values(), key=variant_order)))


def variant_key(schema: Schema) -> object:
    """What tells the variants of one union apart."""
    if isinstance(schema, RecordSchema):
        return schema.cls
    return None if is_none(schema) else "value"


def _variants(schema: Schema) -> tuple[Schema, ...]:
    return schema.variants if isinstance(schema, UnionSchema) else (schema,)


def _join_sequences(left: TupleSchema | ArraySchema, right: TupleSchema | ArraySchema) -> Schema:
    if left.kind is not right.kind:
        raise _mismatch(left, right)
    both_loose = isinstance(left, TupleSchema) and isinstance(right, TupleSchema)
    if both_loose and lengths(left) == lengths(right):
        return TupleSchema(tuple(map(join, _items(left), _items(right))), left.kind)
    low = min(lengths(left)[0], lengths(right)[0])
    high = max(lengths(left)[1], lengths(right)[1])
    item = join_all([*_items(left), *_items(right)])
    return ArraySchema(item, high, None if low == high else IntSchema.between(low, high), left.kind)


def _items(schema: TupleSchema | ArraySchema) -> tuple[Schema, ...]:
    return schema.items if isinstance(schema, TupleSchema) else (schema.item,)


def lengths(schema: TupleSchema | ArraySchema) -> tuple[int, int]:
    if isinstance(schema, TupleSchema):
        return len(schema.items), len(schema.items)
    return schema.length.low if schema.length else schema.capacity, schema.capacity


def _mismatch(left: Schema, right: Schema) -> Unsupported:
    return Unsupported(
        f"this mixes {title(left)} with {title(right)}; give them one type, or make both Records"
    )


def title(schema: Schema) -> str:
    match schema:
        case IntSchema(kind=kind):
            return name_of(Int(None, 0, kind))
        case BytesSchema(size):
            return f"{size} bytes"
        case RecordSchema(cls):
            return cls.__name__
        case TupleSchema(kind=kind) | ArraySchema(kind=kind):
            return f"a {kind.__name__}"
        case UnionSchema(variants):
            return " | ".join(map(title, variants))
        case StaticSchema(value=value):
            return name_of(value)
    return "None"


def fits(inner: Schema, outer: Schema) -> bool:
    """Whether every encoding under `inner` is the encoding of the same value under `outer`."""
    match inner, outer:
        case IntSchema(), IntSchema():
            stored_alike = (inner.bias, inner.size) == (outer.bias, outer.size)
            return stored_alike and outer.low <= inner.low and inner.high <= outer.high
        case RecordSchema(), RecordSchema():
            return inner.cls is outer.cls and _all_fit(inner.items, outer.items)
        case UnionSchema(), UnionSchema():
            return _all_fit(inner.variants, outer.variants)
        case ArraySchema(length=IntSchema() as one), ArraySchema(length=IntSchema() as other):
            alike = inner.capacity == outer.capacity and fits(one, other)
            return alike and fits(inner.item, outer.item)
        case TupleSchema() | ArraySchema(length=None), TupleSchema() | ArraySchema(length=None):
            return _all_fit(_each_item(inner), _each_item(outer))
    return inner == outer


def _each_item(schema: TupleSchema | ArraySchema) -> tuple[Schema, ...]:
    return schema.items if isinstance(schema, TupleSchema) else (schema.item,) * schema.capacity


def _all_fit(inner: tuple[Schema, ...], outer: tuple[Schema, ...]) -> bool:
    return len(inner) == len(outer) and all(map(fits, inner, outer))


def is_ordered(schema: Schema) -> bool:
    """Whether values compare as their encodings do."""
    match schema:
        case TupleSchema(items):
            return all(map(is_ordered, items))
        case ArraySchema(item, _, length, kind):
            return length is None and kind is not set and is_ordered(item)
    return isinstance(schema, IntSchema | BytesSchema)
