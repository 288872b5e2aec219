"""A player that sees what everyone sees and holds the same controls."""

import math
from collections.abc import Mapping
from random import Random
from typing import Final

from channelkit_games.psi2d.levels import Pickup
from channelkit_games.psi2d.paths import Cell, Paths
from channelkit_games.psi2d.rules import (
    BULLET_STEPS,
    GUN_HEIGHT,
    HALF_WIDTH,
    TILE,
    Controls,
    Fighter,
    Gun,
    Supply,
    wants,
)

THINK_TICKS: Final = 10
PATIENCE_TICKS: Final = 240  # for one goal
SIGHT: Final = 11 * TILE
SCATTER_RANGE: Final = 4 * TILE
AIM_ERROR: Final = 9  # of 256 directions, either way
SHORT_OF: Final = {Supply.HEART: 5, Supply.AMMO: 8}


class Bot:
    """It roams from goal to goal, and shoots, not too well, at the nearest fighter in sight."""

    def __init__(self, paths: Paths, random: Random) -> None:
        self.paths, self.random = paths, random
        self.ticks = random.randrange(THINK_TICKS)
        self.goal = self.waypoint = paths.footholds[0]
        self.route: Mapping[Cell, Cell] = {}
        self.gives_up_at = 0
        self.aim, self.fire, self.gun = 0, False, Gun.BLASTER

    def controls(
        self, seat: int, fighters: Mapping[int, Fighter], pickups: Mapping[int, Pickup]
    ) -> Controls:
        me = fighters[seat]
        self.ticks += 1
        if not me.health:
            self.gives_up_at = 0
            return Controls()
        if self.ticks % THINK_TICKS == 0:
            self._take_aim(me, [it for key, it in fighters.items() if key != seat and it.health])
        jump = me.vy < 0
        drop = False
        if me.standing:
            column, row = here = self._foothold(me)
            if here == self.goal or self.ticks >= self.gives_up_at:
                self._choose_goal(me, here, pickups)
            self.waypoint = x, y = self.route.get(here, here)
            centred = abs(me.x - (column * TILE + TILE // 2)) <= TILE // 2 - HALF_WIDTH
            if y < row or abs(x - column) > 1:
                jump = centred
                self.waypoint = self.waypoint if centred else here
            drop = y > row and x == column
        gap = self.waypoint[0] * TILE + TILE // 2 - me.x - me.vx
        run = (gap > 4) - (gap < -4)
        return Controls(run, jump, drop, self.fire, self.aim, self.gun)

    def _foothold(self, me: Fighter) -> Cell:
        """The cell that carries `me`, whose middle may hang over an edge."""
        row = me.y // TILE - 1
        columns = (x // TILE for x in (me.x, me.x - HALF_WIDTH, me.x + HALF_WIDTH - 1))
        return next((column, row) for column in columns if self.paths.is_foothold(column, row))

    def _choose_goal(self, me: Fighter, here: Cell, pickups: Mapping[int, Pickup]) -> None:
        stock = {Supply.HEART: me.health, Supply.AMMO: me.ammo}
        needed = [
            each
            for each in pickups.values()
            if stock[each.supply] < SHORT_OF[each.supply] and wants(me, each.supply)
        ]
        if needed:
            nearest = min(needed, key=lambda each: abs(each.x - me.x) + abs(each.y - me.y))
            self.goal = self.paths.landing(nearest.x // TILE, nearest.y // TILE - 1)
        else:
            self.goal = self.random.choice(self.paths.footholds)
        self.route = self.paths.towards(self.goal)
        self.gives_up_at = self.ticks + (PATIENCE_TICKS if here in self.route else 3 * THINK_TICKS)

    def _take_aim(self, me: Fighter, others: list[Fighter]) -> None:
        self.fire = False
        for distance, dx, dy in sorted(_offset(me, other) for other in others):
            if distance < SIGHT and self._sees(me, dx, dy, distance):
                error = self.random.randint(-AIM_ERROR, AIM_ERROR)
                self.aim = (_direction(dx, dy) + error) % 256
                self.gun = Gun.SCATTER if distance < SCATTER_RANGE and me.ammo > 5 else Gun.BLASTER
                self.fire = self.random.random() < 0.6
                return
        if me.vx:
            self.aim = 0 if me.vx > 0 else 128

    def _sees(self, me: Fighter, dx: int, dy: int, distance: int) -> bool:
        steps = distance // TILE + 1
        x, y = me.x, me.y - GUN_HEIGHT
        return all(
            self.paths.is_open((x + dx * step // steps) // TILE, (y + dy * step // steps) // TILE)
            for step in range(1, steps)
        )


def _offset(me: Fighter, other: Fighter) -> tuple[int, int, int]:
    dx, dy = other.x - me.x, other.y - me.y
    return math.isqrt(dx * dx + dy * dy), dx, dy


def _direction(dx: int, dy: int) -> int:
    """In whole numbers, since `atan2` may differ between the machines that replay a log."""
    return max(
        range(0, 256, 4), key=lambda aim: BULLET_STEPS[aim][0] * dx + BULLET_STEPS[aim][1] * dy
    )
