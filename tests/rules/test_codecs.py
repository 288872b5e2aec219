from enum import IntEnum
from random import Random
from typing import Annotated

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from channelkit.compiler import compile_game
from channelkit.errors import UnknownName
from channelkit.rules import (
    Array,
    Game,
    IllegalMove,
    Int16,
    MaxSize,
    Player,
    Range,
    Record,
    Size,
    UsageError,
    codec_of,
    drawn,
    pack,
)
from tests.rules.harness import agreed, rules_for


class Pace(IntEnum):
    SLOW = 1
    FAST = 2


class Go(Record):
    far: Annotated[int, Range(-3, 70_000)]
    pace: Pace


class Stay(Record):
    pass


class Plan(Record, kw_only=True):
    steps: Annotated[Array[Go | Stay], MaxSize(2)]
    marks: Annotated[Array[Player], Size(5)]
    note: tuple[bool, Annotated[bytes, Size(2)] | None]


PLAN = Plan(steps=(Go(-3, Pace.FAST),), marks=(Player.B,) * 5, note=(True, b"hi"))


def test_the_layout():
    data = bytes.fromhex("01 00 000000 02 0000000000 0101010101 01 01 6869")
    assert codec_of(Plan).encode(PLAN) == data
    assert codec_of(Plan).decode(data) == PLAN
    assert pack(-2, True, Pace.FAST, (b"a", Stay())) == b"\xff" * 7 + b"\xfe\1\2a"
    assert codec_of(Stay | Go).schema == codec_of(Go | Stay).schema


def test_json():
    assert codec_of(Plan).to_json(PLAN) == {
        "steps": [{"go": {"far": -3, "pace": "fast"}}],
        "marks": ["b"] * 5,
        "note": [True, "6869"],
    }


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"steps": (Go(-4, Pace.SLOW),)}, r"steps\[0\].far must be .* -3 to 70,000, not -4"),
        ({"steps": (Go(1.0, Pace.SLOW),)}, "not a float"),
        ({"steps": (Go(0, 3),)}, "one of slow, fast, not 3"),
        ({"steps": (Stay(),) * 3}, "at most 2 items, not 3"),
        ({"steps": (None,)}, "a Go or a Stay, not None"),
        ({"marks": (0,) * 4}, "5 items, not 4"),
        ({"marks": (0, 0, 2, 0, 0)}, r"marks\[2\]"),
        ({"note": (True, b"h")}, "2 bytes, not 1 bytes"),
        ({"note": (True, "hi")}, "not a str"),
    ],
)
def test_a_value_outside_its_type_is_named(change, message):
    fields = {"steps": PLAN.steps, "marks": PLAN.marks, "note": PLAN.note}
    with pytest.raises(IllegalMove, match=message):
        codec_of(Plan).encode(Plan(**fields | change))


TYPES = st.recursive(
    st.sampled_from(["bool", "Player", "Int(-2, 1)", "Int(3, 300)", "Int(0, 70_000)", "Int(4, 4)"]),
    lambda inner: st.one_of(
        inner.map("Row({}, 2)".format),
        inner.map("Row({}, 5)".format),
        inner.map("Few({}, 3)".format),
        inner.map("(tuple[{}, bool] | None)".format),
        st.builds("tuple[{}, Annotated[bytes, Size(2)], {}]".format, inner, inner),
    ),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(TYPES)
def test_codecs_and_programs_accept_one_encoding_of_each_value(annotation):
    rules, random = rules_for(f"a: {annotation}", "return (a,)", f"tuple[{annotation}]"), Random(0)
    state = bytes(rules.state.max_size)
    for _ in range(8):
        value = rules.move.random(random)
        data = rules.move.encode(value)
        assert rules.move.decode(data) == value
        assert agreed(rules, state, data)[2] == b"\1" + data
        assert agreed(rules, state, data[:-1]) is agreed(rules, state, data + b"\0") is None
        changed = bytearray(data)
        changed[random.randrange(len(data))] ^= 1 << random.randrange(8)
        if agreed(rules, state, bytes(changed)):
            assert rules.move.encode(rules.move.decode(bytes(changed))) == changed


def test_a_small_domain_can_be_listed():
    codec = codec_of(tuple[Pace | None, Annotated[Array[bool], MaxSize(2)]])
    assert len(set(map(codec.encode, codec.values()))) == codec.count == 3 * 7


class Terms(Record):
    size: Annotated[int, Range(3, 2000)] = 30
    pace: Pace = Pace.SLOW
    free_play: bool = False
    root: Annotated[bytes, Size(2)] = b"\0\0"
    prizes: Annotated[Array[Int16], MaxSize(3)] = ()
    cap: Int16 | None = 5


class Termed(Game[Stay, Stay]):
    terms: Terms
    max_moves = 1

    @classmethod
    def read_term(cls, name, text):
        return 99 if (name, text) == ("size", "huge") else text

    def start(self):
        return drawn(Stay())

    def play(self, state, move, player):
        return drawn(state)


def test_terms_are_read_as_people_type_them():
    parse = compile_game(Termed).parse_terms
    assert parse({}) == Terms()
    typed = {" SIZE ": " 1_000 ", "pace": "Fast ", "free-play": " Yes", "root": "0xAB01"}
    typed |= {"prizes": "1, -2", "cap": "None"}
    terms = Terms(1000, Pace.FAST, True, b"\xab\1", (1, -2), None)
    assert parse(typed) == parse(codec_of(Terms).to_json(terms)) == terms
    assert parse({"pace": 2}).pace is Pace.FAST
    assert parse({"size": "huge"}).size == 99


@pytest.mark.parametrize(
    ("typed", "error", "message"),
    [
        ({"sise": "3"}, UnknownName, "choose from: cap, free_play, pace"),
        ({"size": "2"}, UsageError, "from 3 to 2,000, not '2'"),
        ({"size": "3.5"}, UsageError, "a whole number"),
        ({"pace": "quick"}, UsageError, "one of slow, fast"),
        ({"root": "abc"}, UsageError, "2 bytes"),
        ({"root": "ab"}, UsageError, "2 bytes"),
        ({"prizes": "1 2 3 4"}, UsageError, "at most 3 items"),
    ],
)
def test_a_bad_term_gets_its_range_or_the_valid_names(typed, error, message):
    with pytest.raises(error, match=message):
        compile_game(Termed).parse_terms(typed)
