"""What the web board would otherwise have to rank for itself."""

from itertools import combinations
from typing import Any

from channelkit_games.calpoker.ranking import Category, strength_of
from channelkit_games.calpoker.rules import State, set_of
from channelkit_games.calpoker.seat import View
from channelkit_games.cards import category_of


def details(state: State, view: View | None) -> list[dict[str, Any]] | None:
    """Each seat's final hand, once the cards have been passed."""
    if not (state.hands and state.passed_by_a and state.passed_by_b):
        return None
    swapped = {*state.passed_by_a, *state.passed_by_b}
    return [_ranked(sorted(swapped ^ set(hand))) for hand in state.hands]


def _ranked(cards: list[int]) -> dict[str, Any]:
    strength, best = max((strength_of(set_of(five)), five) for five in combinations(cards, 5))
    return {"cards": cards, "best": best, "category": Category(category_of(strength))}
