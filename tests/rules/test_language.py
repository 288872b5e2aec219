from itertools import product
from random import Random

import pytest

from channelkit.compiler import compile_game
from channelkit.rules import OVER, Context, IllegalMove, NoTerms
from channelkit.testing.programs.sampler import Sampler
from tests.rules.harness import agreed, answer, load, rules_for

RANGES = [(-9, 9), (-7, -2), (3, 11), (0, 1)]


@pytest.mark.parametrize(
    "operator", ["+", "-", "*", "//", "%", "&", "|", "^", "<<", ">>", "<", "=="]
)
def test_operators_are_pythons_for_every_sign(operator):
    for left, right in product(RANGES, repeat=2):
        rules = rules_for(f"a: Int{left}; b: Int{right}", f"return a {operator} b")
        for move in rules.move.values():
            agreed(rules, bytes(17), rules.move.encode(move), interpreted=move.a % 3 == 0)


@pytest.mark.parametrize(
    ("expression", "a", "b", "expected"),
    [
        ("a & ~b", 2**128 - 1, 2**127, 2**127 - 1),
        ("a ^ b", 2**128 - 1, 1, 2**128 - 2),
        ("a >> b", 2**128 - 1, 127, 1),
        ("a >> b", 2**128 - 1, 2**100, 0),
        ("a // b", 2**128 - 1, 0, IllegalMove),
        ("a - b if a >= b else 0", 2**128 - 1, 2**127, 2**127 - 1),
        ("a - min(a, b)", 5, 2**128 - 1, 0),
        ("(a >> 64) * (b >> 64)", 2**128 - 1, 2**128 - 1, (2**64 - 1) ** 2),
        ("a.bit_count() + b.bit_count()", 2**128 - 1, 5, 130),
        ("int.from_bytes(a.to_bytes(32, 'little')[:16])", 1, 0, 2**120),
    ],
)
def test_whole_words(expression, a, b, expected):
    rules = rules_for("a: Uint128; b: Uint128", f"return {expression}", "Uint128")
    assert answer(rules, a, b) == expected


def test_a_value_is_checked_where_it_is_stored_and_not_before():
    rules = rules_for("a: Uint8", "return Move(a + 1000).a - 999", "Uint8")
    assert [answer(rules, a) for a in (0, 254, 255)] == [1, 255, IllegalMove]


def test_a_bad_index_is_illegal():
    rules = rules_for("xs: Few(Uint8, 4); at: Int8", "require(at >= 0)\nreturn xs[at] + xs[-2]")
    assert answer(rules, (5, 6, 7), 2) == 13
    for xs, at in [((5, 6, 7), 3), ((5, 6, 7), -1), ((5,), 0), ((), 0)]:
        assert answer(rules, xs, at) is IllegalMove
    replacing = rules_for("at: Int8", "return replaced((1, 2, 3), at, 9)[2]")
    assert [answer(replacing, at) for at in (-1, 2, 3)] == [IllegalMove, 9, IllegalMove]


