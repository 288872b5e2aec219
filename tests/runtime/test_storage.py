import anyio
import pytest

from channelkit import Ending, StorageError, UsageError, connect_pair, open_client, open_pair
from channelkit.plugins import installed
from channelkit.runtime.store import ChannelBusy, read_channels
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
        before = client.store.channels()
        client.store._db.execute(
            "CREATE TEMP TRIGGER full BEFORE UPDATE ON records"
            " BEGIN SELECT RAISE(FAIL, 'database or disk is full'); END"
        )
        ours.set_bot("still")
        with pytest.raises(StorageError, match="disk is full"):
            await ours.result()
        await anyio.sleep(0.05)
        assert theirs.table.position.moves == 10
        assert client.store.channels() == before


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


async def test_secrets_stay_out_of_reprs(home):
    stored, _ = await stored_half_played(home)
    secrets = [stored.record.secret, *stored.record.games[0].secrets.values()]
    assert len(secrets) > 1
    assert not any(repr(each)[2:-1] in repr((stored, stored.record.games)) for each in secrets)


async def test_pairs_are_durable_by_default(home):
    async with open_pair(5):
        assert len(read_channels(home)[0]) == 2
