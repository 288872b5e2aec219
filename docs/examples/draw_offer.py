"""A draw offer, on a game of taking stones. As in chess, it rides on a move and lasts one turn."""

from typing import Annotated, TypeAlias

from channelkit.rules import Game, Player, Range, Record, Step, drawn, require, turn_of, won_by


class State(Record):
    stones: Annotated[int, Range(0, 21)]
    draw_offered: bool


class Take(Record):
    stones: Annotated[int, Range(1, 3)]
    offer_draw: bool


class AcceptDraw(Record):
    pass


Move: TypeAlias = Take | AcceptDraw


class PoliteStones(Game[State, Move]):
    max_moves = 21

    def start(self) -> Step[State]:
        return turn_of(Player.A, State(21, draw_offered=False))

    def play(self, state: State, move: Move, player: Player) -> Step[State]:
        if isinstance(move, AcceptDraw):
            require(state.draw_offered, "no draw is on offer")
            return drawn(state)
        require(move.stones <= state.stones, "there are not that many stones left")
        after = State(state.stones - move.stones, move.offer_draw)
        return won_by(player, after) if after.stones == 0 else turn_of(player.other, after)
