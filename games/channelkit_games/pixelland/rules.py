"""What one monster may do. The room supplies the facts about its neighbours."""

from enum import IntEnum
from typing import Annotated, TypeAlias

from channelkit.rooms import Simulation
from channelkit.rules import Array, Range, Record, Size, Uint8, Uint32, replace, require

SIDE = 96
LANDS = 24
MAX_LEVEL = 20
MAX_POINTS = 2**32 - 1

Coordinate: TypeAlias = Annotated[int, Range(0, SIDE - 1)]
Tile: TypeAlias = tuple[Coordinate, Coordinate]


class Ground(IntEnum):
    GRASS = 0
    PATH = 1
    ARENA = 2
    WATER = 3
    TREE = 4
    LAND = 5  # and up: land n is LAND + n


class Map(Record):
    ground: Annotated[bytes, Size(SIDE * SIDE)]
    landings: Annotated[Array[Tile], Size(LANDS)]


class Item(IntEnum):
    NONE = 0
    BOOTS = 1
    BOW = 2
    SHIELD = 3
    WINGS = 4
    WAND = 5
    CROWN = 6


# What a bare monster has, and what each item adds.
BASE_HEALTH, HEALTH = 4, (0, 0, 0, 2, 0, 0, 4)
BASE_STRIDE, STRIDE = 2, (0, 1, 0, 0, 2, 0, 0)
BASE_REACH, REACH = 3, (0, 0, 1, 0, 0, 2, 0)

Equipment: TypeAlias = Annotated[Array[Item], Size(3)]


class Status(IntEnum):
    QUEUED = 0  # for its land's landing tile
    ROAMING = 1
    REGISTERED = 2  # in the arena, for the next duel
    FIGHTING = 3
    DEAD = 4
    ESCAPED = 5


class Monster(Record):
    member: Uint32
    land: Annotated[int, Range(0, LANDS - 1)]
    tile: Tile
    equipment: Equipment
    score: Uint32 = 0
    experience: Uint32 = 0
    status: Status = Status.QUEUED
    wounds: Uint8 = 0
    aim: Tile = (0, 0)
    shots: Uint8 = 0  # wraps; a page draws a shot at `aim` when it changes
    # These follow from the equipment and the experience.
    level: Uint8 = 0
    health: Uint8 = 0
    stride: Uint8 = 0
    reach: Uint8 = 0


class Hop(Record):
    to: Tile
    taken: bool
    loot: bool
    arena_shut: bool


class Fire(Record):
    at: Tile


class Suffer(Record):
    """A shot lands on it."""


class Earn(Record):
    points: Uint8


class Wear(Record):
    equipment: Equipment


Move: TypeAlias = Hop | Fire | Suffer | Earn | Wear

LOOT_POINTS = 2
KILL_POINTS = 10
DUEL_POINTS = 25


def distance(here: Tile, there: Tile) -> int:
    return max(abs(here[0] - there[0]), abs(here[1] - there[1]))


def level_of(experience: int) -> int:
    """Level 2 takes 10, level 3 takes 30, level 4 takes 60."""
    return sum(experience >= 5 * n * (n + 1) for n in range(MAX_LEVEL))


def fitted(monster: Monster) -> Monster:
    """Wounds outlast a change of equipment, so that changing never heals, and never kills."""
    level = level_of(monster.experience)
    return replace(
        monster,
        level=level,
        health=BASE_HEALTH + level + sum(HEALTH[item] for item in monster.equipment),
        stride=BASE_STRIDE + sum(STRIDE[item] for item in monster.equipment),
        reach=BASE_REACH + sum(REACH[item] for item in monster.equipment),
    )


def rewarded(monster: Monster, points: int) -> Monster:
    score = min(monster.score + points, MAX_POINTS)
    experience = min(monster.experience + points, MAX_POINTS)
    return fitted(replace(monster, score=score, experience=experience))


def require_free(monster: Monster) -> None:
    require(monster.status != Status.FIGHTING, "a fighter stays until the duel is over")
    free = monster.status == Status.ROAMING or monster.status == Status.REGISTERED
    require(free, "that monster is not in the world")


class MonsterRules(Simulation[Monster, Move]):
    terms: Map

    def step(self, row: Monster, move: Move) -> Monster:
        match move:
            case Hop():
                return self.hop(row, move)
            case Fire():
                return self.fire(row, move.at)
            case Suffer():
                if row.wounds + 1 < row.health:
                    return replace(row, wounds=row.wounds + 1)
                return replace(row, wounds=row.health, score=row.score // 2, status=Status.DEAD)
            case Earn():
                return rewarded(row, move.points)
            case Wear():
                return fitted(replace(row, equipment=move.equipment))

    def ground(self, tile: Tile) -> int:
        return self.terms.ground[tile[1] * SIDE + tile[0]]

    def hop(self, monster: Monster, move: Hop) -> Monster:
        require_free(monster)
        require(distance(monster.tile, move.to) <= monster.stride, "that is too far for one move")
        require(not move.taken, "that tile is taken")
        ground = self.ground(move.to)
        require(ground != Ground.WATER and ground != Ground.TREE, "nothing can stand there")
        moved = replace(monster, tile=move.to)
        if ground >= Ground.LAND:
            return replace(moved, status=Status.ESCAPED, land=ground - Ground.LAND)
        if ground == Ground.ARENA:
            require(not move.arena_shut, "the arena is shut until the duel is over")
            inside = self.ground(monster.tile) == Ground.ARENA
            return moved if inside else replace(moved, status=Status.REGISTERED)
        moved = replace(moved, status=Status.ROAMING)
        return rewarded(moved, LOOT_POINTS) if move.loot else moved

    def fire(self, monster: Monster, at: Tile) -> Monster:
        require_free(monster)
        require(0 < distance(monster.tile, at) <= monster.reach, "that is out of range")
        outside = self.ground(monster.tile) != Ground.ARENA and self.ground(at) != Ground.ARENA
        require(outside, "shots do not enter or leave the arena")
        return replace(monster, aim=at, shots=(monster.shots + 1) % 256)
