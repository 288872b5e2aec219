"""Placements as people and bots make them."""

import re
from collections.abc import Sequence
from functools import cache
from math import prod
from random import Random
from typing import Any

from channelkit import IllegalMove
from channelkit_games.battleship.fleet import (
    LENGTHS,
    NAMES,
    SIZE,
    TILES,
    Fleet,
    Ship,
    Tile,
    bit_of,
    ship_mask,
)

COLUMNS = "ABCDEFGHIJ"
DIRECTIONS = ("right", "down")
ALL_TILES = tuple(Tile(number % SIZE, number // SIZE) for number in range(TILES))
EXAMPLE = "A1 right, A3 right, J1 down, C6 down, E9 right"


def tiles_in(mask: int) -> list[Tile]:
    return [tile for number, tile in enumerate(ALL_TILES) if mask >> number & 1]


def name_of(tile: Tile | Ship) -> str:
    return f"{COLUMNS[tile.x]}{tile.y + 1}"


def describe_fleet(fleet: Fleet) -> str:
    return ", ".join(f"{name_of(ship)} {DIRECTIONS[ship.z]}" for ship in fleet)


def parse_tile(text: str) -> Tile:
    found = re.fullmatch(r"\s*([A-J])\s*(10|[1-9])\s*", text.upper())
    if not found:
        raise IllegalMove(f"{text.strip()!r} is not a tile; they run from A1 to J10")
    return Tile(COLUMNS.index(found[1]), int(found[2]) - 1)


def parse_fleet(text: str) -> Fleet:
    *parts, rest = re.split(r"(right|down)\b", text.lower())
    if rest.strip(",;. \t\r\n") or len(parts) != 2 * len(LENGTHS):
        raise IllegalMove(f"place ships of length 5, 4, 3, 3 and 2, such as: {EXAMPLE}")
    bows = (parse_tile(part.strip().lstrip(",;")) for part in parts[::2])
    return tuple(
        Ship(bow.x, bow.y, DIRECTIONS.index(word))
        for bow, word in zip(bows, parts[1::2], strict=True)
    )


def is_on_board(at: Tile | Ship) -> bool:
    return all(isinstance(value, int) and 0 <= value < SIZE for value in (at.x, at.y))


def checked_masks(ships: Sequence[Ship]) -> list[int]:
    """The tiles under each of a fleet's first ships. The error names the ship and the reason."""
    masks: list[int] = []
    for ship, name, length in zip(ships, NAMES, LENGTHS, strict=False):
        if not is_on_board(ship):
            raise IllegalMove(f"the {name} starts off the board: x and y run from 0 to 9")
        if not isinstance(ship.z, int) or ship.z not in (0, 1):
            raise IllegalMove(f"the {name} has no direction: z is 0 for right or 1 for down")
        if ship not in berths(length):
            edge = "bottom" if ship.z else "right"
            raise IllegalMove(f"the {name}, {length} long, runs off the {edge} edge")
        mask = berths(length)[ship]
        for other, taken in zip(NAMES, masks, strict=False):
            if shared := tiles_in(mask & taken):
                raise IllegalMove(f"the {name} overlaps the {other} at {name_of(shared[0])}")
        masks.append(mask)
    return masks


def checked_fleet(choice: object) -> Fleet:
    ships = tuple(choice) if isinstance(choice, list | tuple) else ()
    if len(ships) != len(LENGTHS) or not all(isinstance(ship, Ship) for ship in ships):
        raise IllegalMove("place five Ships, of length 5, 4, 3, 3 and 2")
    checked_masks(ships)
    return ships


@cache
def berths(length: int) -> dict[Ship, int]:
    """Every place for a ship on an empty board, with the tiles that it covers."""
    ships = (Ship(tile.x, tile.y, z) for tile in ALL_TILES for z in (0, 1))
    return {s: ship_mask(s, length) for s in ships if (s.y if s.z else s.x) + length <= SIZE}


def random_fleet(random: Random, avoiding: Tile | None = None) -> Fleet:
    """Every legal fleet is equally likely."""
    while True:
        ships, masks = zip(*(random.choice([*berths(n).items()]) for n in LENGTHS), strict=True)
        # Masks that overlap carry when added, and so lose bits.
        total = sum(masks)
        if total.bit_count() == sum(LENGTHS) and not (avoiding and total & bit_of(avoiding)):
            return ships


class Fleets(Sequence[Fleet]):
    """Legal fleets to draw from at random. There are 30 billion, so an index only seeds one."""

    def __len__(self) -> int:
        return prod(len(berths(length)) for length in LENGTHS)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        return random_fleet(Random(range(len(self))[index]))

    def __contains__(self, choice: object) -> bool:
        try:
            checked_fleet(choice)
        except IllegalMove:
            return False
        return True
