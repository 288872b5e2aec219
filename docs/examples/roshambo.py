"""Rock-paper-scissors. A seals a hand, B plays in the open, and A's Seat reveals."""

from enum import IntEnum

from channelkit import Seat
from channelkit.hidden import UNSEALED, Opening, Sealed, Vault, opened, sealed_by
from channelkit.rules import Bytes32, Game, IllegalMove, Player, Record, drawn, turn_of, won_by

Hand = IntEnum("Hand", ["ROCK", "PAPER", "SCISSORS"])


class State(Record):
    sealed: Sealed = UNSEALED
    answer: Hand = Hand.ROCK


class Commit(Record):
    digest: Bytes32


class Answer(Record):
    hand: Hand


class Roshambo(Game[State, Commit | Answer | Opening[Hand]]):
    max_moves = 3

    def start(self):
        return turn_of(Player.A, State())

    def play(self, state, move, player):
        if isinstance(move, Commit) and self.move_number == 0:
            return turn_of(Player.B, State(sealed_by(self, player, move.digest)))
        if isinstance(move, Answer) and self.move_number == 1:
            return turn_of(Player.A, State(state.sealed, move.hand))
        if isinstance(move, Opening) and self.move_number == 2:
            lead = (opened(self, state.sealed, move) - state.answer) % 3
            return drawn(state) if lead == 0 else won_by(Player(lead - 1), state)
        raise IllegalMove("A commits, B answers, and then A reveals")


class RoshamboSeat(Seat):
    game: Roshambo
    hands = Vault(Hand)

    def choices(self, state):
        return list(Hand)

    def move(self, state, choice):
        return Commit(self.hands.seal(choice)) if self.me == Player.A else Answer(choice)

    def forced(self, state):
        return self.hands.open(state.sealed) if self.game.move_number == 2 else None
