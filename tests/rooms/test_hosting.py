"""Rooms in a real hub on loopback, through the Python client."""

import json
import socket
from functools import partial

import anyio
import pytest
from websockets.asyncio.client import connect

from channelkit.errors import Declined, LinkError, UsageError
from channelkit.hub import HubKey, Limits
from channelkit.rooms import connection, frames, host, open_room, registry, replay
from tests.rooms.meadow import (
    CLOSE,
    CRASH,
    JOB,
    SNOW,
    Common,
    Meadow,
    Order,
    Sheep,
    Walk,
    hosting,
    ticks,
)
from tests.waiting import room_shows

pytestmark = pytest.mark.anyio


@pytest.fixture
async def hub(tmp_path):
    async with hosting(tmp_path, Meadow, Common) as running:
        yield running


def dial(hub, query="", **options):
    return connect(f"ws{hub.url[4:]}/rooms/meadow/link{query}", proxy=None, **options)


async def heard(link, kind):
    with anyio.fail_after(20):
        async for data in link:
            if data[0] == frames.JSON and (message := json.loads(data))["type"] == kind:
                return message
    raise AssertionError(f"closed without a {kind} message")


@pytest.mark.parametrize("plain_asgi", [False, True])
async def test_players_and_a_late_watcher_see_the_same_room(hub, plain_asgi, monkeypatch):
    if plain_asgi:
        monkeypatch.setattr(connection, "EXTENSION", "absent")
    async with open_room(hub.url, Meadow) as ann, open_room(hub.url, Meadow) as bob:
        me = await ann.sign_in(HubKey(), "  Ann\n")
        await bob.sign_in(HubKey(), "Bob")
        for by in (-1, 1, 1):
            sent = await ann.send(me, Walk(by))
        await ann.say(me, "<b>hello</b>\x1b[2J")
        await room_shows(ann, lambda: ann.acknowledged.get(me.id) == sent and ann.ping)
        await room_shows(bob, lambda: bob.tables["sheep"].get(me.id) == Sheep(2))
        assert (list(ann.refusals), list(bob.refusals)) == (["the fence is in the way"], [])
        async with open_room(hub.url, Meadow, f" {ann.code.lower()} ", watch=True) as watcher:
            assert dict(watcher.tables["sheep"]) == {1: Sheep(2), 2: Sheep(0)}
            assert watcher.tables["sheep"].terms.at == 1000
            assert [each.name for each in watcher.members.values()] == ["Ann", "Bob"]
            assert [(it.member, it.text) for it in watcher.chat] == [(me, "<b>hello</b> [2J")]
            await ann.leave(me)
            await room_shows(watcher, lambda: list(watcher.tables["sheep"]) == [2])
            assert list(watcher.members) == [2]


async def test_a_crowd_arriving_at_once_fills_whole_rooms_but_no_private_one(hub):
    codes = []

    async def visit():
        async with open_room(hub.url, Meadow) as room:
            await room.sign_in(HubKey())
            codes.append(room.code)

    async with open_room(hub.url, Meadow, private=True) as own, anyio.create_task_group() as tasks:
        for _ in range(9):
            tasks.start_soon(visit)
    assert sorted(map(codes.count, set(codes))) == [3, 3, 3]
    assert own.code not in codes


async def test_a_player_who_asked_for_any_room_moves_on_from_one_that_has_filled(hub):
    async with (
        open_room(hub.url, Meadow) as anywhere,
        open_room(hub.url, Meadow, patience=0) as impatient,
    ):
        visit = partial(open_room, hub.url, Meadow, anywhere.code)
        async with visit() as crowd, visit() as invited:
            for _ in range(Meadow.max_members):
                await crowd.sign_in(HubKey())
            async with anyio.create_task_group() as tasks:
                for _ in range(2):
                    tasks.start_soon(anywhere.sign_in, HubKey())
            assert anywhere.code != crowd.code and len(anywhere.members) == 2
            for staying in (invited, impatient):
                with pytest.raises(Declined, match="full"):
                    await staying.sign_in(HubKey())


async def test_a_player_who_has_had_a_seat_is_not_moved_to_another_room(hub):
    async with open_room(hub.url, Meadow) as room, open_room(hub.url, Meadow, room.code) as crowd:
        await room.leave(await room.sign_in(HubKey()))
        await room_shows(room, lambda: not room.members)
        for _ in range(Meadow.max_members):
            await crowd.sign_in(HubKey())
        with pytest.raises(Declined, match="full"):
            await room.sign_in(HubKey())


async def test_refusals_at_the_door(hub):
    with pytest.raises(Declined, match="no open room has this code"):
        await open_room(hub.url, Meadow, "NOTHERE\0").__aenter__()
    async with open_room(hub.url, Meadow) as room:
        for name, reason in (("Wolf", "no wolves"), ("x" * 25, "at most 24")):
            with pytest.raises(Declined, match=reason):
                await room.sign_in(HubKey(), name)
        assert [(await room.sign_in(HubKey())).id for _ in range(3)] == [1, 2, 3]
        with pytest.raises(Declined, match="full"):
            await room.sign_in(HubKey())


