"""What the web board would otherwise have to rank for itself."""

from channelkit_games.cards import category_of
from channelkit_games.spacepoker.ranking import Category
from channelkit_games.spacepoker.rules import Hole, State, hand_strength
from channelkit_games.spacepoker.seat import View


def details(state: State, view: View | None) -> dict[str, object]:
    """The category of this player's hand so far, and of each seat's at the showdown."""
    board = view.board if view else state.board

    def category(hole: Hole) -> Category:
        return Category(category_of(hand_strength(hole, board)))

    return {
        "mine": category(view.hole) if view and view.hole else None,
        "shown": [category(hole) for hole in state.holes or ()],
    }
