"""Python's exact integer arithmetic, lowered to unsigned words that provably never overflow."""

import operator
from collections.abc import Callable

from channelkit.compiler.builder import Builder, Span, too_wide
from channelkit.compiler.logic import bounded, learn_at_most, less, rebased, select, settled, truth
from channelkit.compiler.values import Int, Mixed, Unsupported, common_kind, number
from channelkit.program import WORD_LIMIT, Op

MAX_CONSTANT_BITS = 4096


def add(b: Builder, x: Int, y: Int) -> Int:
    x, y = settled(b, x), settled(b, y)
    offset = x.offset + y.offset
    if x.word is None or y.word is None:
        return Int(y.word if x.word is None else x.word, offset)
    left, right = b.span(x.word), b.span(y.word)
    word = b.word(Op.ADD, sorted([x.word, y.word]), left.low + right.low, left.high + right.high)
    return Int(word, offset)


def negate(b: Builder, x: Int) -> Int:
    x = settled(b, x)
    if x.word is None:
        return Int(None, -x.offset)
    if original := b.negations.get(x.word):
        low, high = b.bounds(x)
        return bounded(b, Int(original.word, original.offset - x.offset), -high, -low)
    low, high, _ = b.span(x.word)
    word = b.word(Op.SUB, [b.constant(high), x.word], 0, high - low)
    b.negations[word] = Int(x.word, -high)
    return Int(word, -high - x.offset)


def subtract(b: Builder, x: Int, y: Int) -> Int:
    x, y = settled(b, x), settled(b, y)
    if x.word == y.word:
        return Int(None, x.offset - y.offset)
    if x.word is None or y.word is None:
        return add(b, x, negate(b, y))
    left, right = b.span(x.word), b.span(y.word)
    low, high = left.low - right.high, left.high - right.low
    if known := b.path.facts.get((x.word, y.word)):
        low = max(low, known.low)
    lift = max(0, -low)
    lifted = rebased(b, Int(x.word), -lift)
    return Int(
        b.word(Op.SUB, [lifted, y.word], low + lift, high + lift), x.offset - y.offset - lift
    )


def multiply(b: Builder, x: Int, y: Int) -> Int:
    x, y = settled(b, x), settled(b, y)
    if x.word is None:
        return _scale(b, y, x.offset)
    if y.word is None:
        return _scale(b, x, y.offset)
    corners = [left * right for left in b.bounds(x) for right in b.bounds(y)]
    if b.bounds(x)[0] >= 0 and b.bounds(y)[0] >= 0:
        words = sorted([rebased(b, x), rebased(b, y)])
        return Int(b.word(Op.MUL, words, min(corners), max(corners)))
    product = add(b, multiply(b, Int(x.word), Int(y.word)), _scale(b, Int(x.word), y.offset))
    return bounded(b, add(b, product, _scale(b, y, x.offset)), min(corners), max(corners))


def _scale(b: Builder, x: Int, factor: int) -> Int:
    if x.word is None or factor == 0:
        return Int(None, x.offset * factor)
    if factor < 0:
        return negate(b, _scale(b, x, -factor))
    if factor == 1:
        return Int(x.word, x.offset)
    low, high, _ = b.span(x.word)
    word = b.word(Op.MUL, [x.word, b.constant(factor)], low * factor, high * factor)
    return Int(word, x.offset * factor)


def absolute(b: Builder, x: Int) -> Int:
    low, high = b.bounds(x)
    if low >= 0 or high <= 0:
        return Int(x.word, x.offset) if low >= 0 else negate(b, x)
    assert x.word is not None
    # Mirrored around zero if it fits, so that both choices have one offset.
    raw_low, raw_high, _ = b.span(x.word)
    if raw_high <= (mirror := -2 * x.offset) < WORD_LIMIT:
        word = b.word(Op.SUB, [b.constant(mirror), x.word], mirror - raw_high, mirror - raw_low)
        opposite = Int(word, x.offset)
    else:
        opposite = negate(b, x)
    return bounded(b, select(b, less(b, x, number(0)), opposite, x, int), 0, max(high, -low))


def smaller(b: Builder, x: Int, y: Int) -> Int:
    result = select(b, less(b, y, x), y, x, common_kind(x.kind, y.kind))
    learn_at_most(b, result, x)
    learn_at_most(b, result, y)
    return result


def larger(b: Builder, x: Int, y: Int) -> Int:
    result = select(b, less(b, x, y), y, x, common_kind(x.kind, y.kind))
    learn_at_most(b, x, result)
    learn_at_most(b, y, result)
    return result


