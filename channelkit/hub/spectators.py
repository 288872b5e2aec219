"""Spectators, at the hub: players hand in their signed passes, and watchers read them back."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Final

import anyio
from starlette.routing import BaseRoute, WebSocketRoute
from starlette.websockets import WebSocket

from channelkit.errors import Declined, Violation
from channelkit.hub.core import Hub
from channelkit.hub.messages import Curtain, unpack_terms
from channelkit.hub.peer import Peer
from channelkit.hub.records import Claim, Listing
from channelkit.hub.results import topic
from channelkit.hub.show import read_passes
from channelkit.play.passes import Passes
from channelkit.plugins import Catalog
from channelkit.protocol.messages import encode

_POLL_SECONDS: Final = 3
_PAGE: Final = 32

_MATCH: Final = """
    SELECT listing, terms, first_claim, second_claim FROM matches
    WHERE id = $1 AND stage IN ('playing', 'over')
"""
_PASSES: Final = """
    SELECT sequence, body FROM passes WHERE channel = $1 AND sequence > $2
    ORDER BY sequence LIMIT $3
"""
_KEEP: Final = "INSERT INTO passes VALUES ($1, $2, $3) ON CONFLICT DO NOTHING"


class _Gallery:
    def __init__(self, hub: Hub) -> None:
        self.watching = 0
        self._hub = hub

    async def collect(self, socket: WebSocket) -> None:
        """Passes speak for themselves, so nobody signs in here. An empty message ends the feed."""
        async with self._hub.accept(socket) as peer:
            match, curtain = await self._open(socket)
            verified, size = Passes(unpack_terms(curtain.terms), Catalog()), 0
            while batch := await peer.receive_bytes():
                size += len(batch)
                if size > self._hub.limits.broadcast_bytes:
                    raise Violation("this match is too long to be shown any further")
                passes = read_passes(batch)
                for each in passes:
                    verified.add(each)
                    await anyio.lowlevel.checkpoint()
                async with self._hub.database.transaction() as run:
                    for each in passes:
                        await run(_KEEP, match, each.sequence, encode(each))
                self._hub.bus.publish(topic(match))

    async def show(self, socket: WebSocket) -> None:
        async with self._hub.accept(socket) as peer:
            match, curtain = await self._open(socket)
            await peer.deliver(curtain.model_dump_json())
            peer.close_when_spoken_to()
            self.watching += 1
            try:
                await self._send_passes(peer, match)
            finally:
                self.watching -= 1

    async def _send_passes(self, peer: Peer, match: str) -> None:
        """Read from the database at the spectator's own pace, so a slow one costs no memory."""
        database, sent, ended = self._hub.database, 0, False
        async with self._hub.bus.bell(topic(match)) as bell:
            while True:
                [(ending,)] = await database.execute(
                    "SELECT ending FROM matches WHERE id = $1", match
                )
                while rows := await database.execute(_PASSES, match, sent, _PAGE):
                    for _, body in rows:
                        await peer.deliver(body)
                    sent = rows[-1][0]
                if ending and not ended:
                    await peer.deliver(ending)
                    ended = True
                # The last passes may come in after the chain has paid.
                if not await bell.wait(_POLL_SECONDS) and ended:
                    return

    async def _open(self, socket: WebSocket) -> tuple[str, Curtain]:
        match = socket.path_params["match"]
        rows = await self._hub.database.execute(_MATCH, match) if match.isalnum() else []
        if not rows or not Listing.model_validate_json(rows[0][0]).watchable:
            raise Declined("there is no such match to watch")
        a, b = sorted(map(Claim.model_validate_json, rows[0][2:]), key=lambda each: each.seat)
        return match, Curtain(terms=rows[0][1], claims=(a, b))


@asynccontextmanager
async def spectator_service(hub: Hub) -> AsyncIterator[Sequence[BaseRoute]]:
    gallery = _Gallery(hub)
    hub.gauge("spectators", "Spectators at this process", lambda: gallery.watching)
    yield [
        WebSocketRoute("/watch/{match}", gallery.show),
        WebSocketRoute("/watch/{match}/feed", gallery.collect),
    ]
