"""A player's private side of a game, and the bots that play through it."""

import inspect
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, ClassVar, Final, Generic, TypeVar, get_type_hints

from channelkit.compiler import Rules
from channelkit.errors import IllegalMove, UsageError
from channelkit.rules import Game, Player

State = TypeVar("State")
Move = TypeVar("Move")

MAX_LISTED_MOVES: Final = 2**16

_seats: dict[type, type["Seat[Any, Any]"]] = {}


class Seat(Generic[State, Move]):
    """Unrestricted Python that keeps one player's secrets and turns choices into moves.

    A subclass names its game with an annotation, `game: MyGame`, and overrides what it needs. A
    game with no secrets needs none. After a restart a Seat is built afresh, so whatever it must
    remember belongs in the game's state or in `secrets`.

    `class Liar(MySeat, cheat="lie")` defines a `--cheat` kind. Such a Seat signs its moves even if
    the rules refuse them, and then falls silent.
    """

    game: Game[Any, Any]
    cheats: ClassVar[dict[str, type["Seat[Any, Any]"]]] = {}
    fallback: ClassVar[str] = "random"
    """The bot that moves when an on-chain deadline nears and the player is away."""

    def __init_subclass__(cls, cheat: str | None = None, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cheat:
            cls.cheats[cheat] = cls
        elif "game" in inspect.get_annotations(cls):
            cls.cheats = {}
            _seats[get_type_hints(cls)["game"]] = cls

    def __init__(
        self,
        rules: Rules[State, Move],
        game: Game[Any, Any],
        me: Player,
        secrets: dict[str, bytes],
        entropy: Callable[[int], bytes],
    ) -> None:
        self.rules = rules
        self.game = game
        self.me = me
        self.secrets = secrets
        """On disk before any move or advice leaves. Delete what is no longer needed."""
        self.entropy = entropy
        """Gives that many unpredictable bytes."""
        self.warnings: list[str] = []
        """Append a sentence to tell this player something, such as that a proof was false."""

    def view(self, state: State) -> Any:
        """What this player may see."""
        return state

    def choices(self, state: State) -> Sequence[Any]:
        """What this player may choose on their turn. By default, every legal move."""
        _check_few_moves(self.rules)
        return [move for move in self.rules.move.values() if self.allows(state, move)]

    def move(self, state: State, choice: Any) -> Move:
        """Raise IllegalMove, as `require` does, to refuse a choice."""
        move: Move = choice
        return move

    def forced(self, state: State) -> Move | None:
        """A move that needs no choice, such as a reveal."""
        return None

    def concede(self, state: State) -> Move | None:
        """The move to make in place of resigning, where giving up must go through the rules."""
        return None

    def advise(self, state: State) -> bytes | None:
        """Something to tell the opponent early. Asked at each position and on reconnecting."""
        return None

    def hear(self, state: State, advice: bytes) -> None:
        """Advice has no authority: check it. It may come twice, or before the move it follows."""

    def observe(self, before: State, move: Move, mover: Player) -> None:
        """Hears of each move once it is made, for what the state does not keep."""

    def describe(self, choice: Any) -> str:
        """A choice in a few words, for menus."""
        fields = getattr(choice, "__struct_fields__", None)
        if fields is None:
            return _plain(choice)
        values = [_plain(getattr(choice, field)) for field in fields]
        kind = [type(choice).__name__.lower()] * (type(choice).__name__ != "Move")
        return " ".join(kind + values)

    def parse(self, state: State, text: str) -> Any:
        """The choice that a person typed."""
        wanted = text.casefold().split()
        for choice in self.choices(state):
            if self.describe(choice).casefold().split() == wanted:
                return choice
        raise IllegalMove(f"{text.strip()!r} is not one of the choices")

    @classmethod
    def game_to_play(cls, game: type[Game[Any, Any]]) -> type[Game[Any, Any]]:
        """For cheats only: a variant that both sides play instead, such as one with test keys."""
        return game

    def claim(self, after: State) -> State:
        """For cheats only: the result to sign in place of the true one."""
        return after

    def allows(self, state: State, move: Move) -> bool:
        return self.rules.allows(self.game, state, move, self.me)


def _check_few_moves(rules: Rules[Any, Any]) -> None:
    if rules.move.count > MAX_LISTED_MOVES:
        raise UsageError(
            f"{rules.game.name} has too many possible moves to try them all; narrow the ranges in "
            "its move, or write a Seat with choices(self, state)"
        )


def check_choices(rules: Rules[Any, Any]) -> None:
    """Raises UsageError for a game in which neither a bot nor a screen could list the choices."""
    if seat_of(rules.game).choices is Seat.choices:
        _check_few_moves(rules)


def _plain(value: object) -> str:
    if isinstance(value, tuple):
        return " ".join(map(_plain, value))
    if isinstance(value, bytes):
        return value.hex()
    return str(getattr(value, "name", value)).lower()


def seat_of(game: type[Game[Any, Any]]) -> type[Seat[Any, Any]]:
    return next((_seats[base] for base in game.__mro__ if base in _seats), Seat)


class Bot:
    """Plays one game. A plain function of `(view, choices)` can stand in for one."""

    def __init__(self, game: Game[Any, Any], me: Player, random: Random) -> None:
        self.game = game
        self.me = me
        self.random = random

    def choose(self, view: Any, choices: Sequence[Any]) -> Any:
        """By default, any choice at all: this class is every game's `random` bot."""
        if not choices:
            raise UsageError(f"{self.game.name} offers no choice here")
        return self.random.choice(choices)
