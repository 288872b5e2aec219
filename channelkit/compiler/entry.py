"""Compiles a game's move, from the bytes that come in to the bytes that go out."""

from functools import partial
from typing import Any, NamedTuple

from channelkit.compiler import integers, layout, logic, strings
from channelkit.compiler.builder import Builder
from channelkit.compiler.functions import Functions
from channelkit.compiler.linking import link
from channelkit.compiler.source import CompileError, Definition, Place, place_of_function
from channelkit.compiler.values import Fields, Int, Tuple, Unsupported, Value, expect_int, number
from channelkit.errors import RulesError
from channelkit.program import Op, Program
from channelkit.program.program import Run
from channelkit.rules import Game, Player, Schema, UnionSchema
from channelkit.rules.game import referee

U32, U64 = 2**32 - 1, 2**64 - 1


class Schemas(NamedTuple):
    terms: Schema
    state: Schema
    move: Schema


def compile_move(
    game: type[Game[Any, Any]], schemas: Schemas, lacking: frozenset[str], explain: Run
) -> Program:
    shared: frozenset[Definition] = frozenset()
    may_leap = True
    while True:
        c = Functions(shared)
        c.b.may_leap = may_leap
        try:
            _entry(c, game, schemas, lacking)
            if c.shared == shared:
                return Program(*link(c.b, c.drafts), explain)
        except RecursionError:
            raise _located(c, game, "this nests too deeply; use a table or a loop") from None
        except (Unsupported, RulesError) as error:
            if not c.b.has_leapt:
                raise _located(c, game, _advice(error)) from None
            may_leap = False  # the exact ranges may be narrow enough
        shared = frozenset(c.shared)


def _advice(error: Exception) -> str:
    _, over_limit, reason = str(error).partition("malformed program: ")
    return f"in this game's program, {reason}; use a table or a loop" if over_limit else str(error)


def _located(c: Functions, game: type[Game[Any, Any]], advice: str) -> CompileError:
    ours = ("channelkit.compiler.", "channelkit.rules.")
    places: list[Place] = [
        frame.place
        for frame in reversed(c.frames)
        if not frame.function.__module__.startswith(ours)
    ]
    if [frame.function for frame in c.frames] == [referee]:
        advice = (
            "play and at_limit must return turn_of(...), won_by(...), drawn(...) or split(...),"
            f" and max_moves must be a number ({advice.partition(';')[0]})"
        )
    if not places:
        return CompileError(advice, place_of_function(game.play))
    return CompileError(advice, places[0], tuple(places[1:]))


def _entry(
    c: Functions, game: type[Game[Any, Any]], schemas: Schemas, lacking: frozenset[str]
) -> None:
    b = c.b
    words = [b.new_word(0, high) for high in (U32, U64, U64, U32, 1, schemas.move.size)]
    game_number, stake_a, stake_b, move_number, mover, move_size = map(Int, words)
    sizes = (32, *(schema.size for schema in schemas))
    channel, terms, state, move = inputs = list(map(b.new_string, sizes))
    path = b.path
    with b.at(path):
        _require_canonical_move(b, move, move_size, schemas.move)
        attributes: dict[str, Value] = {
            "terms": layout.decode(b, terms, layout.START, schemas.terms),
            "stakes": Tuple((stake_a, stake_b)),
            "pot": logic.bounded(b, integers.add(b, stake_a, stake_b), 0, U64),
            "channel": strings.as_bytes(b, channel),
            "number": game_number,
            "move_number": move_number,
            "checks_proofs": number("groth16" not in lacking),
        }
        result = c.call(
            referee,
            Fields(game, tuple(attributes), tuple(attributes.values())),
            layout.decode(b, state, layout.START, schemas.state),
            layout.decode(b, move, layout.START, schemas.move),
            Int(mover.word, 0, Player),
        )
        assert isinstance(result, Tuple)
        turn, share_a = map(expect_int, result.items[:2])
        logic.require_within(b, turn, 0, 2)
        after = layout.encode(b, result.items[2], schemas.state, "the state")
        b.emit(Op.RETURN, [logic.rebased(b, turn), logic.rebased(b, share_a), after])
    c.drafts.append(([*words, *inputs], path.code))


def _require_canonical_move(b: Builder, move: int, size: Int, schema: Schema) -> None:
    def check(kind: Schema, start: int) -> None:
        b.require(logic.equal(b, size, number(start + kind.size)))
        layout.require_canonical(b, move, number(start), kind)

    if not isinstance(schema, UnionSchema):
        check(schema, 0)
        return
    layout.require_canonical(b, move, layout.START, layout.tag_schema(schema))
    tag = strings.read(b, move, layout.START, layout.tag_schema(schema))
    for index, kind in enumerate(schema.variants):
        b.when(logic.equal(b, tag, number(index)), partial(check, kind, 1))
