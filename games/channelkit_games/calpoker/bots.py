"""Calpoker's bot."""

from collections.abc import Sequence
from itertools import combinations

from channelkit import Bot
from channelkit_games.calpoker.ranking import strength_of
from channelkit_games.calpoker.rules import Four, set_of
from channelkit_games.calpoker.seat import View


class Sensible(Bot):
    """Passes the cards that do best against a sample of what the opponent might pass."""

    SAMPLE = 16

    def choose(self, view: View, choices: Sequence[Four]) -> Four:
        mine, theirs = set_of(view.mine), set_of(view.theirs)
        replies = self.random.sample(list(map(set_of, combinations(view.theirs, 4))), self.SAMPLE)

        def wins(cards: Four) -> int:
            swaps = [set_of(cards) | reply for reply in replies]
            margins = [strength_of(mine ^ swap) - strength_of(theirs ^ swap) for swap in swaps]
            return sum((margin > 0) - (margin < 0) for margin in margins)

        return max(choices, key=wins)
