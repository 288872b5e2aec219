"""What decodes has one encoding, and the interpreter and generated Python agree on it."""

from contextlib import suppress
from random import Random

from channelkit.compiler import compile_game
from channelkit.errors import IllegalMove
from channelkit.program import Program, interpret
from channelkit.program.interpreter import Fault
from channelkit.testing.programs import assembled, sampler
from channelkit.testing.programs.generated import generated_game
from tests.fuzz.decoder import Decoder, in_bytes

MOST_STEPS = 20_000
"""A valid program may run for as long as it likes; each backend sets its own price on that."""


def outcome(run, *inputs):
    try:
        return run(*inputs)
    except Fault:
        raise
    except IllegalMove:
        return None


def program(moves, code):
    decoded = Program.decode(code)
    assert decoded.code == code
    run = decoded.run
    if decoded.worst_case() > MOST_STEPS:
        return
    terms, state = bytes(decoded.max_terms_size), bytes(decoded.max_state_size)
    for move in moves:
        inputs = (bytes(32), 7, 100, 250, terms, 0, 0, state, move)
        with suppress(Fault):  # after a broken promise, generated Python may do anything
            expected = outcome(interpret, decoded, *inputs)
            assert outcome(run, *inputs) == expected


def one_number(code, random):
    """Most damage shifts all that follows. This changes one operand, and keeps the rest."""
    if not code or random.random() < 0.2:
        return in_bytes(code, random)
    at = random.randrange(len(code))
    return code[:at] + bytes([(code[at] + random.randint(-3, 3)) % 256]) + code[at + 1 :]


def decoders():
    codes, scenes, random = [], [], Random(0)
    for build in (assembled.arithmetic, assembled.text, assembled.hashes, assembled.control):
        built, moves = build()
        codes.append(built.code)
        scenes.append([move for _, move in moves][:4])
    for rules in map(compile_game, (sampler.Sampler, generated_game(5), generated_game(21))):
        codes.append(rules.program.code)
        scenes.append([rules.move.encode(rules.move.random(random)) for _ in range(4)])
    return [Decoder("program", program, codes, one_number, scenes)]
