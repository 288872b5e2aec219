"""What a stranger can make a player pay, or a hub store, and what outlives a crash."""

import anyio
import pytest
from msgspec import msgpack
from websockets.asyncio.client import connect

from channelkit import connect_pair, open_client
from channelkit.errors import Declined
from channelkit.hub import bots, meeting
from channelkit.hub.messages import Finish
from channelkit.hub.publicity import take_seat
from channelkit.runtime.client import Client
from channelkit.runtime.sitting import conduct
from channelkit.tasks import background_tasks
from channelkit_backends.local.ledger import ADDRESS_BYTES
from tests.hub.playing import STILL, ann_and_bo, duel, running_hub, settle, table, together, visitor
from tests.waiting import until

pytestmark = pytest.mark.anyio


@pytest.fixture
def unfunded(monkeypatch):
    """The first two fundings, one on each side, fall through."""
    attempts, funded = [], Client._funded

    async def falling_through(client, driver, line):
        attempts.append(driver)
        if len(attempts) <= 2:
            await until(lambda: len(attempts) >= 2)
            raise Declined("the channel was not funded")
        return await funded(client, driver, line)

    monkeypatch.setattr(Client, "_funded", falling_through)
    return attempts


async def test_real_money_is_not_offered_again_unasked(hub, tmp_path, monkeypatch, unfunded):
    monkeypatch.setattr(meeting, "PLAY_MONEY", "another")

    async def give_up(player):
        with pytest.raises(Declined, match="may cost fees"):
            await settle(player.find(duel(), STILL))

    async with ann_and_bo(hub.url, tmp_path) as players:
        await together(*map(give_up, players))
    assert len(unfunded) == 2


async def test_play_money_is_offered_again(hub, tmp_path, unfunded):
    async with ann_and_bo(hub.url, tmp_path) as players:
        await together(*(settle(each.find(duel(), STILL)) for each in players))
    assert len(unfunded) == 4


async def test_writes_to_the_ledger_are_limited_by_address(tmp_path):
    async def answered(request, address):
        """On a new connection, as a proxy on this machine would pass it on."""
        url, headers = f"ws{hub.url[4:]}/ledger", {"X-Forwarded-For": address}
        async with connect(url, proxy=None, additional_headers=headers) as socket:
            await socket.send(msgpack.encode(request))
            with anyio.move_on_after(2):
                return msgpack.decode(await socket.recv())[0] == ""
        return False

    faucet = ["faucet", bytes(ADDRESS_BYTES), 1]
    async with running_hub(tmp_path, ledger_written_bytes_per_second=1) as hub:
        assert [await answered(faucet, "192.0.2.1") for _ in range(4)] == [True] * 3 + [False]
        assert await answered(["head"], "192.0.2.1")
        assert await answered(faucet, "192.0.2.2")


async def test_the_bots_come_back_after_their_process_dies(hub, tmp_path, monkeypatch):
    started, open_process = [], anyio.open_process

    async def noting(*arguments, **options):
        started.append(await open_process(*arguments, **options))
        return started[-1]

    monkeypatch.setattr(anyio, "open_process", noting)
    monkeypatch.setattr(bots, "_RESTART_SECONDS", 0)
    async with (
        bots.lobby_bots(hub.url, tmp_path, ["duel.still"]),
        visitor(hub.url, tmp_path, "Ann") as ann,
    ):
        (await until(lambda: started))[0].kill()
        await until(lambda: ann.offers, 60)
    assert len(started) == 2 and started[1].returncode is not None


async def test_a_match_on_chia_is_rated_from_that_chain(hub, tmp_path):
    async with (
        open_client("chia", durable=False) as client,
        ann_and_bo(hub.url, tmp_path) as (ann, bo),
        background_tasks() as tasks,
    ):
        hub.chains[client.backend.domain] = client.backend
        deal = client.deal("duel", stake=100, terms={"first": "a", "health": 2})
        a, b = await connect_pair(client, deal.stakes, deal=deal)
        claims = take_seat(ann, a, "duel", False), take_seat(bo, b, "duel", False)
        assert all(await together(*claims))
        tasks.start_soon(lambda: conduct(a, deal, proposer=True, bot="still"))
        tasks.start_soon(lambda: conduct(b, deal, proposer=False, bot="still"))
        await together(a.settled(), b.settled())
        await ann.ask(Finish(id=a.id.hex()))
        await until(lambda: table(ann) == [("Ann", 1216, 1, 0), ("Bo", 1184, 0, 1)])
