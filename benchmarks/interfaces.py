"""Each game on each backend, through each interface: python -m benchmarks.interfaces [BACKEND...]

A chain's sandbox lives in one process, so only `local` is timed between two, and the relay joins
two players who share a process.
"""

import json
import os
import subprocess
import sys
from functools import partial
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import anyio

from benchmarks.hub.compare import hub
from channelkit import connect_pair, open_client
from channelkit.bench.floors import floor_seconds
from channelkit.bench.matches import DEPOSITS, timing_pair
from channelkit.bench.suite import default_bot, seconds_per_move
from channelkit.hub.address import HubAddress
from channelkit.hub.link import HubGuest, HubHost
from channelkit.transport.secure import Door

GAMES = ["duel", "battleship", "calpoker", "spacepoker", "krunk"]
BACKENDS = ["local", "chia", "starknet", "sui"]


def channelkit(*words):
    with TemporaryDirectory() as home:
        start = perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", "channelkit", *words, "--json"],
            env={**os.environ, "CHANNELKIT_HOME": home},
            capture_output=True,
            check=True,
        )
        return json.loads(done.stdout), perf_counter() - start


def bench(name, *flags):
    return channelkit("bench", name, *flags)[0][name]["floors_per_move"]


async def relayed(url, game, backend):
    address, door = HubAddress(url), Door(backend)
    async with (
        open_client(backend, settings={}, durable=False) as client,
        HubHost.open(address, door) as host,
    ):
        guest = HubGuest(address, host.line, door.identity.fingerprint, door.ticket)
        pair = await connect_pair(client, DEPOSITS, transports=(host, guest))
        timed = partial(seconds_per_move, timing_pair(pair), game, default_bot(game), 300)
        return median([await timed() / floor_seconds() for _ in range(5)])


if __name__ == "__main__":
    print("floors a move, and seconds for a whole match through the command line")
    print("game        backend        SDK  two processes     relay  seconds  moves")
    with hub() as (_, url):
        for game in GAMES:
            for backend in sys.argv[1:] or BACKENDS:
                flags = ("--game", game, "--backend", backend)
                sdk, relay = bench("move", *flags), anyio.run(relayed, url, game, backend)
                apart = f"{bench('socket', *flags):.1f}" if backend == "local" else ""
                played, seconds = channelkit("play", game, "--backend", backend, "--seed", "1")
                print(
                    f"{game:12}{backend:10}{sdk:8.1f}{apart:>15}{relay:10.1f}"
                    f"{seconds:9.1f}{played['moves']:7}",
                    flush=True,
                )
