"""Reading an operator's options for a room."""

from collections.abc import Mapping
from typing import TypeVar

import msgspec

from channelkit.errors import UnknownName, UsageError
from channelkit.rooms.room import RoomClass

Options = TypeVar("Options", bound=msgspec.Struct)


def read_options(kind: RoomClass, given: Mapping[str, str], fields: type[Options]) -> Options:
    """Converts text to the types of `fields`. Raises UsageError."""
    for name in given.keys() - set(fields.__struct_fields__):
        raise UnknownName(f"{kind.name} option", name, fields.__struct_fields__)
    try:
        return msgspec.convert(given, fields, strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(f"a {kind.name} option is wrong: {error}") from error
