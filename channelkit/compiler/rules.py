"""A compiled game: its program, its codecs, and its source run as plain Python."""

import sys
import traceback
from collections.abc import Mapping
from functools import cache
from inspect import get_annotations, isabstract
from pathlib import Path
from typing import Any, Generic, TypeVar, get_args, get_origin

from channelkit.compiler.entry import U32, Schemas, compile_move
from channelkit.compiler.source import CompileError, place_of_class
from channelkit.errors import ChannelkitError, IllegalMove, RulesError
from channelkit.program import Result
from channelkit.rules import OVER, Codec, Context, Game, NoTerms, Player, RecordSchema, Schema, Step
from channelkit.rules.annotations import BadType, schema_of
from channelkit.rules.game import referee

State = TypeVar("State")
Move = TypeVar("Move")

# What Python raises where a program fails: a bad index, a division by zero, a missing item.
_FAILURES = (ArithmeticError, LookupError, ValueError, AssertionError)


class Rules(Generic[State, Move]):
    """Made by `compile_game`."""

    def __init__(self, game: type[Game[State, Move]], lacking: frozenset[str]) -> None:
        schemas = _schemas(game)
        self.game = game
        self.lacking = lacking
        self.terms: Codec[Any] = Codec(schemas.terms, "terms")
        self.state: Codec[State] = Codec(schemas.state, "state")
        self.move: Codec[Move] = Codec(schemas.move, "move", trimmed=True)
        self.program = compile_move(game, schemas, lacking, self.run_source)

    def parse_terms(self, given: Mapping[str, object]) -> Any:
        """Terms from text or values by name, with defaults for the rest. Raises UsageError."""
        from channelkit.compiler.terms import parse

        assert isinstance(self.terms.schema, RecordSchema)
        return parse(self.game, self.terms.schema, given)

    def bind(self, context: Context) -> Game[State, Move]:
        """The game's instance for `context`, lacking what this program lacks."""
        channel, number, stakes = context.channel, context.number, context.stakes
        return self.game(Context(channel, number, stakes, context.terms, self.lacking))

    def start(self, context: Context) -> Result:
        """The turn, A's share and the state before the first move. IllegalMove refuses terms."""
        game = self.bind(context)
        if not 1 <= game.max_moves <= U32:
            raise IllegalMove(f"max_moves must be from 1 to {U32:,}, not {game.max_moves:,}")
        try:
            step = game.start()
        except _FAILURES as error:
            raise IllegalMove(f"{game.name} cannot start on these terms: {error!r}") from error
        except ChannelkitError:
            raise
        except Exception as error:  # `start` is not compiled, so nothing has checked it yet
            frame = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{Path(frame.filename).name}:{frame.lineno}"
            raise RulesError(f"{game.name} cannot start: {error!r} at {place}") from error
        if not (isinstance(step, Step) and isinstance(step.turn, int) and 0 <= step.turn <= OVER):
            raise RulesError(f"{game.name}'s start must return turn_of(player, state)")
        return int(step.turn), step.share_a(game), self.state.encode(step.state)

    def max_moves(self, context: Context) -> int:
        return self.bind(context).max_moves

    def allows(self, game: Game[State, Move], state: State, move: Move, player: Player) -> bool:
        """Whether a move is legal, by the game's own Python."""
        try:
            self.state.encode(referee(game, state, move, player)[2])
        except (IllegalMove, *_FAILURES):
            return False
        return True

    def run_source(
        self,
        channel: bytes,
        number: int,
        stake_a: int,
        stake_b: int,
        terms: bytes,
        move_number: int,
        mover: int,
        state: bytes,
        move: bytes,
    ) -> Result:
        """`program.run`, but through the game's own Python, where a debugger can follow it."""
        game = self.bind(Context(channel, number, (stake_a, stake_b), self.terms.decode(terms)))
        game.move_number = move_number
        before, chosen = self.state.decode(state), self.move.decode(move)
        try:
            turn, share_a, after = referee(game, before, chosen, Player(mover))
        except _FAILURES as error:
            raise IllegalMove(str(error) or "an assertion of the rules fails") from error
        if not 0 <= turn <= OVER:
            raise IllegalMove("the next mover must be a Player")
        return int(turn), int(share_a), self.state.encode(after)


def compile_game(
    game: type[Game[State, Move]], lacking: frozenset[str] = frozenset()
) -> Rules[State, Move]:
    """Compiles once for each class. With `lacking={"groth16"}`, proofs are not checked."""
    return _compile(game, frozenset(lacking))


@cache
def _compile(game: type[Game[Any, Any]], lacking: frozenset[str]) -> Rules[Any, Any]:
    return Rules(game, lacking)


def _schemas(game: type[Game[Any, Any]]) -> Schemas:
    def refuse(advice: str, member: str = "") -> CompileError:
        return CompileError(advice, place_of_class(game, member))

    def schema(annotation: object, member: str = "") -> Schema:
        try:
            return schema_of(annotation)
        except BadType as error:
            if error.record:
                raise CompileError(str(error), place_of_class(error.record, error.field)) from None
            raise refuse(error.advice, member) from None

    arguments = _type_arguments(game)
    if not arguments or any(isinstance(argument, TypeVar) for argument in arguments):
        raise refuse(f"name the types of state and move: class {game.__name__}(Game[State, Move])")
    if isabstract(game):
        raise refuse("a game needs two methods: start(self) and play(self, state, move, player)")
    if game.__init__ is not Game.__init__:
        raise refuse("a game's __init__ is not compiled; use a @property or a class constant")
    if not hasattr(game, "max_moves") or callable(game.max_moves):
        raise refuse("every game must end; set `max_moves = 100`, or make it a @property")
    terms = schema(_terms_annotation(game), "terms")
    if not isinstance(terms, RecordSchema):
        raise refuse("terms must be a Record, with defaults for its fields", "terms")
    return Schemas(terms, *map(schema, arguments))


def _type_arguments(cls: type) -> tuple[Any, ...]:
    """What `cls` passes to Game[...], through any generic bases between them."""
    for base in vars(cls).get("__orig_bases__", cls.__bases__):
        origin = get_origin(base) or base
        if origin is Game:
            return get_args(base)
        if issubclass(origin, Game):
            given = dict(zip(origin.__parameters__, get_args(base), strict=False))
            return tuple(given.get(argument, argument) for argument in _type_arguments(origin))
    return ()


def _terms_annotation(game: type[Game[Any, Any]]) -> object:
    owner = next(cls for cls in game.__mro__ if "terms" in get_annotations(cls))
    annotation = get_annotations(owner)["terms"]
    if isinstance(annotation, str):
        return eval(annotation, vars(sys.modules[owner.__module__]))
    return NoTerms if owner is Game else annotation
