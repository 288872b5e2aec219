"""Chains, links and channels that fail in ways nobody planned for."""

import anyio
import pytest
from msgspec.structs import replace

from channelkit import Ending, StorageError, UsageError, connect_pair, open_client
from channelkit.backend import Seconds
from channelkit.protocol.messages import Advice, Sync, WantPotato, encode
from channelkit.runtime.pair import skip_waits
from channelkit.tasks import background_tasks
from channelkit_backends.local.backend import LocalAccount
from tests.runtime.test_channels import start

pytestmark = pytest.mark.anyio


async def hang():
    await anyio.sleep_forever()


async def blow_up():
    raise KeyError("result")


@pytest.fixture
async def client():
    async with open_client(durable=False) as opened:
        limits = opened.backend.limits
        opened.backend.limits = replace(limits, dispute_timeout=Seconds(1, 30, 30))
        yield opened


def fail_once(monkeypatch, owner, name, failure):
    real = getattr(owner, name)

    async def failing(*arguments):
        monkeypatch.setattr(owner, name, real)
        await failure()

    monkeypatch.setattr(owner, name, failing)


@pytest.mark.parametrize("failure", [hang, blow_up])
@pytest.mark.parametrize("call", ["submit", "observe", "head"])
async def test_a_failed_call_to_the_chain_is_tried_again(client, monkeypatch, call, failure):
    a, _ = await connect_pair(client, (100, 100))
    fail_once(monkeypatch, LocalAccount if call == "submit" else client.backend, call, failure)
    with anyio.fail_after(20):
        assert (await a.close()).ended is Ending.COOPERATIVE


async def test_trouble_with_funding_is_not_silent(client, monkeypatch, caplog):
    async def full_disk():
        raise StorageError("the disk is full")

    fail_once(monkeypatch, LocalAccount, "submit", blow_up)
    await connect_pair(client, (1, 1))
    assert "Still trying to send Fund" in caplog.text
    fail_once(monkeypatch, LocalAccount, "submit", full_disk)
    with pytest.raises(StorageError, match="disk is full"):
        await connect_pair(client, (1, 1))


async def test_a_channel_that_cannot_be_read_holds_up_no_other(client, monkeypatch):
    stuck, _ = await connect_pair(client, (1, 1))
    real, hanging, reads_meanwhile = client.backend.observe, [], []

    async def observe(terms):
        if terms.id != stuck.id:
            reads_meanwhile.append(bool(hanging))
            return await real(terms)
        hanging.append(terms)
        try:
            await hang()
        finally:
            hanging.pop()

    monkeypatch.setattr(client.backend, "observe", observe)
    with anyio.fail_after(20):
        while not any(reads_meanwhile):
            a, _ = await connect_pair(client, (1, 1))
            await a.close()


async def test_one_channels_bug_stops_no_other(client, monkeypatch, caplog):
    broken, sound = [await connect_pair(client, (100, 100)) for _ in range(2)]
    monkeypatch.setattr(broken[1].driver.session, "receive", lambda frame: 1 / 0)
    await broken[0].propose("duel", stake=1)
    with pytest.raises(ZeroDivisionError):
        await broken[1].settled()
    assert "ZeroDivisionError" in caplog.text
    await start(sound)
    assert (await sound[0].close()).payouts == (200, 0)


async def test_a_flood_from_the_peer_leaves_nothing_behind(client):
    a, b = pair = await connect_pair(client, (100, 100))
    ours, _ = await start(pair, bots=(None, "still"))
    await ours.table.turn()
    sync = Sync(0, 0, False, True, b.driver.record.held)
    flood = [encode(each) for each in (Advice(0, bytes(4_096)), WantPotato(0, 0), sync)]
    with a.events() as happenings:
        for frame in flood * 10_000:
            a.driver.receive(frame)
        assert happenings.statistics().current_buffer_used < 20
    ours.set_bot("still")
    assert (await a.close()).payouts == (200, 0)


async def test_a_link_that_breaks_leaves_the_channel_defended(client, monkeypatch):
    pair = await connect_pair(client, (100, 100))
    client.tasks.start_soon(skip_waits, pair)
    monkeypatch.setattr(pair[1].driver, "receive", lambda frame: 1 / 0)
    settlement = await pair[0].close()
    assert (settlement.payouts, settlement.ended) == ((100, 100), Ending.ONCHAIN)


async def test_an_error_in_nested_task_groups_is_caught_by_its_own_type():
    with pytest.raises(UsageError):
        async with background_tasks(), anyio.create_task_group(), anyio.create_task_group():
            raise UsageError("mistaken")
