"""A table's choices a page at a time, since there may be billions."""

from collections.abc import Sequence
from typing import Any

from channelkit.play.table import Table


def awaits_person(table: Table) -> bool:
    """A bot that has failed hands its table back."""
    return table.my_turn and (table.match.bot is None or table.error is not None)


class Menu:
    def __init__(self, table: Table) -> None:
        self.table = table
        self._listed: tuple[Any, Sequence[Any]] = (None, ())

    @property
    def choices(self) -> Sequence[Any]:
        """Worked out once for each position: the default Seat tries every move to find them."""
        at = (self.table.position, self.table.my_turn)
        if self._listed[0] != at:
            self._listed = (at, self.table.choices)
        return self._listed[1]

    def labels(self, start: int, count: int) -> list[str]:
        choices, describe = self.choices, self.table.seat.describe
        return [describe(choices[index]) for index in range(len(choices))[start : start + count]]
