"""Turns what a player sees into a vector of one length."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any

from channelkit.rules import (
    ArraySchema,
    BytesSchema,
    IntSchema,
    RecordSchema,
    Schema,
    TupleSchema,
    UnionSchema,
)

Path = tuple[object, ...]
MAX_BYTES = 8  # longer strings are digests and seeds, which tell a policy nothing
MAX_BITS = 64  # a number that can be larger is taken for a mask, with a place for each bit
_LENGTH = "length"


def features(value: Any, masks: Container[Path], path: Path = ()) -> Iterator[tuple[Path, float]]:
    """Each number in `value` by its place. A kind, an enum's member or a text has a 1."""
    parts: Mapping[Any, Any] = {}
    if isinstance(value, Enum | str):
        yield (*path, value.name if isinstance(value, Enum) else value), 1
    elif isinstance(value, int) and path in masks:
        yield from (((*path, bit), 1) for bit in range(value.bit_length()) if value >> bit & 1)
    elif isinstance(value, int | float):
        yield path, value
    elif isinstance(value, Mapping):
        parts = value
    elif isinstance(value, set | frozenset):
        parts = dict.fromkeys(value, 1)
    elif isinstance(value, tuple | list) or (isinstance(value, bytes) and len(value) <= MAX_BYTES):
        parts = {_LENGTH: len(value), **dict(enumerate(value))}
    elif names := _field_names(value):
        parts = {name: getattr(value, name) for name in names}
    if hasattr(value, "__struct_fields__"):
        yield (path := (*path, type(value).__name__)), 1
    for key, part in parts.items():
        yield from features(part, masks, (*path, key))


def _field_names(value: Any) -> Iterable[str]:
    if is_dataclass(value):
        return [field.name for field in fields(value)]
    names: Iterable[str] = getattr(value, "__struct_fields__", None) or getattr(
        value, "__dict__", ()
    )
    return names


def places(schema: Schema, path: Path = ()) -> Iterator[tuple[Path, float]]:
    """Every place that `features` can name in a value of `schema`, with its largest number."""
    match schema:
        case IntSchema(_, high, kind):
            if issubclass(kind, Enum):
                yield from (((*path, member.name), 1) for member in kind)
            else:
                yield path, high
        case BytesSchema(size) if size <= MAX_BYTES:
            yield from (((*path, key), 255) for key in (_LENGTH, *range(size)))
        case RecordSchema(cls):
            yield (path := (*path, cls.__name__)), 1
            for name, field in schema.fields.items():
                yield from places(field, (*path, name))
        case ArraySchema(item, capacity):
            yield from places(TupleSchema((item,) * capacity), path)
        case TupleSchema(items):
            yield (*path, _LENGTH), len(items)
            for index, item in enumerate(items):
                yield from places(item, (*path, index))
        case UnionSchema(variants):
            for variant in variants:
                yield from places(variant, path)


class Layout:
    """A position in the vector for each place in `seen`. Other places are left out."""

    def __init__(self, seen: Iterable[tuple[Path, float]]) -> None:
        largest: dict[Path, float] = {}
        for path, number in seen:
            largest[path] = max(number, largest.get(path, number))
        self.masks = {path for path, number in largest.items() if number >= 2**MAX_BITS}
        bits = {(*path, bit) for path in self.masks for bit in range(128)}
        self.paths = sorted(largest.keys() - self.masks | bits, key=repr)
        self._positions = {path: position for position, path in enumerate(self.paths)}

    def vector(self, value: object) -> list[float]:
        vector = [0.0] * len(self.paths)
        for path, number in features(value, self.masks):
            if path in self._positions:
                vector[self._positions[path]] = float(number)
        return vector
