"""The one map: an arena in the middle, lands on a grid of paths, and lakes and woods between."""

from functools import cache
from itertools import product
from math import sin
from typing import Final
from zlib import crc32

from channelkit_games.pixelland.rules import SIDE, Ground, Map, Tile, distance

CENTRE: Final = (SIDE // 2, SIDE // 2)
ARENA_RADIUS: Final = 3
INNER_LANDS: Final = 4
"""The first lands are a few moves from the arena. New monsters start there."""

_INNER: Final = [(-7, -4), (7, -4), (-7, 4), (7, 4)]
_ROADS: Final = (-36, -18, 0, 18, 36)
_OUTER: Final = [(x, y) for x, y in product(_ROADS, _ROADS) if abs(x) + abs(y) > 18]


def index_of(tile: Tile) -> int:
    return tile[1] * SIDE + tile[0]


@cache
def world_map() -> Map:
    tiles = [(x, y) for y in range(SIDE) for x in range(SIDE)]
    ground = bytearray(map(_wilderness, tiles))
    landings = tuple((CENTRE[0] + x, CENTRE[1] + y) for x, y in _INNER + _OUTER)

    def fill(middle: Tile, radius: int, kind: int) -> None:
        for dx, dy in product(range(-radius, radius + 1), repeat=2):
            ground[index_of((middle[0] + dx, middle[1] + dy))] = kind

    fill(CENTRE, ARENA_RADIUS + 1, Ground.PATH)
    fill(CENTRE, ARENA_RADIUS, Ground.ARENA)
    for x in range(_INNER[0][0], _INNER[1][0]):
        for _, y in _INNER:
            fill((CENTRE[0] + x, CENTRE[1] + y), 0, Ground.PATH)
    for land, (x, y) in enumerate(landings):
        fill((x, y - 2), 2, Ground.PATH)
        fill((x, y - 2), 1, Ground.LAND + land)
    return Map(bytes(ground), landings)


def _wilderness(tile: Tile) -> Ground:
    x, y = tile[0] - CENTRE[0], tile[1] - CENTRE[1]
    out = distance(tile, CENTRE)
    if out <= _ROADS[-1] and (x in _ROADS or y in _ROADS):
        return Ground.PATH
    hills = sin(x / 3.1 + 2 * sin(y / 5.3)) + sin(y / 2.7 + 2 * sin(x / 4.3 + 1))
    if out + hills > SIDE / 2 - 5 or (hills < -1.35 and out > 9):
        return Ground.WATER
    trees_in_100 = 45 if hills > 1.2 else 3
    return Ground.TREE if out > 5 and crc32(bytes(tile)) % 100 < trees_in_100 else Ground.GRASS
