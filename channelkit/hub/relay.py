"""The relay: joins a guest's socket to a host's, and copies bytes that it cannot read.

A host listens on a line. A guest dials the line, the host is told of the call, and answers it on a
new socket. Nothing is stored, so either end may come back at any process.
"""

import math
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from os import urandom
from typing import Final

import anyio
from starlette.routing import BaseRoute, WebSocketRoute
from starlette.websockets import WebSocket

from channelkit.errors import LinkError, Violation
from channelkit.hub.core import Hub
from channelkit.hub.limits import RateLimit
from channelkit.hub.link import ANSWER, DIAL, LISTEN, READY, TOKEN_BYTES, line_of
from channelkit.hub.peer import Peer
from channelkit.hub.splice import EXTENSION

_RING_SECONDS: Final = 5
_MESSAGE_COST: Final = 100  # in bytes, so that tiny messages are not free
_METERED_BYTES: Final = 64 * 1024
# On a line's topic, the host's arrival; on a leg's, that the other end has hung up.
_NOTHING: Final = b""


class _Leg:
    """One end of a call."""

    def __init__(self, relay: "_Relay", peer: Peer) -> None:
        self.peer = peer
        self.write: Callable[[bytes], None] = peer.send
        self.onward: Callable[[bytes], None] | None = None
        self.answered = False
        self._patience = anyio.CancelScope(deadline=anyio.current_time() + _RING_SECONDS)
        self._relay = relay
        self._unmetered = 0
        per_second = relay.hub.limits.relay_bytes_per_second
        self._rate = RateLimit(per_second, 2 * per_second)
        if protocol := peer.socket.scope.get("extensions", {}).get(EXTENSION):
            protocol.splice(self.forward, peer.max_backlog)
            self.write = protocol.write

    def join(self, onward: Callable[[bytes], None]) -> None:
        self.onward = onward
        self.write(READY)
        self.answered = True
        self._patience.deadline = math.inf

    def forward(self, data: bytes) -> None:
        relay, size = self._relay, len(data)
        relay.messages += 1
        relay.bytes += size
        self._unmetered += size + _MESSAGE_COST
        if self._unmetered > _METERED_BYTES:
            cost, self._unmetered = self._unmetered, 0
            if not self._rate.allow(cost):
                self.onward = None
                self.peer.close("you send too quickly")
        if self.onward and size:
            self.onward(data)

    def hear(self, data: bytes) -> None:
        if data == _NOTHING:
            self.peer.close()
        else:
            self.write(data)

    async def carry(self) -> None:
        with self._patience:
            while True:
                self.forward(await self.peer.receive_bytes())
        raise LinkError("nobody answers")


class _Relay:
    def __init__(self, hub: Hub) -> None:
        self.hub = hub
        self.messages = self.bytes = 0
        self.calls: dict[str, _Leg] = {}
        self._bus = hub.bus

    async def serve(self, socket: WebSocket) -> None:
        async with self.hub.accept(socket) as peer:
            with peer.within(self.hub.limits.greeting_seconds):
                greeting = await peer.receive_bytes()
            role, token = greeting[:1], greeting[1:]
            roles = {LISTEN: self._listen, DIAL: self._dial, ANSWER: self._answer}
            if role not in roles or len(token) != TOKEN_BYTES:
                raise Violation("malformed greeting")
            await roles[role](peer, token)

    async def _listen(self, peer: Peer, secret: bytes) -> None:
        line = line_of(secret).hex()
        peer.send(READY)
        async with self._bus.subscribe(f"calls:{line}", peer.send):
            self._bus.publish(f"line:{line}")
            await peer.receive()

    async def _dial(self, peer: Peer, line: bytes) -> None:
        bus, leg, call = self._bus, _Leg(self, peer), urandom(TOKEN_BYTES)
        name = call.hex()

        def ring(_: bytes = _NOTHING) -> None:
            if leg.answered:
                peer.close()  # the host had to listen anew, so its process may have died
            else:
                bus.publish(f"calls:{line.hex()}", call)

        def hear(data: bytes) -> None:
            if leg.answered:
                leg.hear(data)
            elif data == READY:
                leg.join(partial(bus.publish, f"host:{name}"))
                bus.publish(f"host:{name}", READY)

        self.calls[name] = leg
        try:
            async with (
                bus.subscribe(f"guest:{name}", hear),
                bus.subscribe(f"line:{line.hex()}", ring),
            ):
                ring()
                await leg.carry()
        finally:
            del self.calls[name]
            bus.publish(f"host:{name}")

    async def _answer(self, peer: Peer, call: bytes) -> None:
        bus, leg, name = self._bus, _Leg(self, peer), call.hex()

        def hear(data: bytes) -> None:
            if leg.answered or data != READY:
                leg.hear(data)
            else:
                leg.join(partial(bus.publish, f"guest:{name}"))

        async with bus.subscribe(f"host:{name}", hear):
            guest = self.calls.get(name)
            if guest and guest.answered:
                raise LinkError("this call has been answered")
            try:
                if guest:  # both ends are in this process, so the bus is left out
                    leg.join(guest.write)
                    guest.join(leg.write)
                else:
                    bus.publish(f"guest:{name}", READY)
                await leg.carry()
            finally:
                bus.publish(f"guest:{name}")


@asynccontextmanager
async def relay_service(hub: Hub) -> AsyncIterator[Sequence[BaseRoute]]:
    relay = _Relay(hub)
    hub.gauge("relay_calls", "Calls dialled at this process", lambda: len(relay.calls))
    hub.tally("relay_messages", "Messages relayed", lambda: relay.messages)
    hub.tally("relay_bytes", "Bytes relayed", lambda: relay.bytes)
    yield [WebSocketRoute("/relay", relay.serve)]
