"""Company for a world that one person runs: it collects loot, and answers any call to the arena."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from math import dist
from typing import NoReturn

from channelkit import ChannelkitError
from channelkit_games.pixelland.geography import CENTRE, index_of, world_map
from channelkit_games.pixelland.messages import Walk
from channelkit_games.pixelland.player import Player
from channelkit_games.pixelland.rules import SIDE, Ground, Monster, Status, Tile

ROAMING_RADIUS = 12


async def roam(player: Player, bot: str = "predictor") -> NoReturn:
    room = player.room
    while True:
        tick = room.tick
        await room.until(lambda: room.tick != tick or room.notices)  # noqa: B023
        if duel := player.take_duel(bot):
            with suppress(ChannelkitError):
                async with duel as sitting:
                    await sitting.channel.settled()
        elif (seat := player.challenged) is not None:
            await player.reply(await player.offer(seat), True)
        if not player.mine:
            player.send_out(min(player.estate.characters))
        await player.keep_up()
        for id, monster in player.mine.items():
            if monster.status in (Status.ROAMING, Status.REGISTERED):
                await walk_towards(player, id, _goal(player, monster))


async def walk_towards(player: Player, id: int, goal: Tile) -> None:
    """One hop, as the crow flies. It enters no land, nor the arena unless the goal is there."""
    ground = world_map().ground
    hardest = max(Ground.PATH, ground[index_of(goal)])
    taken = {each.tile for each in player.monsters.values()}
    hops = [to for to in _around(player.monsters[id]) if to not in taken]
    if hops := [to for to in hops if ground[index_of(to)] <= hardest]:
        await player.send(Walk(id, min(hops, key=lambda to: dist(to, goal))))


def _around(monster: Monster) -> Iterator[Tile]:
    x, y = (
        range(max(at - monster.stride, 0), min(at + monster.stride + 1, SIDE))
        for at in monster.tile
    )
    return product(x, y)


def _goal(player: Player, monster: Monster) -> Tile:
    waiting = any(each.status == Status.REGISTERED for each in player.monsters.values())
    inside = world_map().ground[index_of(monster.tile)] == Ground.ARENA
    if waiting and not inside and not player.fight:
        return CENTRE
    loot = [(at % SIDE, at // SIDE) for at in player.room.tables["loot"]]
    near = [tile for tile in loot if dist(tile, CENTRE) < ROAMING_RADIUS]
    if near and player.room.tick % 8 < 2:  # it leaves most of the loot for people
        return min(near, key=lambda tile: dist(tile, monster.tile))
    return world_map().landings[(player.room.tick // 8 + player.member.id) % 4]