def divide(b: Builder, x: Int, y: Int) -> Int:
    x, y, _ = _with_positive_divisor(b, x, y)
    corners = [left // right for left in b.bounds(x) for right in b.bounds(y)]
    if min(corners) == max(corners):
        return number(corners[0])
    if b.bounds(y) == (1, 1):
        return Int(x.word, x.offset)
    x, lift = _lifted(b, x, y)
    words = [rebased(b, x), rebased(b, y)]
    return Int(b.word(Op.DIV, words, min(corners) + lift, max(corners) + lift), -lift)


def modulo(b: Builder, x: Int, y: Int) -> Int:
    x, y, flipped = _with_positive_divisor(b, x, y)
    (low, high), (least, most) = b.bounds(x), b.bounds(y)
    if least == most and low // least == high // least:
        remainder = Int(x.word, x.offset - low // least * least)
    else:
        x, _ = _lifted(b, x, y)
        words = [rebased(b, x), rebased(b, y)]
        remainder = Int(b.word(Op.MOD, words, 0, min(most - 1, b.bounds(x)[1])))
    if not b.may_be(flipped, 1):
        return remainder
    return select(b, flipped, negate(b, remainder), remainder, int)


def _with_positive_divisor(b: Builder, x: Int, y: Int) -> tuple[Int, Int, Int]:
    """The same fraction over a positive divisor, and whether the signs had to be flipped."""
    b.require(truth(b, y))
    flipped = less(b, y, number(0))
    if b.may_be(flipped, 1):
        x = select(b, flipped, negate(b, x), x, int)
        y = absolute(b, y)
    return x, bounded(b, y, 1, b.bounds(y)[1]), flipped


def _lifted(b: Builder, x: Int, divisor: Int) -> tuple[Int, int]:
    """`x` plus enough whole divisors to be at least 0, and how many that took."""
    lift = max(0, -(b.bounds(x)[0] // b.bounds(divisor)[0]))
    return add(b, x, _scale(b, divisor, lift)), lift


def _power_of_two(b: Builder, exponent: Int) -> Int:
    b.require(less(b, number(-1), exponent))
    low, high = b.bounds(exponent)
    if high >= (MAX_CONSTANT_BITS if low == high else 128):
        raise too_wide(high + 1)
    if low == high:
        return number(1 << low)
    return Int(b.word(Op.POW2, [rebased(b, exponent)], 1 << low, 1 << high))


def shift_left(b: Builder, x: Int, count: Int) -> Int:
    return multiply(b, x, _power_of_two(b, count))


def shift_right(b: Builder, x: Int, count: Int) -> Int:
    b.require(less(b, number(-1), count))
    if x.word is None and count.word is None:
        return number(x.offset >> count.offset)
    bits = max(map(abs, b.bounds(x))).bit_length()  # shifting further changes nothing
    if b.bounds(count)[1] < 128 and b.bounds(x)[0] >= 0:
        return divide(b, x, _power_of_two(b, count))
    if bits != 128:
        return divide(b, x, _power_of_two(b, smaller(b, count, number(bits))))
    shifted = divide(b, x, _power_of_two(b, smaller(b, count, number(127))))
    sign = negate(b, less(b, x, number(0)))
    return select(b, less(b, count, number(128)), shifted, sign, int)


def power(b: Builder, base: Int, exponent: Int) -> Int:
    low, high = b.bounds(exponent)
    if low < 0:
        raise Unsupported("a negative power is a fraction; rule it out with `require(n >= 0)`")
    if b.bounds(base) == (2, 2):
        return _power_of_two(b, exponent)
    if high > 256:
        raise too_wide(high)
    result = product = number(1)
    for count in range(1, high + 1):
        product = multiply(b, product, base)
        result = select(b, less(b, exponent, number(count)), result, product, int)
    return result


def invert(b: Builder, x: Int) -> Int:
    return add(b, negate(b, x), number(-1))


_BITWISE: dict[Op, Callable[[int, int], int]] = {
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.XOR: operator.xor,
}


def bitwise(op: Op, b: Builder, x: Int, y: Int) -> Int:
    result = _bitwise(op, b, *sorted([settled(b, x), settled(b, y)], key=b.bounds, reverse=True))
    kinds = {x.kind, y.kind}
    if all(kind in (bool, Mixed) for kind in kinds):
        return Int(result.word, result.offset, common_kind(*kinds))
    return Int(result.word, result.offset)


def _bitwise(op: Op, b: Builder, x: Int, y: Int) -> Int:
    """If only one operand may be negative, it is `y`."""
    if x.word is None and y.word is None:
        return number(_BITWISE[op](x.offset, y.offset))
    (x_low, x_high), (y_low, y_high) = b.bounds(x), b.bounds(y)
    bits = max(x_high, y_high, ~x_low, ~y_low).bit_length()
    if y_low >= 0:
        high = min(x_high, y_high) if op is Op.AND else min(2**bits - 1, x_high + y_high)
        return Int(b.word(op, sorted([rebased(b, x), rebased(b, y)]), 0, high))
    if op is Op.AND and x_low >= 0 > y_high:
        cleared = _bitwise(Op.XOR, b, x, _bitwise(Op.AND, b, x, invert(b, y)))
        return bounded(b, cleared, 0, x_high)
    # Two's complement in bits + 1 bits, then back by flipping the sign bit.
    sign = 2**bits
    raw = _bitwise(op, b, modulo(b, x, number(2 * sign)), modulo(b, y, number(2 * sign)))
    result = add(b, _bitwise(Op.XOR, b, raw, number(sign)), number(-sign))
    if op is Op.AND and x_low >= 0 and result.word is not None:
        b.learn(result.word, Span(-result.offset, x_high - result.offset))
    return result
