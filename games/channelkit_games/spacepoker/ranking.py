"""Space Poker's ranking, in the rules language."""

from enum import IntEnum

from channelkit_games.cards import at_least, highest, size_of, straights, strength


class Category(IntEnum):
    HIGH_CARD = 0
    PAIR = 1
    TWO_PAIR = 2
    THREE_OF_A_KIND = 3
    FULL_HOUSE = 4
    STRAIGHT = 5
    FOUR_OF_A_KIND = 6
    FIVE_OF_A_KIND = 7


def tally_of(rank: int) -> int:
    return 1 << 4 * (rank - 2)


def strength_of(tally: int, boost: bool) -> int:
    """The best five of up to seven cards: by category, then boost, then ranks."""
    return unboosted(tally) | int(boost) << 111


def unboosted(tally: int) -> int:
    ranks, pairs, threes = at_least(tally, 1), at_least(tally, 2), at_least(tally, 3)
    if at_least(tally, 5) != 0:
        return strength(Category.FIVE_OF_A_KIND, at_least(tally, 5), 0, 0)
    if at_least(tally, 4) != 0:
        return strength(Category.FOUR_OF_A_KIND, at_least(tally, 4), ranks, 1)
    if straights(ranks) != 0:
        return strength(Category.STRAIGHT, highest(straights(ranks), 1), 0, 0)
    if threes != 0 and size_of(pairs) >= 2:
        return strength(Category.FULL_HOUSE, highest(threes, 1), pairs, 1)
    if threes != 0:
        return strength(Category.THREE_OF_A_KIND, threes, ranks, 2)
    if size_of(pairs) >= 2:
        return strength(Category.TWO_PAIR, highest(pairs, 2), ranks, 1)
    if pairs != 0:
        return strength(Category.PAIR, pairs, ranks, 3)
    return strength(Category.HIGH_CARD, 0, ranks, 5)
