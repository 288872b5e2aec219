"""Carries the journal's deeds to the chain."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import Final, NoReturn

import anyio

from channelkit import BackendError
from channelkit.backend import Account
from channelkit.ownership import Deed, Offboarded, Realm
from channelkit_games.pixelland.budget import Budget, OverBudgetError
from channelkit_games.pixelland.journal import Journal

RETRY_SECONDS: Final = 2

log = logging.getLogger(__name__)


class Scribe:
    """The chain's own count says where to go on, so no crash or lost reply can repeat a deed."""

    def __init__(
        self, realm: Realm, admin: Account, journal: Journal, budget: Budget, poll_seconds: float
    ) -> None:
        self._realm = realm
        self._admin = admin
        self._journal = journal
        self._budget = budget
        self._poll_seconds = poll_seconds
        self._attempts: Counter[int] = Counter()  # at the newest batch, by its first deed
        self._wake = anyio.Event()

    def record(self, deeds: Sequence[Deed]) -> None:
        self._journal.append(deeds)
        self._wake.set()

    async def run(self) -> NoReturn:
        while True:
            self._wake = anyio.Event()
            try:
                await self.catch_up()
                await self._wake.wait()
            except OverBudgetError as error:
                log.warning("Pixelland's write-backs wait until 00:00 UTC: %s", error)
                self._attempts.clear()
                while self._budget.exhausted:
                    await anyio.sleep(RETRY_SECONDS)
            except BackendError as error:
                log.warning("Pixelland cannot write back, and will try again: %s", error)
                await anyio.sleep(RETRY_SECONDS)

    async def catch_up(self) -> None:
        """Returns once every deed is final."""
        journal = self._journal
        while journal.final < journal.length:
            written = await self._realm.written(journal.name)
            if written.latest < journal.final or written.latest > journal.length:
                raise BackendError("the node's count of deeds is not the journal's")
            journal.confirm(written.final)
            if deeds := journal.batch(written.latest):
                await self._write_back(written.latest, deeds)
                await anyio.sleep(0)  # an embedded ledger never waits, and the ticks must go on
            elif written.final < written.latest:
                await anyio.sleep(self._poll_seconds)

    async def offboard_strays(self) -> None:
        """Sends home the monsters that were in the world when it last stopped."""
        for id in self._journal.aboard():
            character = await self._realm.character(id)
            self.record([Offboarded(id, character.land if character else 0)])

    async def _write_back(self, first: int, deeds: Sequence[Deed]) -> None:
        attempt = self._attempts[first]
        batch = self._admin, self._journal.name, first, deeds, attempt
        self._budget.spend(await self._realm.quote(*batch))
        self._attempts = Counter({first: attempt + 1})
        await self._realm.write_back(*batch)
