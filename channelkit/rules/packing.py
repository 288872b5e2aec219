"""Generates the function that encodes a schema and the one that decodes it.

Each is one `struct` call. Neither explains a bad value: they raise one of `FAULTS`.
"""

import struct
from collections.abc import Callable
from functools import cache
from inspect import Parameter, signature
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

FAULTS = (ValueError, TypeError, LookupError, OverflowError, struct.error)
_INT_FORMATS = {1: "B", 2: "H", 4: "I", 8: "Q"}

Encoder = Callable[[Any], bytes]
Decoder = Callable[[bytes], Any]


def refuse(subject: object) -> Any:
    raise ValueError


class _Function:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.format = ">"
        self.slots: list[str] = []
        self.scope: dict[str, Any] = {"from_bytes": int.from_bytes, "to_bytes": int.to_bytes}

    def bind(self, value: object) -> str:
        name = f"k{len(self.scope)}"
        self.scope[name] = value
        return name

    def let(self, expression: str) -> str:
        name = f"v{len(self.lines)}"
        self.lines.append(f"{name} = {expression}")
        return name

    def refuse_if(self, condition: str) -> None:
        self.lines.append(f"if {condition}: raise ValueError")

    def define(self, lines: list[str], on_fault: Callable[[Any], Any]) -> Any:
        body = "".join(f"        {line}\n" for line in lines)
        handler = f"    except {self.bind(FAULTS)}: pass\n    {self.bind(on_fault)}(subject)"
        exec(f"def function(subject):\n    try:\n{body}{handler}", self.scope)
        return self.scope["function"]


def _is_whole(schema: IntSchema) -> bool:
    """Whether every bit pattern is a value, so that no range check is needed."""
    return schema.low == schema.bias and schema.high - schema.bias == 256**schema.size - 1


def _is_byte(schema: Schema) -> bool:
    return isinstance(schema, IntSchema) and (schema.size, schema.bias) == (1, 0)


class _Encoding(_Function):
    def put(self, code: str, expression: str) -> None:
        self.format += code
        self.slots.append(expression)

    def add(self, schema: Schema, value: str) -> None:
        match schema:
            case IntSchema(low, high, _, bias, size):
                if not _is_whole(schema):
                    self.refuse_if(f"not {low} <= {value} <= {high}")
                stored = f"{value} + {-bias}" if bias else value
                if size in _INT_FORMATS:
                    self.put(_INT_FORMATS[size], stored)
                else:
                    self.put(f"{size}s", f"to_bytes({stored}, {size})")
            case BytesSchema(size):
                self.refuse_if(f"len({value}) != {size}")
                self.put(f"{size}s", value)
            case NoneSchema():
                self.refuse_if(f"{value} is not None")
            case RecordSchema(cls):
                self.refuse_if(f"type({value}) is not {self.bind(cls)}")
                for name, field in schema.fields.items():
                    self.add(field, self.let(f"{value}.{name}"))
            case TupleSchema(items):
                self.refuse_if(f"len({value}) != {len(items)}")
                for index, item in enumerate(items):
                    self.add(item, self.let(f"{value}[{index}]"))
            case ArraySchema():
                self.add_array(schema, value)
            case UnionSchema():
                self.put(f"{schema.size}s", f"{self.bind(variant_encoder(schema))}({value})")

    def add_array(self, schema: ArraySchema, value: str) -> None:
        item = schema.item
        if schema.length:
            self.add(schema.length, self.let(f"len({value})"))
        else:
            self.refuse_if(f"len({value}) != {schema.capacity}")
        if isinstance(item, IntSchema) and _is_byte(item):
            data = self.let(f"bytes({value})")
            self.refuse_if(f"{data}.lstrip({bytes(range(item.low, item.high + 1))!r})")
        else:
            data = f"b''.join(map({self.bind(encoder(item))}, {value}))"
        self.put(f"{schema.capacity * item.size}s", data)


