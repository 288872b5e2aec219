"""Hubs and players in the test's own process."""

from contextlib import asynccontextmanager
from urllib.request import ProxyHandler, build_opener

import anyio

from channelkit.hub import HubConfig, Limits, Manner, new_code, open_hub, serve_hub
from channelkit.play.dealing import Deal
from channelkit.plugins import load_backend, load_game
from tests.waiting import until

STILL = Manner(bot="still")
SHOWN = Manner(bot="still", spectators=True)


def duel(stake=100, health=20):
    """Between two `still` bots, seat a wins."""
    return Deal(load_backend("local"), load_game("duel"), stake, {"first": "a", "health": health})


def running_hub(folder, **limits):
    return serve_hub(HubConfig(home=folder / "hub", port=0, limits=Limits(**limits)), services=[])


def visitor(url, folder, name):
    return open_hub(url, name=name, home=folder / name)


@asynccontextmanager
async def ann_and_bo(url, folder, other_url=None):
    async with visitor(url, folder, "Ann") as ann, visitor(other_url or url, folder, "Bo") as bo:
        yield ann, bo


async def settle(way):
    async with way as sitting:
        await sitting.channel.settled()
        return sitting


async def together(*awaitables, seconds=60):
    results = [None] * len(awaitables)

    async def run(index):
        results[index] = await awaitables[index]

    with anyio.fail_after(seconds):
        async with anyio.create_task_group() as tasks:
            for index in range(len(awaitables)):
                tasks.start_soon(run, index)
    return results


@asynccontextmanager
async def seated(host, guest, hosts=STILL, guests=STILL, deal=None):
    """Both sittings of a match by a private code, for as long as the block lasts."""
    code, sittings, done = new_code(), {}, anyio.Event()

    async def sit(seat, way):
        async with way as sittings[seat]:
            await done.wait()

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(sit, 0, host.host(deal or duel(), hosts, code=code, listed=False))
        tasks.start_soon(sit, 1, guest.join(code, guests, patience=20))
        await until(lambda: len(sittings) == 2)
        yield sittings[0], sittings[1]
        done.set()


async def payouts(*sittings, seconds=60):
    ends = await together(*(each.channel.settled() for each in sittings), seconds=seconds)
    assert len({end.payouts for end in ends}) == 1
    return ends[0].payouts


def table(client):
    return [(row.player.name, row.rating, row.wins, row.losses) for row in client.leaderboard]


async def play_a_while(host, moves=20):
    """For a host with no bot: a bot stands in for so many moves, and then the match waits."""
    match = await until(lambda: host.match)
    target = match.table.position.moves + moves
    with anyio.fail_after(30), host.channel.events() as happenings:
        match.set_bot("still")
        async for _ in happenings:
            if match.table.position.moves >= target:
                match.set_bot(None)
                assert not match.outcome
                return match
    raise AssertionError("the channel ended")


async def watch_to_end(client, match):
    async with client.watch(match) as show:
        async for _ in show:
            pass
        return show


async def get(url, path):
    def read():
        with build_opener(ProxyHandler({})).open(url + path, timeout=10) as reply:
            return reply.read().decode()

    return await anyio.to_thread.run_sync(read)
