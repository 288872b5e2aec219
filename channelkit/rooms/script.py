"""The JavaScript module that holds a room's codecs and simulations."""

import json
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from channelkit.program import javascript
from channelkit.rooms.room import RoomClass, empty_tables, input_codec
from channelkit.rooms.table import Table
from channelkit.rules import (
    ArraySchema,
    BytesSchema,
    IntSchema,
    NoneSchema,
    RecordSchema,
    Schema,
    TupleSchema,
    UnionSchema,
)


@cache
def javascript_of(kind: RoomClass) -> str:
    """An ES module that imports nothing. It holds the room's codecs and simulations.

    `tables.NAME.step(terms, row, move)` gives the next row, or null if the rules refuse the move.
    """
    edition = f'export const edition = "{edition_of(kind)}";\n'
    standing = f"export const standing = {json.dumps(kind.standing)};"
    return "\n".join([prelude(), _declarations(kind), standing, edition])


@cache
def edition_of(kind: RoomClass) -> str:
    """Differs between any two versions of a room that could misread each other's bytes."""
    return sha256(_declarations(kind).encode()).hexdigest()[:16]


def prelude() -> str:
    files = (javascript.RUNTIME, Path(__file__).with_name("codecs.js"))
    return "\n".join(each.read_text("utf-8") for each in files)


@cache
def _declarations(kind: RoomClass) -> str:
    tables = "".join(f"{name}: {_table(table)},\n" for name, table in empty_tables(kind).items())
    return (
        f"const inputs = {codec_source(input_codec(kind).schema)};\n"
        "export const encodeInput = (input) => encodeMove(inputs, input);\n"
        f"export const tables = {{\n{tables}}};"
    )


def _table(table: Table[Any]) -> str:
    parts = [codec_source(table.codec.schema)]
    if table.simulation:
        parts += [codec_source(table.rules.terms.schema), codec_source(table.rules.move.schema)]
        parts.append(javascript.generate(table.rules.program))
    return f"table({', '.join(parts)})"


def codec_source(schema: Schema) -> str:
    match schema:
        case IntSchema(low, high, kind, bias, size):
            ordered = sorted(schema.members, key=schema.members.__getitem__)
            names = [False, True] if kind is bool else ordered or None
            return f"integer({size}, {low}n, {high}n, {bias}n, {json.dumps(names)})"
        case BytesSchema(size):
            return f"hex({size})"
        case NoneSchema():
            return "none"
        case RecordSchema():
            fields = (f"{name}: {codec_source(of)}" for name, of in schema.fields.items())
            return f"record({{ {', '.join(fields)} }})"
        case TupleSchema(items):
            return f"tuple([{', '.join(map(codec_source, items))}])"
        case ArraySchema(item, capacity, length):
            prefix = codec_source(length) if length else "null"
            return f"array({codec_source(item)}, {capacity}, {prefix})"
        case UnionSchema(variants):
            tags = [
                it.cls.__name__.lower() if isinstance(it, RecordSchema) else "" for it in variants
            ]
            shown = tags if sum(map(bool, tags)) > 1 else []
            return f"union([{', '.join(map(codec_source, variants))}], {json.dumps(shown)})"
