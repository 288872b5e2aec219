"""Ways to cheat at the duel. Each one loses the pot."""

from typing import Any

from channelkit.rules import replace, replaced
from channelkit_games.duel.rules import Act, Action, Move, State
from channelkit_games.duel.seat import DuelSeat


class Leaper(DuelSeat, cheat="bad-move"):
    """Commits to a step of two tiles, and reveals it."""

    def move(self, state: State, choice: Any) -> Move:
        x, y = state.positions[self.me]
        return self.commit(state, Action((x - 2 if x >= 2 else x + 2, y), choice.shot))


class Poisoner(DuelSeat, cheat="bad-health"):
    """Signs a state in which the opponent has lost health for no reason."""

    def claim(self, after: State) -> State:
        target = self.me.other
        return replace(after, health=replaced(after.health, target, after.health[target] - 1))


class Switcher(DuelSeat, cheat="bad-reveal"):
    """Reveals another shot than the one that was sealed."""

    def commit(self, state: State, action: Action) -> Move:
        move = super().commit(state, action)
        return self.switched(state, move) if isinstance(move, Act) else move

    def last_reveal(self, state: State) -> Act:
        return self.switched(state, super().last_reveal(state))

    def switched(self, state: State, move: Act) -> Act:
        action, target = move.last.value, state.positions[self.me.other]
        shot = target if action.shot != target else (target[0] ^ 1, target[1])
        return replace(move, last=replace(move.last, value=Action(action.step, shot)))
