"""Built-ins that are written in the rules language itself."""

from collections.abc import Callable, Sequence
from typing import Any

from channelkit.errors import IllegalMove

Key = Callable[[Any], Any]
_ALL = 2**128 - 1


def contains(items: Sequence[Any], wanted: Any) -> bool:
    return any(item == wanted for item in items)


def count(items: Sequence[Any], wanted: Any) -> int:
    return sum(item == wanted for item in items)


def index(items: Sequence[Any], wanted: Any) -> int:
    for position, item in enumerate(items):
        if item == wanted:
            return position
    raise IllegalMove


def inserted(items: Sequence[Any], index: int, item: Any) -> list[Any]:
    place = min(index, len(items))
    return [
        item if at == place else items[max(at - (at > place), 0)] for at in range(len(items) + 1)
    ]


def distinct(items: Sequence[Any]) -> list[Any]:
    ordered = sorted(items)
    return [item for at, item in enumerate(ordered) if at == 0 or item != ordered[at - 1]]


def less(left: Sequence[Any], right: Sequence[Any]) -> Any:
    for one, other in zip(left, right, strict=False):
        if one != other:
            return one < other
    return len(left) < len(right)


def least(items: Sequence[Any]) -> Any:
    best = items[0]
    for item in items:
        best = min(best, item)
    return best


def greatest(items: Sequence[Any]) -> Any:
    best = items[0]
    for item in items:
        best = max(best, item)
    return best


def least_by(items: Sequence[Any], key: Key) -> Any:
    keys = [key(item) for item in items]
    return items[keys.index(min(keys))]


def greatest_by(items: Sequence[Any], key: Key) -> Any:
    keys = [key(item) for item in items]
    return items[keys.index(max(keys))]


def sorted_by(items: Sequence[Any], key: Key, reverse: bool) -> list[Any]:
    # Ties keep their order, in either direction.
    sign = -1 if reverse else 1
    ranked = sorted([(key(item), sign * at) for at, item in enumerate(items)], reverse=reverse)
    return [items[sign * at] for _, at in ranked]


def bit_length(number: int) -> int:
    bits = abs(number)
    for shift in (1, 2, 4, 8, 16, 32, 64):
        bits |= bits >> shift
    return bits.bit_count()


def bit_count(number: int) -> int:
    """Adds up the bits in pairs, then in fours, then in bytes."""
    bits = abs(number)
    bits = (bits & _ALL // 3) + (bits >> 1 & _ALL // 3)
    bits = (bits & _ALL // 5) + (bits >> 2 & _ALL // 5)
    return ((bits & _ALL // 17) + (bits >> 4 & _ALL // 17)) % 255
