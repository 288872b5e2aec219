"""Random games, written from a grammar that reaches every corner of the rules language."""

import linecache
import re
from collections.abc import Iterator
from random import Random
from typing import Any

from channelkit.rules import Game

_PROLOGUE = """
from enum import IntEnum
from typing import Annotated
from channelkit.rules import *

class Suit(IntEnum):
    LOW = -1
    MID = 0
    HIGH = 1

class Point(Record):
    x: Annotated[int, Range(-9, 300)]
    suit: Suit

    def spread(self, by):
        return abs(self.x - by) + self.suit

class Blank(Record):
    pass

class Move(Record):
    a: Annotated[int, Range(-6, 6)]
    b: Annotated[int, Range(0, 4)]
    c: Int16
    d: Annotated[int, Range(3, 70)]
    row: Annotated[Array[Annotated[int, Range(-3, 3)]], Size(5)]
    few: Annotated[Array[Annotated[int, Range(0, 5)]], MaxSize(4)]
    pair: tuple[Uint8, Annotated[int, Range(-2, 1)]]
    maybe: Annotated[int, Range(-2, 9)] | None
    point: Point
    points: Annotated[Array[Point], Size(3)]
    thing: Point | Blank | None
    word: Annotated[bytes, Size(4)]

Wide = Annotated[int, Range(-2**126, 2**126)]

class State(Record):
    numbers: tuple[Wide, Wide, Wide, Wide]
    arrays: Annotated[Array[Annotated[Array[Int64], MaxSize(12)]], Size(3)]
    maybe: Int64 | None
    thing: Point | Blank | None
    digest: Bytes32

TABLE = (3, -1, 4, 1, -5, 9, 2, 600)
PRICES = {-1: 7, 0: -2, 2: 300}
"""
_VARIABLES = "a, b, c, d, row, few, pair, maybe, point, points, thing, word"
_EPILOGUE = f"""
class Generated(Game[State, Move]):
    max_moves = 1000

    def start(self):
        return turn_of(Player.A, State((0, 0, 0, 0), ((), (), ()), None, None, bytes(32)))

    def play(self, state, move, player):
        {_VARIABLES} = move.{_VARIABLES.replace(", ", ", move.")}
        pile = list(few)
BODY
        digest = sha256(word, point.suit, int(point.x), [int(p.x) for p in points], int(pair[1]))
        arrays = (row[:12], few[:12], tuple(pile[:12]))
        return turn_of(player, State((a, b, c, d), arrays, maybe, thing, digest))
"""

