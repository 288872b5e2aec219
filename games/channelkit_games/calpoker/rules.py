"""Calpoker's public rules."""

from typing import Annotated, TypeAlias

from channelkit.hidden import UNSEALED, Opening, Sealed, joint_seed, opened, sealed_by, shuffled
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
    drawn,
    replace,
    require,
    turn_of,
    won_by,
)
from channelkit_games.calpoker.ranking import strength_of

Card: TypeAlias = Annotated[int, Range(0, 51)]  # rank = card // 4 + 2, suit = card % 4
Hand: TypeAlias = Annotated[Array[Card], Size(8)]
Four: TypeAlias = Annotated[Array[Card], Size(4)]
DECK = tuple(range(52))


class State(Record):
    sealed: Sealed  # A's seed, and later the cards that A passes
    seed: Bytes16  # B's
    hands: tuple[Hand, Hand] | None = None
    passed_by_a: Four | None = None
    passed_by_b: Four | None = None


class Commit(Record):
    digest: Bytes32


class Answer(Record):
    seed: Bytes16


class Reveal(Record):
    seed: Bytes16
    digest: Bytes32  # of A's four cards


class Pass(Record):
    cards: Four


class Show(Record):
    passed: Opening[Pass]


Move: TypeAlias = Commit | Answer | Reveal | Pass | Show


def dealt(seed: Bytes32) -> tuple[Hand, Hand]:
    deck = shuffled(seed, DECK, 16)
    return tuple(sorted(deck[:8])), tuple(sorted(deck[8:16]))


def set_of(cards: Array[Card]) -> int:
    held = 0
    for card in cards:
        held |= 1 << card
    return held


def require_passable(cards: Four, hand: Hand) -> None:
    require(cards[0] < cards[1] < cards[2] < cards[3], "pass four different cards, lowest first")
    held = set_of(hand)
    require(set_of(cards) | held == held, "you can only pass your own cards")


class Calpoker(Game[State, Move]):
    """Eight open cards each. Pass four to the opponent, and the best five win."""

    max_moves = 5

    def start(self) -> Step[State]:
        return turn_of(Player.A, State(UNSEALED, bytes(16)))

    def play(self, state: State, move: Move, player: Player) -> Step[State]:
        number, hands = self.move_number, state.hands
        if isinstance(move, Commit) and number == 0:
            return turn_of(Player.B, replace(state, sealed=sealed_by(self, player, move.digest)))
        if isinstance(move, Answer) and number == 1:
            return turn_of(Player.A, replace(state, seed=move.seed))
        if isinstance(move, Reveal) and number == 2:
            deal = dealt(joint_seed(self, state.sealed, move.seed, state.seed))
            return turn_of(Player.B, State(sealed_by(self, player, move.digest), state.seed, deal))
        if isinstance(move, Pass) and number == 3 and hands is not None:
            require_passable(move.cards, hands[Player.B])
            return turn_of(Player.A, replace(state, passed_by_b=move.cards))
        if isinstance(move, Show) and hands is not None and state.passed_by_b is not None:
            cards = opened(self, state.sealed, move.passed).cards
            require_passable(cards, hands[Player.A])
            swapped = set_of(cards) | set_of(state.passed_by_b)
            a = strength_of(set_of(hands[Player.A]) ^ swapped)
            b = strength_of(set_of(hands[Player.B]) ^ swapped)
            after = replace(state, passed_by_a=cards)
            return drawn(after) if a == b else won_by(Player.A if a > b else Player.B, after)
        raise IllegalMove("it is not the time for that move")
