"""The hub's relay beside Colyseus, and its memory when idle. Linux only; needs Node.

python benchmarks/hub/compare.py [relay] [idle]
"""

import asyncio
import os
import resource
import subprocess
import sys
from contextlib import contextmanager
from operator import sub
from pathlib import Path
from tempfile import TemporaryDirectory

from websockets.asyncio.client import connect

from channelkit.hub import HubKey
from channelkit.hub.address import name_of
from channelkit.hub.messages import NOTICES, Hello, read

HERE = Path(__file__).parent
SECONDS, ROUNDS = 1, 5
CASES = [(1, 200), (50, 200), (50, 3000)]
"""Rooms, and bytes a message. Colyseus refuses more than 4 KB by default."""
IDLE_CONNECTIONS = 10_000


@contextmanager
def serving(command, **environment):
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env={**os.environ, **environment}
    )
    try:
        yield process.pid, process.stdout.readline().strip()
    finally:
        process.kill()
        process.wait()


@contextmanager
def hub():
    command = [sys.executable, "-m", "channelkit", "hub", "--port", "0"]
    with TemporaryDirectory() as home, serving(command, CHANNELKIT_HOME=home) as server:
        yield server


def cpu_seconds(pid):
    """In the process itself, and in the kernel."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return [int(ticks) / os.sysconf("SC_CLK_TCK") for ticks in fields[11:13]]


def megabytes(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def bounce(kind, server, rooms, size):
    """The messages delivered, and the server's `cpu_seconds` for them."""
    pid, url = server
    command = ["node", HERE / "players.cjs", kind, url, *map(str, (rooms, size, SECONDS))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as players:
        players.stdout.readline()
        before = cpu_seconds(pid)
        delivered = int(players.stdout.readline())
        return delivered, *map(sub, cpu_seconds(pid), before)


def summary(runs):
    """The best run's messages a second; over all runs, microseconds each, and the kernel's part."""
    delivered, own, kernel = map(sum, zip(*runs, strict=True))
    return max(runs)[0] / SECONDS, (own + kernel) / delivered * 1e6, kernel / delivered * 1e6


def relay():
    modules = subprocess.check_output(["sh", HERE / "colyseus.sh"], text=True).strip()
    os.environ["NODE_PATH"] = modules
    peer = serving(["node", HERE / "colyseus_server.cjs"], NODE_ENV="production")
    print(
        "rooms  bytes     hub/s  Colyseus/s  ratio   hub µs (kernel)  Colyseus µs (kernel)  ratio"
    )
    with hub() as ours, peer as theirs:
        for rooms, size in CASES:
            runs = [
                (bounce("hub", ours, rooms, size), bounce("colyseus", theirs, rooms, size))
                for _ in range(ROUNDS)
            ]
            figures = map(summary, zip(*runs, strict=True))
            (rate, cpu, kernel), (their_rate, their_cpu, their_kernel) = figures
            print(
                f"{rooms:5} {size:6} {rate:9,.0f} {their_rate:11,.0f} {rate / their_rate:6.2f}"
                f" {cpu:8.1f} {kernel:8.1f} {their_cpu:12.1f}"
                f" {their_kernel:8.1f} {their_cpu / cpu:6.2f}",
                flush=True,
            )


async def sign_in(url):
    socket = await connect(f"ws{url[4:]}/lobby", proxy=None, ping_interval=None, open_timeout=60)
    proof = HubKey().prove(name_of(url), read(NOTICES, await socket.recv()).challenge)
    await socket.send(Hello(proof=proof, name="idle").model_dump_json())
    await socket.recv()
    return socket


async def hold(pid, url):
    before, sockets = megabytes(pid), []
    while len(sockets) < IDLE_CONNECTIONS:
        sockets += await asyncio.gather(*(sign_in(url) for _ in range(100)))
    await asyncio.sleep(3)
    still_open = sum(each.close_code is None for each in sockets)
    print(f"{still_open:,} signed-in connections: {megabytes(pid):.0f} MB ({before:.0f} MB empty)")
    for each in sockets:
        each.transport.abort()


def idle():
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with hub() as server:
        asyncio.run(hold(*server))


if __name__ == "__main__":
    for part in sys.argv[1:] or ["relay", "idle"]:
        {"relay": relay, "idle": idle}[part]()
