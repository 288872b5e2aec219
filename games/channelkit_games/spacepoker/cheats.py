"""Ways to cheat at Space Poker. Each is a signed move that the referee refuses."""

from typing import Any

from channelkit_games.spacepoker.rules import Bet, Move, State
from channelkit_games.spacepoker.seat import SpacePokerSeat


class Forger(SpacePokerSeat, cheat="bad-link"):
    """Shows a link that is not in the chain, to get other cards."""

    def link(self, state: State) -> bytes:
        return self.entropy(32)


class Overbettor(SpacePokerSeat, cheat="bad-bet"):
    """Bets more than the stake."""

    def forced(self, state: State) -> Move | None:
        return super().forced(state) if state.chains[self.me].shown == 0 else self.move(state, None)

    def move(self, state: State, choice: Any) -> Move:
        return Bet(self.game.stakes[self.me], self.advise(state))
