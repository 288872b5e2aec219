"""The ways through a level, by which bots find their goals."""

from collections import defaultdict, deque
from collections.abc import Iterator
from functools import lru_cache
from typing import Final

from channelkit_games.psi2d.rules import TILE, Level, Tile, tile_at

Cell = tuple[int, int]

LEAP: Final = 3  # every character jumps this many tiles up and across


class Paths:
    """A foothold is an open cell above something that carries."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self.towards = lru_cache(maxsize=256)(self._search)
        self._sources: dict[Cell, list[Cell]] = defaultdict(list)
        cells = ((x, y) for x in range(level.columns) for y in range(level.rows))
        self.footholds = [cell for cell in cells if self.is_foothold(*cell)]
        for cell in self.footholds:
            for destination in self._moves(*cell):
                self._sources[destination].append(cell)

    def is_open(self, x: int, y: int) -> bool:
        return tile_at(self.level, x * TILE, y * TILE) != Tile.SOLID

    def is_foothold(self, x: int, y: int) -> bool:
        below = tile_at(self.level, x * TILE, (y + 1) * TILE)
        return below in (Tile.SOLID, Tile.LEDGE) and self.is_open(x, y)

    def landing(self, x: int, y: int) -> Cell:
        """Where a fall from an open cell ends."""
        while not self.is_foothold(x, y):
            y += 1
        return x, y

    def _search(self, goal: Cell) -> dict[Cell, Cell]:
        """For each foothold from which `goal` can be reached, the next one on the way."""
        onward, frontier = {goal: goal}, deque([goal])
        while frontier:
            cell = frontier.popleft()
            for source in self._sources[cell]:
                if source not in onward:
                    onward[source] = cell
                    frontier.append(source)
        return onward

    def _moves(self, x: int, y: int) -> Iterator[Cell]:
        for step in ((x - 1, y), (x + 1, y), (x, y + 1)):
            if self.is_open(*step):
                yield self.landing(*step)
        for height in range(y, y - LEAP - 1, -1):
            if not self.is_open(x, height):
                return
            if height < y and self.is_foothold(x, height):
                yield x, height
            for side in (-1, 1):
                for column in range(x + side, x + side * (LEAP + 1), side):
                    if not self.is_open(column, height):
                        break
                    if self.is_foothold(column, height):
                        yield column, height
                        break


@lru_cache(maxsize=4)
def paths_of(level: Level) -> Paths:
    return Paths(level)
