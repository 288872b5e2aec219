"""Messages between the parts of a hub, whichever process they are in."""

import logging
from asyncio import get_running_loop
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import anyio

from channelkit.errors import Violation

Listener = Callable[[bytes], None]
"""Must not block. It raises only Violation, for a message that it cannot read."""

log = logging.getLogger("channelkit.hub")


class Bell:
    """Says that something is worth reading again. A ring can be lost, so waiting has a limit."""

    def __init__(self) -> None:
        self._rung = anyio.Event()

    def ring(self, message: bytes = b"") -> None:
        self._rung.set()

    async def wait(self, seconds: float) -> bool:
        """Whether it has rung since the last wait."""
        with anyio.move_on_after(seconds):
            await self._rung.wait()
        rung, self._rung = self._rung.is_set(), anyio.Event()
        return rung


class Bus:
    """Delivers at most once, in each publisher's order. This one reaches its own process only."""

    def __init__(self) -> None:
        self._listeners: dict[str, list[Listener]] = {}

    def publish(self, topic: str, message: bytes = b"") -> None:
        """Never blocks, fails or calls back."""
        get_running_loop().call_soon(self._deliver, topic, message)

    @asynccontextmanager
    async def subscribe(self, topic: str, listener: Listener) -> AsyncIterator[None]:
        """The listener hears whatever is published once the block has begun."""
        listeners = self._listeners.setdefault(topic, [])
        listeners.append(listener)
        try:
            await self._join(topic)
            yield
        finally:
            listeners.remove(listener)
            if not listeners:
                del self._listeners[topic]
                self._leave(topic)

    @asynccontextmanager
    async def bell(self, topic: str) -> AsyncIterator["Bell"]:
        bell = Bell()
        async with self.subscribe(topic, bell.ring):
            yield bell

    async def check(self) -> None:
        """Raises LinkError while the other processes cannot be reached."""

    def _deliver(self, topic: str, message: bytes) -> None:
        for listener in tuple(self._listeners.get(topic, ())):
            try:
                listener(message)
            except Violation as error:  # another process may run another release
                log.warning("Dropped a message on the bus, under %s: %s", topic, error)

    async def _join(self, topic: str) -> None:
        pass

    def _leave(self, topic: str) -> None:
        pass
