"""A type's one flat encoding, and what generic code needs to know of its values."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property
from random import Random
from typing import Any, Generic, NoReturn, TypeVar, overload

from channelkit.errors import IllegalMove
from channelkit.rules import domain, packing
from channelkit.rules.annotations import schema_of
from channelkit.rules.schema import RecordSchema, Schema, UnionSchema

T = TypeVar("T")


class Codec(Generic[T]):
    """`encode` and `decode` raise IllegalMove for anything but a value and its one encoding.

    A `trimmed` union, which is how moves travel, leaves off the zeros that pad its shorter kinds.
    """

    def __init__(self, schema: Schema, name: str, *, trimmed: bool = False) -> None:
        self.schema = schema
        self.name = name
        self.max_size = schema.size
        self._trimmed = trimmed

    @cached_property
    def encode(self) -> Callable[[T], bytes]:
        if self._trimmed and isinstance(self.schema, UnionSchema):
            return packing.variant_encoder(self.schema, self._refuse_value)
        return packing.encoder(self.schema, self._refuse_value)

    @cached_property
    def decode(self) -> Callable[[bytes], T]:
        if self._trimmed and isinstance(self.schema, UnionSchema):
            return packing.variant_decoder(self.schema, self._refuse_bytes)
        return packing.decoder(self.schema, self._refuse_bytes)

    def to_json(self, value: T) -> Any:
        """Plain JSON data. Enums become lower-case names, bytes hex, kinds `{"kind": fields}`."""
        return domain.to_json(self.schema, value)

    @cached_property
    def count(self) -> int:
        """How many values there are."""
        return domain.count(self.schema)

    def values(self) -> Iterator[T]:
        """Every value. Look at `count` first."""
        return domain.values(self.schema)

    def random(self, random: Random) -> T:
        value: T = domain.draw(self.schema, random)
        return value

    def _refuse_value(self, value: object) -> NoReturn:
        faults = domain.faults(self.schema, value, self.name)
        raise IllegalMove(next(faults, f"this is not a valid {self.name}"))

    def _refuse_bytes(self, data: bytes) -> NoReturn:
        raise IllegalMove(f"these bytes do not encode a valid {self.name}")


@overload
def codec_of(annotation: type[T]) -> Codec[T]: ...
@overload
def codec_of(annotation: object) -> Codec[Any]: ...
def codec_of(annotation: Any) -> Codec[Any]:
    """The codec of any type of the rules language."""
    return _codec_of(annotation)


@cache
def _codec_of(annotation: Any) -> Codec[Any]:
    schema = schema_of(annotation)
    return Codec(schema, schema.cls.__name__ if isinstance(schema, RecordSchema) else "value")
