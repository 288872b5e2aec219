"""A world on a real hub, and players in it."""

from contextlib import asynccontextmanager

import anyio

from channelkit.hub import HubConfig, serve_hub
from channelkit.rooms import Rooms
from channelkit_games.pixelland.bots import walk_towards
from channelkit_games.pixelland.room import Pixelland
from channelkit_games.pixelland.rules import SIDE, Status, distance


@asynccontextmanager
async def open_world(home, **options):
    def rooms(hub):
        return Rooms(hub, [Pixelland], {"pixelland": options})

    async with serve_hub(HubConfig(home=home, port=0), [rooms]) as hub:
        yield hub


async def landed(player):
    """The id of the player's monster, once it stands in the world."""
    with anyio.fail_after(40):
        while [each.status for each in player.mine.values()] != [Status.ROAMING]:
            await player.keep_up()
            await player.room.changed()
    return next(iter(player.mine))


def nearest_loot(room, tile):
    tiles = [(at % SIDE, at // SIDE) for at in room.tables["loot"]]
    return min(tiles, key=lambda each: distance(each, tile))


async def collect(player, id):
    """Walks until the monster has picked something up, and says what."""
    room, before = player.room, player.monsters[id].experience
    with anyio.fail_after(40):
        while player.monsters[id].experience == before:
            lying, tick = dict(room.tables["loot"]), room.tick
            await walk_towards(player, id, nearest_loot(room, player.monsters[id].tile))
            await room.until(lambda: room.tick != tick)  # noqa: B023
    x, y = player.monsters[id].tile
    return lying[y * SIDE + x].item
