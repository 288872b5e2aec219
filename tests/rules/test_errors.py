import pytest

from channelkit import load_game
from channelkit.compiler import CompileError, compile_game
from channelkit.errors import RulesError
from channelkit.rules import Context, NoTerms
from tests.rules.harness import rules_for

# The last line of each body is the one at fault.
REFUSED = {
    "while a: pass": "for _ in range",
    "return a / 2": "write //",
    "return a * 1.5": "whole numbers only",
    "return xs[a - 1]": "require(index >= 0)",
    "return 1 << a": "bound its parts first",
    "return int.from_bytes(sha256(a))": "data[:16]",
    "return random.randint(1, 6)": "leave randomness",
    "return math.isqrt(a)": "a helper of your own",
    "print(a)": "rules cannot call print",
    "return hashlib.sha256(b'').digest()": "imported from channelkit.rules",
    "return subject(a, xs, maybe)": "use a `for` loop",
    "return maybe + 1": "`is not None`",
    "rows = [[1], [2]]\nrows[0].append(a)": "one flat list",
    "rows = [[0]] * 2\nrows[0][0] = a": "[list(row) for row in rows]",
    "rows = [[1], [2]]\nrow = rows[0]\nrows[0][0] = a": "may be shared",
    "rows = [[1], [2]]\nrow = [3]\nrows[0] = row\nrows[0][0] = a": "may be shared",
    "rows = [[1, 2]]\nfor x in rows[0]: rows[0][1] = x": "a loop is going through",
    "ys = [1]\nget = lambda: ys\nzs = get()\nys[0] = a": "may be shared",
    "ys = [1]\ncount = ys.count\nys[0] = a": "may be shared",
    "ys = [1, 2]\nfor y in (lambda zs: zs)(ys): ys[1] = y": "a loop is going through it",
    "ys = [1, 2]\nfor y in ys or [3, 4]: ys[1] = y": "a loop is going through it",
    "return [lambda: x for x in range(2)][0]()": "pass it as an argument",
    "for x in xs: pass\nreturn x": "give it one before",
    "for i in range(3):\n    if i == a: break\n    y = i\nreturn y": "give it one before",
    "return isinstance(a > 1 or a, bool)": "tells Records apart",
    "return isinstance(frozenset(xs), frozenset)": "tells Records apart",
    "return type(a) is int": "write isinstance",
    "seen = set()": "fill a list",
    "require(a < 9, f'{maybe:d}')": "a plain format",
    "require(a < 9, f'{a:{9 // a}}')": "a plain format",
    "require(a < 9, 'not ' + a)": "write an f-string",
    "return next(xs)": "a generator and a default",
    "return lenght(xs)": "is not defined",
    "total = 1\nreturn totl": "did you mean total?",
    "return Move(a, xs, maybe).mabye": "did you mean maybe?",
    "return Move(a)": "missing a required argument",
    "return replace(Move(a, xs, maybe), b=1)": "choose from: a, xs, maybe",
    "if a: b = 1\nreturn b": "give it one before",
    "b = 1\nif a: b = b'x'\nreturn b": "mixes 1 bytes with int",
    "xs[0] = 1": "replaced(array, index, item)",
    "ys = list(xs)\nzs = ys\nys[0] = 1": "may be shared",
    "ys = list(xs)\nrows = [ys, ys]\nys.append(1)": "may be shared",
    "ys = list(xs)\nfor y in ys: ys.append(y)": "a loop is going through it",
    "ys = list(xs)\nreturn ys.pop()": "card = cards.pop()",
    "ys = list(xs)\nreturn ys == xs": "mixes a list with a tuple",
    "m = Move(a, xs, maybe)\nm.a = 1": "replace(state, a=...)",
    "for x in set(xs): pass": "sorted(...)",
    "ys = (x for x in xs)": "write [...]",
    "pairs = zip(xs, xs)": "wrap it in tuple",
    "return {a: 1}[a]": "constant of the module",
    "return filled(0, a)[0]": "use a constant",
    "for i in range(a * 1000): pass": "bound it first",
    "return sha256(xs)[0]": "put it in a Record",
    "return sha256(a)[a : a + 4][0]": "bytes have a fixed size",
    "return a is 300": "write ==",
    "return 'a' == 'b'": "use an IntEnum",
    "raise ValueError": "raise IllegalMove",
    "return super().play()": "name the base class",
    "import os": "top of the module",
    "return (b := a)": "a line of its own",
    "first, second = 1, 2, a": "must have 2 items",
}


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("body", REFUSED)
def test_a_refusal_shows_the_line_and_the_way_out(body):
    with pytest.raises(CompileError) as caught:
        rules_for("a: Uint8; xs: Few(Uint8, 4); maybe: Uint8 | None", body)
    first, line, *rest = str(caught.value).splitlines()
    assert first.startswith(f"{caught.value.file}:{caught.value.line}: ")
    assert REFUSED[body] in first
    assert line.strip() == body.splitlines()[-1]
    assert rest[-1].startswith("  called from")


