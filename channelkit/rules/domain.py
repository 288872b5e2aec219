"""The values of a schema: checking, listing, drawing and showing them."""

from collections.abc import Iterator
from itertools import product
from math import prod
from random import Random
from typing import Any

from channelkit.rules.schema import (
    ArraySchema,
    BytesSchema,
    IntSchema,
    NoneSchema,
    RecordSchema,
    Schema,
    TupleSchema,
    UnionSchema,
)


def describe(schema: Schema) -> str:
    """Completes "it must be ..."."""
    match schema:
        case IntSchema(low, high):
            names = ", ".join(schema.members)
            return f"one of {names}" if names else f"a whole number from {low:,} to {high:,}"
        case BytesSchema(size):
            return f"{size} bytes"
        case NoneSchema():
            return "None"
        case RecordSchema(cls):
            return f"a {cls.__name__}"
        case TupleSchema(items):
            return f"{len(items)} items"
        case ArraySchema(_, capacity, length):
            return f"at most {capacity} items" if length else f"{capacity} items"
        case UnionSchema(variants):
            return " or ".join(map(describe, variants))


def faults(schema: Schema, value: Any, path: str) -> Iterator[str]:
    """Every reason why `value` does not belong to `schema`."""
    is_sequence = isinstance(value, tuple | list)
    match schema:
        case IntSchema(low, high) if isinstance(value, int) and low <= value <= high:
            pass
        case BytesSchema(size) if isinstance(value, bytes) and len(value) == size:
            pass
        case NoneSchema() if value is None:
            pass
        case RecordSchema(cls) if type(value) is cls:
            for name, field in schema.fields.items():
                yield from faults(field, getattr(value, name), f"{path}.{name}")
        case TupleSchema(items) if is_sequence and len(value) == len(items):
            for index, item in enumerate(items):
                yield from faults(item, value[index], f"{path}[{index}]")
        case ArraySchema(item) if is_sequence and len(value) in _lengths(schema):
            for index, element in enumerate(value):
                yield from faults(item, element, f"{path}[{index}]")
        case UnionSchema(variants) if (tag := schema.tag_of(value)) is not None:
            yield from faults(variants[tag], value, path)
        case _:
            yield f"{path} must be {describe(schema)}, not {_glimpse(value)}"


def _glimpse(value: object) -> str:
    # Only numbers are shown: other values may be long, or hold a secret.
    if isinstance(value, bytes):
        return f"{len(value)} bytes"
    if isinstance(value, tuple | list):
        return f"{len(value)} items"
    if value is None or (isinstance(value, int) and value.bit_length() <= 256):
        return str(value)
    return f"a {type(value).__name__}"


def _lengths(schema: ArraySchema) -> range:
    return range(0 if schema.length else schema.capacity, schema.capacity + 1)


def count(schema: Schema) -> int:
    match schema:
        case IntSchema(low, high):
            return high - low + 1
        case BytesSchema(size):
            return 1 << 8 * size
        case NoneSchema():
            return 1
        case RecordSchema() | TupleSchema():
            return prod(map(count, schema.items))
        case ArraySchema(item):
            each = count(item)
            return sum(each**length for length in _lengths(schema))
        case UnionSchema(variants):
            return sum(map(count, variants))


def values(schema: Schema) -> Iterator[Any]:
    match schema:
        case IntSchema(low, high, kind):
            yield from map(kind, range(low, high + 1))
        case BytesSchema(size):
            yield from (number.to_bytes(size) for number in range(1 << 8 * size))
        case NoneSchema():
            yield None
        case RecordSchema(cls, names, items):
            for fields in product(*map(values, items)):
                yield cls(**dict(zip(names, fields, strict=True)))
        case TupleSchema(items):
            yield from product(*map(values, items))
        case ArraySchema(item):
            for length in _lengths(schema):
                yield from product(values(item), repeat=length)
        case UnionSchema(variants):
            for variant in variants:
                yield from values(variant)


def draw(schema: Schema, random: Random) -> Any:
    match schema:
        case IntSchema(low, high, kind):
            return kind(random.randint(low, high))
        case BytesSchema(size):
            return random.randbytes(size)
        case NoneSchema():
            return None
        case RecordSchema(cls):
            return cls(**{name: draw(field, random) for name, field in schema.fields.items()})
        case TupleSchema(items):
            return tuple(draw(item, random) for item in items)
        case ArraySchema(item):
            return tuple(draw(item, random) for _ in range(random.choice(_lengths(schema))))
        case UnionSchema(variants):
            return draw(random.choice(variants), random)


def to_json(schema: Schema, value: Any) -> Any:
    match schema:
        case IntSchema(kind=kind):
            return kind(value) if kind in (int, bool) else kind(value).name.lower()
        case BytesSchema():
            return value.hex()
        case NoneSchema():
            return None
        case RecordSchema():
            return {name: to_json(of, getattr(value, name)) for name, of in schema.fields.items()}
        case TupleSchema(items):
            return [to_json(item, element) for item, element in zip(items, value, strict=True)]
        case ArraySchema(item):
            return [to_json(item, element) for element in value]
        case UnionSchema(variants):
            data = to_json(variants[schema.tag_of(value) or 0], value)
            if value is None or sum(isinstance(each, RecordSchema) for each in variants) < 2:
                return data
            return {type(value).__name__.lower(): data}
