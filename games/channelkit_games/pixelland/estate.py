"""What one account owns in a realm, as the chain last showed it."""

from collections.abc import Callable
from secrets import randbelow
from typing import Final

import anyio

from channelkit import BackendError
from channelkit.backend import Account, Backend
from channelkit.ownership import Character, Holdings, Realm
from channelkit_games.pixelland.geography import INNER_LANDS

SPARE_SECONDS: Final = 10


class Estate:
    def __init__(self, backend: Backend, realm: Realm, account: Account) -> None:
        self.backend = backend
        self.realm = realm
        self.account = account
        self.holdings = Holdings()
        self.characters: dict[int, Character] = {}
        self.patience = 2 * backend.limits.finality_seconds + SPARE_SECONDS
        """How long a change may take to show."""

    async def refresh(self) -> None:
        holdings = await self.realm.holdings(self.account.payout)
        found = {id: await self.realm.character(id) for id in holdings.characters}
        self.holdings = holdings
        self.characters = {id: character for id, character in found.items() if character}

    async def settle_in(self, key: bytes) -> None:
        """Makes `key` the account's player, and gives it a monster if it has none."""
        await self.refresh()
        if self.holdings.key != key:
            await self.realm.name_key(self.account, key)
        if not self.characters:
            await self.adopt()
        await self._until(lambda: self.holdings.key == key)

    async def adopt(self) -> None:
        before = len(self.characters)
        await self.realm.adopt(self.account, randbelow(INNER_LANDS))
        await self._until(lambda: len(self.characters) > before)

    async def equip(self, id: int, slot: int, kind: int) -> None:
        await self.realm.equip(self.account, id, slot, kind)
        await self._until(lambda: self.characters[id].equipment[slot] == kind)

    async def _until(self, shown: Callable[[], bool]) -> None:
        with anyio.move_on_after(self.patience):
            await self.refresh()
            while not shown():
                await anyio.sleep(self.backend.poll_seconds)
                await self.refresh()
            return
        raise BackendError("the chain has not confirmed that yet")