# The choices up to the first "|" need no further depth.
_GRAMMAR = {
    "int": """a; b; c; d; a; b; <literal>; <literal>; point.x; pair[0]; pair[1]; len(few);
        row[b % 5]
        | (<int> + <int>); (<int> - <int>); (<small> * <int>); (<int> // <divisor>);
        (<int> % <divisor>); (<int> & <int>); (<int> ^ <int>); (<int> BAR <int>); (~<int>);
        (-<int>); (<int> << <index>); (<int> >> <index>); (<int> >> d * 3); (<small> ** 2);
        (3 ** (<index>)); abs(<int>); min(<int>, <int>); max(<int>, <int>, <int>); int(<bool>);
        (<int> if <bool> else <int>); (<int> or <int>); (<int> and <int>); sum(<array>);
        len(<array>); max(<array>, default=<int>); min(<row>); <row>[<index>]; <row>[-1];
        TABLE[<index>]; <array>.count(<small>); len(set(<array>)); <int>.bit_count();
        sum(<int> for a in <items> if <bool>); sum(a * e for a in <items> for e in <items>);
        max(<row>, key=lambda a: <small>); min([<int> for a in <row>]); <point>.spread(<int>);
        <point>.suit.value; <word>[<index> % 4]; int.from_bytes(<word>[1:], "little", signed=True);
        int.from_bytes(<word>); PRICES.get(<small>, <int>); divmod(<int>, <divisor>)[1];
        (<int> if maybe is None else maybe); (thing.x if isinstance(thing, Point) else <int>);
        <pair>[<index> % 2]; (*<array>, 1).index(1); <helper>; <helper>; (<int> + <bool>)""",
    "literal": "0; 1; 2; 3; 7; (-1); (-4); 128; 255; 256; (-129); 70000",
    "small": "a % 5; b % 3; 1; 2; (-1) | (<int> % 7 - 3); min(max(<int>, -2), 5)",
    "divisor": "3; (-2); 16; (d or 1) | (<int> or 5); (abs(<int>) + 1); <int>",
    "index": "0; 2; (b % 5); (abs(a) % 4) | (<int> % 5); (<int> & 3); min(abs(<int>), 5)",
    "bool": """(a < b); (a == 2); (b != 1); (c >= 0); (maybe is None); (thing is not None); (a > 0)
        | (<int> < <int>); (<int> <= <int>); (<small> == <small>); (<int> != <int>);
        (<int> > <int>); (-2 <= <int> < <int>); (not <bool>); (<bool> and <bool>);
        (<bool> or <bool>); (<bool> == <bool>); (<bool> ^ <bool>); bool(<int>); (not <array>);
        (<small> in <array>); (<int> not in (1, 2, 255)); (<int> in range(<small>, 4));
        (<array> == <array>); (<array> < <array>); (<row> >= <row>); (<pair> <= <pair>);
        (<word> < <word>); (<word> == <word>); (<point> == <point>); (<thing> == <thing>);
        (<maybe> == <small>); (maybe is not None and maybe > <small>); (<point> in points);
        any(<bool> for a in <items>); all(e < <int> for a in <items> for e in <items> if <bool>);
        (<point>.suit is Suit.LOW); (<bool> if <bool> else <bool>); all(<array>)""",
    "row": """row; TABLE[:5] | replaced(<row>, <index>, <int>); tuple(sorted(<row>));
        tuple(<int> for a in <row>); <row>[::-1]; (<int>, <int>, *<row>[2:]); filled(<int>, 5);
        tuple(sorted(<row>, key=lambda a: <small>, reverse=True)); (<row> if <bool> else <row>);
        tuple(a - b for a, b in zip(<row>, <row>, strict=True)); (<pair> + <row>[1:4])""",
    "array": """few; row; tuple(pile); pair | <row>; (<array> + <array>)[:6]; <array>[<index>:];
        <array>[:<index>]; <array>[-2:]; <array>[::2]; (*<array>[:3], <int>); tuple(<items>)[:6];
        tuple(sorted(<array>)); tuple(sorted(<array>, reverse=True)); tuple(<word>);
        tuple(<int> for a in <items> if <bool>); (<array> if <bool> else <array>);
        tuple(a + e for a in range(2) for e in <items>)[:7]; tuple(sorted(set(<array>)))""",
    "items": """few; row; range(3); range(b % 5); pair | range(11); <array>; reversed(<array>);
        range(<small>, <small>); range(<index>, -2, -2);
        [f + g for f, g in enumerate(<array>, 1)]""",
    "pair": """pair; (a, b) | (<int>, <int>); replaced(<pair>, <index> % 2, <int>);
        max(<pair>, <pair>)""",
    "maybe": "maybe; None; a | (<int> if <bool> else <maybe>); PRICES.get(<small>)",
    "point": """point; points[1] | Point(<small>, Suit(<int> % 3 - 1)); points[<index> % 3];
        replace(<point>, x=<int>); (<point> if <bool> else <point>);
        max(points, key=lambda p: p.x)""",
    "thing": "thing; None; Blank(); point | <point>; (<thing> if <bool> else <thing>)",
    "word": """word; b"\\0a\\xffz" | (<word>[2:] + <word>[:2]); sha256(<word>, <bool>)[3:7];
        (<int> % 2**32).to_bytes(4, "little"); <small>.to_bytes(4, signed=True); <word>[::-1];
        bytes(a % 256 for a in <row>[:4]); pack(<point>, Suit.MID);
        (<word> if <bool> else <word>)""",
    "number": "a; b; c; d",
    "simple": """| <number> = <int> % 201 - 100; <number> = min(max(<int>, -300), 70000);
        <number> += <small>; <number> -= <bool>; c += <small>;
        a, b = b, a; c, d = d, <small>;
        row = tuple(a % 50 - 9 for a in <row>); few = tuple(a % 300 for a in <array>[:5]);
        pair = (<small>, <int> % 999); maybe = <maybe>; point = <point>; thing = <thing>;
        word = <word>; points = replaced(points, <index> % 3, <point>); pile.sort();
        pile.append(<small>); pile = [a % 9 for a in <array>[:3]]; pile.reverse();
        pile += [<small>]; a, *_, b = row; require(<bool> or <bool> or <bool>)""",
}
_BLOCKS = [
    ["if <bool>:", "BLOCK"],
    ["if <bool>:", "BLOCK", "elif <bool>:", "BLOCK", "else:", "BLOCK"],
    ["if <bool>:", "BLOCK", "EXIT"],
    ["if <bool>:", "EXIT"],
    ["if len(pile) > 1:", " pile[0], pile[-1] = pile[-1], <small>", " pile[b % 2] += 1"],
    ["if 0 <= a < len(few):", " c = few[a]", "BLOCK"],
    ["for <number> in <items>:", "LOOP"],
    ["for c, d in enumerate(<items>):", "LOOP"],
    ["for point in points:", "LOOP"],
    [
        "match <small>:",
        " case 0 BAR 2:",
        " BLOCK",
        " case 1 if <bool>:",
        " BLOCK",
        " case a:",
        " BLOCK",
    ],
    ["match thing:", " case Point(1, _) BAR None:", " BLOCK", " case Point(x=c):", " BLOCK"],
    ["match <small>, <bool>:", " case (1, True):", " BLOCK", " case (b, False):", " BLOCK"],
]


