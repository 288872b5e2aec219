"""Games made from a few lines of source, and the three ways to run a move."""

import linecache
import textwrap
from itertools import count

from channelkit.compiler import compile_game
from channelkit.program import interpret
from channelkit.program.interpreter import Fault
from channelkit.rules import IllegalMove

HEADER = """\
import functools, hashlib, math, random
from enum import Enum, IntEnum
from typing import Annotated
from channelkit.rules import *
def Int(low, high): return Annotated[int, Range(low, high)]
def Row(item, size): return Annotated[Array[item], Size(size)]
def Few(item, size): return Annotated[Array[item], MaxSize(size)]
"""
_files = count()


def load(source):
    source, file = HEADER + textwrap.dedent(source), f"<rules {next(_files)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    scope = {"__name__": file}
    exec(compile(source, file, "exec"), scope)
    return scope


def rules_for(parameters, body, result="Int(-2**126, 2**126)", helpers=""):
    """A game whose move holds `parameters` and whose next state is what `body` returns."""
    names = [parameter.partition(":")[0].strip() for parameter in parameters.split(";")]
    lines = [
        textwrap.dedent(helpers),
        f"class Move(Record): {parameters}",
        f"class State(Record): value: {result} | None",
        f"def subject({', '.join(names)}):",
        textwrap.indent(textwrap.dedent(body), "    "),
        "class Sample(Game[State, Move]):",
        "    max_moves = 9",
        "    def start(self): return turn_of(Player.A, State(None))",
        "    def play(self, state, move, player):",
        f"        return turn_of(player, State(subject(move.{', move.'.join(names)})))",
    ]
    return compile_game(load("\n".join(lines))["Sample"])


def outcome(run, *inputs):
    try:
        return run(*inputs)
    except Fault:
        raise
    except IllegalMove:
        return None


def agreed(rules, state, move, interpreted=True):
    """The result on which the source, the generated Python and the interpreter all agree."""
    inputs = (bytes(32), 0, 5, 5, b"", 0, 0, state, move)
    expected = outcome(rules.run_source, *inputs)
    assert outcome(rules.program.run, *inputs) == expected, move.hex()
    if interpreted:
        assert outcome(interpret, rules.program, *inputs) == expected, move.hex()
    return expected


def answer(rules, *fields):
    """What the body returns for one move, or IllegalMove."""
    move = rules.move.encode(rules.move.schema.cls(*fields))
    result = agreed(rules, bytes(rules.state.max_size), move)
    return rules.state.decode(result[2]).value if result else IllegalMove
