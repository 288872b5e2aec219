"""Space Poker's bot."""

from collections.abc import Sequence

from channelkit import Bot
from channelkit_games.spacepoker.rules import Hole, hand_strength
from channelkit_games.spacepoker.seat import Choice, View

RANKS = range(2, 15)


class Sensible(Bot):
    """Bets its good hands and a few bluffs, and calls when the price is right."""

    DEALS = 120

    def choose(self, view: View, choices: Sequence[Choice]) -> Choice:
        chance = self.chance_to_win(view)
        bets = [choice for choice in choices if choice.amount]
        bluffing = not view.bet and self.random.random() < 0.08
        if bets and (chance > (0.8 if view.bet else 0.62) or bluffing):
            size = view.matched + (view.bet or 0)
            return min(bets, key=lambda bet: abs(bet.amount - size))
        if view.bet is None:
            return Choice("check")
        price = view.bet / (2 * (view.matched + view.bet))
        wary = chance**1.5  # whoever bets holds better than a random hand
        return Choice("call" if wary >= price else "fold")

    def chance_to_win(self, view: View) -> float:
        assert view.hole
        points = 0
        for _ in range(self.DEALS):
            first, second, *rest = self.random.choices(RANKS, k=7 - len(view.board))
            board = (*view.board, *rest)
            mine = hand_strength(view.hole, board)
            theirs = hand_strength(Hole((first, second), self.random.random() < 1 / 3), board)
            points += (mine > theirs) + (mine >= theirs)
        return points / (2 * self.DEALS)
