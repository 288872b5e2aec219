"""Moves that no Seat would make, run through every executor."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from random import Random
from typing import Any

from channelkit.errors import IllegalMove
from channelkit.kit.findings import Fault, Found
from channelkit.kit.playout import Playout
from channelkit.program import Result, interpret
from channelkit.rules import OVER, Codec, RecordSchema, Schema, UnionSchema, replace
from channelkit.rules.game import SHARE_OUTSIDE_POT


def _outcome(run: Callable[..., Result], playout: Playout, move: bytes) -> Result | None:
    with suppress(IllegalMove):
        return run(*playout.inputs(move))
    return None


def agreed_result(playout: Playout, move: bytes, *, thorough: bool) -> Result | None:
    """None for an illegal move. Only a `thorough` comparison asks the slow interpreter."""
    rules = playout.rules
    try:
        expected: Result | None = rules.run_source(*playout.inputs(move))
    except IllegalMove as refusal:
        if str(refusal) == SHARE_OUTSIDE_POT:
            raise Found(Fault.POT, f"a move is refused only because {refusal}", move) from None
        expected = None
    others = {"the generated Python": rules.program.run}
    if thorough:
        others["the interpreter"] = partial(interpret, rules.program)
    for name, run in others.items():
        if (result := _outcome(run, playout, move)) != expected:
            answers = f"the source gives {expected or 'illegal'}, {name} {result or 'illegal'}"
            raise Found(
                Fault.DISAGREEMENT, f"{answers}; do the rules read a global that changes?", move
            )
    return expected


def attack(playout: Playout, honest: Any, random: Random, *, forced: bool) -> int:
    """Tries variations on the honest move, and says how many."""
    data = playout.rules.move.encode(honest)
    due = agreed_result(playout, data, thorough=True)
    hostile = list(_variations(playout, honest, data, random))
    for index, move in enumerate(hostile):
        result = agreed_result(playout, move, thorough=index == len(playout.history) % len(hostile))
        if forced and due and result and due[0] == result[0] == OVER:
            owed, taken = (playout.share(playout.turn, each[1]) for each in (due, result))
            if taken > owed:
                detail = f"{playout.mover.name}'s Seat would get {owed}, but this move gets {taken}"
                raise Found(Fault.UNBOUND_REVEAL, f"{detail}; check it against a commitment", move)
    return len(hostile)


def _variations(playout: Playout, honest: Any, data: bytes, random: Random) -> Iterator[bytes]:
    codec = playout.rules.move
    yield codec.encode(codec.random(random))
    yield codec.encode(_with_one_change(codec.schema, honest, random))
    yield random.choice([data[:-1], data + b"\0"])
    if data:
        changed = bytearray(data)
        changed[random.randrange(len(data))] ^= 1 << random.randrange(8)
        yield bytes(changed)
    if playout.history:
        yield random.choice(playout.history[-4:]).inputs.move


def _with_one_change(schema: Schema, value: Any, random: Random) -> Any:
    if isinstance(schema, UnionSchema) and value is not None:
        schema = schema.variants[schema.tag_of(value) or 0]
    if isinstance(schema, RecordSchema) and schema.names:
        name = random.choice(schema.names)
        changed = _with_one_change(schema.fields[name], getattr(value, name), random)
        return replace(value, **{name: changed})
    return Codec[Any](schema, "field").random(random)
