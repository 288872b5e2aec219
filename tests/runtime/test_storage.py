import random
import sqlite3
from contextlib import closing, suppress

import anyio
import pytest

from channelkit import Ending, StorageError, UsageError, connect_pair, open_client, open_pair
from channelkit.plugins import installed
from channelkit.runtime.store import STORE_FILE, ChannelBusy, read_channels
from channelkit.runtime.watchtower import watch_channels
from channelkit.transport import memory_transports

pytestmark = pytest.mark.anyio

TERMS = {"health": 30, "first": "a"}


async def half_played(pair, moves=10):
    """Leaves seat a to move."""
    ours = await pair[0].propose("duel", stake=100, terms=TERMS)
    theirs = await pair[1].next_proposal()
    await theirs.accept("still")
    await ours.started()
    while await ours.table.turn() and ours.table.position.moves < moves:
        ours.table.choose(ours.table.seat.parse(None, "10 15 20 15"))
    return ours, theirs


async def stored_half_played(home):
    async with open_client() as client:
        await half_played(await connect_pair(client, (100, 100)))
    return sorted(read_channels(home)[0], key=lambda each: each.record.me)


async def test_a_match_goes_on_after_a_restart(home):
    await stored_half_played(home)
    async with open_client() as client:
        stored = sorted(client.unfinished(), key=lambda each: each.record.me)
        a, _ = [
            await client.resume(*each) for each in zip(stored, memory_transports(), strict=True)
        ]
        a.matches[0].set_bot("still")
        assert (await a.matches[0].result()).moves == 61
        assert (await a.close()).payouts == (200, 0)


async def test_a_channel_has_one_writer(home):
    stored, _ = await stored_half_played(home)
    async with open_client() as first, open_client() as second:
        channel = await first.resume(stored)
        with pytest.raises(ChannelBusy):
            await second.resume(stored)
    with pytest.raises(UsageError, match="closed"):
        await channel.settled()


async def test_a_record_does_not_grow_with_the_moves(home):
    sizes = []
    for moves in (10, 50):
        async with open_client() as client:
            await half_played(await connect_pair(client, (100, 100)), moves)
            sizes.append(client.store._rows("SELECT max(length(data)) FROM records")[0][0])
    assert abs(sizes[1] - sizes[0]) < 8  # signatures vary by a byte or two


async def test_a_full_disk_stops_play_before_anything_unsaved_is_sent(home):
    async with open_client() as client:
        pair = await connect_pair(client, (100, 100))
        ours, theirs = await half_played(pair)
        before = client.unfinished()
        client.store._db.execute(
            "CREATE TEMP TRIGGER full BEFORE UPDATE ON records"
            " BEGIN SELECT RAISE(FAIL, 'database or disk is full'); END"
        )
        ours.set_bot("still")
        with pytest.raises(StorageError, match="disk is full"):
            await ours.result()
        await anyio.sleep(0.05)
        assert theirs.table.position.moves == 10
        assert client.unfinished() == before


async def test_the_stored_program_outlives_its_game(home, monkeypatch):
    _, b = await stored_half_played(home)
    monkeypatch.delitem(installed("games"), "duel")
    async with open_client(settings={**b.setting.settings, "sandbox": True}) as client:
        channel = await client.resume(b)
        channel.dispute()
        while not channel.settlement:
            await client.backend.sandbox.skip(10)
            await anyio.sleep(0.06)
    assert (channel.settlement.payouts, channel.settlement.ended) == ((0, 200), Ending.TIMEOUT)


async def test_the_watchtower_answers_and_plays_for_an_absent_player(home):
    a, b = await stored_half_played(home)
    said = []
    async with (
        open_client(settings={**b.setting.settings, "sandbox": True}) as client,
        anyio.create_task_group() as tasks,
    ):
        b.record.held = type(b.record.held)(b.record.terms.first_state, None)
        client.store.save(b.key, b.record, ())
        cheat = await client.resume(b)
        cheat.matches[0].set_bot(lambda view, choices: choices[10**9])  # and then never moves
        cheat.dispute()
        tasks.start_soon(lambda: watch_channels(said.append, until_settled=True))
        while not any("opened a dispute" in line for line in said):
            await anyio.sleep(0.05)
        while cheat.matches[0].table.position.moves == 10:
            await client.backend.sandbox.skip(4)
            await anyio.sleep(0.07)
        cheat.matches[0].table.resign() if await cheat.matches[0].table.turn() else None
        while not cheat.settlement:
            await client.backend.sandbox.skip(30)
            await anyio.sleep(0.07)
    assert any("You answered with the later state" in line for line in said)
    assert cheat.settlement.payouts == (200, 0)
    assert read_channels(home)[0][a.key - 1].record.settlement.payouts == (200, 0)


