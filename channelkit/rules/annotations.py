"""Reads type annotations into schemas."""

from collections.abc import Mapping
from enum import Enum, IntEnum
from inspect import get_annotations
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

from channelkit.errors import RulesError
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
from channelkit.rules.types import MaxSize, Range, Record, Size

MAX_SIZE = 2**16 - 1
MAX_VARIANTS = 256


class BadType(RulesError):
    """An annotation has no encoding. Names the record's field, if it is on one."""

    def __init__(self, advice: str, record: type | None = None, field: str = "") -> None:
        super().__init__(
            f"{record.__name__}{'.' * bool(field)}{field}: {advice}" if record else advice
        )
        self.advice, self.record, self.field = advice, record, field


def schema_of(annotation: Any) -> Schema:
    return _Reader({}, ()).read(annotation)


class _Reader:
    def __init__(self, variables: Mapping[TypeVar, Schema], enclosing: tuple[type, ...]) -> None:
        self.variables = variables
        self.enclosing = enclosing

    def read(self, annotation: Any) -> Schema:
        schema = self._read(annotation)
        if schema.size > MAX_SIZE:
            raise BadType(f"this takes {schema.size:,} bytes; keep it within {MAX_SIZE:,}")
        return schema

    def _read(self, annotation: Any) -> Schema:
        bound = None
        annotation = getattr(annotation, "__value__", annotation)  # a `type` statement
        if get_origin(annotation) is Annotated:
            annotation, *notes = get_args(annotation)
            bounds = [note for note in notes if isinstance(note, Range | Size | MaxSize)]
            bound = bounds[-1] if bounds else None
        origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
        if origin is int:
            return _integer(bound)
        if origin is bytes:
            if not isinstance(bound, Size) or bound.length < 1:
                raise BadType("bytes need a size; write Bytes32 or Annotated[bytes, Size(5)]")
            return BytesSchema(bound.length)
        if origin is tuple and arguments[1:] == (...,):
            return self._array(arguments[0], bound)
        if origin is list:
            raise BadType("a stored list is an Array; write Annotated[Array[Uint8], Size(9)]")
        if bound:
            raise BadType(f"{bound} does not apply here; Range is for int, Size for Array or bytes")
        if origin is tuple and arguments:
            return TupleSchema(tuple(map(self.read, arguments)))
        if origin in (Union, UnionType):
            return _union(list(map(self.read, arguments)))
        if origin in (None, NoneType):
            return NoneSchema()
        if origin is bool:
            return IntSchema.between(0, 1, bool)
        if isinstance(origin, TypeVar) and origin in self.variables:
            return self.variables[origin]
        if isinstance(origin, type) and issubclass(origin, Enum):
            return enum_schema(origin)
        if isinstance(origin, type) and issubclass(origin, Record):
            return self._record(origin, arguments)
        if isinstance(origin, type) and get_annotations(origin):
            name = origin.__name__
            raise BadType(f"{name} is not a Record; write class {name}(Record), with no decorator")
        raise BadType(
            f"{getattr(origin, '__name__', origin)} has no encoding; use an int with a Range, bool,"
            " an IntEnum, bytes or an Array with a Size, a tuple, a Record, or X | None"
        )

    def _array(self, annotation: Any, bound: object) -> Schema:
        if not isinstance(bound, Size | MaxSize) or bound.length < 1:
            raise BadType(
                "an array needs a size of 1 or more;"
                " write Annotated[Array[Uint8], Size(9)], or MaxSize(9) if its length varies"
            )
        item = self.read(annotation)
        if not item.size:
            raise BadType("the items of this array hold nothing; store a count instead")
        length = IntSchema.between(0, bound.length) if isinstance(bound, MaxSize) else None
        return ArraySchema(item, bound.length, length)

    def _record(self, cls: type[Record], arguments: tuple[Any, ...]) -> Schema:
        if cls in self.enclosing:
            raise BadType(f"{cls.__name__} contains itself; use an Array and indexes into it")
        require_plain(cls)
        parameters = getattr(cls, "__parameters__", ())
        variables = dict(zip(parameters, map(self.read, arguments), strict=False))
        reader = _Reader(variables, (*self.enclosing, cls))
        try:
            hints = get_type_hints(cls, localns={cls.__name__: cls}, include_extras=True)
        except NameError as error:
            raise BadType(f"{error}; define it at the top of the module", cls) from None
        items = []
        for name in cls.__struct_fields__:
            try:
                items.append(reader.read(hints[name]))
            except BadType as error:
                raise (error if error.record else BadType(error.advice, cls, name)) from None
        return RecordSchema(cls, cls.__struct_fields__, tuple(items))


def require_plain(cls: type[Record]) -> None:
    """Programs build and compare records field by field, so Python must do the same."""
    custom = any("__eq__" in vars(base) for base in cls.__mro__ if issubclass(base, Record))
    if custom or hasattr(cls, "__post_init__") or not cls.__struct_config__.eq:
        raise BadType("a Record cannot change == or have __post_init__; use a named method", cls)


def _integer(bound: object) -> IntSchema:
    if not isinstance(bound, Range):
        raise BadType("an int needs a range; write Uint8, Int32 or Annotated[int, Range(1, 6)]")
    if bound.low > bound.high:
        raise BadType(f"{bound} is empty; put the smaller number first")
    schema = IntSchema.between(bound.low, bound.high)
    if schema.size > 16:
        raise BadType("an int holds at most 128 bits; use Bytes32 for larger values")
    return schema


def enum_schema(cls: type[Enum]) -> IntSchema:
    if not issubclass(cls, IntEnum):
        raise BadType(f"{cls.__name__} is not an IntEnum; write class {cls.__name__}(IntEnum)")
    values = sorted(map(int, cls))
    if not values or values[-1] - values[0] != len(values) - 1:
        raise BadType(f"number the members of {cls.__name__} consecutively, such as 0, 1, 2")
    return IntSchema.between(values[0], values[-1], cls)


def variant_order(variant: Schema) -> int:
    """None comes first, then records in the order in which they were defined."""
    if isinstance(variant, RecordSchema) and issubclass(variant.cls, Record):
        return variant.cls.__definition__
    return -1 if isinstance(variant, NoneSchema) else 0


def _union(variants: list[Schema]) -> UnionSchema:
    values = [variant for variant in variants if not isinstance(variant, NoneSchema)]
    classes = {variant.cls for variant in values if isinstance(variant, RecordSchema)}
    nested = any(isinstance(variant, UnionSchema) for variant in values)
    if nested or (len(values) > 1 and len(classes) < len(values)):
        raise BadType("a union is X | None or several Records; wrap each choice in its own Record")
    if len(variants) > MAX_VARIANTS:
        raise BadType(f"a union has at most {MAX_VARIANTS} kinds; merge some of them")
    return UnionSchema(tuple(sorted(variants, key=variant_order)))
