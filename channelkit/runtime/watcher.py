"""Watching the chain for every channel of a client."""

import anyio
from anyio.abc import TaskGroup

from channelkit.backend import Backend, Head
from channelkit.errors import BackendError
from channelkit.runtime.asking import asking
from channelkit.runtime.driver import ChannelDriver


class Watcher:
    def __init__(self, backend: Backend, tasks: TaskGroup) -> None:
        self._tasks = tasks
        self._backend = backend
        self._channels: dict[bytes, list[ChannelDriver]] = {}
        self._urgent: set[bytes] = set()
        self._failing: set[bytes] = set()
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
        channels = [each for each in channels if each in self._channels]
        if not channels:
            return
        try:
            with asking(self._backend):
                head = await self._backend.head()
        except BackendError as error:
            self._complain(channels, error)
            return
        for channel in channels:
            if channel not in self._failing and not await self._update(channel, head):
                self._failing.add(channel)
                self._tasks.start_soon(self._keep_trying, channel)

    async def _keep_trying(self, channel: bytes) -> None:
        """Apart from the rounds, so that a read that hangs does not hold up the other channels."""
        while channel in self._channels:
            await anyio.sleep(self._backend.poll_seconds)
            if await self._update(channel, None):
                break
        self._failing.remove(channel)

    async def _update(self, channel: bytes, head: Head | None) -> bool:
        drivers = list(self._channels.get(channel, []))
        if not drivers:
            return True
        seen = drivers[0].session.seen
        if not (head and seen and all(_has_read(each, head) for each in drivers)):
            try:
                with asking(self._backend):
                    head = head or await self._backend.head()
                    seen = await self._backend.observe(drivers[0].record.terms)
            except BackendError as error:
                self._complain([channel], error)
                return False
        for driver in drivers:
            if driver.head != head:
                driver.observe(seen, head)
        return True

    def _complain(self, channels: list[bytes], error: BackendError) -> None:
        for driver in [each for channel in channels for each in self._channels.get(channel, [])]:
            driver.chain_failed("Cannot read the chain, and will keep trying", error)


def _has_read(driver: ChannelDriver, head: Head) -> bool:
    return driver.head is not None and driver.head.marker == head.marker