class _Decoding(_Function):
    def take(self, code: str) -> str:
        self.format += code
        self.slots.append(f"s{len(self.slots)}")
        return self.slots[-1]

    def read(self, schema: Schema) -> str:
        match schema:
            case IntSchema():
                return self.read_int(schema)
            case BytesSchema(size):
                return self.take(f"{size}s")
            case NoneSchema():
                return "None"
            case RecordSchema(cls):
                parameters = signature(cls).parameters
                arguments = [
                    f"{name}=" * (parameters[name].kind is Parameter.KEYWORD_ONLY) + self.read(of)
                    for name, of in schema.fields.items()
                ]
                return f"{self.bind(cls)}({', '.join(arguments)})"
            case TupleSchema(items):
                return f"({''.join(self.read(item) + ', ' for item in items)})"
            case ArraySchema(item, capacity, None) if capacity <= 4:
                return self.read(TupleSchema((item,) * capacity))
            case ArraySchema():
                return self.read_array(schema)
            case UnionSchema(variants):
                tag, data = self.take("B"), self.take(f"{schema.size - 1}s")
                end = self.let(f"{tuple(variant.size for variant in variants)}[{tag}]")
                self.refuse_if(f"{data}[{end}:].strip(b'\\0')")
                return f"{self.bind(tuple(map(decoder, variants)))}[{tag}]({data}[:{end}])"

    def read_int(self, schema: IntSchema) -> str:
        if schema.size in _INT_FORMATS:
            value = self.take(_INT_FORMATS[schema.size])
        else:
            value = self.let(f"from_bytes({self.take(f'{schema.size}s')})")
        if schema.bias:
            value = self.let(f"{value} - {-schema.bias}")
        if schema.members:
            return f"{self.members(schema)}[{value}]"
        if schema.low > schema.bias:
            self.refuse_if(f"not {schema.low} <= {value} <= {schema.high}")
        elif not _is_whole(schema):
            self.refuse_if(f"{value} > {schema.high}")
        return value

    def members(self, schema: IntSchema) -> str:
        return self.bind({int(member): member for member in schema.members.values()})

    def read_array(self, schema: ArraySchema) -> str:
        item, step = schema.item, schema.item.size
        length = self.read_int(schema.length) if schema.length else None
        data = self.take(f"{schema.capacity * step}s")
        if length:
            self.refuse_if(f"{data}[{length} * {step}:].strip(b'\\0')")
            data = self.let(f"{data}[:{length} * {step}]")
        if isinstance(item, IntSchema) and _is_byte(item):
            if item.members:
                return f"tuple(map({self.members(item)}.__getitem__, {data}))"
            self.refuse_if(f"{data}.lstrip({bytes(range(item.low, item.high + 1))!r})")
            return f"tuple({data})"
        piece = f"{data}[at : at + {step}]"
        if not isinstance(item, BytesSchema):
            piece = f"{self.bind(decoder(item))}({piece})"
        return f"tuple([{piece} for at in range(0, len({data}), {step})])"


@cache
def encoder(schema: Schema, on_fault: Callable[[Any], Any] = refuse) -> Encoder:
    function = _Encoding()
    function.add(schema, "subject")
    pack = function.bind(struct.Struct(function.format).pack)
    lines = [*function.lines, f"return {pack}({', '.join(function.slots)})"]
    result: Encoder = function.define(lines, on_fault)
    return result


@cache
def decoder(schema: Schema, on_fault: Callable[[Any], Any] = refuse) -> Decoder:
    function = _Decoding()
    value = function.read(schema)
    unpack = function.bind(struct.Struct(function.format).unpack)
    lines = [f"[{', '.join(function.slots)}] = {unpack}(subject)", *function.lines]
    result: Decoder = function.define([*lines, f"return {value}"], on_fault)
    return result


def variant_encoder(schema: UnionSchema, on_fault: Callable[[Any], Any] = refuse) -> Encoder:
    """Encodes a union without the zeros that pad it."""
    function = _Function()
    lines = ["kind = type(subject)"]
    for tag, variant in enumerate(schema.variants):
        match variant:
            case RecordSchema(cls):
                test = f"kind is {function.bind(cls)}"
            case NoneSchema():
                test = "subject is None"
            case _:
                test = "subject is not None"
        encode = function.bind(encoder(variant))
        lines.append(f"if {test}: return {bytes([tag])!r} + {encode}(subject)")
    result: Encoder = function.define(lines, on_fault)
    return result


def variant_decoder(schema: UnionSchema, on_fault: Callable[[Any], Any]) -> Decoder:
    """Decodes a union without the zeros that pad it."""
    function = _Function()
    decoders = function.bind(tuple(map(decoder, schema.variants)))
    result: Decoder = function.define([f"return {decoders}[subject[0]](subject[1:])"], on_fault)
    return result
