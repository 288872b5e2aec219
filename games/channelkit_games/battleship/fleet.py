"""The board and its ships, in the rules language. Tile (x, y) is number `10 * y + x`."""

from typing import Annotated, TypeAlias

from channelkit.rules import Array, Range, Record, Size, require

SIZE = 10
TILES = SIZE * SIZE
LENGTHS = (5, 4, 3, 3, 2)
NAMES = ("carrier", "battleship", "cruiser", "submarine", "destroyer")
FLEET_TILES = sum(LENGTHS)

Coordinate: TypeAlias = Annotated[int, Range(0, SIZE - 1)]
Mask: TypeAlias = Annotated[int, Range(0, 2**TILES - 1)]
"""A set of tiles, with one bit for each."""


class Tile(Record):
    x: Coordinate
    y: Coordinate


class Ship(Record):
    """It starts at (x, y) and runs right if z is 0, down if z is 1."""

    x: Coordinate
    y: Coordinate
    z: Annotated[int, Range(0, 1)]


Fleet: TypeAlias = Annotated[Array[Ship], Size(len(LENGTHS))]


def bit_of(tile: Tile) -> int:
    return 1 << SIZE * tile.y + tile.x


def ship_mask(ship: Ship, length: int) -> int:
    mask = 0
    for step in range(max(LENGTHS)):
        if step < length:
            x, y = (ship.x, ship.y + step) if ship.z else (ship.x + step, ship.y)
            require(x < SIZE and y < SIZE, "a ship runs off the board")
            mask |= bit_of(Tile(x, y))
    return mask


def fleet_mask(fleet: Fleet) -> int:
    """The tiles under the ships. The move is illegal if the placement is."""
    taken = 0
    for index in range(len(LENGTHS)):
        mask = ship_mask(fleet[index], LENGTHS[index])
        require(taken & mask == 0, "ships overlap")
        taken |= mask
    return taken
