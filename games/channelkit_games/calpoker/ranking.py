"""Ordinary poker ranking, in the rules language. A set of cards has bit `card` set."""

from enum import IntEnum

from channelkit_games.cards import ACE, ONES, at_least, highest, size_of, straights, strength


class Category(IntEnum):
    HIGH_CARD = 0
    PAIR = 1
    TWO_PAIR = 2
    THREE_OF_A_KIND = 3
    STRAIGHT = 4
    FLUSH = 5
    FULL_HOUSE = 6
    FOUR_OF_A_KIND = 7
    STRAIGHT_FLUSH = 8


def best_straight(ranks: int) -> int:
    return highest(straights(ranks << 4 | ranks // ACE), 1)  # the ace is also below the deuce


def strength_of(cards: int) -> int:
    """The best five of up to eight cards. The stronger hand has the greater number."""
    tally = flush = 0
    for suit in range(4):
        suited = cards >> suit & ONES
        tally += suited
        if size_of(suited) >= 5:
            flush = suited
    ranks, pairs, threes = at_least(tally, 1), at_least(tally, 2), at_least(tally, 3)
    if flush != 0 and best_straight(flush) != 0:
        return strength(Category.STRAIGHT_FLUSH, best_straight(flush), 0, 0)
    if at_least(tally, 4) != 0:
        return strength(Category.FOUR_OF_A_KIND, highest(at_least(tally, 4), 1), ranks, 1)
    if threes != 0 and size_of(pairs) >= 2:
        return strength(Category.FULL_HOUSE, highest(threes, 1), pairs, 1)
    if flush != 0:
        return strength(Category.FLUSH, 0, flush, 5)
    if best_straight(ranks) != 0:
        return strength(Category.STRAIGHT, best_straight(ranks), 0, 0)
    if threes != 0:
        return strength(Category.THREE_OF_A_KIND, threes, ranks, 2)
    if size_of(pairs) >= 2:
        return strength(Category.TWO_PAIR, highest(pairs, 2), ranks, 1)
    if pairs != 0:
        return strength(Category.PAIR, pairs, ranks, 3)
    return strength(Category.HIGH_CARD, 0, ranks, 5)
