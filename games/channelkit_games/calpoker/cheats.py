"""Ways to cheat at Calpoker, from either seat. Each one loses the pot."""

from typing import Any

from channelkit.rules import Player, replace
from channelkit_games.calpoker.rules import Move, Pass, Reveal, State
from channelkit_games.calpoker.seat import CalpokerSeat


class Thief(CalpokerSeat, cheat="bad-pass"):
    """Passes four of the opponent's own cards."""

    def move(self, state: State, choice: Any) -> Move:
        cards = self.hands(state)[self.me.other][:4]
        if self.me == Player.B:
            return Pass(cards)
        return Reveal(self.seeds.reveal(state.sealed), self.passes.seal(Pass(cards)))


class Dealer(CalpokerSeat, cheat="bad-deal"):
    """Signs a state in which the two hands have changed places."""

    def claim(self, after: State) -> State:
        return replace(after, hands=after.hands[::-1]) if after.hands else after
