"""Tic-tac-toe. With no secrets, the rules are the whole game."""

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

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


class Mark(IntEnum):
    EMPTY = 0
    X = 1
    O = 2  # noqa: E741


class State(Record):
    cells: Annotated[Array[Mark], Size(9)]


class Move(Record):
    cell: Annotated[int, Range(0, 8)]


class TicTacToe(Game[State, Move]):
    max_moves = 9  # reaching it is a draw

    def start(self) -> Step[State]:
        return turn_of(Player.A, State(filled(Mark.EMPTY, 9)))

    def play(self, state: State, move: Move, player: Player) -> Step[State]:
        require(state.cells[move.cell] == Mark.EMPTY, "that cell is taken")
        mark = Mark.X if player == Player.A else Mark.O
        cells = replaced(state.cells, move.cell, mark)
        if any(cells[a] == cells[b] == cells[c] == mark for a, b, c in LINES):
            return won_by(player, State(cells))
        return turn_of(player.other, State(cells))