async def test_watchers_are_limited_and_cannot_keep_a_player_out(hub, monkeypatch):
    async with open_room(hub.url, Meadow, watch=True) as first:
        visit = partial(open_room, hub.url, Meadow, first.code)
        async with visit(watch=True), visit() as loiterer, visit() as player:
            with pytest.raises(Declined, match="too many watchers"):
                await visit(watch=True).__aenter__()
            await player.sign_in(HubKey())
            monkeypatch.setattr(host, "HOLD_SECONDS", 0)
            with pytest.raises(Declined, match="too many watchers"):
                await ticks(loiterer, 500)
            await ticks(player, 2)
            await ticks(first, 2)


async def test_another_version_of_the_room_is_refused(hub):
    class Older(Meadow):
        name, inputs = "meadow", Walk

    with pytest.raises(UsageError, match="another version"):
        await open_room(hub.url, Older).__aenter__()


async def test_inputs_of_several_keys_keep_their_order_and_their_pace(hub, monkeypatch):
    seen, tick = [], Meadow.tick
    monkeypatch.setattr(Meadow, "tick", lambda it, got: (seen.append(got), tick(it, got)))
    async with open_room(hub.url, Meadow) as room:
        ann, bob = await room.sign_in(HubKey()), await room.sign_in(HubKey())
        for member in (bob, ann):
            await room.send(member, Walk(1))
        for _ in range(200):
            last = await room.send(ann, Walk(1))
        await room_shows(room, lambda: room.acknowledged.get(ann.id) == last)
    assert next(got for got in seen if got)[0][0] == bob
    assert all(len({member for member, _ in got}) == len(got) for got in seen)
    assert room.tables["sheep"][ann.id].x < 100
    assert "too fast" in room.refusals[0]


async def test_a_dropped_link_comes_back_to_its_seat(hub):
    async with open_room(hub.url, Meadow) as room:
        me = await room.sign_in(HubKey())
        await room.send(me, Walk(1))
        await room_shows(room, lambda: room.tables["sheep"].get(me.id) == Sheep(1))
        room._socket.transport.abort()
        await room_shows(room, lambda: not room.connected)
        await room.send(me, Walk(1))
        await room_shows(room, lambda: room.tables["sheep"][me.id] == Sheep(2))
        assert (room.members, room.away) == ({me.id: me}, set())


async def test_only_a_fresh_signature_takes_a_seat(hub):
    key, name = HubKey(), hub.url.removeprefix("http://")
    async with dial(hub) as first:
        proof = key.prove(name, (await heard(first, "challenge"))["challenge"])
        sign_in = json.dumps({"type": "signin", "proof": proof.model_dump(), "name": "Ann"})
        code = (await heard(first, "welcome"))["code"]
        await first.send(sign_in.encode())
        await heard(first, "admitted")
        await first.send(sign_in)
        assert "already" in (await heard(first, "denied"))["reason"]
        async with dial(hub, f"?code={code}") as second:
            await heard(second, "welcome")
            await second.send(sign_in)
            assert "challenge" in (await heard(second, "denied"))["reason"]
            await second.send(frames.encode_input(1, 1, b"\0\2"))
            assert "does not hold" in (await heard(second, "refusal"))["reason"]
        async with open_room(hub.url, Meadow, code) as third:
            assert (await third.sign_in(key)).id == 1
            assert (await heard(first, "unseated"))["member"] == 1
            await ticks(third, 2)
            assert dict(third.tables["sheep"]) == {1: Sheep(0)}


async def test_an_abandoned_seat_and_then_its_room_are_freed(hub, monkeypatch):
    monkeypatch.setattr(Meadow, "reconnect_seconds", 0.2)
    monkeypatch.setattr(host, "EMPTY_SECONDS", 0.1)
    async with open_room(hub.url, Meadow, watch=True) as watcher:
        async with open_room(hub.url, Meadow) as room:
            await room.sign_in(HubKey())
        await room_shows(watcher, lambda: watcher.away == {1})
        await room_shows(watcher, lambda: not watcher.members and not watcher.tables["sheep"])
    with anyio.fail_after(10):
        while ("meadow", room.code) in hub.rooms.registry.venues:
            await anyio.sleep(0.05)


JUNK = [b"", b"\1", b"\1" + b"\xff" * 9, b"\1\1\0\1\0\3", b"\1\1\0\1\7", b"\2", b"{", b"[" * 4000]
JUNK += [b'{"type":"say","member":1,"text":"\xff"}', b'{"type":"leave","member":2}']


