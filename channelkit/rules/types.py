"""The types in which terms, states and moves are declared."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import count
from typing import Annotated, ClassVar, TypeAlias, TypeVar, dataclass_transform

import msgspec

T = TypeVar("T")

_definitions = count()


@dataclass_transform(frozen_default=True)
class Record(msgspec.Struct, frozen=True):
    """An immutable value with typed fields. Ranges are checked when it is encoded."""

    # Numbers the kinds of a union. Their written order will not do: typing caches
    # `A | B` and `B | A` as one.
    __definition__: ClassVar[int]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.__definition__ = next(_definitions)


class Player(IntEnum):
    """A seat of the channel."""

    A = 0
    B = 1

    @property
    def other(self) -> "Player":
        return _OPPONENTS[self]


_OPPONENTS = (Player.B, Player.A)


@dataclass(frozen=True)
class Range:
    """`Annotated[int, Range(3, 255)]`: both ends are included."""

    low: int
    high: int


@dataclass(frozen=True)
class Size:
    """`Annotated[Array[Mark], Size(9)]` or `Annotated[bytes, Size(5)]`: exactly this long."""

    length: int


@dataclass(frozen=True)
class MaxSize:
    """`Annotated[Array[Guess], MaxSize(5)]`: from empty to this long."""

    length: int


Array: TypeAlias = tuple[T, ...]

Uint8: TypeAlias = Annotated[int, Range(0, 2**8 - 1)]
Uint16: TypeAlias = Annotated[int, Range(0, 2**16 - 1)]
Uint32: TypeAlias = Annotated[int, Range(0, 2**32 - 1)]
Uint64: TypeAlias = Annotated[int, Range(0, 2**64 - 1)]
Uint128: TypeAlias = Annotated[int, Range(0, 2**128 - 1)]
Int8: TypeAlias = Annotated[int, Range(-(2**7), 2**7 - 1)]
Int16: TypeAlias = Annotated[int, Range(-(2**15), 2**15 - 1)]
Int32: TypeAlias = Annotated[int, Range(-(2**31), 2**31 - 1)]
Int64: TypeAlias = Annotated[int, Range(-(2**63), 2**63 - 1)]
Bytes16: TypeAlias = Annotated[bytes, Size(16)]
Bytes32: TypeAlias = Annotated[bytes, Size(32)]
Proof: TypeAlias = Annotated[bytes, Size(192)]
