"""A level with the places of its spawn points and pickups."""

import msgspec

from channelkit.rules import Record, Uint16
from channelkit_games.psi2d.rules import Level, Supply


class Pickup(Record):
    x: Uint16
    y: Uint16
    supply: Supply


class Arena(msgspec.Struct, frozen=True):
    """A place is the middle of a tile's bottom edge."""

    level: Level
    spawns: tuple[tuple[int, int], ...]
    pickups: tuple[Pickup, ...]
