"""The table from Python's callables to the functions that compile them."""

from collections.abc import Callable
from typing import Any, TypeVar

from channelkit.compiler.values import (
    Tuple,
    Value,
    number,
)

Intrinsic = TypeVar("Intrinsic", bound=Callable[..., Value])
INTRINSICS: dict[Any, Callable[..., Value]] = {}
ZERO, ONE, NOTHING = number(0), number(1), Tuple(())


def intrinsic(*functions: object) -> Callable[[Intrinsic], Intrinsic]:
    def register(implementation: Intrinsic) -> Intrinsic:
        INTRINSICS.update(dict.fromkeys(functions, implementation))
        return implementation

    return register
