"""A value has one encoding. Source, interpreter and generated Python agree on any move."""

from functools import partial
from random import Random

from channelkit.compiler import compile_game
from channelkit.errors import UsageError
from channelkit.kit.playout import Setup, deals_of, random_playout
from channelkit.play.dealing import Deal
from channelkit.plugins import load_game
from channelkit.program import interpret
from channelkit.testing.programs.sampler import Sampler
from channelkit_backends.local import LocalBackend
from tests.fuzz.decoder import Decoder, in_text, no_refusal
from tests.fuzz.targets.programs import outcome

GAMES = ("duel", "calpoker", "spacepoker", "krunk", "battleship")
SLOW_TO_PLAY = "battleship"


def value(codec, data):
    decoded = codec.decode(data)
    with no_refusal():
        assert codec.encode(decoded) == data
        codec.to_json(decoded)


def move(scene, data):
    rules, inputs = scene
    inputs = inputs._replace(move=data)
    expected = outcome(partial(interpret, rules.program), *inputs)
    assert outcome(rules.run_source, *inputs) == expected == outcome(rules.program.run, *inputs)


def term(scene, data):
    rules, name = scene
    text = data.decode(errors="surrogateescape")
    if rules.game.read_term.__func__ is not Sampler.read_term.__func__ and set(text) & set("/~"):
        raise UsageError("this game may take a term for a path, and the machine is not on trial")
    terms = rules.parse_terms({name: text})
    with no_refusal():
        assert rules.terms.decode(rules.terms.encode(terms)) == terms
    if rules.game is not Sampler:
        Deal(LocalBackend, rules.game, 100, terms)


def decoders():
    games = [compile_game(game) for game in (*map(load_game, GAMES), Sampler)]
    random, positions, names, typed = Random(0), [], [], []
    codecs = [codec for rules in games for codec in (rules.terms, rules.state, rules.move)]
    values = [codec.encode(codec.random(random)) for codec in codecs]
    for rules in games:
        terms = rules.parse_terms({})
        for name, default in rules.terms.to_json(terms).items():
            names.append((rules, name))
            typed.append(str(default).strip("[]").encode())
        if rules.game.name in GAMES and rules.game.name != SLOW_TO_PLAY:
            *_, match = random_playout(Setup(rules, deals_of(rules, terms, 100)[0], 1), 12)
            positions += [(rules, played.inputs) for played in match.history]
    return [
        Decoder("value", value, values, scenes=codecs),
        Decoder("move", move, [inputs.move for _, inputs in positions], scenes=positions),
        Decoder("term", term, typed, in_text, names),
    ]