SNIPPETS = {
    "counting in a list": """
        counts = [0] * 6
        for x in xs:
            counts[x] += 1
        return max((count, value) for value, count in enumerate(counts))[1]
    """,
    "a countdown that the leap would overshoot": """
        left = 5
        for i in range(40):
            if left > 0 and i % (9 * n + 1) == 0:
                left -= 1
        return (3, 1, 4, 1, 5, 9)[left]
    """,
    "runs with resets in nested loops": """
        run = best = total = 0
        for i in range(30):
            for j in range(12):
                run = 0 if (i * j + n) % 7 == 0 else run + 1
                total -= j - 4
                best = max(best, run)
        return best * 100_000 + total
    """,
    "sixteen bytes fill a word exactly": """
        value = 0
        for byte in sha256(n)[:16]:
            value = value * 256 + byte
        return value % 1009
    """,
    "closures see their own scope": """
        def scaled(x):
            return x * n
        return sum(scaled(n) for n in xs) + (lambda y: y + n)(1)
    """,
    "a strict zip fails only at its end": """
        for a, b in zip(xs, range(n), strict=True):
            if a == 2:
                return b
        return -1
    """,
    "an optional best": """
        best = None
        for x in xs:
            if x != n and (best is None or x > best):
                best = x
        return best
    """,
    "next stops early": "return next((x + y for x in xs for y in range(n) if 6 // x > y), -1)",
    "for and else": """
        for i in range(3):
            for j in range(4):
                if i * j == n + len(xs):
                    break
            else:
                continue
            break
        else:
            return -i
        return i * 10 + j
    """,
    "a search that may find nothing": """
        for x in xs:
            if x > n:
                found = x, n
                break
        else:
            found = 0, 0
        return sum(found)
    """,
    "variables outlive their loop": """
        a = 1
        for i in range(n + 1):
            before = a
            a += 2
            if i == len(xs):
                break
        return before * 100 + a * 10 + i
    """,
    "a grid of lists": """
        grid = [[0] * 3 for _ in range(3)]
        for x in xs:
            grid[x % 3][n % 3] += x
        return sum(grid[1]) + grid[2][-1] * 100
    """,
    "a hand of cards": """
        hand = [*xs, 3]
        hand.remove(n)
        hand.insert(n, 9)
        top = hand.pop()
        hand.pop(0)
        return top + 10 * sum(at * card for at, card in enumerate(hand))
    """,
    "a helper's new list is the caller's own": """
        cards = upto(len(xs))
        for at in upto(len(cards)):
            cards[at] += n
        return sum(cards)
    """,
    "more built-ins": "return (n - sum(xs)).bit_length() + pow(n, 3) + max(TABLE.keys())",
    "map": "return sum(map(cached, xs)) + any(map(lambda x: 6 // x == n, xs))",
    "an optional number as a condition": "return TABLE.get(n) or (n - 3 if xs else None) or 9",
    "any stops at the first": "return any(6 // x == n for x in xs)",
    "messages with values": """
        require(n != 3, f"{('one', 'two', 'three')[len(xs)]} is " + "wrong")
        assert xs, "empty"
        return n
    """,
    "tables": "return sum(key * value for key, value in TABLE.items()) + TABLE[n] + (n in ODD)",
    "ties keep their order": "return pack(*sorted((*xs, 0, 5, 1)[:3], key=lambda x: x % 2))[7]",
    "defaults, keywords and stars": "return weigh(n, *(1, 2), by=3) + weigh(n) + cached(n)",
    "enum methods": "return Suit(n % 2).flipped.score(n) + len(Suit) + sum(suit for suit in Suit)",
    "a field of several kinds": "return (Left(n) if xs else Right(n + 1, True)).size",
}
HELPERS = """
    TABLE = {0: 5, 1: -2, 2: 700, 4: 1}
    ODD = frozenset(range(1, 40, 2))
    def weigh(first, *others, by=2):
        return (first + sum(others)) * by
    def upto(n):
        numbers = []
        for number in range(n):
            numbers.append(number)
        return numbers
    @functools.cache
    def cached(x):
        return x * x
    class Suit(IntEnum):
        RED = 0
        BLACK = 1
        @property
        def flipped(self):
            return Suit(1 - self)
        def score(self, n):
            return n if self is Suit.RED else -n
    class Left(Record):
        size: Uint8
    class Right(Record):
        size: Uint8
        flag: bool = False
"""


@pytest.mark.parametrize("name", SNIPPETS)
def test_snippets_run_alike_everywhere(name):
    rules = rules_for("xs: Few(Int(0, 5), 4); n: Int(0, 4)", SNIPPETS[name], helpers=HELPERS)
    random = Random(0)
    moves = [rules.move.encode(rules.move.random(random)) for _ in range(60)]
    results = {agreed(rules, bytes(17), move, at < 5) for at, move in enumerate(moves)}
    assert len(results - {None}) > 1