@pytest.mark.parametrize("column", ["records SET data", "channels SET setting"])
async def test_a_damaged_channel_keeps_no_other_from_being_resumed(home, caplog, column):
    a, b = await stored_half_played(home)
    name = column.split()[-1]
    with closing(sqlite3.connect(home / STORE_FILE)) as db, db:
        (data,) = db.execute(f"SELECT {name} FROM {column.split()[0]} WHERE key = 1").fetchone()
        changed = data.replace(b"local", b"locel")
        db.execute(f"UPDATE {column} = ? WHERE key = 1", (changed,))
    async with open_client() as client:
        assert client.unfinished() == [max(a, b, key=lambda each: each.key)]
    assert "is damaged" in caplog.text


async def test_damage_anywhere_is_refused_in_words_and_left_untouched(home):
    whole = await stored_half_played(home)
    path, chance = home / STORE_FILE, random.Random(1)
    original = path.read_bytes()
    used = [at for at, byte in enumerate(original) if byte]
    for at in chance.sample(used, 300):
        damaged = original[:at] + chance.randbytes(4) + original[at + 4 :]
        path.write_bytes(damaged)
        with suppress(StorageError):
            stored, _ = read_channels(home)
            for each in stored:
                assert (each.setting, each.record) in [(w.setting, w.record) for w in whole]
        assert path.read_bytes() == damaged


async def test_a_settled_channel_is_resumed_as_ended(home):
    async with open_client() as client:
        a, b = await connect_pair(client, (1, 1))
        await a.close()
        await b.settled()
    async with open_client() as client:
        channel = await client.resume(read_channels(home)[0][0])
        with anyio.fail_after(5), channel.events() as happenings:
            assert [event async for event in happenings] == []


async def test_a_bot_named_in_mid_match_is_stored(home):
    async with open_client() as client:
        _, theirs = await half_played(await connect_pair(client, (100, 100)))
        theirs.set_bot("bob")
    assert {each.record.matches[0].bot for each in read_channels(home)[0]} == {None, "bob"}


async def test_no_secret_of_a_finished_game_stays_on_disk(home):
    async with open_client() as client:
        ours, _ = await half_played(await connect_pair(client, (100, 100)))
        secrets = [each for each in ours.table.seat.secrets.values() if len(each) >= 16]
        ours.table.resign()
        await ours.result()
    assert secrets
    on_disk = b"".join(path.read_bytes() for path in home.glob(f"{STORE_FILE}*"))
    assert not any(each in on_disk for each in secrets)


async def test_secrets_stay_out_of_reprs(home):
    stored, _ = await stored_half_played(home)
    secrets = [stored.record.secret, *stored.record.games[0].secrets.values()]
    assert len(secrets) > 1
    assert not any(repr(each)[2:-1] in repr((stored, stored.record.games)) for each in secrets)


async def test_pairs_are_durable_by_default(home):
    async with open_pair(5):
        assert len(read_channels(home)[0]) == 2


async def test_the_watchtower_tells_two_chains_at_one_stored_place_apart(home):
    async def dispute_and_leave():
        (home / "old").mkdir(parents=True)
        async with open_client(settings={"path": "old/ledger.sqlite"}) as client:
            a, _ = await connect_pair(client, (100, 100))
            a.dispute()
        return f"Channel {a.id.hex()[:12]}"

    moved = await dispute_and_leave()
    (home / "old").rename(home / "new")
    (home / "config.toml").write_text('[local]\npath = "new/ledger.sqlite"')
    stayed, said = await dispute_and_leave(), []
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(watch_channels, said.append)
        with anyio.fail_after(30):
            while {line.partition(":")[0] for line in said if "dispute" in line} != {moved, stayed}:
                await anyio.sleep(0.05)
        tasks.cancel_scope.cancel()
