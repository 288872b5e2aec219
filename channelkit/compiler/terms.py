"""Reads terms as people type them."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any

import msgspec
from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError

from channelkit.errors import UnknownName, UsageError
from channelkit.rules import (
    ArraySchema,
    BytesSchema,
    Game,
    IntSchema,
    RecordSchema,
    Schema,
    TupleSchema,
    UnionSchema,
)
from channelkit.rules.domain import describe, faults


def parse(game: type[Game[Any, Any]], schema: RecordSchema, given: Mapping[str, object]) -> Any:
    names = {name.lower(): name for name in schema.names}
    values: dict[str, object] = {}
    for typed, value in given.items():
        name = names.get(typed.strip().lower().replace("-", "_"))
        if name is None:
            raise UnknownName("term", typed, schema.names)
        values[name] = _term(game, name, schema.fields[name], value)
    for field in msgspec.structs.fields(schema.cls):
        if field.required and field.name not in values:
            wanted = describe(schema.fields[field.name])
            raise UsageError(f"the term {field.name} has no default; set it to {wanted}")
    return schema.cls(**values)


def _term(game: type[Game[Any, Any]], name: str, schema: Schema, typed: object) -> object:
    value = game.read_term(name, typed.strip()) if isinstance(typed, str) else typed
    try:
        value = _adapter(schema).validate_python(value)
    except ValidationError:
        raise UsageError(f"the term {name} must be {describe(schema)}, not {typed!r:.60}") from None
    for fault in faults(schema, value, f"the term {name}"):
        raise UsageError(fault)
    return value


@cache
def _adapter(schema: Schema) -> TypeAdapter[Any]:
    return TypeAdapter(_annotation(schema))


def _annotation(schema: Schema) -> Any:
    """Takes a value, its JSON form, or its text."""
    match schema:
        case IntSchema(kind=kind) if kind is bool:
            return Annotated[bool, BeforeValidator(_folded)]
        case IntSchema(low, high, kind):
            named = BeforeValidator(lambda value: _member(schema, value))
            # A lambda, because pydantic misreads the signature of an enum on Python 3.12 and later.
            typed = AfterValidator(lambda number: kind(number))
            return Annotated[int, Field(ge=low, le=high), named, typed]
        case BytesSchema():
            return Annotated[bytes, BeforeValidator(_from_hex)]
        case ArraySchema(item):
            return Annotated[tuple[_annotation(item), ...], BeforeValidator(_split)]  # type: ignore[misc]
        case TupleSchema(items):
            return Annotated[tuple[*map(_annotation, items)], BeforeValidator(_split)]  # type: ignore[misc]
        case UnionSchema([_, item]) if schema.tag_of(None) is not None:
            return Annotated[_annotation(item) | None, BeforeValidator(_none)]
        case RecordSchema():
            return Annotated[Any, BeforeValidator(lambda value: _record(schema, value))]
    return Any


def _folded(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _member(schema: IntSchema, value: object) -> object:
    return schema.members.get(value.strip().lower(), value) if isinstance(value, str) else value


def _from_hex(value: object) -> object:
    return (
        bytes.fromhex(value.strip().lower().removeprefix("0x")) if isinstance(value, str) else value
    )


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _none(value: object) -> object:
    return None if _folded(value) in ("", "none") else value


def _record(schema: RecordSchema, value: object) -> object:
    if not isinstance(value, Mapping) or value.keys() != set(schema.names):
        return value
    return schema.cls(
        **{n: _adapter(of).validate_python(value[n]) for n, of in schema.fields.items()}
    )
