"""A hub that drops, reorders, forges or disappears."""

from dataclasses import replace

import anyio
import pytest
from msgspec.structs import replace as changed

from channelkit.errors import Declined, Violation
from channelkit.hub import HubKey, Manner, Offer, Person, new_code, relay
from channelkit.hub.offers import Offers
from channelkit.hub.records import Advert
from channelkit.hub.results import Results
from channelkit.protocol.messages import decode, encode
from channelkit.runtime.channel import ChannelStatus
from channelkit.tasks import background_tasks
from tests.hub.playing import (
    SHOWN,
    STILL,
    ann_and_bo,
    duel,
    payouts,
    play_a_while,
    running_hub,
    seated,
    settle,
    watch_to_end,
)
from tests.waiting import until

pytestmark = pytest.mark.anyio


async def test_a_relay_that_tampers_only_causes_reconnections(hub, tmp_path, monkeypatch):
    honest, seen, held = relay._Leg.forward, [], {}
    tricks = {
        40: lambda data: [data[:-1] + bytes([data[-1] ^ 1])],
        80: lambda data: [data, data],
        120: lambda data: [seen[60], data],
        160: lambda data: [],
    }

    def forward(leg, data):
        seen.append(data)
        if len(seen) == 200:
            held[leg] = [data]  # it will follow this leg's next message
            return
        for each in [*tricks.pop(len(seen), lambda data: [data])(data), *held.pop(leg, [])]:
            honest(leg, each)

    monkeypatch.setattr(relay._Leg, "forward", forward)
    monkeypatch.setattr("channelkit.transport.link.HEARTBEAT_SECONDS", 0.5)
    async with (
        ann_and_bo(hub.url, tmp_path) as (ann, bo),
        seated(ann, bo, deal=duel(health=100)) as (host, guest),
    ):
        assert await payouts(host, guest) == (200, 0)
    assert host.report()["ended"] == "cooperative"
    assert not tricks and len(seen) > 200
    assert not any(b"duel" in each or host.channel.terms.parties[0].key in each for each in seen)


async def test_without_their_hub_players_finish_on_chain(tmp_path):
    chain = {"path": str(tmp_path / "chain.sqlite"), "sandbox": True}
    hosts, guests = Manner(settings=chain), replace(STILL, settings=chain)

    async def run_hub(task_status):
        async with running_hub(tmp_path) as hub:
            task_status.started(hub.url)
            await until(lambda: gone)

    gone = False
    async with (
        background_tasks() as tasks,
        ann_and_bo(await tasks.start(run_hub), tmp_path) as (ann, bo),
        seated(ann, bo, hosts, guests) as (host, guest),
    ):
        match = await play_a_while(host, moves=34)
        [listing] = (await until(lambda: bo.matches)).values()
        assert not listing.rated  # the hub cannot read this chain
        gone = True
        await until(lambda: not ann.connected and not host.channel.connected)
        match.set_bot("still")
        while host.channel.status is not ChannelStatus.ON_CHAIN:
            await host.channel.backend.sandbox.skip(4)
            await anyio.sleep(0.06)
        assert await payouts(host, guest) == (200, 0)
        assert host.report()["ended"] == "onchain"


async def test_a_hub_cannot_put_its_own_offer_behind_a_private_code(hub, tmp_path, monkeypatch):
    honest, impostor, code = Offers.fetch, HubKey(), new_code()

    async def forge(offers, wanted):
        if real := await honest(offers, wanted):
            fields = {name: getattr(real, name) for name in Advert.model_fields}
            fields |= {"host": Person(key=impostor.public, name="Ann"), "fingerprint": "0" * 32}
            return Offer.signed(Advert(**fields), new_code(), impostor)
        return None

    monkeypatch.setattr(Offers, "fetch", forge)
    async with ann_and_bo(hub.url, tmp_path) as (ann, bo), background_tasks() as tasks:
        tasks.start_soon(settle, ann.host(duel(), STILL, listed=False, code=code))
        with pytest.raises(Declined, match="forged"):
            await settle(bo.join(code, STILL, patience=10))


async def test_a_hub_cannot_change_a_listed_offer(hub, tmp_path):
    async with ann_and_bo(hub.url, tmp_path) as (ann, bo), background_tasks() as tasks:
        tasks.start_soon(settle, ann.host(duel(), STILL))
        [offer] = (await until(lambda: bo.offers)).values()
        for change in ({"stake": 1}, {"fingerprint": "0" * 32}, {"host": bo.me}):
            with pytest.raises(Declined, match="forged"):
                await settle(bo.join(offer.model_copy(update=change), STILL))


async def test_a_hub_cannot_forge_the_opponents_consent(hub, tmp_path, monkeypatch):
    honest, listing = Results.sit, Results._listing

    async def forge(results, terms, claim):
        return (await honest(results, terms, claim)).model_copy(update={"spectators": True})

    monkeypatch.setattr(Results, "sit", forge)
    monkeypatch.setattr(
        Results, "_listing", lambda *how: listing(*how).model_copy(update={"watchable": True})
    )
    async with ann_and_bo(hub.url, tmp_path) as (ann, bo), seated(ann, bo, SHOWN, STILL) as both:
        assert await payouts(*both) == (200, 0)
    assert not await hub.database.execute("SELECT * FROM passes")


async def test_a_spectator_refuses_a_forged_move(hub, tmp_path):
    async with ann_and_bo(hub.url, tmp_path) as (ann, bo):
        async with seated(ann, bo, SHOWN, SHOWN) as both:
            await payouts(*both)
        [(body,)] = await hub.database.execute("SELECT body FROM passes WHERE sequence = 30")
        real = decode(body)
        forged = changed(real, actions=(changed(real.actions[0], share_a=7),))
        await hub.database.execute(
            "UPDATE passes SET body = $1 WHERE sequence = 30", encode(forged)
        )
        with pytest.raises(Violation, match="bad signature"):
            await watch_to_end(bo, both[0].channel.id.hex())


async def test_a_late_refusal_cannot_make_a_host_walk_away_from_its_money(
    hub, tmp_path, monkeypatch
):
    honest, funding = Offers.post, []

    async def post_then_refuse(offers, offer):
        await honest(offers, offer)
        await until(lambda: funding)
        raise Declined("no room after all")

    monkeypatch.setattr(Offers, "post", post_then_refuse)
    hosts = replace(STILL, on_funding=funding.append)
    async with ann_and_bo(hub.url, tmp_path) as (ann, bo), seated(ann, bo, hosts) as both:
        assert await payouts(*both) == (200, 0)
    assert funding == [True]
