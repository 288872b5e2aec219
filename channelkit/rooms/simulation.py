"""The part of a room that is written in the rules language, and that browsers run too."""

from abc import abstractmethod
from typing import TypeVar

from channelkit.rules import Game, IllegalMove, Player, Step, turn_of

Row = TypeVar("Row")
Move = TypeVar("Move")


class Simulation(Game[Row, Move]):
    """How one row of a table changes. What never changes, such as a map, goes in `terms`.

    To the compiler this is a game without an end, so one program serves Python and JavaScript.
    """

    max_moves = 2**32 - 1

    @abstractmethod
    def step(self, row: Row, move: Move) -> Row:
        """The row after `move`. Refuse a move with `require`."""

    def play(self, state: Row, move: Move, player: Player) -> Step[Row]:
        return turn_of(Player.A, self.step(state, move))

    def start(self) -> Step[Row]:
        raise IllegalMove("a simulation runs in a room, not in a channel")
