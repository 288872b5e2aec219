"""A game in one file, with no Seat and no board of its own."""

from enum import IntEnum
from typing import Annotated

from channelkit.rules import (
    Array,
    Game,
    Player,
    Range,
    Record,
    Size,
    Step,
    filled,
    replaced,
    require,
    turn_of,
    won_by,
)


class Mark(IntEnum):
    EMPTY = 0
    X = 1
    O = 2  # noqa: E741


class State(Record):
    cells: Annotated[Array[Mark], Size(9)]


class Move(Record):
    cell: Annotated[int, Range(0, 8)]


class Centre(Game[State, Move]):
    """Whoever marks the centre wins."""

    max_moves = 9

    def start(self) -> Step[State]:
        return turn_of(Player.A, State(filled(Mark.EMPTY, 9)))

    def play(self, state: State, move: Move, player: Player) -> Step[State]:
        require(state.cells[move.cell] == Mark.EMPTY, "that cell is taken")
        after = State(replaced(state.cells, move.cell, Mark.X if player == Player.A else Mark.O))
        return won_by(player, after) if move.cell == 4 else turn_of(player.other, after)
