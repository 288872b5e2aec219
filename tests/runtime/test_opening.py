"""Handshakes that go nowhere, and several over one link."""

from functools import partial

import anyio
import pytest

from channelkit import Declined, Ending, LinkError, UsageError, connect_pair, open_client
from channelkit.runtime import client as clients
from channelkit.runtime import opening
from channelkit.runtime.store import load_all
from channelkit.tasks import background_tasks
from channelkit.transport import TcpGuest, TcpHost, memory_transports
from channelkit_backends.local.backend import LocalAccount
from tests.runtime.test_channels import start
from tests.transport.test_tcp import End
from tests.waiting import until

pytestmark = pytest.mark.anyio


async def agree(offer):
    return True


@pytest.fixture
async def client():
    async with open_client(durable=False) as opened:
        yield opened


async def meet(client, listening, dialling):
    hosted = []

    async def host():
        hosted.append(await client.host(listening, deposits=(100, 100)))

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(host)
        joined = await client.join(dialling, approve=agree, account="guest")
    return hosted[0], joined


async def test_a_thousand_offers_are_capped_and_expire_while_play_goes_on(client, monkeypatch):
    monkeypatch.setattr(opening, "ANSWER_SECONDS", 0.5)
    pair, ends = await connect_pair(client, (100, 100)), []

    async def offer():
        near, far = memory_transports()
        client.tasks.start_soon(far.serve, End())
        with pytest.raises((UsageError, Declined)) as end:
            await client.host(near, deposits=(1, 1))
        ends.append(end.type)

    async with anyio.create_task_group() as tasks:
        for _ in range(1_000):
            tasks.start_soon(offer)
        await start(pair)
        assert (await pair[0].close()).payouts == (200, 0)
    assert ends.count(Declined) == clients.MAX_UNFUNDED
    monkeypatch.undo()
    await connect_pair(client, (1, 1))


async def test_a_host_does_not_wait_for_ever_for_a_guest_that_died(client, monkeypatch):
    monkeypatch.setattr(opening, "ABSENCE_SECONDS", 0.1)

    async def glance(invitation):
        async with background_tasks() as tasks:
            tasks.start_soon(TcpGuest(invitation).serve, end := End())
            await until(lambda: end.frames)

    async with TcpHost.open(client.backend) as listening:
        client.tasks.start_soon(glance, listening.invitation)
        with pytest.raises(LinkError, match="is gone"):
            await client.host(listening, deposits=(1, 1))


async def test_a_guest_does_not_wait_for_ever_for_a_host(client, monkeypatch):
    monkeypatch.setattr(opening, "ABSENCE_SECONDS", 0.1)
    with pytest.raises(LinkError, match="is gone"):
        await client.join(memory_transports()[0], approve=agree)


async def test_of_two_who_race_for_a_seat_one_gets_it_and_the_other_stakes_nothing(client):
    seated, refused = [], []

    async def join(invitation, account):
        try:
            seated.append(await client.join(TcpGuest(invitation), approve=agree, account=account))
        except LinkError as error:
            refused.append(str(error))

    async with TcpHost.open(client.backend) as listening, anyio.create_task_group() as tasks:
        for account in ("second", "third"):
            tasks.start_soon(join, listening.invitation, account)
        channel = await client.host(listening, deposits=(5, 5))
    assert [each.id for each in seated] == [channel.id]
    assert refused == ["this invitation has been used"]
    assert len(client.unfinished()) == 2


async def test_a_rematch_shares_the_link_until_the_guest_leaves(client):
    async with TcpHost.open(client.backend) as listening:
        dialling = TcpGuest(listening.invitation)
        for _ in range(2):
            pair = await meet(client, listening, dialling)
            await start(pair)
            assert (await pair[0].close()).payouts == (await pair[1].settled()).payouts == (200, 0)
        await dialling.part()
        with anyio.fail_after(20), pytest.raises(LinkError, match="has left"):
            await client.host(listening, deposits=(1, 1))


async def test_a_deposit_comes_back_when_its_caller_stops_waiting(client, monkeypatch):
    near, far = memory_transports()
    real, scope = LocalAccount.submit, anyio.CancelScope()

    async def submit(*arguments):
        scope.cancel()
        await real(*arguments)

    monkeypatch.setattr(LocalAccount, "submit", submit)
    client.tasks.start_soon(partial(client.host, near, deposits=(7, 7)))
    with scope:
        await client.join(far, approve=agree, account="guest")
    await until(lambda: not client.unfinished())
    settlement = load_all(client.store)[0][0].record.settlement
    assert (settlement.payouts, settlement.ended) == ((7, 7), Ending.COOPERATIVE)
