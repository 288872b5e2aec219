from contextlib import closing

import anyio
import pytest

from channelkit import BackendError, load_backend
from channelkit.hub import HubKey
from channelkit.ownership import Collected, Progressed, load_realm
from channelkit.tasks import background_tasks
from channelkit_games.pixelland.budget import DAY_SECONDS, Budget, OverBudgetError
from channelkit_games.pixelland.clerk import Clerk
from channelkit_games.pixelland.journal import Journal
from channelkit_games.pixelland.messages import Equip, Onboard
from channelkit_games.pixelland.rules import Item
from channelkit_games.pixelland.scribe import Scribe
from tests.games.pixelland.scene import Scene
from tests.waiting import until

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
        self.now = 0
        budget = Budget(None, 10, lambda: self.now)
        self.scribe = Scribe(self.realm, admin, journal, budget, 0)
        self.clerk = Clerk(backend, self.realm, journal, budget, self.world, self.signal)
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


async def test_past_the_budget_newcomers_are_refused_and_deeds_wait(office, monkeypatch, caplog):
    async def quote(*_):
        return 6

    async def wings():
        return (await office.realm.holdings(office.account.payout)).items[Item.WINGS]

    async def ran_out():
        return "today's fees to 12, and `daily_fees` is 10" in caplog.text

    async def both_written():
        return await wings() == 2

    refusals = []
    monkeypatch.setattr(office.realm, "quote", quote)
    monkeypatch.setattr(office.room, "refuse", lambda _, why: refusals.append(why))
    await office.ask(Onboard(1))
    office.scribe.record([Collected(1, Item.WINGS)])
    await office.scribe.catch_up()
    office.scribe.record([Collected(1, Item.WINGS)])
    async with background_tasks() as tasks:
        tasks.start_soon(office.scribe.run)
        await until(ran_out, pause=0.1)
        await office.ask(Onboard(1))  # as after a lost connection
        await office.ask(Onboard(2))
        assert refusals == ["this world has spent today's fees; come back after 00:00 UTC"]
        assert (list(office.monsters), await wings()) == ([1], 1)
        office.now = DAY_SECONDS
        await until(both_written, pause=0.1)
        await office.ask(Onboard(2))
        assert list(office.monsters) == [1, 2]


def test_a_restart_does_not_renew_the_budget(tmp_path):
    with closing(Budget(tmp_path / "fees", 10, lambda: 0)) as budget:
        budget.spend(6)
    with closing(Budget(tmp_path / "fees", 10, lambda: DAY_SECONDS - 1)) as budget:
        budget.spend(4)
        with pytest.raises(OverBudgetError):
            budget.spend(1)


async def test_only_a_stuck_write_back_is_sent_as_a_later_attempt(office, monkeypatch):
    attempts, write_back = [], office.realm.write_back

    async def stuck_twice(*batch):
        attempts.append(batch[-1])
        if len(attempts) <= 2:
            raise BackendError("not in a block yet")
        await write_back(*batch)

    monkeypatch.setattr(office.realm, "write_back", stuck_twice)
    office.scribe.record([Collected(1, Item.BOW)])
    for _ in range(2):
        with pytest.raises(BackendError):
            await office.scribe.catch_up()
    await office.scribe.catch_up()
    office.scribe.record([Collected(1, Item.BOW)])
    await office.scribe.catch_up()
    assert attempts == [0, 1, 2, 0]
