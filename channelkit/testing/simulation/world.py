"""Simulated time, and what one schedule has in store. The chain makes a block every second."""

from collections import Counter
from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count
from random import Random
from typing import Final

from msgspec import Struct

DISPUTE_TIMEOUT: Final = 30
MOVE_TIMEOUT: Final = 40
FUNDING_TIMEOUT: Final = 60
DELAY: Final = 19
"""The most blocks that an honest player needs to notice something and land a reply for good.

A player answers with two thirds of the dispute timeout left, and moves with half of the move
timeout left. This is one block less than either, so schedules go right up to the edge.
"""

_HIGHEST_FEE: Final = 3
_UPSET_WINDOW: Final = 40


class Weather(Struct, frozen=True):
    """Chances are per frame, per step or per block."""

    latency: float
    loss: float
    repeats: float
    reordering: float
    partitions: int
    crashes: float
    reorganisations: float
    fee: int
    """How many times a submission must be outbid before it is mined."""

    @classmethod
    def draw(cls, random: Random, calm: bool) -> "Weather":
        """Calm weather still has faults, but none that should make anybody dispute."""
        pick = random.choice
        return cls(
            latency=pick((0.02, 0.2, 1.0)),
            loss=pick((0, 0, 0.02, 0.1)),
            repeats=pick((0, 0, 0.15)),
            reordering=0 if calm else pick((0, 0, 0, 0.2)),
            partitions=0 if calm else pick((0, 1, 1, 3)),
            crashes=pick((0, 0.01, 0.05, 0.15)),
            reorganisations=pick((0, 0.1, 0.5)),
            fee=pick((0, 0, 1, _HIGHEST_FEE)),
        )


class World:
    def __init__(self, random: Random, weather: Weather, log: Callable[[str], None] | None) -> None:
        self.random = random
        self.weather = weather
        self.now = 0.0
        self.happened: Counter[str] = Counter()
        self._log = log
        self._agenda: list[tuple[float, int, Callable[[], None]]] = []
        self._order = count()
        self._upsets: list[tuple[float, float]] = []

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def after(self, seconds: float, action: Callable[[], None]) -> None:
        heappush(self._agenda, (self.now + seconds, next(self._order), action))

    def within(self, seconds: float, action: Callable[[], None]) -> None:
        self.after(self.random.random() * seconds, action)

    def advance(self) -> bool:
        """Jump to the next event. False if nothing will ever happen again."""
        if not self._agenda:
            return False
        self.now, _, action = heappop(self._agenda)
        action()
        return True

    def note(self, what: str, *details: object) -> None:
        self.happened[what] += 1
        self.trace(what, *details)

    def trace(self, *details: object) -> None:
        if self._log:
            self._log(f"{self.now:8.2f}  " + " ".join(map(str, details)))

    def affords_upset(self, seconds: float) -> bool:
        """Books a crash or a reorganisation, unless it could hold a player up beyond `DELAY`.

        Each costs its own length, and then a fresh start at getting a transaction mined.
        """
        landing = self.weather.fee + 2
        self._upsets = [each for each in self._upsets if each[0] > self.now - _UPSET_WINDOW]
        if sum(cost for _, cost in self._upsets) + seconds + 2 * landing > DELAY:
            return False
        self._upsets.append((self.now, seconds + landing))
        return True
