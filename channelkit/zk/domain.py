"""Polynomials known by their values at the roots of unity, one root for each constraint."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, repeat
from operator import add, mul, sub
from typing import TypeVar

from py_arkworks_bls12381 import G1Point, G2Point, Scalar

from channelkit.zk.curve import MODULUS, inverse, scalar
from channelkit.zk.progress import Track, quietly

Element = TypeVar("Element", Scalar, G1Point, G2Point)
"""A setup transforms secrets when it knows them, and points that hide them when it does not."""

_FIELD_GENERATOR = 7


def powers_of(base: Scalar, count: int) -> list[Scalar]:
    return list(accumulate(repeat(base, count - 1), mul, initial=scalar(1)))


class Domain:
    """The roots of unity of one order, a power of two."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.inverse_size = scalar(inverse(size))
        self._roots = powers_of(scalar(pow(_FIELD_GENERATOR, MODULUS // size, MODULUS)), size // 2)
        self._bit_reversed = [0]
        while len(self._bit_reversed) < size:
            doubled = [2 * index for index in self._bit_reversed]
            self._bit_reversed = doubled + [index + 1 for index in doubled]

    def evaluate(
        self, coefficients: Sequence[Element], track: Track = quietly, task: str = ""
    ) -> list[Element]:
        """The number-theoretic transform.

        Every stage pairs the two halves of the list (Pease's ordering), so it is three calls of
        `map` and no Python loop.
        """
        values, half = list(coefficients), self.size // 2
        for twiddles in track(self._stages, task):
            low, high = values[:half], values[half:]
            values[0::2] = map(add, low, high)
            differences = map(sub, low, high)
            values[1::2] = map(mul, differences, twiddles) if twiddles else differences
        return [values[index] for index in self._bit_reversed]

    def interpolate(
        self, values: Sequence[Element], track: Track = quietly, task: str = ""
    ) -> list[Element]:
        transformed = self.evaluate(values, track, task)
        return [x * self.inverse_size for x in transformed[:1] + transformed[:0:-1]]

    def slopes(self, values: Sequence[Scalar]) -> list[Scalar]:
        """x * p'(x) at each root x, for the polynomial p with these values."""
        transformed = self.evaluate(values)
        return self.evaluate(list(map(mul, transformed[:1] + transformed[:0:-1], self.ramp)))

    @cached_property
    def ramp(self) -> list[Scalar]:
        """k / size, for each k."""
        return list(accumulate(repeat(self.inverse_size, self.size - 1), initial=scalar(0)))

    @cached_property
    def _stages(self) -> list[list[Scalar]]:
        """Each stage's twiddle factors. The last stage's are all 1, and left out."""
        half = self.size // 2
        shifts = range(half.bit_length() - 1)
        return [[self._roots[i >> shift << shift] for i in range(half)] for shift in shifts] + [[]]


domain_of = lru_cache(maxsize=4)(Domain)
