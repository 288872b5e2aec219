"""Poseidon over BLS12-381's scalar field: the paper's instances x5_255_3 and x5_255_5."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from operator import mul
from typing import NamedTuple, overload

from channelkit.errors import UsageError
from channelkit.zk.circuit import Signal
from channelkit.zk.curve import MODULUS, inverse

_FULL_ROUNDS = 8
_PARTIAL_ROUNDS = {3: 57, 5: 60}
_FIELD_BITS = MODULUS.bit_length()


@overload
def poseidon(*values: int) -> int: ...  # type: ignore[overload-overlap]
@overload
def poseidon(*values: Signal | int) -> Signal: ...
def poseidon(*values: Signal | int) -> Signal | int:
    """Hash two or four field elements, in a circuit (240 or 297 constraints) or outside one."""
    if len(values) + 1 not in _PARTIAL_ROUNDS:
        raise UsageError(f"poseidon takes 2 or 4 values, not {len(values)}; pad with 0, or chain")
    if not all(isinstance(value, Signal) or 0 <= value < MODULUS for value in values):
        raise UsageError("poseidon takes integers from 0 to the modulus minus 1")
    return permute([0, *values])[0]


def permute(state: Sequence[Signal | int]) -> list[Signal | int]:
    first_constants, rounds = _schedule(len(state))
    builder = next((x.builder for x in state if isinstance(x, Signal)), None)
    mix = builder.combine if builder else _dot
    words = [x + constant for x, constant in zip(state, first_constants, strict=True)]
    for boxes, rows in rounds:
        boxed = [*map(_fifth_power, words[:boxes]), *words[boxes:], 1]
        words = [mix(boxed, row) for row in rows]
    return words


def _dot(parts: Sequence[Signal | int], factors: Sequence[int]) -> int:
    total: int = sum(map(mul, parts, factors))
    return total % MODULUS


def _fifth_power(x: Signal | int) -> Signal | int:
    # In this order, each side of the constraints mentions only two of the three new wires.
    square = x * x
    return x * square * square


class _Round(NamedTuple):
    boxes: int
    """How many words are raised to the fifth power."""
    rows: list[list[int]]
    """The mixing matrix, with the next round's constants as one more column."""


@cache
def _schedule(width: int) -> tuple[list[int], list[_Round]]:
    full = [width] * (_FULL_ROUNDS // 2)
    boxes = full + [1] * _PARTIAL_ROUNDS[width] + full
    numbers = _grain(width)
    in_field = (number for number in numbers if number < MODULUS)
    first, *later = (list(islice(in_field, width)) for _ in boxes)
    xs, ys = list(islice(numbers, width)), list(islice(numbers, width))
    matrix = [[inverse(x + y) for y in ys] for x in xs]
    return first, [
        _Round(count, [[*row, constant] for row, constant in zip(matrix, constants, strict=True)])
        for count, constants in zip(boxes, [*later, [0] * width], strict=True)
    ]


def _grain(width: int) -> Iterator[int]:
    """The paper's source of constants: a self-shrinking Grain LFSR, seeded with the instance."""
    seed = f"010000{_FIELD_BITS:012b}{width:012b}{_FULL_ROUNDS:010b}{_PARTIAL_ROUNDS[width]:010b}"
    blocks = islice(_lfsr_blocks(int(seed.ljust(80, "1")[::-1], 2)), 160 // 16, None)
    # Of each pair of bits, the second is kept if the first is 1.
    kept = [
        "".join(str(byte >> at + 1 & 1) for at in range(0, 8, 2) if byte >> at & 1)
        for byte in range(256)
    ]
    bits = ""
    for block in blocks:
        bits += kept[block & 0xFF] + kept[block >> 8]
        if len(bits) >= _FIELD_BITS:
            yield int(bits[:_FIELD_BITS], 2)
            bits = bits[_FIELD_BITS:]


def _lfsr_blocks(state: int) -> Iterator[int]:
    """Sixteen bits at a time, oldest lowest: no tap is among the register's newest sixteen."""
    while True:
        taps = state ^ state >> 13 ^ state >> 23 ^ state >> 38 ^ state >> 51 ^ state >> 62
        block = taps & 0xFFFF
        state = state >> 16 | block << 64
        yield block
