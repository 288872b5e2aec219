"""Watching a match. Nothing is shown until it has been verified here, whatever the hub says."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Final

import anyio
from msgspec import DecodeError, msgpack
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed, ConnectionClosedOK

from channelkit.backend import OVER
from channelkit.errors import LinkError, UsageError, Violation
from channelkit.hub.address import HubAddress, link_errors
from channelkit.hub.link import hang_up
from channelkit.hub.messages import NOTICES, Curtain, Ended, read, unpack_terms
from channelkit.play.passes import Passes
from channelkit.plugins import Catalog
from channelkit.protocol.messages import Pass, decode
from channelkit.rules import Player

_PATIENCE_SECONDS: Final = 30


def read_passes(batch: bytes) -> list[Pass]:
    try:
        return msgpack.decode(batch, type=list[Pass])
    except (DecodeError, UnicodeDecodeError, RecursionError):
        raise Violation("malformed passes") from None


class Show:
    """Iterate to follow the match: each step is a change, and the last is the end."""

    def __init__(
        self, hub: HubAddress, socket: ClientConnection, curtain: Curtain, catalog: Catalog
    ) -> None:
        self.terms = unpack_terms(curtain.terms)
        self.id = self.terms.id.hex()
        for seat, claim in zip(Player, curtain.claims, strict=True):
            claim.check(self.terms, seat)
        self.players = (curtain.claims[0].player, curtain.claims[1].player)
        self._passes = Passes(self.terms, catalog)
        self.games = self._passes.games
        self.payouts: tuple[int, int] | None = None
        """What the hub read from the chain. This alone is taken on its word."""
        self.socket = socket
        self._hub = hub
        self._ended = False

    def __aiter__(self) -> "Show":
        return self

    async def __anext__(self) -> "Show":
        while not (self._ended and self._all_over()):
            try:
                if self._take(await self.socket.recv()):
                    return self
            except ConnectionClosed as closed:
                if self._ended and isinstance(closed, ConnectionClosedOK):
                    break
                await self._reconnect()
        raise StopAsyncIteration

    def _all_over(self) -> bool:
        return bool(self.games) and all(each.last.turn == OVER for each in self.games.values())

    def _take(self, message: bytes | str) -> bool:
        if isinstance(message, str):
            if not isinstance(notice := read(NOTICES, message), Ended):
                raise Violation("the hub sent a message out of place")
            self._ended, self.payouts = True, notice.payouts
            return True
        signed = decode(message)
        if not isinstance(signed, Pass):
            raise Violation("the hub sent something other than a pass")
        if new := signed.sequence > self._passes.sequence:
            self._passes.add(signed)
        return new

    async def _reconnect(self) -> None:
        with anyio.move_on_after(_PATIENCE_SECONDS):
            while True:
                await anyio.sleep(0.5)
                with suppress(LinkError):
                    self.socket, _ = await _raise_curtain(self._hub, self.id)
                    return
        raise LinkError("the hub no longer shows this match")


async def _raise_curtain(hub: HubAddress, match: str) -> tuple[ClientConnection, Curtain]:
    with link_errors(), anyio.fail_after(_PATIENCE_SECONDS):
        socket = await hub.dial(f"/watch/{match}")
        try:
            curtain = read(NOTICES, await socket.recv())
            if not isinstance(curtain, Curtain) or unpack_terms(curtain.terms).id.hex() != match:
                raise Violation("the hub shows another match than the one asked for")
        except BaseException:
            socket.transport.abort()
            raise
    return socket, curtain


@asynccontextmanager
async def open_show(hub: HubAddress, match: str, catalog: Catalog) -> AsyncIterator[Show]:
    match = match.strip().lower()
    if not (match.isascii() and match.isalnum()):
        raise UsageError("a match's id is 64 hexadecimal digits")
    socket, curtain = await _raise_curtain(hub, match)
    show = None
    try:
        show = Show(hub, socket, curtain, catalog)
        yield show
    finally:
        await hang_up(show.socket if show else socket)
