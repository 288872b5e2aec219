"""Whether one hub process keeps a full Pixelland on time.

    python benchmarks/pixelland.py [--monsters 2000] [--per-player 8] [--ticks 100]

Every monster walks and shoots in every tick, over real WebSockets, and every deed is journalled and
written back to the hub's ledger. Filling the world takes about two minutes: 20 land in a tick.
"""

import argparse
import json
import os
import sys
from contextlib import AsyncExitStack
from itertools import product
from math import dist
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from urllib.request import urlopen

import anyio
from prometheus_client.parser import text_string_to_metric_families

from channelkit import load_backend
from channelkit.hub import HubKey
from channelkit.ownership import load_realm
from channelkit.rooms import frames, open_room
from channelkit_games.pixelland.geography import INNER_LANDS, world_map
from channelkit_games.pixelland.messages import Onboard, Shoot, Walk
from channelkit_games.pixelland.room import Pixelland
from channelkit_games.pixelland.rules import LANDS, SIDE, Ground, Status

SPARE = 1.08  # so that the dead and the queueing leave enough in play
AIMED_SHOTS = 0.02  # with more, monsters die faster than they can land
RANGE = 16  # from its land; a crowd that crosses the map jams the landing tiles
NEAR = [each for each in product(range(-2, 3), repeat=2) if any(each)]
OPEN = {(at % SIDE, at // SIDE) for at, it in enumerate(world_map().ground) if it <= Ground.PATH}
OPEN -= set(world_map().landings)


class Crowd:
    """One watcher reads the room for all, since 250 copies would load this process, not the hub."""

    def __init__(self, watcher):
        self.watcher = watcher
        self.owners = {}
        self.goals = {}
        self.random = Random(1)
        self.orders = self.delta_bytes = 0

    async def admit(self, url, realm, ledger, monsters, stack):
        key, account = HubKey(), await ledger.account(f"player {len(self.owners)}")
        await realm.name_key(account, bytes.fromhex(key.public))
        room = await stack.enter_async_context(open_room(url, Pixelland))
        room._absorb_frame = self._weigh
        room._absorb_message = lambda message: None
        member = await room.sign_in(key)
        for _ in range(monsters):
            await realm.adopt(account, INNER_LANDS + len(self.owners) % (LANDS - INNER_LANDS))
            self.owners[len(self.owners) + 1] = room, member

    def _weigh(self, reader):
        if frames.read_header(reader).kind == frames.DELTA:
            self.delta_bytes = len(reader.data)

    async def play_tick(self, shooting=True):
        """Returns how many monsters were in play."""
        tick, monsters = self.watcher.tick, self.watcher.tables["monsters"]
        await self.watcher.until(lambda: self.watcher.tick != tick)
        playing = {id: it.tile for id, it in monsters.items() if it.status == Status.ROAMING}
        taken = set(playing.values())
        for id, (room, member) in self.owners.items():
            if id not in monsters and (tick + id) % 4 == 0:
                await room.send(member, Onboard(id))
            if id not in playing:
                continue
            x, y = playing[id]
            near = [tile for dx, dy in NEAR if (tile := (x + dx, y + dy)) in OPEN]
            if not (free := [tile for tile in near if tile not in taken]):
                continue
            landing = world_map().landings[monsters[id].land]
            if id not in self.goals or (tick + id) % 8 == 0:
                self.goals[id] = [at + self.random.randint(-RANGE, RANGE) for at in landing]
            to = min(free, key=lambda it: (-min(dist(it, landing), 6), dist(it, self.goals[id])))
            taken.add(to)
            aimed = self.random.random() < AIMED_SHOTS
            await room.send(member, Walk(id, to))
            if shooting:
                await room.send(member, Shoot(id, self.random.choice(near) if aimed else (x, y)))
            self.orders += 2
        return len(playing)


def read_metrics(url):
    with urlopen(f"{url}/metrics") as reply:
        families = text_string_to_metric_families(reply.read().decode())
    return {it.name + it.labels.get("le", ""): it.value for each in families for it in each.samples}


async def measure(url, home, options):
    local = load_backend("local")
    async with AsyncExitStack() as stack:
        ledger = await stack.enter_async_context(
            local.open({"path": "ledger.sqlite"}, home / "hub")
        )
        realm = await load_realm(local).found(ledger, await ledger.account("pixelland"))
        crowd = Crowd(await stack.enter_async_context(open_room(url, Pixelland, watch=True)))
        while len(crowd.owners) < options.monsters * SPARE:
            await crowd.admit(url, realm, ledger, options.per_player, stack)
        while (playing := await crowd.play_tick(shooting=False)) < options.monsters * 1.02:
            print(f"{playing} have landed", end="\r", file=sys.stderr)

        before, crowd.orders = read_metrics(url), 0
        playing = [await crowd.play_tick() for _ in range(options.ticks)]
        spent = {name: value - before.get(name, 0) for name, value in read_metrics(url).items()}
        ticks = spent["channelkit_room_tick_seconds_count"]
        bucket = "channelkit_room_tick_seconds_bucket"
        return {
            "connections": len(set(crowd.owners.values())),
            "fewest monsters in play": min(playing),
            "ticks": ticks,
            "orders a tick": round(crowd.orders / ticks),
            "ticks on time": 1 - spent["channelkit_room_late_ticks_total"] / ticks,
            "ticks sent within 250 ms": spent[bucket + "0.25"] / ticks,
            "mean ms from due to sent": round(
                1e3 * spent["channelkit_room_tick_seconds_sum"] / ticks
            ),
            "hub CPU ms a tick": round(1e3 * spent["process_cpu_seconds_total"] / ticks),
            "bytes in a delta": crowd.delta_bytes,
        }


async def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--monsters", type=int, default=2000)
    parser.add_argument("--per-player", type=int, default=8)
    parser.add_argument("--ticks", type=int, default=100)
    options = parser.parse_args()
    with TemporaryDirectory() as home:
        command = [sys.executable, "-m", "channelkit", "hub", "--port", "0"]
        environment = os.environ | {"CHANNELKIT_HOME": home}
        async with await anyio.open_process(command, env=environment, stderr=None) as hub:
            try:
                url = (await hub.stdout.receive()).decode().split()[0]
                print(json.dumps(await measure(url, Path(home), options), indent=2))
            finally:
                hub.kill()


if __name__ == "__main__":
    anyio.run(main)
