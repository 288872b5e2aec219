"""Rooms on a hub of several processes, with real Redis and PostgreSQL."""

from contextlib import AsyncExitStack

import pytest

from channelkit.errors import StorageError
from channelkit.hub import HubKey
from channelkit.rooms import open_room
from channelkit_games.psi2d.room import Choose
from channelkit_games.psi2d.rules import Character
from tests.hub.processes import free_port, hub_process, postgres_server, redis_server
from tests.rooms.meadow import Common, Meadow, Sheep, Walk, hosting, ticks
from tests.waiting import room_shows, until

pytestmark = [pytest.mark.anyio, pytest.mark.toolchain]


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    with postgres_server() as database, redis_server(port := free_port()):
        yield tmp_path_factory.mktemp("hubs"), database, f"redis://127.0.0.1:{port}"


def process(stores, *kinds):
    home, database, redis = stores
    return hosting(home / "hub", *kinds, database=database, redis=redis)


async def test_players_meet_across_processes_and_new_rooms_open_where_they_land(stores):
    async with process(stores) as one, process(stores) as two, AsyncExitStack() as stack:

        async def player(hub, code=None):
            room = await stack.enter_async_context(open_room(hub.url, Meadow, code))
            return room, await room.sign_in(HubKey())

        ann, _ = await player(one)
        bob, me = await player(two, ann.code)
        await bob.send(me, Walk(1))
        await bob.say(me, "hello")
        await room_shows(ann, lambda: ann.tables["sheep"].get(me.id) == Sheep(1) and ann.chat)
        await ticks(ann, 75)  # the directory hears of the last place within a second
        assert (await player(two))[0].code == ann.code
        assert (await player(two))[0].code != ann.code
        assert [len(hub.rooms.registry.venues) for hub in (one, two)] == [1, 1]

        publish = one.bus.publish
        one.bus.publish = lambda *_: None
        await ticks(ann, 5)
        one.bus.publish = publish
        await room_shows(bob, lambda: not bob.connected)
        await bob.send(me, Walk(1))
        await room_shows(bob, lambda: bob.tables["sheep"][me.id] == Sheep(2))


async def test_a_standing_room_has_one_holder_and_moves_when_that_is_cut_off(stores):
    async def unreachable(listings):
        raise StorageError("cut off")

    async with process(stores, Common) as one:
        await until(lambda: one.rooms.registry.venues)
        async with process(stores, Common) as two, open_room(two.url, Common) as room:
            await room.sign_in(key := HubKey())
            assert not two.rooms.registry.venues
            one.rooms.registry.directory.claim = unreachable
            await until(lambda: two.rooms.registry.venues)
            assert not one.rooms.registry.venues
            await room_shows(room, lambda: room.connected)
            assert room.members[1].key == key.public


async def test_a_player_keeps_the_seat_when_the_process_in_between_is_killed(stores):
    home, database, redis = stores
    flags = ("--database", database, "--redis", redis, "--option", "psi2d.fill=0")
    with hub_process(home, *flags) as holder, hub_process(home, *flags) as relay:
        async with (
            open_room(holder.url, "psi2d", watch=True) as watcher,
            open_room(f"{relay.url},{holder.url}", "psi2d", watcher.code) as room,
        ):
            me = await room.sign_in(HubKey(), "Ann")
            relay.kill()
            await room_shows(room, lambda: not room.connected)
            await room.send(me, Choose(Character.OWL))
            fighters = watcher.tables["fighters"]
            await room_shows(
                watcher, lambda: 0 in fighters and fighters[0].character == Character.OWL
            )
            assert (watcher.members, list(fighters)) == ({me.id: me}, [0])
