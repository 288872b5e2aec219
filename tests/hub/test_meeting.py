from dataclasses import replace

import anyio
import pytest

from channelkit.errors import Declined, UsageError
from channelkit.hub import Manner, new_code
from channelkit.hub.bots import sit_in_lobby
from channelkit.hub.meeting import Meeting
from channelkit.runtime.store import read_channels
from channelkit.runtime.watchtower import watch_channels
from channelkit.tasks import background_tasks
from tests.hub.playing import (
    STILL,
    ann_and_bo,
    duel,
    payouts,
    play_a_while,
    seated,
    settle,
    table,
    together,
    visitor,
)
from tests.waiting import until

pytestmark = pytest.mark.anyio


async def test_a_private_match_is_paid_and_rated_and_so_is_its_rematch(hub, tmp_path):
    async with ann_and_bo(hub.url, tmp_path) as (ann, bo), seated(ann, bo) as (host, guest):
        assert (host.opponent, guest.opponent) == (bo.me.label, ann.me.label)
        assert await payouts(host, guest) == (200, 0)
        await until(lambda: table(bo) == [("Ann", 1216, 1, 0), ("Bo", 1184, 0, 1)])
        await together(host.rematch(), guest.rematch())
        assert await payouts(host, guest) == (200, 0)
        await until(lambda: table(bo) == [("Ann", 1231, 2, 0), ("Bo", 1169, 0, 2)])
        assert not bo.offers


async def test_the_hub_never_learns_a_private_code(hub, tmp_path):
    codes = []
    async with ann_and_bo(hub.url, tmp_path) as (ann, bo), background_tasks() as tasks:
        tasks.start_soon(settle, ann.host(duel(), STILL, listed=False, announce=codes.append))
        [code] = await until(lambda: codes)
        assert code not in str(await hub.database.execute("SELECT * FROM offers"))
        typed = f" {code.upper().replace('-', ' ').replace('O', '0')}\r\n"
        assert (await bo.look_up(typed)).host == ann.me
        with pytest.raises(Declined, match="no offer has this code"):
            await bo.look_up(new_code())
        with pytest.raises(UsageError, match="16 letters"):
            await bo.look_up(code[:-1])


async def test_an_offer_outlives_a_guest_who_declines(hub, tmp_path):
    async def refuse(shown, offer, backend):
        assert (shown.deposits, offer.terms["first"].lower()) == ((100, 100), "a")
        return False

    async with ann_and_bo(hub.url, tmp_path) as (ann, bo), background_tasks() as tasks:
        tasks.start_soon(settle, ann.host(duel(), STILL))
        [first] = (await until(lambda: bo.offers)).values()
        with pytest.raises(Declined, match="terms were declined"):
            await settle(bo.join(first, replace(STILL, approve=refuse)))
        await until(lambda: [each for each in bo.offers.values() if each.line != first.line])
        sitting = await settle(bo.join(first.code, STILL))
        assert sitting.report()["payouts"] == [200, 0]


async def test_a_host_cannot_offer_another_match_than_it_advertised(hub, tmp_path, monkeypatch):
    honest = Meeting.host
    monkeypatch.setattr(
        Meeting, "host", lambda me, door, offer, _: honest(me, door, offer, duel(9999))
    )
    async with ann_and_bo(hub.url, tmp_path) as (ann, bo), background_tasks() as tasks:
        tasks.start_soon(settle, ann.host(duel(5), STILL))
        [offer] = (await until(lambda: bo.offers)).values()
        with pytest.raises(Declined, match="another match than the one advertised"):
            await settle(bo.join(offer, STILL))


async def test_a_withdrawn_offer_leaves_the_lobby(hub, tmp_path):
    async with ann_and_bo(hub.url, tmp_path) as (ann, bo):
        async with background_tasks() as tasks:
            tasks.start_soon(settle, ann.host(duel(), STILL))
            await until(lambda: bo.offers)
        await until(lambda: not bo.offers, seconds=5)


async def test_matchmaking_pairs_equal_wishes_only(hub, tmp_path):
    searches = []

    async def seek(name):
        async with visitor(hub.url, tmp_path, name) as player:
            return await settle(player.find(duel(), STILL))

    async with visitor(hub.url, tmp_path, "Odd") as odd, background_tasks() as tasks:
        tasks.start_soon(settle, odd.find(duel(7), STILL, progress=searches.append))
        await until(lambda: searches)
        sittings = await together(*map(seek, "ABCD"))
        assert [each.stake for each in odd.offers.values()] == [7]
    assert len({each.channel.id for each in sittings}) == 2
    assert all(each.report()["payouts"] == [200, 0] for each in sittings)
    assert searches[0].text == "Waiting for a player on these terms."


async def test_a_lobby_bot_plays_several_people_at_once(hub, tmp_path):
    async with ann_and_bo(hub.url, tmp_path) as players, background_tasks() as tasks:
        tasks.start_soon(sit_in_lobby, hub.url, hub.home, "still", duel())
        await until(lambda: players[0].offers)
        async with players[0].find(duel(), Manner(), bot_after=0) as waiting:
            sitting = await settle(players[1].find(duel(), STILL, bot_after=0))
            assert not waiting.channel.settlement
        assert sitting.opponent.startswith("still#")
        assert sitting.report()["payouts"] == [200, 0]


async def test_of_two_guests_one_gets_the_seat_and_the_other_loses_nothing(hub, tmp_path):
    async def try_joining(name, offer):
        async with visitor(hub.url, tmp_path, name) as guest:
            try:
                return (await settle(guest.join(offer, STILL))).report()["payouts"]
            except Exception as error:
                return str(error)

    async with ann_and_bo(hub.url, tmp_path) as (ann, bo), background_tasks() as tasks:
        tasks.start_soon(settle, ann.host(duel(), STILL))
        [offer] = (await until(lambda: bo.offers)).values()
        await anyio.sleep(0.1)
        outcomes = await together(try_joining("C", offer), try_joining("D", offer))
    assert sorted(outcomes, key=str) == [[200, 0], "this invitation has been used"]


async def test_a_host_sees_its_terms_and_may_give_up(hub, tmp_path):
    shown = []
    manner = replace(STILL, on_terms=lambda terms, backend: shown.append(terms.deposits))
    async with visitor(hub.url, tmp_path, "Ann") as ann:
        with pytest.raises(Declined, match="nobody joined in time"):
            await settle(ann.host(duel(3), manner, patience=0.5))
    assert shown == [(3, 3)]


async def test_a_watchtower_reaches_the_hubs_ledger(hub, tmp_path):
    code, said = new_code(), []

    async def leave_early():
        async with ann.host(duel(), Manner(), code=code) as sitting:
            await play_a_while(sitting)

    async def go_to_the_chain():
        async with bo.join(code, STILL, patience=20) as sitting:
            await until(lambda: sitting.match and not sitting.channel.connected)
            sitting.channel.dispute()
            await until(lambda: said)
            while not sitting.channel.settlement:
                hub.ledger.node.ledger.skip(500)
                await anyio.sleep(0.3)
            return sitting.channel.settlement

    async def watch():
        await leave_early()
        await watch_channels(said.append, home=tmp_path / "Ann", until_settled=True)

    async with ann_and_bo(hub.url, tmp_path) as (ann, bo):
        settlement, _ = await together(go_to_the_chain(), watch())
    [stored], _ = read_channels(tmp_path / "Ann")
    assert stored.record.settlement.payouts == settlement.payouts
