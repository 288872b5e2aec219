"""Test vectors that hold every executor of the portable program to the same answers."""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from random import Random
from typing import NamedTuple

from channelkit.compiler import compile_game
from channelkit.errors import IllegalMove
from channelkit.kit.playout import Inputs, Setup, deals_of, random_playout
from channelkit.plugins import load_game
from channelkit.program import Program, Result, interpret
from channelkit.program.interpreter import Fault
from channelkit.testing.programs import assembled, sampler
from channelkit.testing.programs.generated import generated_game

U32, U64 = 2**32 - 1, 2**64 - 1


BLANK = Inputs(bytes(range(128, 160)), 7, 100, 250, b"", 0, 0, b"", b"")
GENERATED_SEEDS = (5, 21, 34)
GAMES = {"duel": {"health": 1, "size": 3}, "calpoker": {}, "spacepoker": {}, "krunk": {}}
MOVES_OF_A_GAME = 7  # the first three and the last four


class Case(NamedTuple):
    name: str
    inputs: Inputs
    expected: Result | None  # None if the move is illegal


class Vector(NamedTuple):
    name: str
    program: Program
    cases: tuple[Case, ...]


@cache
def vectors() -> tuple[Vector, ...]:
    """Always the same. An executor without Groth16 skips the programs whose `builtins` have it."""
    return (*_instructions(), *_proofs(), _sampler(), *_generated(), *_games())


def to_json(chosen: Iterable[Vector]) -> str:
    """Bytes become hex. Numbers become decimal text, since JSON readers round large ones."""

    def plain(value: int | bytes) -> str:
        return value.hex() if isinstance(value, bytes) else str(value)

    def entry(case: Case) -> dict[str, object]:
        inputs = {name: plain(value) for name, value in case.inputs._asdict().items()}
        expected = case.expected and [plain(value) for value in case.expected]
        return {"name": case.name, "inputs": inputs, "expected": expected}

    return json.dumps(
        [
            {"name": name, "code": program.code.hex(), "cases": list(map(entry, cases))}
            for name, program, cases in chosen
        ]
    )


def _vector(name: str, program: Program, inputs: Iterable[tuple[str, Inputs]]) -> Vector:
    def answer(given: Inputs) -> Result | None:
        try:
            return interpret(program, *given)
        except Fault:  # executors need not agree on these, so no vector may have one
            raise
        except IllegalMove:
            return None

    return Vector(
        name, program, tuple(Case(label, given, answer(given)) for label, given in inputs)
    )


def _instructions() -> Iterator[Vector]:
    for build in (assembled.arithmetic, assembled.text, assembled.hashes, assembled.control):
        program, moves = build()
        state = Random(0).randbytes(program.max_state_size)
        inputs = ((name, BLANK._replace(state=state, move=move)) for name, move in moves)
        yield _vector(build.__name__, program, inputs)


def _proofs() -> Iterator[Vector]:
    from channelkit.testing.proof_vectors import proof_vectors

    cases = sorted(proof_vectors(), key=lambda case: case.key)
    for (key, count), group in groupby(cases, key=lambda case: (case.key, len(case.inputs))):
        inputs = (
            (case.name, BLANK._replace(move=case.proof + b"".join(case.inputs))) for case in group
        )
        yield _vector(f"groth16-{count}", assembled.proof_check(key, count), inputs)


def _sampler() -> Vector:
    rules = compile_game(sampler.Sampler)
    terms, state, move = rules.terms.encode, rules.state.encode, rules.move.encode
    rest = BLANK._replace(terms=terms(sampler.Terms()), state=state(sampler.State()), move=b"\0")
    points = sampler.Point(-100, None), sampler.Point(99, sampler.Colour.BLUE)
    add = rest._replace(move=move(sampler.Add(points, again=True)))

    def with_byte(at: int, byte: int) -> Inputs:
        return add._replace(move=add.move[:at] + bytes([byte]) + add.move[at + 1 :])

    def claim(share: int) -> Inputs:
        return rest._replace(move=move(sampler.Claim(share)), mover=1)

    cases = {
        "every input is read": rest,
        "the largest numbers": rest._replace(number=U32, stake_a=U64 - 1, stake_b=1, mover=1),
        "zeros": rest._replace(channel=bytes(32), number=0, stake_a=0, stake_b=0),
        "the last move": rest._replace(move_number=U32 - 1),
        "past the last move": rest._replace(move_number=U32),
        "short terms": rest._replace(terms=rest.terms[:-1]),
        "long terms": rest._replace(terms=rest.terms + b"\0"),
        "a short state": rest._replace(state=rest.state[:-1]),
        "a long state": rest._replace(state=rest.state + b"\0"),
        "no move": rest._replace(move=b""),
        "a padded move": rest._replace(move=b"\0\0"),
        "no such kind": rest._replace(move=b"\3"),
        "negative numbers": add,
        "division by zero": add._replace(terms=terms(sampler.Terms(divisor=0))),
        "overflow": add._replace(state=state(sampler.State(total=2**15 - 1))),
        "a full array": add._replace(state=state(sampler.State(points=(*points, points[0])))),
        "an array that is too long": with_byte(1, 4),
        "a number out of range": with_byte(2, 201),
        "a refusal": with_byte(2, 100),
        "None with a payload": with_byte(4, 1),
        "no such enum member": with_byte(7, 0),
        "an unused item that is not zeros": with_byte(8, 1),
        "a bool of 2": with_byte(11, 2),
        "a draw": claim(0),
        "the whole pot": claim(350),
        "more than the pot": claim(351),
        "the largest share": claim(1)._replace(stake_a=0, stake_b=U64),
    }
    random = Random(2)
    for count in range(4):
        drawn = move(sampler.Add(rules.state.random(random).points[:3], again=False))
        cases[f"random points {count}"] = add._replace(move=drawn, mover=count % 2)
    return _vector("sampler", rules.program, cases.items())


def _generated() -> Iterator[Vector]:
    for seed in GENERATED_SEEDS:
        rules, random = compile_game(generated_game(seed)), Random(seed)
        start = BLANK._replace(state=rules.state.encode(rules.state.random(random)))
        moves = [rules.move.encode(rules.move.random(random)) for _ in range(5)]
        inputs = ((f"move {at}", start._replace(move=move)) for at, move in enumerate(moves))
        yield _vector(f"generated-{seed}", rules.program, inputs)


def _games() -> Iterator[Vector]:
    """Battleship is left out, because its proofs differ each time."""
    for name, terms in GAMES.items():
        rules = compile_game(load_game(name))
        deal = deals_of(rules, rules.parse_terms(terms), 100)[0]
        matches = ([*random_playout(Setup(rules, deal, seed), 40)][-1] for seed in range(8))
        history = max((each.history for each in matches if each.over), key=len)
        moves = [played.inputs for played in history[:3] + history[3:][3 - MOVES_OF_A_GAME :]]
        cases = [(f"move {inputs.move_number}", inputs) for inputs in moves]
        last = moves[-1]
        changed = (
            last.move[:2] + bytes([last.move[2] ^ 1]) + last.move[3:] if last.move[2:] else b"\xff"
        )
        cases.append(("the last move with a bit changed", last._replace(move=changed)))
        cases.append(("the first move again", last._replace(move=moves[0].move)))
        yield _vector(name, rules.program, cases)
