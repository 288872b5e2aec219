"""Comparisons and conditions, and what each outcome teaches about the numbers compared.

A condition is a constant, or a word that holds 0 or 1 with no offset.
"""

from collections.abc import Callable, Iterable

from channelkit.compiler.builder import Builder, Span
from channelkit.compiler.values import FALSE, TRUE, Int, number
from channelkit.program import WORD_LIMIT, Op


def settled(b: Builder, x: Int) -> Int:
    """`x`, as a constant if it can have only one value here."""
    if x.word is not None:
        low, high, _ = b.span(x.word)
        if low == high:
            return Int(None, low + x.offset, x.kind)
    return x


def bounded(b: Builder, x: Int, low: int, high: int) -> Int:
    """`x`, which the caller knows to lie in low..high."""
    if x.word is not None:
        b.learn(x.word, Span(low - x.offset, high - x.offset))
    elif not low <= x.offset <= high:
        b.fail()
    return x


def rebased(b: Builder, x: Int, bias: int = 0) -> int:
    """A word that holds `x - bias`, which is known not to be negative."""
    low, high = b.bounds(x)
    if x.word is None or low == high:
        return b.constant(low - bias)
    if x.offset == bias:
        return x.word
    op = Op.ADD if x.offset > bias else Op.SUB
    return b.word(op, [x.word, b.constant(abs(x.offset - bias))], low - bias, high - bias)


def _aligned(b: Builder, x: Int, y: Int) -> tuple[int, int, int]:
    """Words for `x` and `y` that have one bias, and that bias."""
    offsets = [each.offset for each in (x, y) if each.word is not None]
    bias = min(*offsets or [0], b.bounds(x)[0], b.bounds(y)[0])
    return rebased(b, x, bias), rebased(b, y, bias), bias


def _test(b: Builder, op: Op, words: Iterable[int], consequence: Callable[[bool], None]) -> Int:
    word = b.word(op, list(words), 0, 1)
    b.consequences.setdefault(word, consequence)
    return settled(b, Int(word, 0, bool))


def _known_below(b: Builder, x: Int, y: Int) -> bool:
    if x.word == y.word:
        return x.offset < y.offset
    if b.bounds(x)[1] < b.bounds(y)[0]:
        return True
    if x.word is None or y.word is None or (y.word, x.word) not in b.path.facts:
        return False
    return b.path.facts[y.word, x.word].low + y.offset > x.offset


def _learn_below(b: Builder, x: Int, y: Int) -> None:
    bounded(b, x, b.bounds(x)[0], b.bounds(y)[1] - 1)
    bounded(b, y, b.bounds(x)[0] + 1, b.bounds(y)[1])
    if x.word is not None and y.word is not None and not _known_below(b, x, y):
        b.path.facts[y.word, x.word] = Span(x.offset - y.offset + 1, WORD_LIMIT)


def learn_at_most(b: Builder, x: Int, y: Int) -> None:
    _learn_below(b, x, _next(y))


def _next(x: Int) -> Int:
    return Int(x.word, x.offset + 1)


def less(b: Builder, x: Int, y: Int) -> Int:
    x, y = settled(b, x), settled(b, y)
    if _known_below(b, x, y):
        return TRUE
    if _known_below(b, y, _next(x)):
        return FALSE

    def consequence(holds: bool) -> None:
        _learn_below(b, *((x, y) if holds else (y, _next(x))))

    if x.word is not None and y.word is not None and y.offset > x.offset:
        return _test(b, Op.LE, _aligned(b, _next(x), y)[:2], consequence)
    return _test(b, Op.LT, _aligned(b, x, y)[:2], consequence)


def at_most(b: Builder, x: Int, y: Int) -> Int:
    return less(b, x, _next(y))


def equal(b: Builder, x: Int, y: Int, expected: bool = True) -> Int:
    x, y = settled(b, x), settled(b, y)
    if x.word is None:
        x, y = y, x
    if x.word == y.word:
        return number((x.offset == y.offset) == expected)
    apart = _known_below(b, x, y) or _known_below(b, y, x)
    if apart or (y.word is None and not b.may_be(x, y.offset)):
        return number(not expected)
    if y.word is None and x.offset == 0 and b.bounds(x) == (0, 1) and y.offset == expected:
        return Int(x.word, 0, bool)

    def consequence(holds: bool) -> None:
        if holds == expected:
            bounded(b, x, *b.bounds(y))
            bounded(b, y, *b.bounds(x))
        elif x.word is not None and y.word is None:
            b.learn(x.word, Span(0, WORD_LIMIT, frozenset({y.offset - x.offset})))
        if x.word in b.consequences and (outcome := settled(b, Int(x.word))).word is None:
            b.assume(Int(x.word), bool(outcome.offset))

    return _test(b, Op.EQ if expected else Op.NE, _aligned(b, x, y)[:2], consequence)


def truth(b: Builder, x: Int) -> Int:
    return equal(b, x, number(0), expected=False)


def negation(b: Builder, condition: Int) -> Int:
    condition = settled(b, condition)
    if condition.word is None:
        return number(not condition.offset)

    def consequence(holds: bool) -> None:
        b.assume(condition, not holds)

    test = b.definitions.get(condition.word)
    if test and test.op in (Op.EQ, Op.NE):
        return _test(b, Op.NE if test.op is Op.EQ else Op.EQ, test.inputs, consequence)
    if test and test.op in (Op.LT, Op.LE):
        return _test(b, Op.LE if test.op is Op.LT else Op.LT, test.inputs[::-1], consequence)
    return _test(b, Op.EQ, [condition.word, b.constant(0)], consequence)


def _combine(b: Builder, op: Op, x: Int, y: Int) -> Int:
    neutral = op is Op.AND
    x, y = settled(b, x), settled(b, y)
    if x.word is None:
        return y if x.offset == neutral else x
    if y.word is None:
        return x if y.offset == neutral else y

    def consequence(holds: bool) -> None:
        if holds == neutral:
            b.assume(x, holds)
            b.assume(y, holds)

    return _test(b, op, sorted([x.word, y.word]), consequence)


def both(b: Builder, x: Int, y: Int) -> Int:
    return _combine(b, Op.AND, x, y)


def either(b: Builder, x: Int, y: Int) -> Int:
    return _combine(b, Op.OR, x, y)


def select(b: Builder, condition: Int, x: Int, y: Int, kind: type) -> Int:
    """`x if condition else y`, where both are already worked out."""
    condition, x, y = settled(b, condition), settled(b, x), settled(b, y)
    if condition.word is None or (x.word, x.offset) == (y.word, y.offset):
        chosen = x if condition.offset else y
        return Int(chosen.word, chosen.offset, kind)
    if x.word is None and y.word is None and x.offset == y.offset + 1:
        return Int(condition.word, y.offset, kind)
    first, second, bias = _aligned(b, x, y)
    low, high, _ = b.span(first).hull(b.span(second))
    return Int(b.word(Op.SELECT, [condition.word, first, second], low, high), bias, kind)


def require_within(b: Builder, x: Int, low: int, high: int) -> None:
    b.require(at_most(b, number(low), x))
    b.require(at_most(b, x, number(high)))
