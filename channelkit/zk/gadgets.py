"""The usual parts of circuits. Each constrains every wire that it makes."""

from collections.abc import Sequence

from channelkit.errors import UsageError
from channelkit.zk.circuit import Signal
from channelkit.zk.curve import inverse

MAX_BITS = 252
"""Wider numbers, or their differences, could wrap around the modulus."""


def assert_bit(x: Signal, why: str = "a value is neither 0 nor 1") -> None:
    x.builder.constrain(x, x - 1, 0, why)


def from_bits(bits: Sequence[Signal]) -> Signal:
    """The number with these bits, lowest first. They must already be constrained to be bits."""
    _check_width(len(bits))
    return bits[0].builder.combine(bits, [1 << place for place in range(len(bits))])


def to_bits(x: Signal, width: int, why: str = "") -> list[Signal]:
    """The bits of x, lowest first. Requires x < 2**width."""
    _check_width(width)
    bits = [x.builder.hint(x.value >> place & 1) for place in range(width)]
    for bit in bits:
        assert_bit(bit)
    x.builder.equal(from_bits(bits), x, why or f"a value does not fit in {width} bits")
    return bits


def assert_below(x: Signal, limit: int, why: str = "") -> None:
    """Requires 0 <= x < limit."""
    if limit < 1:
        raise UsageError(f"no value is at least 0 and below {limit}")
    why = why or f"a value is not below {limit}"
    width = max(1, (limit - 1).bit_length())
    to_bits(x, width, why)
    if limit != 1 << width:
        to_bits(limit - 1 - x, width, why)


def less_than(a: Signal, b: Signal, width: int) -> Signal:
    """1 if a < b, else 0. Requires both to be below 2**width."""
    to_bits(a, width)
    to_bits(b, width)
    return to_bits(b - a + ((1 << width) - 1), width + 1)[width]


def is_zero(x: Signal) -> Signal:
    """1 if x is 0, else 0."""
    reciprocal = x.builder.hint(inverse(x.value) if x.value else 0)
    result = 1 - x * reciprocal
    x.builder.constrain(x, result, 0)
    x.builder.constrain(reciprocal, result, 0)
    return result


def choose(condition: Signal, if_one: Signal | int, if_zero: Signal | int) -> Signal:
    """One of two values. Requires the condition to be a bit."""
    assert_bit(condition)
    return condition * (if_one - if_zero) + if_zero


def one_hot(index: Signal, length: int, why: str = "") -> list[Signal]:
    """Flags that are all 0 but the one at `index`. Requires index < length."""
    why = why or f"an index is not below {length}"
    builder = index.builder
    flags = [builder.hint(index.value == place) for place in range(length)]
    for place, flag in enumerate(flags):
        builder.constrain(flag, index - place, 0)
    builder.equal(builder.combine(flags, [1] * length), 1, why)
    return flags


def select(index: Signal, options: Sequence[Signal | int], why: str = "") -> Signal:
    """options[index]. Requires the index to be in range."""
    flags = one_hot(index, len(options), why)
    # The prover skips 0 * 0. With flag + 1, its time does not tell how many options are 0.
    parts = [(flag + 1) * option for flag, option in zip(flags, options, strict=True)]
    return index.builder.combine([*parts, *options], [1] * len(parts) + [-1] * len(parts))


def _check_width(width: int) -> None:
    if not 1 <= width <= MAX_BITS:
        raise UsageError(f"a number in a circuit has 1 to {MAX_BITS} bits, not {width}")
