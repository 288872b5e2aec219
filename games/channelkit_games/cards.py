"""Ranking poker hands, in the rules language.

A set of ranks is an int with one hex digit a rank, the deuce lowest. A tally has a count there.
"""

ONES = 0x1111111111111
ACE = 1 << 48


def at_least(tally: int, count: int) -> int:
    """The ranks of which a tally has `count` or more."""
    return (tally + (8 - count) * ONES) >> 3 & ONES


def size_of(ranks: int) -> int:
    return ranks % 15  # the sum of the hex digits


def highest(ranks: int, count: int) -> int:
    """The `count` highest of up to eight ranks."""
    for _ in range(8):
        if size_of(ranks) <= count:
            break
        ranks &= ranks - 1
    return ranks


def straights(ranks: int) -> int:
    """The ranks that start a run of five."""
    return ranks & ranks >> 4 & ranks >> 8 & ranks >> 12 & ranks >> 16


def strength(category: int, made: int, rest: int, kickers: int) -> int:
    """Orders hands by category, then the ranks that make it, then the best of the other ranks."""
    return category << 112 | made << 52 | highest(rest & (ONES ^ made), kickers)


def category_of(strength: int) -> int:
    return strength >> 112