GAME = """\
from enum import Enum; from typing import Annotated
from channelkit.rules import *

Colour = Enum("Colour", "RED GREEN")

class State(Record):
    count: Uint8

class Move(Record):
    step: Uint8

class Count(Game[State, Move]):
    max_moves = 9

    def start(self):
        return turn_of(Player.A, State(0))

    def play(self, state, move, player):
        return turn_of(player, State(move.step))
"""


@pytest.mark.parametrize(
    ("old", "new", "line", "advice"),
    [
        ("count: Uint8", "count: int", 7, "State.count: an int needs a range"),
        ("step: Uint8", "step: str", 10, "str has no encoding"),
        ("step: Uint8", "step: Array[bool]", 10, "needs a size"),
        ("step: Uint8", "step: Annotated[list[bool], Size(2)]", 10, "a stored list is an Array"),
        ("Move(Record)", "Move", 12, "write class Move(Record)"),
        ("step: Uint8", "step: bytes", 10, "bytes need a size"),
        ("step: Uint8", "step: Colour", 10, "class Colour(IntEnum)"),
        ("step: Uint8", "step: Uint8 | bool", 10, "its own Record"),
        ("count: Uint8", "count: 'State'", 7, "contains itself"),
        ("Game[State, Move]", "Game", 12, "class Count(Game[State, Move])"),
        ("max_moves = 9", "pass", 12, "set `max_moves = 100`"),
        ("max_moves = 9", "max_moves = 9; terms: Uint8", 13, "terms must be a Record"),
        ("max_moves = 9", "def __init__(self, context): pass", 12, "use a @property"),
        ("step: Uint8", "step: Uint8; __eq__ = lambda a, b: True", 9, "use a named method"),
        ("def start", "def begin", 12, "two methods"),
        ("State(move.step)", "State(b'x')", 18, "State.count must be int"),
        ("State(move.step)", "move", 18, "the state must be State"),
        ("return turn_of(player, State(move.step))", "return state", 18, "return turn_of("),
        ("return turn_of(player,", "if move.step: return turn_of(player,", 18, "without a result"),
    ],
)
def test_a_bad_declaration_is_located(tmp_path, old, new, line, advice):
    path = tmp_path / "count.py"
    path.write_text(GAME.replace(old, new))
    with pytest.raises(CompileError) as caught:
        compile_game(load_game(path))
    assert str(caught.value).startswith(f"{path}:{line}: ")
    assert advice in caught.value.advice


@pytest.mark.parametrize(
    ("first", "message"),
    [
        ("State(0)", r"must return turn_of\(player, state\)"),
        ("turn_of(State(0), Player.A)", r"must return turn_of\(player, state\)"),
        ("turn_of(Player.A, State(zero))", r"NameError.*zero.* at count\.py:16"),
    ],
)
def test_a_slip_in_start_is_explained(tmp_path, first, message):
    path = tmp_path / "count.py"
    path.write_text(GAME.replace("turn_of(Player.A, State(0))", first))
    with pytest.raises(RulesError, match=message):
        compile_game(load_game(path)).start(Context(bytes(32), 0, (1, 1), NoTerms()))