def _choices(text: str) -> list[str]:
    return [choice.strip() for choice in text.split(";") if choice.strip()]


_LEAVES = {name: _choices(text.partition("|")[0]) for name, text in _GRAMMAR.items()}
_BRANCHES = {name: _choices(text.partition("|")[2]) for name, text in _GRAMMAR.items()}


class _Writer:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.helpers = 0

    def expand(self, text: str, depth: int) -> str:
        return re.sub(r"<(\w+)>", lambda match: self.pick(match[1], depth), text)

    def pick(self, name: str, depth: int) -> str:
        if name == "helper":
            if not self.helpers:
                return "(d)"
            arguments = self.expand(_VARIABLES.replace("a, b", "<int>, <small>"), depth - 1)
            return f"helper{self.random.randrange(self.helpers)}({arguments})"
        deeper = _BRANCHES[name] and (not _LEAVES[name] or self.random.random() < 0.4 * depth)
        text = self.expand(self.random.choice((_BRANCHES if deeper else _LEAVES)[name]), depth - 1)
        return f"({text})" if name in ("int", "small") else text

    def block(self, count: int, depth: int, exits: list[str]) -> Iterator[str]:
        for _ in range(count):
            if not depth or self.random.random() < 0.55:
                yield self.expand("<simple>", 4)
                continue
            for line in self.random.choice(_BLOCKS):
                indent = " " * (1 + line.startswith(" "))
                if line.strip() in ("BLOCK", "LOOP"):
                    inner = [*exits, "break", "continue"] if line == "LOOP" else exits
                    lines = self.block(self.random.randint(1, 2), depth - 1, inner)
                    yield from (indent + each for each in lines)
                else:
                    chosen = f" {self.random.choice(exits)}" if line == "EXIT" else line
                    yield self.expand(chosen, 2)

    def helper(self) -> str:
        lines = ["pile = list(few)", *self.block(2, 2, ["return <int>"])]
        lines.append(self.expand("return <int>", 2))
        self.helpers += 1
        return f"\ndef helper{self.helpers - 1}({_VARIABLES}):\n " + "\n ".join(lines) + "\n"

    def game(self, statements: int) -> str:
        helpers = "".join(self.helper() for _ in range(self.random.randrange(3)))
        body = [*self.block(statements, 2, ["pass"]), self.expand("c, d = <int>, <int>", 3)]
        play = _EPILOGUE.replace("BODY", "\n".join(" " * 8 + line for line in body))
        return (_PROLOGUE + helpers + play).replace("BAR", "|")


def generated_game(seed: int, statements: int = 3) -> type[Game[Any, Any]]:
    """`inspect.getsource(game.play)` shows what was written."""
    source, file = _Writer(seed).game(statements), f"<generated game {seed}.{statements}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    scope: dict[str, Any] = {"__name__": "generated"}
    exec(compile(source, file, "exec"), scope)
    game: type[Game[Any, Any]] = scope["Generated"]
    return game
