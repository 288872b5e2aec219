import sys
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from urllib.parse import urlsplit

import anyio
import pytest

from channelkit import Declined
from channelkit.hub import HubKey
from channelkit.ownership import load_realm
from channelkit.rooms import open_room
from channelkit.tasks import background_tasks
from channelkit_games.pixelland.messages import Equip, Onboard, Walk
from channelkit_games.pixelland.player import open_player
from channelkit_games.pixelland.room import Pixelland
from channelkit_games.pixelland.rules import Item
from tests.games.pixelland.online import collect, landed, open_world
from tests.waiting import until

pytestmark = pytest.mark.anyio


async def test_only_the_key_that_the_chain_names_plays_a_monster(tmp_path):
    async with open_world(tmp_path) as hub, open_room(hub.url, Pixelland) as room:
        await room.until(lambda: room.tables["charter"])
        realm_id = bytes(room.tables["charter"][0].realm)
        realm = await load_realm(type(hub.ledger)).find(hub.ledger, realm_id)
        members = []
        for land, name in enumerate(["Ann", "Bob"]):
            key, account = HubKey(), await hub.ledger.account(name)
            await realm.name_key(account, bytes.fromhex(key.public))
            await realm.adopt(account, land)
            members.append(await room.sign_in(key, name))
        ann, bob = members
        for member, id in [(bob, 1), (bob, 99), (ann, 1), (bob, 2)]:
            await room.send(member, Onboard(id))
        monsters = room.tables["monsters"]
        await room.until(lambda: len(monsters) == 2)
        assert list(room.refusals) == ["the chain does not say that this monster is yours"] * 2
        assert [monsters[id].member for id in (1, 2)] == [ann.id, bob.id]

        await room.send(ann, Equip(1, 0, Item.WINGS))  # which the chain never confirms
        await room.send(bob, Walk(1, (42, 44)))
        tick = room.tick
        await room.until(lambda: room.tick == tick + 2)
        assert room.refusals[-1] == "that monster is not yours"
        assert (monsters[1].tile, monsters[1].stride) == ((41, 44), 2)
        assert (await realm.character(1)).aboard
        async with open_room(hub.url, Pixelland, watch=True) as watcher:
            assert dict(watcher.tables["monsters"]) == dict(monsters)
        with pytest.raises(Declined, match="this world is on 'local'"):
            await AsyncExitStack().enter_async_context(open_player(hub.url, backend="starknet"))


class Valve:
    """Stands between the hub and the devnet. While shut, nothing gets through."""

    shut = False

    @asynccontextmanager
    async def to(self, url):
        async def pump(source, sink, scope):
            with suppress(anyio.BrokenResourceError):
                async for data in source:
                    if not self.shut:
                        await sink.send(data)
            scope.cancel()

        async def carry(near):
            far = await anyio.connect_tcp("127.0.0.1", urlsplit(url).port)
            async with near, far, anyio.create_task_group() as pumps:
                pumps.start_soon(pump, near, far, pumps.cancel_scope)
                pumps.start_soon(pump, far, near, pumps.cancel_scope)

        listener = await anyio.create_tcp_listener(local_host="127.0.0.1")
        async with listener, background_tasks() as tasks:
            tasks.start_soon(listener.serve, carry)
            yield f"http://127.0.0.1:{listener.extra(anyio.abc.SocketAttribute.local_port)}/rpc"


@asynccontextmanager
async def hub_process(home, port=0):
    """It is killed outright when the block ends."""
    command = [sys.executable, "-m", "channelkit", "hub", "--backend=starknet", f"--port={port}"]
    environment = {"CHANNELKIT_HOME": str(home)}
    async with await anyio.open_process(command, env=environment, stderr=None) as process:
        try:
            yield (await process.stdout.receive()).decode().split()[0]
        finally:
            process.kill()


def configure(home, url):
    home.mkdir()
    tables = f'[starknet]\nurl = "{url}"\n[rooms.pixelland]\nbackend = "starknet"\n'
    (home / "config.toml").write_text(tables)


@pytest.mark.toolchain
async def test_an_item_reaches_devnet_once_though_the_server_is_killed_midway(home, tmp_path):
    from channelkit_backends.starknet import StarknetBackend

    valve, server_home = Valve(), tmp_path / "server"
    async with AsyncExitStack() as stack:
        devnet = (await stack.enter_async_context(StarknetBackend.open({}, tmp_path))).connection
        configure(home, devnet.node.url)
        configure(server_home, await stack.enter_async_context(valve.to(devnet.node.url)))
        server = await stack.enter_async_context(AsyncExitStack())
        url = await server.enter_async_context(hub_process(server_home))
        player = await stack.enter_async_context(open_player(url, "Ann", backend="starknet"))
        estate, id = player.estate, await landed(player)

        async def aboard():
            return (await estate.realm.character(id)).aboard

        await until(aboard, pause=0.1)
        valve.shut = True
        item = await collect(player, id)
        await server.aclose()
        await estate.refresh()
        assert not any(estate.holdings.items)

        valve.shut = False
        await player.room.until(lambda: not player.room.connected)
        async with hub_process(server_home, urlsplit(url).port):
            await player.room.until(lambda: player.room.connected)
            await landed(player)  # by itself, and only once the chain has caught up
            assert player.monsters[id].experience == 2
            await until(aboard, pause=0.1)
            await estate.refresh()
            assert {kind: n for kind, n in enumerate(estate.holdings.items) if n} == {item: 1}
            assert estate.characters[id].owner == estate.account.payout
