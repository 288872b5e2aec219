"""Watching the chain for every channel of a client."""

from typing import Final

import anyio

from channelkit.backend import Backend, Head
from channelkit.errors import BackendError, StorageError
from channelkit.runtime.driver import ChannelDriver

# So that one request that hangs cannot make us miss a deadline.
_PATIENCE_SECONDS: Final = 20


class Watcher:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._channels: dict[bytes, list[ChannelDriver]] = {}
        self._urgent: set[bytes] = set()
        self._woken = anyio.Event()

    def add(self, driver: ChannelDriver) -> None:
        self._channels.setdefault(driver.record.terms.id, []).append(driver)
        self.look_at(driver.record.terms.id)

    def remove(self, driver: ChannelDriver) -> None:
        channel = driver.record.terms.id
        self._channels[channel].remove(driver)
        if not self._channels[channel]:
            del self._channels[channel]

    def look_at(self, channel: bytes) -> None:
        """Now, rather than at the next round."""
        self._urgent.add(channel)
        self._woken.set()

    async def run(self) -> None:
        next_round = 0.0
        while True:
            with anyio.CancelScope(deadline=next_round):
                await self._woken.wait()
            channels, self._urgent, self._woken = self._urgent, set(), anyio.Event()
            start = anyio.current_time()
            whole_round = start >= next_round
            await self._look(list(self._channels if whole_round else channels))
            if whole_round:
                # Costly rounds are spaced out, so that play keeps most of the time.
                end = anyio.current_time()
                next_round = end + max(self._backend.poll_seconds, min(20 * (end - start), 1))

    async def _look(self, channels: list[bytes]) -> None:
        head = None
        for channel in channels:
            drivers = self._channels.get(channel, [])
            if not drivers or (head and all(each.head == head for each in drivers)):
                continue
            try:
                with anyio.fail_after(_PATIENCE_SECONDS):
                    head = head or await self._backend.head()
                    await self._update(list(drivers), head)
            except (BackendError, StorageError, TimeoutError) as error:
                affected = [channel] if head else channels
                for driver in [each for key in affected for each in self._channels.get(key, [])]:
                    driver.trouble(
                        f"Cannot read the chain, and will keep trying: {str(error) or 'no reply'}"
                    )
                if head is None:
                    return

    async def _update(self, drivers: list[ChannelDriver], head: Head) -> None:
        seen = drivers[0].session.seen
        if seen is None or any(
            not each.head or each.head.marker != head.marker for each in drivers
        ):
            seen = await self._backend.observe(drivers[0].record.terms)
        for driver in drivers:
            if driver.head != head:
                driver.observe(seen, head)
