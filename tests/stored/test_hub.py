"""What a hub, its rooms and its players stored in every release can still be used."""

import sqlite3
from contextlib import closing

import anyio
import pytest

from channelkit import open_client
from channelkit.hub import HubConfig, HubKey, open_hub, serve_hub
from channelkit.ownership import load_realm
from channelkit.rooms import replay
from channelkit_games.krunk.words import find_list
from tests.stored.dice import Dice, Total
from tests.stored.make import hub_match, serve_pixelland

pytestmark = pytest.mark.anyio


def rows(leaderboard):
    return [(row.player.name, row.rating, row.wins, row.losses) for row in leaderboard]


async def test_the_leaderboard_goes_on_under_the_same_keys(restore):
    home = restore("hub")
    async with serve_hub(HubConfig(port=0), services=[]) as hub:
        async with open_hub(hub.url, home=home / "ann") as ann:
            assert rows(ann.leaderboard) == [("Ann", 1216, 1, 0), ("Bo", 1184, 0, 1)]
            assert ann.leaderboard[0].player.key == ann.me.key
        with anyio.fail_after(60):
            after = await hub_match(hub.url, home)
    assert rows(after) == [("Ann", 1231, 2, 0), ("Bo", 1169, 0, 2)]


async def test_a_match_can_still_be_watched(restore):
    home = restore("hub")
    with closing(sqlite3.connect(home / "hub" / "hub.sqlite")) as db, db:
        [(match,)] = db.execute("UPDATE matches SET due = 1 << 62 RETURNING id")  # not yet archived
    async with (
        serve_hub(HubConfig(port=0), services=[]) as hub,
        open_hub(hub.url) as visitor,
        visitor.watch(match) as show,
    ):
        with anyio.fail_after(60):
            async for _ in show:
                pass
    assert (show.payouts, len(show.games[0].moves)) == ((200, 0), 11)


async def test_each_deed_in_a_journal_reaches_the_chain_once(restore):
    home = restore("pixelland")
    async with open_client() as client:
        admin, owner = [await client.backend.account(name) for name in ("pixelland", "default")]
        realm = await load_realm(client.backend).found(client.backend, admin)
        assert (await realm.character(1)).aboard
        async with serve_pixelland(home):
            with anyio.fail_after(60):
                while (await realm.character(1)).aboard:
                    await anyio.sleep(0.01)
        monster, holdings = await realm.character(1), await realm.holdings(owner.payout)
    assert (monster.score, monster.level, monster.aboard) == (30, 2, False)
    assert (holdings.items[2], holdings.key.hex()) == (2, HubKey.stored().public)


def test_a_rooms_log_replays(release):
    room = replay(Dice, (release / "room_log" / "dice.jsonl").read_bytes().splitlines()).room
    assert (room.ticks, dict(room.totals)) == (2, {1: Total(110)})


def test_a_word_list_is_found_by_its_root(restore):
    [path] = (restore("word_list") / "krunk").iterdir()
    assert find_list(bytes.fromhex(path.stem)).words == ("crane", "slate", "zzzzz")
