"""Small arenas, drawn in text."""

from channelkit.rooms import Runner
from channelkit.rules import replace
from channelkit_games.psi2d import Psi2d
from channelkit_games.psi2d.levels import Arena, Pickup
from channelkit_games.psi2d.room import Choose, Setup
from channelkit_games.psi2d.rules import (
    MAX_COLUMNS,
    MAX_ROWS,
    SHIELD_TICKS,
    TILE,
    Character,
    Level,
    Supply,
    Tile,
)

TILES = {"#": Tile.SOLID, "=": Tile.LEDGE}
SUPPLIES = {"H": Supply.HEART, "A": Supply.AMMO}


def arena(*rows):
    tiles = bytes(TILES.get(mark, 0) for row in rows for mark in row)
    places = [
        (mark, x * TILE + TILE // 2, (y + 1) * TILE)
        for y, row in enumerate(rows)
        for x, mark in enumerate(row)
    ]
    return Arena(
        Level(len(rows[0]), len(rows), tiles.ljust(MAX_COLUMNS * MAX_ROWS, b"\0")),
        tuple((x, y) for mark, x, y in places if mark == "S"),
        tuple(Pickup(x, y, SUPPLIES[mark]) for mark, x, y in places if mark in SUPPLIES),
    )


class Match:
    """Players without bots, past their first shield. Player n has seat n."""

    def __init__(self, *rows, players=1, character=Character.FOX, seconds=600):
        self.runner = Runner(Psi2d, Setup(arena(*rows), seconds, fill=0))
        self.room = self.runner.room
        self.members = [self.runner.join(f"{n:02}", f"Player {n}") for n in range(players)]
        self.runner.tick([(member, Choose(character)) for member in self.members])
        self.hold(SHIELD_TICKS)

    def hold(self, ticks, *controls):
        """Returns the first fighter after each tick."""
        path = []
        for _ in range(ticks):
            self.runner.tick(list(zip(self.members, controls, strict=False)))
            path.append(self.room.fighters[0])
        return path

    def change(self, seat, **fields):
        self.room.fighters[seat] = replace(self.room.fighters[seat], **fields)
