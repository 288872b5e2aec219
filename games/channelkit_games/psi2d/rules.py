"""How fighters and bullets move. The hub and the browser run the same compiled program.

Lengths are in 32nds of a tile, with y pointing down. Times are in ticks, 30 to the second.
"""

import math
from enum import IntEnum
from typing import Annotated, Final

from channelkit.rooms import Simulation
from channelkit.rules import Int8, Range, Record, Size, Uint8, Uint16, replace, require

TILE: Final = 32
MAX_COLUMNS: Final = 128
MAX_ROWS: Final = 64
KIND_BITS: Final = 15  # the other bits of a tile say how its picture is flipped

HALF_WIDTH: Final = 10
HEIGHT: Final = 28
GUN_HEIGHT: Final = 13
ACCELERATION: Final = 3
GRAVITY: Final = 2
RESPAWN_TICKS: Final = 90
SHIELD_TICKS: Final = 45
HEART_HEALTH: Final = 4
START_AMMO: Final = 24
BOX_AMMO: Final = 16
MAX_AMMO: Final = 48
BULLET_SPEED: Final = 22
MAX_BULLET_TICKS: Final = 32

# An aim is one of 256 directions, clockwise from the right.
BULLET_STEPS: Final = tuple(
    (round(BULLET_SPEED * math.cos(angle)), round(BULLET_SPEED * math.sin(angle)))
    for angle in (aim * math.tau / 256 for aim in range(256))
)


class Tile(IntEnum):
    AIR = 0
    SOLID = 1
    LEDGE = 2  # carries a fighter who comes from above
    BUSH = 3
    FLOWER = 4
    CRYSTAL = 5
    SIGN = 6


class Character(IntEnum):
    FOX = 0
    FROG = 1
    ROBOT = 2
    OWL = 3


class Gun(IntEnum):
    BLASTER = 0
    SCATTER = 1


class Supply(IntEnum):
    HEART = 0
    AMMO = 1


class Build(Record):
    run: Uint8
    jump: Uint8
    fall: Uint8
    health: Uint8


class Weapon(Record):
    pellets: Uint8  # each uses one round
    damage: Uint8
    reload: Uint8
    reach: Uint8  # in ticks


BUILDS: Final = (
    Build(run=8, jump=21, fall=24, health=8),
    Build(run=6, jump=25, fall=24, health=10),
    Build(run=6, jump=21, fall=28, health=12),
    Build(run=7, jump=21, fall=9, health=10),
)
WEAPONS: Final = (
    Weapon(pellets=1, damage=2, reload=8, reach=MAX_BULLET_TICKS),
    Weapon(pellets=3, damage=3, reload=24, reach=9),
)
SPREAD: Final = (0, 6, 250)  # added to the aim of each pellet


class Level(Record):
    columns: Annotated[int, Range(1, MAX_COLUMNS)]
    rows: Annotated[int, Range(1, MAX_ROWS)]
    tiles: Annotated[bytes, Size(MAX_COLUMNS * MAX_ROWS)]  # row by row, then zeros


def tile_at(level: Level, x: int, y: int) -> int:
    """A level is walled in on every side."""
    column, row = x // TILE, y // TILE
    if column < 0 or column >= level.columns or row < 0 or row >= level.rows:
        return Tile.SOLID
    return level.tiles[row * level.columns + column] & KIND_BITS


class Fighter(Record):
    """`x` is its middle and `y` the ground under its feet. With no health it awaits a respawn."""

    x: Uint16 = 0
    y: Uint16 = 0
    vx: Int8 = 0
    vy: Int8 = 0
    aim: Uint8 = 0
    reload: Uint8 = 0
    standing: bool = False
    timer: Uint8 = 0  # alive, the ticks of shield left; dead, those until the respawn
    health: Uint8 = 0
    ammo: Uint8 = 0
    shots: Uint8 = 0  # counts round and round
    gun: Gun = Gun.BLASTER
    character: Character = Character.FOX


class Controls(Record):
    """What a player holds down during one tick. It cannot name a place or a speed."""

    run: Annotated[int, Range(-1, 1)] = 0
    jump: bool = False
    drop: bool = False
    fire: bool = False
    aim: Uint8 = 0
    gun: Gun = Gun.BLASTER


class Spawn(Record):
    x: Uint16
    y: Uint16
    character: Character


class Hit(Record):
    gun: Gun


class Collect(Record):
    supply: Supply


Move = Controls | Spawn | Hit | Collect


def wants(fighter: Fighter, supply: Supply) -> bool:
    if supply == Supply.HEART:
        return 0 < fighter.health < BUILDS[fighter.character].health
    return fighter.health > 0 and fighter.ammo < MAX_AMMO


