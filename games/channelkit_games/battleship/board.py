"""The public state's masks as tiles, since a browser's numbers cannot hold 100 bits."""

from channelkit_games.battleship.placement import tiles_in
from channelkit_games.battleship.rules import State
from channelkit_games.battleship.seat import View, Waters


def details(state: State, view: View | None) -> list[Waters]:
    """Each seat's waters."""
    return [
        Waters(tuple(tiles_in(side.hits)), tuple(tiles_in(side.answered & ~side.hits)))
        for side in state.sides
    ]
