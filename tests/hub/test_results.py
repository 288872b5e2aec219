from dataclasses import replace

import anyio
import pytest

from channelkit.errors import Declined, LinkError
from channelkit.hub import HubConfig, HubKey, Manner, meeting, open_hub, publicity, serve_hub
from channelkit.hub.messages import Finish, Sit, pack_terms
from channelkit.hub.records import Claim, Seating
from channelkit.play.participant import Options
from channelkit.tasks import background_tasks
from channelkit_backends.local.backend import LocalSandbox
from tests.hub.playing import (
    SHOWN,
    STILL,
    ann_and_bo,
    get,
    payouts,
    play_a_while,
    seated,
    table,
    together,
    visitor,
    watch_to_end,
)
from tests.waiting import until

pytestmark = pytest.mark.anyio

ANN_WON = [("Ann", 1216, 1, 0), ("Bo", 1184, 0, 1)]


def sit(client, channel, seat):
    """A claim by `client`, vouched for by whoever holds `channel`."""
    seating = Seating(
        channel=channel.id.hex(), seat=seat, player=client.me, game="duel", spectators=False
    )
    text = seating.canonical(Seating)
    signatures = {"voucher": channel.vouch(text).hex(), "signature": client.key.sign(text)}
    claim = Claim(**dict(seating), **signatures)
    return client.ask(Sit(terms=pack_terms(channel.terms), claim=claim))


async def test_a_loser_who_goes_silent_is_rated_from_the_chain(hub, tmp_path):
    ghost = replace(STILL, options=Options(cheat="ghost"))

    async def hurry():
        while True:
            await anyio.sleep(0.3)
            await LocalSandbox(hub.ledger.node.ledger).skip(10)

    async with (
        ann_and_bo(hub.url, tmp_path) as (ann, bo),
        seated(ann, bo, STILL, ghost) as (host, _),
        background_tasks() as tasks,
    ):
        tasks.start_soon(hurry)
        assert await payouts(host) == (200, 0)
        assert host.report()["ended"] == "timeout"
        await until(lambda: table(ann) == ANN_WON)


async def test_a_result_counts_once_and_only_for_its_players(hub, tmp_path):
    async with (
        ann_and_bo(hub.url, tmp_path) as (ann, bo),
        visitor(hub.url, tmp_path, "Cy") as cy,
        seated(ann, bo, Manner(), STILL) as (host, guest),
    ):
        match, finish = await play_a_while(host), Finish(id=host.channel.id.hex())
        await bo.ask(finish)
        assert not await hub.database.execute("SELECT * FROM ratings")
        with pytest.raises(Declined, match="not signed by its player"):
            await sit(bo, guest.channel, 0)
        with pytest.raises(Declined, match="has been claimed"):
            await sit(cy, guest.channel, 1)
        match.set_bot("still")
        await payouts(host, guest)
        await together(*(each.ask(finish) for each in (ann, bo, ann, cy)))
        with pytest.raises(Declined, match="not open on its chain"):
            await sit(ann, host.channel, 0)
        await until(lambda: table(cy) == ANN_WON and not cy.matches)
    assert '"rating":1216' in await get(hub.url, "/leaderboard")
    assert "channelkit_rated_matches_total 1.0" in await get(hub.url, "/metrics")


async def test_nobody_can_wait_to_see_who_wins_before_claiming(hub, tmp_path, monkeypatch):
    async def only_the_host(client, channel, game, spectators):
        return None if channel.me else await publicity.take_seat(client, channel, game, spectators)

    monkeypatch.setattr(meeting, "take_seat", only_the_host)
    monkeypatch.setattr("channelkit.hub.results.CLAIM_SECONDS", 1)
    async with (
        ann_and_bo(hub.url, tmp_path) as (ann, bo),
        seated(ann, bo, Manner(), STILL) as (host, guest),
    ):
        match = await play_a_while(host)
        assert (await sit(bo, guest.channel, 1)).opponent is None
        match.set_bot("still")
        assert await payouts(host, guest) == (200, 0)
    assert not await hub.database.execute("SELECT * FROM matches WHERE stage <> 'claimed'")


async def test_playing_oneself_is_not_rated(hub, tmp_path):
    async with (
        open_hub(hub.url, home=tmp_path, key=HubKey()) as alone,
        seated(alone, alone) as both,
    ):
        assert await payouts(*both) == (200, 0)
    assert await hub.database.execute("SELECT stage FROM matches") == [("over",)]
    assert not await hub.database.execute("SELECT * FROM ratings")


async def test_a_spectator_follows_a_match_live(hub, tmp_path):
    async with (
        ann_and_bo(hub.url, tmp_path) as (ann, bo),
        visitor(hub.url, tmp_path, "Cy") as cy,
        seated(ann, bo, Manner(spectators=True), SHOWN) as (host, _),
    ):
        match = await play_a_while(host)
        [listing] = (await until(lambda: cy.matches)).values()
        assert listing.watchable and listing.rated
        async with cy.watch(listing.id) as show:
            async for _ in show:
                if show.games and show.games[0].last.moves == 20:
                    match.set_bot("still")
        assert (show.players, show.payouts) == ((ann.me, bo.me), (200, 0))
        assert show.games[0].moves[-1].state == match.table.state


@pytest.mark.parametrize("manners", [(SHOWN, STILL), (STILL, SHOWN)])
async def test_one_players_consent_is_not_enough(hub, tmp_path, manners):
    async with ann_and_bo(hub.url, tmp_path) as (ann, bo):
        async with seated(ann, bo, *manners) as both:
            await payouts(*both)
        with pytest.raises(LinkError, match="no such match to watch"):
            await watch_to_end(bo, both[0].channel.id.hex())
    assert not await hub.database.execute("SELECT * FROM passes")


async def test_a_hub_rates_matches_on_a_configured_chain(home, tmp_path):
    chain = {"path": str(tmp_path / "chain.sqlite")}
    home.mkdir()
    (home / "config.toml").write_text(f"[local]\npath = {chain['path']!r}")
    manner = replace(STILL, settings=chain)
    async with (
        serve_hub(HubConfig(port=0, backends=("local",)), []) as hub,
        ann_and_bo(hub.url, tmp_path) as (ann, bo),
        seated(ann, bo, manner, manner) as (host, _),
    ):
        assert host.channel.terms.domain != hub.ledger.domain
        await until(lambda: table(ann) == ANN_WON)
