"""Any game's view as plain data."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import fields, is_dataclass
from enum import Enum
from itertools import islice
from typing import Any, Final

MAX_EXACT: Final = 2**53 - 1  # the largest integer that a browser holds exactly
MAX_ITEMS: Final = 10_000


def plain(value: Any) -> Any:
    """JSON data: enums become lower-case names, bytes hex, and very large integers strings."""
    match value:
        case Enum():
            return str(value.name).lower()
        case None | bool() | str() | float():
            return value
        case int():
            return value if abs(value) <= MAX_EXACT else str(value)
        case bytes():
            return value.hex()
        case Mapping():
            return {str(plain(key)): plain(item) for key, item in value.items()}
    if (names := _field_names(value)) is not None:
        return {name: plain(getattr(value, name)) for name in names}
    if isinstance(value, Sequence | Set):
        return [plain(item) for item in islice(value, MAX_ITEMS)]
    return str(value)


def _field_names(value: Any) -> Sequence[str] | None:
    if is_dataclass(value):
        return [field.name for field in fields(value)]
    return getattr(value, "__struct_fields__", getattr(value, "_fields", None))