ENDINGS = """
    class State(Record):
        pass
    class Move(Record):
        kind: Uint8
        share: Int16
    class Endings(Game[State, Move]):
        max_moves = 3
        def start(self):
            return turn_of(Player.B, State(), timeout_share=1)
        def play(self, state, move, player):
            match move.kind:
                case 0: return won_by(player, state)
                case 1: return drawn(state)
                case 2: return split(player, move.share, state)
                case 3: return turn_of(player.other, state, timeout_share=move.share)
            return turn_of(player, state)
        def at_limit(self, state):
            return split(Player.A, 7, state)
"""


@pytest.mark.parametrize(
    ("move_number", "mover", "kind", "share", "expected"),
    [
        (0, 0, 0, 0, (OVER, 30)),
        (0, 1, 0, 0, (OVER, 0)),
        (0, 1, 1, 0, (OVER, 10)),
        (0, 1, 2, 4, (OVER, 26)),
        (0, 0, 2, 30, (OVER, 30)),
        (0, 0, 2, 31, None),
        (0, 1, 2, -1, None),
        (0, 0, 3, 4, (1, 26)),
        (0, 1, 3, 4, (0, 4)),
        (1, 1, 4, 0, (1, 30)),
        (2, 0, 4, 0, (OVER, 7)),
        (2, 0, 0, 0, (OVER, 30)),
        (3, 0, 0, 0, None),
    ],
)
def test_how_the_pot_is_shared(move_number, mover, kind, share, expected):
    scope = load(ENDINGS)
    rules = compile_game(scope["Endings"])
    assert rules.start(Context(bytes(32), 0, (10, 20), NoTerms())) == (1, 29, b"")
    move = rules.move.encode(scope["Move"](kind, share))
    for run in (rules.run_source, rules.program.run):
        inputs = (bytes(32), 0, 10, 20, b"", move_number, mover, b"", move)
        if expected:
            assert run(*inputs) == (*expected, b"")
            assert type(run(*inputs)[0]) is int
        else:
            with pytest.raises(IllegalMove):
                run(*inputs)


@pytest.mark.parametrize(
    "body", ["assert a", "{0}[a]", "(1, 2).index(a)", "Player(a - 1)", "(a - 1).to_bytes(1)"]
)
def test_every_failure_of_the_source_is_an_illegal_move(body):
    rules = rules_for("a: Uint8", f"{body.format('TABLE')}\nreturn 0", helpers="TABLE = {1: 1}")
    game = rules.bind(Context(bytes(32), 0, (1, 1), NoTerms()))
    moves = map(rules.move.schema.cls, (0, 1))
    assert [rules.allows(game, game.start().state, move, 0) for move in moves] == [False, True]


def test_a_refusal_has_the_rules_own_message():
    rules = rules_for("a: Uint8", "require(a < 5, f'{a} is too many')\nreturn a * 100", "Uint8")
    inputs = (bytes(32), 0, 1, 1, b"", 0, 0, bytes(2))
    with pytest.raises(IllegalMove, match="9 is too many"):
        rules.program.run(*inputs, b"\x09")
    with pytest.raises(IllegalMove, match=r"state\.value must be .* 0 to 255, not 300"):
        rules.program.run(*inputs, b"\x03")


def test_the_id_depends_on_the_rules_alone():
    first = rules_for("a: Uint8", "total = a * 3\nrequire(total < 99, 'big')\nreturn total")
    body = '"""Documented."""\nx: int = b * 3  # renamed\nrequire(x < 99, "large")\nreturn x'
    assert rules_for("b: Uint8", body, helpers="def unused(): open('x')").program == first.program
    assert rules_for("b: Uint8", body.replace("99", "98")).program.id != first.program.id


def test_the_id_is_the_same_on_every_python():
    """A change here changes every game's id, so players must upgrade together."""
    assert compile_game(Sampler).program.id.hex()[:16] == "305bbd7c66a826e6"


def test_a_slip_in_a_message_still_refuses_the_move():
    rules = rules_for("a: Uint8", "if a: raise IllegalMove(f'{None:d}')\nreturn 0")
    with pytest.raises(IllegalMove, match="the rules refuse"):
        rules.program.run(bytes(32), 0, 1, 1, b"", 0, 0, bytes(17), b"\1")
