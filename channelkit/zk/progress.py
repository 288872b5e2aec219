"""How long work tells its caller where it is."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

T = TypeVar("T")


class Track(Protocol):
    """Yields the items while showing how far along they are, as `rich.progress.track` does."""

    def __call__(self, items: Sequence[T], description: str, /) -> Iterable[T]: ...


def quietly(items: Sequence[T], description: str, /) -> Iterable[T]:
    return items
