from contextlib import ExitStack
from urllib.error import HTTPError

import anyio
import pytest

from channelkit.errors import StorageError
from channelkit.hub import HubConfig, Manner, serve_hub
from channelkit.hub.results import Results
from tests.hub.playing import (
    SHOWN,
    STILL,
    ann_and_bo,
    duel,
    get,
    payouts,
    play_a_while,
    seated,
    settle,
    table,
    together,
    visitor,
    watch_to_end,
)
from tests.hub.processes import free_port, hub_process, postgres_server, redis_server
from tests.waiting import until

pytestmark = [pytest.mark.anyio, pytest.mark.toolchain]


@pytest.fixture(scope="module")
def database():
    with postgres_server() as url:
        yield url


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("hubs")


@pytest.fixture
def cluster(database, home):
    """Settings for a process of the hub, with Redis running."""
    port = free_port()
    with ExitStack() as stack:
        redis = stack.enter_context(redis_server(port))
        config = HubConfig(
            home=home / "hub", port=0, database=database, redis=f"redis://127.0.0.1:{port}"
        )
        yield config, redis, lambda: stack.enter_context(redis_server(port))


def record(client, player):
    rows = (row for row in client.leaderboard if row.player == player.me)
    return [(row.wins, row.losses) for row in rows]


@pytest.mark.parametrize("victim", ["host", "guest"])
async def test_a_match_goes_on_through_the_death_of_a_process(cluster, home, tmp_path, victim):
    config = cluster[0]
    with hub_process(home, "--redis", config.redis, "--database", config.database) as doomed:
        async with serve_hub(config, []) as survivor:
            urls = [f"{doomed.url},{survivor.url}", survivor.url]
            first, second = urls if victim == "host" else reversed(urls)
            async with (
                ann_and_bo(first, tmp_path, second) as (ann, bo),
                visitor(urls[0], tmp_path, "Cy") as cy,
                seated(ann, bo, Manner(spectators=True), SHOWN) as (host, guest),
            ):
                assert ann.address.url != bo.address.url
                match = await play_a_while(host)
                async with cy.watch(host.channel.id.hex()) as show:
                    await anext(show)
                    match.set_bot("still")
                    doomed.kill()
                    async for _ in show:
                        pass
                assert await payouts(host, guest) == show.payouts == (200, 0)
                assert host.report()["ended"] == "cooperative"
                assert show.games[0].last == match.table.position
                await until(lambda: record(cy, ann) == [(1, 0)] and record(cy, bo) == [(0, 1)])
                assert ann.address.url == bo.address.url == survivor.url


async def test_processes_share_one_lobby_and_outlast_a_restart_of_redis(
    cluster, tmp_path, monkeypatch
):
    # With nobody to say that a match is over, the processes must find out for themselves.
    monkeypatch.setattr(Results, "finish", lambda *_: anyio.sleep(0))
    config, redis, restart = cluster
    async with serve_hub(config, []) as one:
        elsewhere = config.model_copy(update={"home": tmp_path / "other", "ledger": one.url})
        async with serve_hub(elsewhere, []) as two, ann_and_bo(one.url, tmp_path, two.url) as both:
            ann, bo = both
            await ann.say("hello")
            await until(lambda: [line.text for line in bo.chat] == ["hello"])
            found = await together(*(settle(each.find(duel(), SHOWN)) for each in both))
            assert found[0].channel.id == found[1].channel.id
            assert (await watch_to_end(bo, found[0].channel.id.hex())).payouts == (200, 0)
            async with seated(ann, bo, Manner(), STILL) as (host, guest):
                match = await play_a_while(host)
                await one.database.execute(
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
                    "WHERE pid <> pg_backend_pid() AND backend_type = 'client backend'"
                )
                redis.kill()
                redis.wait()
                with pytest.raises(HTTPError, match="503"):
                    for _ in range(100):
                        await get(one.url, "/health")
                match.set_bot("still")
                restart()
                assert await payouts(host, guest) == (200, 0)
            await until(lambda: sum(sum(each) for each in record(ann, bo)) == 2)
            await until(lambda: table(ann) == table(bo))

        with pytest.raises(StorageError, match="belongs with another ledger"):
            async with serve_hub(config.model_copy(update={"home": tmp_path / "third"}), []):
                pass
