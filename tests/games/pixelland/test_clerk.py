import anyio
import pytest

from channelkit import load_backend
from channelkit.hub import HubKey
from channelkit.ownership import Collected, Progressed, load_realm
from channelkit_games.pixelland.clerk import Clerk
from channelkit_games.pixelland.journal import Journal
from channelkit_games.pixelland.messages import Equip, Onboard
from channelkit_games.pixelland.rules import Item
from channelkit_games.pixelland.scribe import Scribe
from tests.games.pixelland.scene import Scene

pytestmark = pytest.mark.anyio


class Office(Scene):
    """Ann owns monsters 1 and 2."""

    async def open(self, backend):
        admin, self.account, key = (
            await backend.account("admin"),
            await backend.account("a"),
            HubKey(),
        )
        self.realm, journal = await load_realm(type(backend)).found(backend, admin), Journal(None)
        self.scribe = Scribe(self.realm, admin, journal, 0)
        self.clerk = Clerk(backend, self.realm, journal, self.world, self.signal)
        self.ann = self.join(key.public, "Ann")
        await self.realm.name_key(self.account, bytes.fromhex(key.public))
        for land in (0, 1):
            await self.realm.adopt(self.account, land)
        return self

    async def ask(self, action):
        self.act((self.ann, action))
        await self.clerk.answer(self.room.jobs.pop())


@pytest.fixture
async def office(tmp_path):
    async with load_backend("local").open({}, tmp_path) as backend:
        yield await Office().open(backend)


async def test_one_item_is_never_worn_by_two(office):
    office.scribe.record([Collected(1, Item.WINGS)])
    await office.scribe.catch_up()
    await office.realm.equip(office.account, 1, 0, Item.WINGS)
    await office.ask(Onboard(1))
    await office.ask(Onboard(2))
    assert [each.stride for each in office.monsters.values()] == [4, 2]
    await office.realm.equip(office.account, 1, 0, Item.NONE)  # of which she says nothing
    await office.realm.equip(office.account, 2, 0, Item.WINGS)
    await office.ask(Equip(2, 0, Item.WINGS))
    assert [each.stride for each in office.monsters.values()] == [2, 4]


async def test_a_monster_enters_only_once_the_chain_has_its_last_outing(office):
    office.scribe.record([Progressed(1, 40, 40, 3)])
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(office.ask, Onboard(1))
        await anyio.wait_all_tasks_blocked()
        assert not office.monsters
        await office.scribe.catch_up()
    assert office.monsters[1].score == 40
