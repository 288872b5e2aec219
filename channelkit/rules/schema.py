"""The tree that describes a type: its values and their one flat encoding."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, TypeAlias


def width_of(largest: int) -> int:
    """The bytes needed for the numbers 0..largest."""
    return max(1, (largest.bit_length() + 7) // 8)


@dataclass(frozen=True)
class IntSchema:
    """An int, a bool or an IntEnum, stored big-endian as `value - bias`."""

    low: int
    high: int
    kind: type
    bias: int
    size: int

    @staticmethod
    def between(low: int, high: int, kind: type = int) -> "IntSchema":
        bias = min(low, 0)
        return IntSchema(low, high, kind, bias, width_of(high - bias))

    @cached_property
    def members(self) -> dict[str, Any]:
        """The values of an enum or a bool by lower-case name. Empty for an int."""
        if self.kind is bool:
            return {"false": False, "true": True}
        if issubclass(self.kind, IntEnum):
            return {member.name.lower(): member for member in self.kind}
        return {}


@dataclass(frozen=True)
class BytesSchema:
    size: int


@dataclass(frozen=True)
class NoneSchema:
    size: int = 0


@dataclass(frozen=True)
class RecordSchema:
    """The fields, one after another."""

    cls: type
    names: tuple[str, ...]
    items: "tuple[Schema, ...]"

    @property
    def fields(self) -> "dict[str, Schema]":
        return dict(zip(self.names, self.items, strict=True))

    @cached_property
    def size(self) -> int:
        return sum(item.size for item in self.items)


@dataclass(frozen=True)
class TupleSchema:
    """The items, one after another."""

    items: "tuple[Schema, ...]"
    kind: type = tuple

    @cached_property
    def size(self) -> int:
        return sum(item.size for item in self.items)


@dataclass(frozen=True)
class ArraySchema:
    """`capacity` items. If the `length` can vary it comes first, and unused items are zeros."""

    item: "Schema"
    capacity: int
    length: IntSchema | None = None
    kind: type = tuple

    @cached_property
    def size(self) -> int:
        return (self.length.size if self.length else 0) + self.capacity * self.item.size


@dataclass(frozen=True)
class UnionSchema:
    """One byte that numbers the variant, the variant, and zeros up to the longest one."""

    variants: "tuple[Schema, ...]"

    @cached_property
    def size(self) -> int:
        return 1 + max(variant.size for variant in self.variants)

    def tag_of(self, value: object) -> int | None:
        """The number of the variant that `value` would be, if any."""
        for tag, variant in enumerate(self.variants):
            if isinstance(variant, RecordSchema):
                if type(value) is variant.cls:
                    return tag
            elif isinstance(variant, NoneSchema) == (value is None):
                return tag
        return None


Schema: TypeAlias = (
    IntSchema | BytesSchema | NoneSchema | RecordSchema | TupleSchema | ArraySchema | UnionSchema
)
