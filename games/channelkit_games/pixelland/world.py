"""The monsters and the loot: who stands where, and which deeds the chain must hear of."""

from collections import deque
from random import Random
from typing import Final

from channelkit.ownership import Character, Collected, Deed, Offboarded, Onboarded, Progressed
from channelkit.rooms import Table
from channelkit.rules import replace
from channelkit_games.pixelland.geography import index_of, world_map
from channelkit_games.pixelland.messages import Loot
from channelkit_games.pixelland.rules import (
    KILL_POINTS,
    LANDS,
    Earn,
    Fire,
    Ground,
    Hop,
    Item,
    Monster,
    Move,
    Status,
    Suffer,
    Tile,
    fitted,
)

LOOT: Final = 200
NEW_LOOT_PER_TICK: Final = 2
LOITERING_TICKS: Final = 10
_ASIDE: Final = [(dx, dy) for dy in range(3) for dx in (0, -1, 1, -2, 2)]
_ODDS: Final = {
    Item.BOOTS: 5,
    Item.BOW: 5,
    Item.SHIELD: 5,
    Item.WINGS: 1,
    Item.WAND: 1,
    Item.CROWN: 1,
}


class World:
    def __init__(self, monsters: Table[Monster], loot: Table[Loot], random: Random) -> None:
        self.monsters = monsters
        self.loot = loot
        self.deeds: list[Deed] = []
        """Those of the current tick."""
        self.standing: dict[Tile, int] = {}
        self._map = monsters.terms = world_map()
        self._random = random
        self._grass = [at for at, ground in enumerate(self._map.ground) if ground == Ground.GRASS]
        self._queues: list[deque[int]] = [deque() for _ in range(LANDS)]
        self._held_up = [0] * LANDS
        self._gone: list[int] = []
        self._scatter(LOOT)

    def begin_tick(self) -> None:
        """The dead and the escaped keep their rows for one tick, so that pages can show it."""
        self.deeds = []
        for id in self._gone:
            del self.monsters[id]
        self._gone.clear()

    def take_deeds(self) -> list[Deed]:
        deeds, self.deeds = self.deeds, []
        return deeds

    def end_tick(self) -> None:
        for land, (landing, queue) in enumerate(zip(self._map.landings, self._queues, strict=True)):
            self._held_up[land] = self._held_up[land] + 1 if queue else 0
            if self._held_up[land] > LOITERING_TICKS and landing in self.standing:
                self._push_aside(landing)
            if queue and landing not in self.standing:
                self._held_up[land] = 0
                id = self.standing[landing] = queue.popleft()
                self.set_status(id, Status.ROAMING)
                self.deeds.append(Onboarded(id))
        self._scatter(min(LOOT - len(self.loot), NEW_LOOT_PER_TICK))

    def enqueue(self, id: int, character: Character, member: int) -> None:
        land, equipment = character.land % LANDS, tuple(map(Item, character.equipment))
        tile = self._map.landings[land]
        monster = Monster(member, land, tile, equipment, character.score, character.experience)
        self.monsters[id] = fitted(monster)
        self._queues[land].append(id)

    def walk(self, id: int, to: Tile, arena_shut: bool) -> Monster:
        """Raises IllegalMove."""
        start, place = self.monsters[id].tile, index_of(to)
        found = place in self.loot
        monster = self.step(id, Hop(to, to in self.standing, found, arena_shut))
        self.standing[to] = self.standing.pop(start)
        if found:
            self.deeds.append(Collected(id, self.loot.pop(place).item.value))
        if monster.status == Status.ESCAPED:
            self._offboard(id)
        return monster

    def shoot(self, id: int, at: Tile) -> None:
        """Raises IllegalMove."""
        self.step(id, Fire(at))
        target = self.standing.get(at)
        if target is not None and self.step(target, Suffer()).status == Status.DEAD:
            self._offboard(target)
            if self.monsters[target].member != self.monsters[id].member:
                self.step(id, Earn(KILL_POINTS))

    def send_home(self, id: int) -> None:
        monster = self.monsters[id]
        if monster.status == Status.QUEUED:
            self._queues[monster.land].remove(id)
            del self.monsters[id]
        else:
            self.set_status(id, Status.ESCAPED)
            self._offboard(id)

    def step(self, id: int, move: Move) -> Monster:
        before, after = self.monsters[id], self.monsters.step(id, move)
        if (after.score, after.experience) != (before.score, before.experience):
            self.deeds.append(Progressed(id, after.score, after.experience, after.level))
        return after

    def set_status(self, id: int, status: Status) -> None:
        self.monsters[id] = replace(self.monsters[id], status=status)

    def _push_aside(self, landing: Tile) -> None:
        """So that one idle player cannot keep a whole land out."""
        for to in ((landing[0] + dx, landing[1] + dy) for dx, dy in _ASIDE):
            if to not in self.standing and self._map.ground[index_of(to)] <= Ground.PATH:
                self.walk(self.standing[landing], to, arena_shut=True)
                return

    def _offboard(self, id: int) -> None:
        monster = self.monsters[id]
        del self.standing[monster.tile]
        self._gone.append(id)
        self.deeds.append(Offboarded(id, monster.land))

    def _scatter(self, count: int) -> None:
        items = self._random.choices(list(_ODDS), list(_ODDS.values()), k=count)
        for item, place in zip(items, self._random.sample(self._grass, count), strict=True):
            self.loot.setdefault(place, Loot(item))
