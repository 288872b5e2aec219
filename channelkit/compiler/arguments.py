"""Matches a call's arguments to a function's parameters or a record's fields."""

import ast
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from enum import IntEnum
from functools import cache
from inspect import Parameter, Signature
from typing import Any

import msgspec

from channelkit.compiler import logic
from channelkit.compiler.frames import Compiler, Variables
from channelkit.compiler.values import Fields, Tuple, Unsupported, Value, expect_int
from channelkit.rules import Record
from channelkit.rules.annotations import enum_schema, require_plain

signature_of: Callable[[Any], Signature] = cache(inspect.signature)


def signature_of_closure(arguments: ast.arguments) -> Signature:
    if arguments.defaults or arguments.kwonlyargs or arguments.vararg or arguments.kwarg:
        raise Unsupported("a nested function takes plain parameters only; move it to the module")
    names = [argument.arg for argument in (*arguments.posonlyargs, *arguments.args)]
    return Signature([Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in names])


def matched(
    name: str, signature: Signature, arguments: Sequence[object], keywords: Mapping[str, Value]
) -> dict[str, Any]:
    try:
        return signature.bind(*arguments, **keywords).arguments
    except TypeError as error:
        raise Unsupported(f"in this call of {name}: {error}; check its parameters") from None


def parameters(
    c: Compiler, name: str, signature: Signature, arguments: Sequence[Value], keywords: Variables
) -> Variables:
    given = matched(name, signature, arguments, keywords)
    variables: Variables = {}
    for key, parameter in signature.parameters.items():
        if parameter.kind is Parameter.VAR_KEYWORD:
            raise Unsupported(f"{name} takes **{key}, which is not supported; name each parameter")
        if parameter.kind is Parameter.VAR_POSITIONAL:
            variables[key] = Tuple(given.get(key, ()))
        else:
            variables[key] = given[key] if key in given else c.lift(parameter.default)
    return variables


def new_record(
    c: Compiler, cls: type[Record], arguments: Sequence[Value], keywords: Variables
) -> Value:
    given = matched(cls.__name__, signature_of(cls), arguments, keywords)
    require_plain(cls)
    if len(given) < len(cls.__struct_fields__):
        for field in msgspec.structs.fields(cls):
            if field.name not in given:
                has_factory = field.default is msgspec.NODEFAULT
                given[field.name] = c.lift(
                    field.default_factory() if has_factory else field.default
                )
    return Fields(cls, cls.__struct_fields__, tuple(map(given.__getitem__, cls.__struct_fields__)))


def new_member(c: Compiler, cls: type[IntEnum], arguments: Sequence[Value]) -> Value:
    if len(arguments) != 1:
        raise Unsupported(f"write {cls.__name__}(number)")
    schema, value = enum_schema(cls), expect_int(arguments[0])
    logic.require_within(c.b, value, schema.low, schema.high)
    return replace(value, kind=cls)
