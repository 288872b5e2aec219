"""Pig, a dice game. Roll to build up points or hold to bank them; a 1 loses the turn's points.

Each roll takes three moves: the roller commits to a seed, the opponent's Seat answers with
another, and the roller's Seat reveals. Neither can bias the die, and a roller who dislikes it
can only time out, which loses the pot.
"""

from typing import Annotated, TypeAlias

from channelkit import Seat
from channelkit.hidden import Sealed, Seeds, joint_seed, roll, sealed_by
from channelkit.rules import (
    Array,
    Bytes16,
    Bytes32,
    Game,
    IllegalMove,
    Player,
    Range,
    Record,
    Size,
    Step,
    Uint8,
    replace,
    replaced,
    turn_of,
    won_by,
)


class Terms(Record):
    goal: Annotated[int, Range(2, 200)] = 30


class State(Record):
    banked: Annotated[Array[Uint8], Size(2)] = (0, 0)
    points: Uint8 = 0
    sealed: Sealed | None = None
    answer: Bytes16 | None = None


class Hold(Record):
    pass


class Roll(Record):
    digest: Bytes32


class Seed(Record):
    seed: Bytes16


Move: TypeAlias = Hold | Roll | Seed


class Pig(Game[State, Move]):
    terms: Terms
    max_moves = 1_000

    def start(self) -> Step[State]:
        return turn_of(Player.A, State())

    def play(self, state: State, move: Move, player: Player) -> Step[State]:
        total = state.banked[player] + state.points
        match move:
            case Hold() if state.sealed is None and state.points:
                return turn_of(player.other, State(replaced(state.banked, player, total)))
            case Roll(digest) if state.sealed is None:
                return turn_of(player.other, replace(state, sealed=sealed_by(self, player, digest)))
            case Seed(seed) if state.sealed is not None:
                if state.answer is None:
                    return turn_of(player.other, replace(state, answer=seed))
                die = 1 + roll(joint_seed(self, state.sealed, seed, state.answer), 6)
                if die == 1:
                    return turn_of(player.other, State(state.banked))
                after = State(state.banked, state.points + die)
                return (
                    won_by(player, after)
                    if total + die >= self.terms.goal
                    else turn_of(player, after)
                )
        raise IllegalMove("roll, or hold once you have points; then the seeds follow")


class PigSeat(Seat[State, Move]):
    game: Pig
    seeds = Seeds()

    def choices(self, state: State) -> list[str]:
        return ["roll", "hold"] if state.points else ["roll"]

    def move(self, state: State, choice: str) -> Move:
        return Roll(self.seeds.commit()) if choice == "roll" else Hold()

    def forced(self, state: State) -> Move | None:
        if state.sealed is None:
            return None
        return Seed(
            self.seeds.answer() if state.answer is None else self.seeds.reveal(state.sealed)
        )
