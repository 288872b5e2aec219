from itertools import combinations
from random import Random

import pytest
from treys import Card, Evaluator

from channelkit_games.calpoker.ranking import Category, strength_of
from channelkit_games.calpoker.rules import DECK, set_of
from channelkit_games.calpoker.seat import CARDS, NAMES
from channelkit_games.cards import category_of

TREYS = [Card.new(name) for name in NAMES]
EVALUATOR = Evaluator()


def strength(text):
    return strength_of(set_of([CARDS[name] for name in text.lower().split()]))


def second_opinion(cards):
    """The best of every five, by another library. Greater is stronger."""
    return -min(map(EVALUATOR._five, combinations([TREYS[card] for card in cards], 5)))


def disagreements(pairs, deck=DECK):
    random = Random(len(deck))
    for _ in range(pairs):
        cards = random.sample(deck, 16)
        hands = cards[:8], cards[8:]
        (a, b), (x, y) = (strength_of(set_of(hand)) for hand in hands), map(second_opinion, hands)
        if (a > b, a == b) != (x > y, x == y):
            yield hands


def test_ranking_agrees_with_treys_on_100_000_pairs():
    assert not list(disagreements(100_000))


@pytest.mark.parametrize("deck", [DECK[:16] + DECK[48:], DECK[::2], DECK[28:]])
def test_ranking_agrees_with_treys_where_rare_hands_are_common(deck):
    assert not list(disagreements(1_500, deck))


@pytest.mark.parametrize(
    ("cards", "best", "category"),
    [
        ("Ac Ad Kc Kd Qc Qd 2h 3s", "Ac Ad Kc Kd Qc", Category.TWO_PAIR),
        ("4c 4d 3c 3d 2c 2d Kh 9s", "4c 4d 3c 3d Kh", Category.TWO_PAIR),
        ("9c 9d 9h 5c 5d 5h Ks Kd", "9c 9d 9h Ks Kd", Category.FULL_HOUSE),
        ("9c 9d 9h 9s 5c 5d 5h 5s", "9c 9d 9h 9s 5c", Category.FOUR_OF_A_KIND),
        ("Ac 2d 3h 4s 5c Kd Qh 9s", "Ac 2d 3h 4s 5c", Category.STRAIGHT),
        ("Ac 2c 3c 4c 5c 6d Ad Ah", "Ac 2c 3c 4c 5c", Category.STRAIGHT_FLUSH),
        ("Jc Qd Kh As 2c 3d 7h 8s", "Jc Qd Kh As 8s", Category.HIGH_CARD),
    ],
)
def test_the_best_five_of_eight(cards, best, category):
    assert strength(cards) == strength(best)
    assert category_of(strength(cards)) == category


def test_the_wheel_is_the_lowest_straight_and_suits_break_no_tie():
    assert strength("Ac 2d 3h 4s 5c") < strength("2c 3d 4h 5s 6c") == strength("2s 3s 4d 5d 6h")
