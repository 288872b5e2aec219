"""Sums of multiples of points: nearly all of the time that a proof or a setup takes."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import accumulate, repeat
from operator import getitem, sub
from typing import Generic, Self

from py_arkworks_bls12381 import Scalar

from channelkit.zk.curve import MODULUS, SCALAR_BYTES, Point, scalar

_THREADS = os.cpu_count() or 1
_HALF = SCALAR_BYTES // 2
_ZEROS = bytes(_HALF)
_SMALLEST_SHARE = 32
"""Fewer points than this are not worth a thread."""


class Sum(Generic[Point]):
    """A sum that threads are still working on."""

    def __init__(self, start: Point, shares: list[Future[Point]]) -> None:
        self._start: Point = start
        self._shares: list[Future[Point]] = shares

    def result(self) -> Point:
        return sum((share.result() for share in self._shares), self._start)


class Workers(ThreadPoolExecutor):
    """Threads for one job, so none outlives it. The curve library releases the GIL.

    Dividing a sum between threads costs a tenth more work. So in a job of several large sums, which
    is `crowded`, each is divided between only half of the threads.
    """

    def __init__(self, *, crowded: bool = False) -> None:
        super().__init__(_THREADS)
        self._per_sum = _THREADS // 2 if crowded else _THREADS

    def __enter__(self) -> Self:
        return self

    def add(self, start: Point, points: Sequence[Point], factors: Sequence[Scalar]) -> Sum[Point]:
        """start + the sum of each point times its factor."""
        assert len(points) == len(factors), "the library would silently drop the surplus"
        multiexp = type(start).multiexp_unchecked
        if len(points) < _SMALLEST_SHARE or self._per_sum < 2:
            return Sum(start, [self.submit(multiexp, list(points), list(factors))])
        # Pippenger's method gains from many points, so halve the factors before the points.
        low = [Scalar.from_le_bytes(x.to_le_bytes()[:_HALF] + _ZEROS) for x in factors]
        high = list(map(sub, factors, low))
        ways = min(self._per_sum // 2, len(points) // _SMALLEST_SHARE)
        shares = [
            self.submit(multiexp, list(points[way::ways]), half[way::ways])
            for half in (low, high)
            for way in range(ways)
        ]
        return Sum(start, shares)

    def add_wires(
        self, start: Point, points: Sequence[Point], values: Iterable[tuple[int, int]]
    ) -> Sum[Point]:
        """The same for (index, value) pairs, where most points are absent or most values bits."""
        absent = type(start).identity()
        chosen, factors = [], []
        for index, value in values:
            point = points[index]
            if value == 1:
                start += point
            elif value == MODULUS - 1:
                start -= point
            elif point != absent:
                chosen.append(point)
                factors.append(scalar(value))
        return self.add(start, chosen, factors)


def weighted_sum(points: Sequence[Point], factors: Sequence[Scalar]) -> Point:
    with Workers() as workers:
        return workers.add(type(points[0]).identity(), points, factors).result()


class Multiples(Generic[Point]):
    """Multiplies one point by many scalars, with a table lookup for each byte."""

    def __init__(self, point: Point) -> None:
        self._zero: Point = type(point).identity()
        self._table: list[list[Point]] = []
        for _ in range(SCALAR_BYTES):
            row = list(accumulate(repeat(point, 255), initial=self._zero))
            point += row[-1]
            self._table.append(row)

    def times(self, factor: Scalar) -> Point:
        if factor.is_zero():
            return self._zero
        return sum(map(getitem, self._table, factor.to_le_bytes()), self._zero)
