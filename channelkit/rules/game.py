"""The interface that a game's rules implement."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Final, Generic, TypeVar

import msgspec

from channelkit.errors import IllegalMove
from channelkit.rules.builtins import require
from channelkit.rules.types import Player, Record

State = TypeVar("State")
Move = TypeVar("Move")

OVER: Final = 2  # a turn is Player.A, Player.B or this
_NOBODY: Final = 2
SHARE_OUTSIDE_POT: Final = "a share must be between nothing and the whole pot"


class NoTerms(Record):
    """The terms of a game that declares none."""


class Context(msgspec.Struct, frozen=True):
    """What one game is played under. `lacking` names the built-ins that its backend lacks."""

    channel: bytes
    number: int
    stakes: tuple[int, int]
    terms: Any
    lacking: frozenset[str] = frozenset()


class Deal(msgspec.Struct, frozen=True):
    """One game of a group: its terms, and what seats a and b put into its pot."""

    terms: Any
    stakes: tuple[int, int]


class Step(Record, Generic[State]):
    """Where a move leads. Made by `turn_of`, `won_by`, `drawn` and `split`."""

    state: State
    turn: int
    payee: int  # gets `amount`, and the other player the rest; nobody: the stakes go back
    amount: int

    def share_a(self, game: "Game[Any, Any]") -> int:
        """A's part of the pot: now if the game is over, else should the mover time out."""
        if self.payee == _NOBODY:
            return game.stakes[0]
        require(0 <= self.amount <= game.pot, SHARE_OUTSIDE_POT)
        return game.pot - self.amount if self.payee else self.amount


def turn_of(player: Player, state: State, *, timeout_share: int = 0) -> Step[State]:
    """`player` moves next. On timing out they get `timeout_share`, and the other the rest."""
    return Step(state, player, player, timeout_share)


def won_by(player: Player, state: State) -> Step[State]:
    """The game is over, and `player` takes the pot."""
    return Step(state, OVER, 1 - player, 0)


def drawn(state: State) -> Step[State]:
    """The game is over, and both get their stakes back."""
    return Step(state, OVER, _NOBODY, 0)


def split(player: Player, share: int, state: State) -> Step[State]:
    """The game is over: `player` gets `share`, and the other the rest of the pot."""
    return Step(state, OVER, player, share)


class Game(ABC, Generic[State, Move]):
    """The public rules of a game. An instance is bound to one game in one channel.

    Declare terms with an annotation, `terms: MyTerms`. `max_moves` is a number or a property.
    """

    name: ClassVar[str]
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}

    terms: Any
    stakes: tuple[int, int]
    pot: int
    channel: bytes
    number: int
    move_number: int
    checks_proofs: bool

    if TYPE_CHECKING:

        @property
        def max_moves(self) -> int: ...

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.name = vars(cls).get("name", cls.__name__.lower())

    def __init__(self, context: Context) -> None:
        self.terms = context.terms
        self.stakes = context.stakes
        self.pot = sum(context.stakes)
        self.channel = context.channel
        self.number = context.number
        self.move_number = 0
        self.checks_proofs = "groth16" not in context.lacking

    @abstractmethod
    def start(self) -> Step[State]:
        """The first state, and who moves first."""

    @abstractmethod
    def play(self, state: State, move: Move, player: Player) -> Step[State]:
        """Where `player`'s move leads. It is their turn."""

    def at_limit(self, state: State) -> Step[State]:
        """How the game ends if move `max_moves` leaves it unfinished, in `state`."""
        return drawn(state)

    @classmethod
    def group(cls, terms: Any, stake: int) -> Sequence[Deal]:
        """The games that one proposal starts. May raise UsageError. Never compiled."""
        return [Deal(terms, (stake, stake))]

    @classmethod
    def read_term(cls, name: str, text: str) -> object:
        """Turns a term as typed into its value, such as a file's name into its Merkle root."""
        return text

    def require_proof(self, key: bytes, proof: bytes, *inputs: bytes | int) -> None:
        """Makes the move illegal unless the Groth16 proof holds. See `checks_proofs`.

        A public input is an int, or 32 bytes in little-endian order.
        """
        if self.checks_proofs:
            from channelkit.zk import verify_bytes

            public = [x if isinstance(x, bytes) else x.to_bytes(32, "little") for x in inputs]
            if not verify_bytes(key, proof, public):
                raise IllegalMove("the proof is false")


def referee(
    game: Game[State, Move], state: State, move: Move, player: Player
) -> tuple[int, int, State]:
    """One whole move: the turn, A's share and the state after it. Every program's entry."""
    limit = game.max_moves
    require(game.move_number < limit, "the game has reached its last move")
    step = game.play(state, move, player)
    if step.turn != OVER and game.move_number + 1 == limit:
        step = game.at_limit(step.state)
        require(step.turn == OVER, "at_limit must end the game")
    return step.turn, step.share_a(game), step.state
