"""Battleship's bot."""

from collections.abc import Sequence
from functools import cache
from math import prod
from typing import Any

from channelkit import Bot
from channelkit_games.battleship.fleet import LENGTHS, SIZE, TILES, Tile, bit_of
from channelkit_games.battleship.placement import berths, tiles_in
from channelkit_games.battleship.rules import Stage
from channelkit_games.battleship.seat import View, Waters

ROUNDS = 4
DOUBT = 0.01
"""Keeps the odds finite where a hit is certain, or where no fleet explains the answers."""


class Hunter(Bot):
    """Places its ships at random, and shoots the tile most likely to hide one."""

    def choose(self, view: View, choices: Sequence[Any]) -> Any:
        if view.stage == Stage.PLACING or len(choices) == 1:
            return self.random.choice(choices)
        chance = chances(view.theirs)
        return max(choices, key=lambda tile: chance[_number(tile)] * self.random.uniform(1, 1.1))


def chances(waters: Waters) -> list[float]:
    """For each tile, roughly the chance of a ship there, by belief propagation.

    Sinkings are not announced, so the ships compete to explain the hits: each favours the berths
    that cover a hit which the others are unlikely to.
    """
    missed, hits = sum(map(bit_of, waters.misses)), set(map(_number, waters.hits))
    free = [[tiles for mask, tiles in _berths(n) if not mask & missed] for n in LENGTHS]
    odds = [[length / TILES] * TILES for length in LENGTHS]
    cover = [[0.0] * TILES for _ in LENGTHS]
    for ship in [*range(len(LENGTHS))] * ROUNDS:
        rivals = map(sum, zip(*odds[:ship], *odds[ship + 1 :], strict=True))
        appeal = [1 / (x + (DOUBT if tile in hits else 1)) for tile, x in enumerate(rivals)]
        cover[ship] = _coverage(free[ship], appeal)
        odds[ship] = [
            (old + p / (1 + DOUBT - p) / pull) / 2
            for old, p, pull in zip(odds[ship], cover[ship], appeal, strict=True)
        ]
    return [sum(column) for column in zip(*cover, strict=True)]


def _coverage(free: list[list[int]], appeal: list[float]) -> list[float]:
    """The chance that one ship is on each tile."""
    weights = [prod(map(appeal.__getitem__, tiles)) for tiles in free]
    total, cover = sum(weights), [0.0] * TILES
    for tiles, weight in zip(free, weights, strict=True):
        for tile in tiles:
            cover[tile] += weight / total
    return cover


@cache
def _berths(length: int) -> list[tuple[int, list[int]]]:
    return [(mask, [*map(_number, tiles_in(mask))]) for mask in berths(length).values()]


def _number(tile: Tile) -> int:
    return SIZE * tile.y + tile.x
