"""Psi2d rooms on one hub process: ticks on time, CPU, and bytes to each player.

    python benchmarks/rooms.py [--rooms 20] [--seconds 30]

The hub runs in a process of its own, on one core. Every player is a signed-in WebSocket that
sends new controls on each tick, always moves its aim, and mostly runs and fires. A tick is on time
if it has been written to all sockets before the next is due. Bytes include WebSocket framing.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

import uvloop
from prometheus_client.parser import text_string_to_metric_families
from websockets.asyncio.client import connect

from channelkit.hub import HubConfig, HubKey, serve_hub
from channelkit.rooms import Rooms, frames
from channelkit.rooms.room import input_codec
from channelkit_games.psi2d import Psi2d
from channelkit_games.psi2d.room import Choose
from channelkit_games.psi2d.rules import Character, Controls, Gun

PING, PONG, BINARY = 0x89, 0x8A, 0x82
encode = input_codec(Psi2d).encode


class Player(asyncio.Protocol):
    """Takes over a signed-in socket, so that making the load costs less than serving it."""

    def __init__(self, transport, member, random):
        self.transport, self.member = transport, member
        self.received = self.ticks = 0
        self.buffer = b""
        self.script = []
        for aim in range(600):
            if aim % 12 == 0:
                held = (
                    random.choice([-1, 1, -1, 1, 0]),
                    *(random.random() < p for p in (0.5, 0.1, 0.7)),
                )
                gun = random.choice(list(Gun))
            self.script.append(encode(Controls(*held, aim * 3 % 256, gun)))
        self.send(BINARY, frames.encode_input(member, 1, encode(Choose(Character(member % 4)))))

    def send(self, kind, data):
        self.transport.write(bytes([kind, 128 | len(data), 0, 0, 0, 0]) + data)

    def data_received(self, data):
        self.received += len(data)
        self.buffer += data
        while len(data := self.buffer) >= 2:
            start, size = (4, int.from_bytes(data[2:4])) if data[1] == 126 else (2, data[1])
            if len(data) < start + size:
                return
            self.buffer = data[start + size :]
            if data[0] == PING:
                self.send(PONG, data[start : start + size])
            elif data[start] == frames.DELTA:
                self.ticks += 1
                controls = self.script[self.ticks % len(self.script)]
                self.send(
                    BINARY, frames.encode_input(self.member, self.ticks % 65535 + 1, controls)
                )
                if self.ticks % 60 == 0:
                    self.send(BINARY, b'{"type":"ping","time":0}')


async def join(url, random):
    host = url.removeprefix("http://")
    link = await connect(
        f"ws://{host}/rooms/psi2d/link", proxy=None, compression=None, ping_interval=None
    )
    proof = HubKey().prove(host, json.loads(await link.recv())["challenge"])
    await link.send(
        json.dumps({"type": "signin", "proof": proof.model_dump(), "name": ""}).encode()
    )
    while not (message := await link.recv()).startswith(b'{"type":"admitted"'):
        pass
    player = Player(link.transport, json.loads(message)["member"]["id"], random)
    link.transport.set_protocol(player)
    link.transport.resume_reading()
    return player


async def measure(url, players):
    page = await asyncio.to_thread(build_opener(ProxyHandler({})).open, f"{url}/metrics")
    families = text_string_to_metric_families(page.read().decode())
    samples = (sample for family in families for sample in family.samples)
    figures = {
        it.name.removeprefix("channelkit_") + it.labels.get("le", ""): it.value for it in samples
    }
    figures["time"] = asyncio.get_running_loop().time()
    return figures | {player: player.received for player in players}


async def load(url, rooms, seconds):
    random = Random(1)
    players = [await join(url, random) for _ in range(rooms * Psi2d.max_members)]
    await asyncio.sleep(2)
    before = await measure(url, players)
    await asyncio.sleep(seconds)
    after = await measure(url, players)
    spent = {name: after[name] - before[name] for name in after}
    assert after["rooms"] == rooms and not any(each.transport.is_closing() for each in players)
    due, ticks = rooms * Psi2d.tick_rate * spent["time"], spent["room_tick_seconds_count"]
    rates = [spent[player] / spent["time"] for player in players]
    cpu = spent["process_cpu_seconds_total"]
    print(
        f"{rooms} rooms of {Psi2d.max_members}, {ticks:,.0f} ticks; load {os.getloadavg()[0]:.1f}"
    )
    print(f"on time        {1 - spent['room_late_ticks_total'] / due:.2%}")
    print(f"within 5 ms    {spent['room_tick_seconds_bucket0.005'] / due:.2%}")
    print(f"hub CPU        {cpu / spent['time']:.0%} of a core, {cpu / ticks * 1e6:.0f} µs a tick")
    print(f"to a player    {sum(rates) / len(rates):,.0f} B/s, at most {max(rates):,.0f}")


async def serve():
    with TemporaryDirectory() as home:
        service = partial(Rooms, kinds=[Psi2d], options={})
        async with serve_hub(HubConfig(home=Path(home), port=0), [service]) as hub:
            print(hub.url, flush=True)
            await asyncio.to_thread(sys.stdin.read)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.serve:
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        uvloop.run(serve())
        return
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, __file__, "--serve"], text=True, **pipes) as hub:
        uvloop.run(load(hub.stdout.readline().strip(), given.rooms, given.seconds))


if __name__ == "__main__":
    main()