async def test_junk_and_floods_harm_only_their_sender(hub):
    async with open_room(hub.url, Meadow) as room, open_room(hub.url, Meadow) as other:
        me, neighbour = await room.sign_in(HubKey()), await other.sign_in(HubKey())
        for junk in JUNK:
            await room._write(junk)
        await room_shows(room, lambda: len(room.refusals) == len(JUNK))
        await room.say(me, "x" * 301)
        for _ in range(9):
            await room.say(me, "hello")
        await room_shows(room, lambda: len(room.refusals) >= len(JUNK) + 4)
        assert len(room.chat) <= 6
        floods = [([b"\1" * 5] * 3000, "too many"), ([b"{}"] * 999, "too many")]
        for flood, reason in [*floods, ([bytes(5000)], "at most 4096")]:
            async with dial(hub, f"?code={room.code}", max_queue=None) as link:
                await heard(link, "welcome")
                for message in flood:
                    link.protocol.send_binary(message)
                link.transport.write(b"".join(link.protocol.data_to_send()))
                assert reason in (await heard(link, "closed"))["reason"]
        await other.send(neighbour, Walk(1))
        await room_shows(room, lambda: room.tables["sheep"].get(neighbour.id) == Sheep(1))


async def test_a_slow_reader_is_dropped_while_the_others_play_on(tmp_path, monkeypatch):
    monkeypatch.setattr(Meadow, "tick_rate", 400)
    async with hosting(tmp_path, limits=Limits(backlog_bytes=50_000)) as hub:
        narrow = socket.socket()
        narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        narrow.connect(("127.0.0.1", int(hub.url.rpartition(":")[2])))
        async with dial(hub, sock=narrow) as slow, dial(hub) as quick:
            await heard(slow, "welcome")
            await heard(quick, "welcome")
            [venue] = hub.rooms.registry.venues.values()
            slow.transport.pause_reading()
            venue.host.room.snowing = True
            with anyio.fail_after(30):
                while len(venue.host.visitors) == 2:
                    await quick.recv()
            venue.host.room.snowing = False
            await quick.send(b'{"type":"ping","time":5}')
            assert (await heard(quick, "ping"))["time"] == 5
            slow.transport.abort()


@pytest.mark.parametrize("where", ["tick", "join", "signal"])
async def test_a_crash_takes_no_other_room(hub, where, monkeypatch, caplog):
    monkeypatch.setattr(Meadow, "signal", lambda *_: 1 / 0)
    async with (
        open_room(hub.url, Meadow) as sound,
        open_room(hub.url, Meadow, private=True) as room,
    ):
        with pytest.raises(Declined, match="crashed"):
            me = await room.sign_in(HubKey(), "Meteor" if where == "join" else "Ann")
            await room.send(me, Order(CRASH if where == "tick" else JOB))
            await ticks(room, 500)
        await ticks(sound, 3)
    assert "goodbye" not in room.notices
    assert "ZeroDivisionError" in caplog.text


async def test_a_standing_room_opens_again_after_a_crash(hub, monkeypatch):
    async with open_room(hub.url, Common) as room:
        await room.sign_in(HubKey(), "Bob")
        me = await room.sign_in(key := HubKey(), "Ann")
        await room.send(me, Order(CRASH))
        await room_shows(room, lambda: not room.connected)
        await room.send(me, Walk(1))
        await room_shows(
            room, lambda: room.tables["sheep"].get(room.mine[key.public].id) == Sheep(1)
        )
        assert room.code == "common"


async def test_rooms_are_limited(hub, monkeypatch):
    monkeypatch.setattr(registry, "MAX_ROOMS_PER_ADDRESS", 1)
    monkeypatch.setattr(registry, "MAX_ROOMS", 3)
    rooms = hub.rooms.registry
    async with open_room(hub.url, Common):
        await rooms.open(Meadow, "somewhere", private=True)
        with pytest.raises(Declined, match="from your address"):
            await rooms.open(Meadow, "somewhere", private=True)
        await rooms.open(Meadow, "elsewhere", private=True)
        with pytest.raises(LinkError, match="no space"):
            await open_room(hub.url, Meadow, patience=0).__aenter__()


async def test_a_hosted_room_with_background_work_replays_from_its_log(tmp_path):
    options = {"meadow": {"logs": str(tmp_path / "logs")}}
    async with hosting(tmp_path, options=options) as hub, open_room(hub.url, Meadow) as room:
        ann, bob = await room.sign_in(HubKey()), await room.sign_in(HubKey())
        await room.send(ann, Order(JOB))
        await room_shows(room, lambda: "carried off" in room.notices)
        await room.leave(bob)
        for given in (Walk(1), Order(SNOW), Order(CLOSE)):
            await room.send(ann, given)
        with pytest.raises(Declined, match="closed"):
            await ticks(room, 500)
    assert room.notices[-1] == "goodbye"
    [log] = (tmp_path / "logs").iterdir()
    again = replay(Meadow, log.read_bytes().splitlines()).room
    assert again.sheep[ann.id].x > 500 and again.flakes
    assert (again.ticks, again.tables) == (room.tick, room.tables)


async def test_wrong_options_stop_the_hub(tmp_path):
    for options, message in [({"medow": {}}, "meadow"), ({"meadow": {"size": "3"}}, "'size'")]:
        with pytest.raises(UsageError, match=message):
            await hosting(tmp_path, options=options).__aenter__()
