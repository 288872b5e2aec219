"""Emits instructions, and tracks what is known of each word on the current path."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn, TypeAlias

from channelkit.compiler.values import Int, Unsupported
from channelkit.program import WORD_LIMIT, Instruction, Op


class Span(NamedTuple):
    """The values that a word may have."""

    low: int
    high: int
    holes: frozenset[int] = frozenset()

    def hull(self, other: "Span") -> "Span":
        holes = {
            hole for hole in self.holes | other.holes if not (self.has(hole) or other.has(hole))
        }
        return Span(min(self.low, other.low), max(self.high, other.high), frozenset(holes))

    def has(self, value: int) -> bool:
        return self.low <= value <= self.high and value not in self.holes


# Keyed by a word, or by two words for their difference.
Facts: TypeAlias = dict[int | tuple[int, int], Span]


# A word (or None, for 0) plus a number in the span.
Origin: TypeAlias = tuple[int | None, Span]


class DraftIf(NamedTuple):
    condition: int
    then: "Draft"
    otherwise: "Draft"


class DraftLoop(NamedTuple):
    counter: int
    times: int
    body: "Draft"


# A nested list is a gap, to be filled once more is known.
Draft: TypeAlias = "list[Instruction | DraftIf | DraftLoop | Draft]"


class Dead(Exception):
    """The current path has ended."""


@dataclass
class Path:
    """A place to emit code, with what is known there."""

    code: Draft = field(default_factory=list)
    facts: Facts = field(default_factory=dict)
    computed: dict[Instruction, int] = field(default_factory=dict)

    def fork(self) -> "Path":
        return Path([], dict(self.facts), dict(self.computed))


def too_wide(bits: int) -> Unsupported:
    return Unsupported(
        f"this may need {bits} bits, and a word has 128; bound its parts first,"
        " with `require(x < 100)`, `min`, `%` or a narrower Range"
    )


class Builder:
    def __init__(self) -> None:
        self.path = Path()
        self.may_leap = True  # over a loop's rounds, which is quick but may overshoot a range
        self.has_leapt = False
        self.spans: dict[int, Span] = {}  # of every word
        self.sizes: dict[int, int] = {}  # of every string
        self.constants: dict[int, int | bytes] = {}
        self.definitions: dict[int, Instruction] = {}
        self.origins: dict[int, list[Origin]] = {}  # of the words that paths meet in
        # What follows from a word being true or false.
        self.consequences: dict[int, Callable[[bool], None]] = {}
        self.negations: dict[int, Int] = {}
        self._interned: dict[int | bytes, int] = {}

    def new_word(self, low: int, high: int) -> int:
        if high >= WORD_LIMIT:
            raise too_wide(high.bit_length())
        register = len(self.spans) + len(self.sizes)
        self.spans[register] = Span(low, high)
        return register

    def new_string(self, size: int) -> int:
        if size >= 2**16:
            raise Unsupported(f"this takes {size:,} bytes; keep each value within 65,535")
        register = len(self.spans) + len(self.sizes)
        self.sizes[register] = size
        return register

    def new_like(self, register: int) -> int:
        if register in self.sizes:
            return self.new_string(self.sizes[register])
        return self.new_word(*self.spans[register][:2])

    def constant(self, value: int | bytes) -> int:
        if value not in self._interned:
            if isinstance(value, int):
                register = self.new_word(value, value)
            else:
                register = self.new_string(len(value))
            self._interned[value] = register
            self.constants[register] = value
        return self._interned[value]

    def span(self, word: int) -> Span:
        return self.path.facts.get(word) or self.spans[word]

    def bounds(self, value: Int) -> tuple[int, int]:
        if value.word is None:
            return value.offset, value.offset
        low, high, _ = self.span(value.word)
        return low + value.offset, high + value.offset

    def may_be(self, value: Int, candidate: int) -> bool:
        if value.word is None:
            return value.offset == candidate
        return self.span(value.word).has(candidate - value.offset)

    def learn(self, word: int, known: Span) -> None:
        """Narrows a word on this path."""
        before = self.span(word)
        low, high = max(before.low, known.low), min(before.high, known.high)
        holes = before.holes | known.holes
        while low in holes:
            low += 1
        while high in holes:
            high -= 1
        if low > high:
            self.fail()
        if (low, high, holes) != before:
            self.path.facts[word] = Span(low, high, holes)

    def assume(self, condition: Int, truth: bool) -> None:
        """`condition` is 0 or 1."""
        if condition.word is None:
            if bool(condition.offset) != truth:
                self.fail()
            return
        self.learn(condition.word, Span(truth, truth))
        if consequence := self.consequences.get(condition.word):
            consequence(truth)

    def emit(
        self,
        op: Op,
        inputs: Sequence[int] = (),
        outputs: Sequence[int] = (),
        literals: tuple[int, ...] = (),
    ) -> None:
        self.path.code.append(Instruction(op, literals, tuple(inputs), tuple(outputs)))

    def copy(self, source: int, target: int) -> None:
        self.emit(Op.CLONE if target in self.sizes else Op.COPY, [source], [target])

    def word(self, op: Op, inputs: Sequence[int], low: int, high: int, *literals: int) -> int:
        """The word that holds an operation's result, which lies in low..high."""
        key = Instruction(op, literals, tuple(inputs))
        if key in self.path.computed:
            self.learn(self.path.computed[key], Span(low, high))
            return self.path.computed[key]
        if low > high:
            self.fail()
        return self._define(key, self.new_word(low, high))

    def string(self, op: Op, inputs: Sequence[int], size: int, *literals: int) -> int:
        key = Instruction(op, literals, tuple(inputs))
        if key in self.path.computed:
            return self.path.computed[key]
        return self._define(key, self.new_string(size))

    def _define(self, key: Instruction, register: int) -> int:
        self.path.computed[key] = register
        self.definitions[register] = key
        self.emit(key.op, key.inputs, [register], key.literals)
        return register

    def fail(self) -> NoReturn:
        self.emit(Op.FAIL)
        raise Dead

    def require(self, condition: Int) -> None:
        if condition.word is not None and self.may_be(condition, 0):
            self.emit(Op.REQUIRE, [condition.word])
        self.assume(condition, True)

    def gap(self) -> Path:
        """Leaves room here for code that is emitted later, with `at`."""
        path = self.path.fork()
        self.path.code.append(path.code)
        return path

    @contextmanager
    def at(self, path: Path) -> Iterator[None]:
        """Emits into `path`, up to the point where it ends."""
        outer, self.path = self.path, path
        try:
            with suppress(Dead):
                yield
        finally:
            self.path = outer

    def when(self, condition: Int, body: Callable[[], object], truth: bool = True) -> None:
        """Emits `body` under a condition. Nothing that it computes is visible afterwards."""
        if not self.may_be(condition, truth):
            return
        path = self.path.fork()
        if condition.word is None or not self.may_be(condition, not truth):
            self.path.code.append(path.code)
        else:
            arms = (path.code, []) if truth else ([], path.code)
            self.path.code.append(DraftIf(condition.word, *arms))
        with self.at(path):
            self.assume(condition, truth)
            body()
