"""Asks the chain about players' actions, and tells the room what it says."""

from collections.abc import Callable
from typing import Final

import anyio

from channelkit import BackendError, Declined
from channelkit.backend import Backend
from channelkit.ownership import Character, Realm
from channelkit_games.pixelland.budget import Budget
from channelkit_games.pixelland.journal import Journal
from channelkit_games.pixelland.messages import Answered, Equip, Inquiry, Refitted, Signal
from channelkit_games.pixelland.rules import Item, Status
from channelkit_games.pixelland.world import World

DESKS: Final = 16
"""How many inquiries may be reading at once. One key's take turns, so none overtakes another."""
SPARE_SECONDS: Final = 10
LEAST_POLL_SECONDS: Final = 0.25


class Clerk:
    def __init__(
        self,
        backend: Backend,
        realm: Realm,
        journal: Journal,
        budget: Budget,
        world: World,
        signal: Callable[[Signal], object],
    ) -> None:
        self._realm = realm
        self._journal = journal
        self._budget = budget
        self._world = world
        self._signal = signal
        self._patience = backend.limits.finality_seconds + SPARE_SECONDS
        self._poll_seconds = max(backend.poll_seconds, LEAST_POLL_SECONDS)
        self._desks = [anyio.Lock() for _ in range(DESKS)]

    async def answer(self, inquiry: Inquiry) -> None:
        refusal = "the chain has not confirmed that yet"
        try:
            with anyio.move_on_after(self._patience):
                while not await self._try(inquiry):
                    await anyio.sleep(self._poll_seconds)
                return
        except Declined as error:
            refusal = str(error)
        except BackendError:
            refusal = "the chain cannot be asked just now"
        self._signal(Answered(inquiry.member, inquiry.action.monster, refusal))

    async def _try(self, inquiry: Inquiry) -> bool:
        """False if the chain has yet to catch up."""
        action, id = inquiry.action, inquiry.action.monster
        async with self._desks[hash(inquiry.key) % DESKS]:
            mark = self._journal.mark(id)
            up_to_date = mark <= self._journal.final
            character = await self._owned(id, inquiry.key)
            if isinstance(action, Equip):
                if character.equipment[action.slot] != action.item:
                    return False
                self._refit(id, character)
                self._signal(Answered(inquiry.member, id))
                return True
            if row := self._world.monsters.get(id):
                ready = row.status < Status.DEAD
            elif self._budget.exhausted:
                raise Declined("this world has spent today's fees; come back after 00:00 UTC")
            else:
                ready = up_to_date and mark == self._journal.mark(id)
            if ready:
                self._signal(Answered(inquiry.member, id, boarding=character))
            return ready

    async def _owned(self, id: int, key: str) -> Character:
        """Also looks at its owner's other monsters, which may have given up what it wears."""
        character = await self._realm.character(id)
        holdings = character and await self._realm.holdings(character.owner)
        if not character or not holdings or holdings.key.hex() != key:
            raise Declined("the chain does not say that this monster is yours")
        for other in holdings.characters:
            aboard = other != id and other in self._world.monsters
            if aboard and (sibling := await self._realm.character(other)):
                self._refit(other, sibling)
        return character

    def _refit(self, id: int, character: Character) -> None:
        first, second, third = map(Item, character.equipment)
        self._signal(Refitted(id, (first, second, third)))
