"""This process's copy of the lobby, and telling its visitors what changes."""

from collections import deque
from collections.abc import Mapping
from typing import Final, TypeVar

import anyio
from pydantic import TypeAdapter

from channelkit.errors import StorageError
from channelkit.hub.bus import Bell
from channelkit.hub.core import Hub
from channelkit.hub.database import now
from channelkit.hub.messages import CHAT_HISTORY, Changes, read
from channelkit.hub.peer import Peer, log
from channelkit.hub.ratings import standings
from channelkit.hub.records import ChatLine, Listing, Offer, Standing
from channelkit.plugins import installed

CHANGED: Final = "lobby"
CHAT: Final = "chat"
LISTED_MILLISECONDS: Final = 3 * 3600 * 1000
"""A match older than this has most likely been abandoned. It is still rated if it ends."""

_CHAT_LINE: Final = TypeAdapter(ChatLine)
_SHOWN: Final = 200
_POLL_SECONDS: Final = 2
_GATHER_SECONDS: Final = 0.05
_OFFERS: Final = """
    SELECT id, body FROM offers WHERE listed = 1 AND expires > $1 AND reserved < $1
    ORDER BY posted LIMIT $2
"""
_MATCHES: Final = """
    SELECT id, listing FROM matches WHERE stage = 'playing' AND began > $1
    ORDER BY began DESC LIMIT $2
"""

Entry = TypeVar("Entry", Offer, Listing)


class Directory:
    def __init__(self, hub: Hub) -> None:
        self.visitors: set[Peer] = set()
        self.offers: dict[str, str] = {}
        self.matches: dict[str, str] = {}
        self.leaderboard: list[Standing] = []
        self.bell = Bell()
        self._hub = hub
        self._chat: deque[ChatLine] = deque(maxlen=CHAT_HISTORY)
        self._unsent: deque[ChatLine] = deque(maxlen=CHAT_HISTORY)
        self._whole = ""

    def admit(self, visitor: Peer) -> None:
        if not self._whole:
            self._whole = Changes(
                offers=_difference(Offer, {}, self.offers),
                matches=_difference(Listing, {}, self.matches),
                chat=list(self._chat),
                leaderboard=self.leaderboard,
            ).model_dump_json()
        visitor.send(self._whole)
        self.visitors.add(visitor)

    def hear_chat(self, line: bytes) -> None:
        self._unsent.append(read(_CHAT_LINE, line))
        self.bell.ring()

    async def run(self) -> None:
        """Changes go out in batches, spaced so that the relay keeps most of the time."""
        while True:
            await self.bell.wait(_POLL_SECONDS)
            start = anyio.current_time()
            try:
                await self.refresh()
            except StorageError as error:
                log.warning("%s", error)
            await anyio.lowlevel.checkpoint()  # the visitors' sockets are written here
            spent = anyio.current_time() - start
            await anyio.sleep(min(max(_GATHER_SECONDS, 4 * spent), _POLL_SECONDS))

    async def refresh(self) -> None:
        database = self._hub.database
        offers: dict[str, str] = dict(await database.execute(_OFFERS, now(), _SHOWN))
        since = now() - LISTED_MILLISECONDS
        matches: dict[str, str] = dict(await database.execute(_MATCHES, since, _SHOWN))
        board = [row for game in installed("games") for row in await standings(database, game)]
        changes = Changes(
            offers=_difference(Offer, self.offers, offers),
            matches=_difference(Listing, self.matches, matches),
            chat=list(self._unsent),
            leaderboard=None if board == self.leaderboard else board,
        )
        if changes == Changes():
            return
        self.offers, self.matches, self.leaderboard, self._whole = offers, matches, board, ""
        self._chat += self._unsent
        self._unsent.clear()
        message = changes.model_dump_json()
        for visitor in self.visitors:
            visitor.send(message)


def _difference(
    kind: type[Entry], before: Mapping[str, str], after: Mapping[str, str]
) -> dict[str, Entry | None]:
    changed = (key for key in after if before.get(key) != after[key])
    gone: dict[str, Entry | None] = dict.fromkeys(before.keys() - after.keys())
    return gone | {key: kind.model_validate_json(after[key]) for key in changed}