class Fighting(Simulation[Fighter, Move]):
    terms: Level

    def step(self, row: Fighter, move: Move) -> Fighter:
        match move:
            case Controls():
                fighter = replace(row, timer=max(row.timer - 1, 0))
                if fighter.health == 0:
                    return fighter
                return shoot(self.fall(self.run(fighter, move), move), move)
            case Spawn(x, y, character):
                health = BUILDS[character].health
                fresh = Fighter(x, y, timer=SHIELD_TICKS, health=health, ammo=START_AMMO)
                return replace(fresh, shots=row.shots, gun=row.gun, character=character)
            case Hit(gun):
                if row.timer > 0 or row.health == 0:
                    return row
                health = max(row.health - WEAPONS[gun].damage, 0)
                return replace(row, health=health, timer=0 if health > 0 else RESPAWN_TICKS)
            case Collect(supply):
                require(wants(row, supply), "this fighter has no use for that")
                if supply == Supply.AMMO:
                    return replace(row, ammo=min(row.ammo + BOX_AMMO, MAX_AMMO))
                most = BUILDS[row.character].health
                return replace(row, health=min(row.health + HEART_HEALTH, most))

    def run(self, fighter: Fighter, controls: Controls) -> Fighter:
        wanted = controls.run * BUILDS[fighter.character].run
        vx = fighter.vx + max(-ACCELERATION, min(wanted - fighter.vx, ACCELERATION))
        if vx == 0:
            return replace(fighter, vx=0)
        front = fighter.x + vx + (HALF_WIDTH - 1 if vx > 0 else -HALF_WIDTH)
        head = tile_at(self.terms, front, fighter.y - HEIGHT)
        if head != Tile.SOLID and tile_at(self.terms, front, fighter.y - 1) != Tile.SOLID:
            return replace(fighter, x=fighter.x + vx, vx=vx)
        wall = front // TILE * TILE
        return replace(fighter, x=wall - HALF_WIDTH if vx > 0 else wall + TILE + HALF_WIDTH, vx=0)

    def fall(self, fighter: Fighter, controls: Controls) -> Fighter:
        build = BUILDS[fighter.character]
        if fighter.standing and controls.jump:
            vy = -build.jump
        elif fighter.vy < 0 and not controls.jump:  # letting go cuts a jump short
            vy = fighter.vy + 2 * GRAVITY
        else:
            vy = min(fighter.vy + GRAVITY, build.fall)
        y = fighter.y + vy
        front = y - HEIGHT if vy < 0 else y
        left = tile_at(self.terms, fighter.x - HALF_WIDTH, front)
        right = tile_at(self.terms, fighter.x + HALF_WIDTH - 1, front)
        top = front // TILE * TILE
        solid = left == Tile.SOLID or right == Tile.SOLID
        ledge = (left == Tile.LEDGE or right == Tile.LEDGE) and fighter.y <= top
        if vy < 0 and solid:
            return replace(fighter, y=top + TILE + HEIGHT, vy=0, standing=False)
        if vy >= 0 and (solid or (ledge and not controls.drop)):
            return replace(fighter, y=top, vy=0, standing=True)
        return replace(fighter, y=y, vy=vy, standing=False)


def shoot(fighter: Fighter, controls: Controls) -> Fighter:
    weapon = WEAPONS[controls.gun]
    held = replace(fighter, aim=controls.aim, gun=controls.gun, reload=max(fighter.reload - 1, 0))
    if not controls.fire or held.reload > 0 or held.ammo < weapon.pellets:
        return held
    ammo, shots = held.ammo - weapon.pellets, (held.shots + 1) % 256
    return replace(held, reload=weapon.reload, ammo=ammo, shots=shots, timer=0)


class Bullet(Record):
    """It never changes: after `age` ticks it is at `x + age * vx`, so it is sent only once."""

    owner: Uint8
    born: Uint8  # the tick's number, modulo 256
    x: Uint16 = 0
    y: Uint16 = 0
    vx: Int8 = 0
    vy: Int8 = 0
    life: Uint8 = 0  # the age at which it meets a wall or fades
    gun: Gun = Gun.BLASTER


class Launch(Record):
    shooter: Fighter
    pellet: Uint8


class Ballistics(Simulation[Bullet, Launch]):
    terms: Level

    def step(self, row: Bullet, move: Launch) -> Bullet:
        shooter = move.shooter
        weapon = WEAPONS[shooter.gun]
        require(move.pellet < weapon.pellets, "this gun has no such pellet")
        vx, vy = BULLET_STEPS[(shooter.aim + SPREAD[move.pellet]) % 256]
        x, y, life = shooter.x, shooter.y - GUN_HEIGHT, weapon.reach
        for age in range(1, MAX_BULLET_TICKS):
            if age >= life or tile_at(self.terms, x + age * vx, y + age * vy) == Tile.SOLID:
                life = age
                break
        return Bullet(row.owner, row.born, x, y, vx, vy, life, shooter.gun)
