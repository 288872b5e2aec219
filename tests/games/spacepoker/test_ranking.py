from collections import Counter
from itertools import combinations
from random import Random

from channelkit_games.spacepoker.rules import Hole, hand_strength

SHAPES = [(1, 1, 1, 1, 1), (2, 1, 1, 1), (2, 2, 1), (3, 1, 1), (3, 2), "straight", (4, 1), (5,)]


def five(cards, boost):
    groups = sorted(((count, rank) for rank, count in Counter(cards).items()), reverse=True)
    shape, ranks = zip(*groups, strict=True)
    is_straight = len(ranks) == 5 and ranks[0] - ranks[4] == 4
    return SHAPES.index("straight" if is_straight else shape), boost, ranks


def strength(cards, boost=False):
    return hand_strength(Hole(tuple(cards[:2]), boost), tuple(cards[2:]))


def test_ranking_orders_hands_as_trying_every_five_does():
    random, hands = Random(1), []
    for spread in [1, 2, 3, 5, 7, 13] * 400:
        low = random.randint(2, 15 - spread)
        cards, boost = random.choices(range(low, low + spread), k=7), random.random() < 0.4
        best = max(five(some, boost) for some in combinations(cards, 5))
        hands.append((best, strength(cards, boost)))
    assert len({best[0] for best, _ in hands}) == 8
    ordered = [score for _, score in sorted(set(hands))]
    assert ordered == sorted(set(ordered))
    assert len(ordered) == len(dict(hands))


def test_a_straight_beats_a_full_house_and_the_ace_is_high_only():
    assert strength([2, 3, 4, 5, 6]) > strength([14, 14, 14, 13, 13], boost=True)
    assert strength([14, 2, 3, 4, 5]) < strength([2, 2, 3, 4, 5])


def test_boost_comes_between_category_and_ranks():
    assert (
        strength([14, 14, 13, 12, 11]) < strength([2, 2, 3, 4, 5], True) < strength([2, 2, 3, 3, 4])
    )
