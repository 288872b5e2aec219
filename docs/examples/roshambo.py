"""Rock-paper-scissors. A seals a hand, B plays in the open, and A's Seat reveals."""

from enum import IntEnum
from typing import TypeAlias

from channelkit import Seat
from channelkit.hidden import UNSEALED, Opening, Sealed, Vault, opened, sealed_by
from channelkit.rules import (
    Bytes32,
    Game,
    IllegalMove,
    Player,
    Record,
    Step,
    drawn,
    turn_of,
    won_by,
)


class Hand(IntEnum):
    ROCK = 0
    PAPER = 1
    SCISSORS = 2


class State(Record):
    sealed: Sealed = UNSEALED
    answer: Hand = Hand.ROCK


class Commit(Record):
    digest: Bytes32


class Answer(Record):
    hand: Hand


Move: TypeAlias = Commit | Answer | Opening[Hand]


class Roshambo(Game[State, Move]):
    max_moves = 3

    def start(self) -> Step[State]:
        return turn_of(Player.A, State())

    def play(self, state: State, move: Move, player: Player) -> Step[State]:
        match move:
            case Commit(digest) if self.move_number == 0:
                return turn_of(Player.B, State(sealed_by(self, player, digest)))
            case Answer(hand) if self.move_number == 1:
                return turn_of(Player.A, State(state.sealed, hand))
            case Opening() if self.move_number == 2:
                lead = (opened(self, state.sealed, move) - state.answer) % 3
                return drawn(state) if lead == 0 else won_by(Player(lead - 1), state)
        raise IllegalMove("A commits, B answers, and then A reveals")


class RoshamboSeat(Seat[State, Move]):
    game: Roshambo
    hands = Vault(Hand)

    def choices(self, state: State) -> list[Hand]:
        return list(Hand)

    def move(self, state: State, choice: Hand) -> Move:
        return Commit(self.hands.seal(choice)) if self.me == Player.A else Answer(choice)

    def forced(self, state: State) -> Move | None:
        return self.hands.open(state.sealed) if self.game.move_number == 2 else None
