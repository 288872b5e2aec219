"""Messages between the parts of a hub, whichever process they are in."""

from asyncio import get_running_loop
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

Listener = Callable[[bytes], None]
"""Must not block or raise."""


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

    async def check(self) -> None:
        """Raises LinkError while the other processes cannot be reached."""

    def _deliver(self, topic: str, message: bytes) -> None:
        for listener in tuple(self._listeners.get(topic, ())):
            listener(message)

    async def _join(self, topic: str) -> None:
        pass

    def _leave(self, topic: str) -> None:
        pass
