"""A room's life in a hub process: its clock, its background work, and its crash."""

import logging
import math
from collections.abc import Callable, Mapping
from typing import Any, Final

import anyio
from prometheus_client import Histogram

from channelkit.hub import Hub
from channelkit.rooms.host import Host
from channelkit.rooms.seats import Visitor
from channelkit.tasks import background_tasks

MAX_CATCH_UP_SECONDS: Final = 0.25  # after a longer stall the clock resumes rather than races
TIDY_SECONDS: Final = 0.5
LATENESS_BUCKETS: Final = (0.002, 0.005, 0.01, 0.02, 0.033, 0.05, 0.1, 0.25, 1)

log = logging.getLogger("channelkit.rooms")


class Metrics:
    def __init__(self, hub: Hub) -> None:
        self.crashes = hub.counter("room_crashes", "Rooms ended by an error")
        self.late = hub.counter("room_late_ticks", "Ticks sent after the next was due")
        self.delay = Histogram(
            "channelkit_room_tick_seconds",
            "From a tick being due to its being sent",
            registry=hub.metrics,
            buckets=LATENESS_BUCKETS,
        )


class Venue:
    """Whatever a room's code raises ends that room, and goes no further.

    To the room's background work this is its `Backstage`.
    """

    def __init__(self, hub: Hub, host: Host, options: Mapping[str, str], metrics: Metrics) -> None:
        self.hub, self.host, self.options, self.code = hub, host, options, host.code
        self.private = False
        self.origin = ""  # the address of whoever caused it to open
        self._metrics = metrics
        self._scope = anyio.CancelScope()
        self._crashed = False
        self._stirred = anyio.Event()

    @property
    def is_open(self) -> bool:
        return not self._scope.cancel_called

    def attach(self, visitor: Visitor) -> None:
        if self.is_open:
            self._guarded(self.host.attach, visitor)
        else:
            visitor.dismiss("the room has closed", retry=True)

    def enter(self, visitor: Visitor, key: str, name: str) -> None:
        self._guarded(self.host.enter, visitor, key, name)

    def receive(self, visitor: Visitor, data: bytes) -> None:
        self._guarded(self.host.receive, visitor, data)

    def detach(self, visitor: Visitor) -> None:
        self.host.detach(visitor)

    def signal(self, signal: Any) -> Any:
        try:
            return self.host.runner.signal(signal)
        except Exception:
            self._crash()
            raise
        finally:
            self._stirred.set()

    async def next_job(self) -> Any:
        while not self.host.room.jobs:
            self._stirred = anyio.Event() if self._stirred.is_set() else self._stirred
            await self._stirred.wait()
        return self.host.room.jobs.popleft()

    def before_publishing(self, save: Callable[[], object]) -> None:
        self.host.saves.append(save)

    def stop(self) -> None:
        self._scope.cancel()

    def stop_at(self, deadline: float) -> None:
        self._scope.deadline = deadline

    async def run(self) -> None:
        room = self.host.room
        try:
            with self._scope:
                async with background_tasks() as tasks:
                    tasks.start_soon(room.background, self)
                    await self._keep_time()
        except Exception:
            self._crash()
        finally:
            self.stop()
            self._finish()

    async def _keep_time(self) -> None:
        host, room, metrics = self.host, self.host.room, self._metrics
        period = 1 / room.tick_rate
        tidy_every = math.ceil(TIDY_SECONDS / period)
        due = anyio.current_time()
        while not room.closing:
            due += period
            await anyio.sleep_until(due)
            if not self.is_open:
                return
            if room.ticks % tidy_every == 0:
                host.tidy()
            host.tick()
            if room.jobs:
                self._stirred.set()
            delay = anyio.current_time() - due
            metrics.delay.observe(delay)
            if delay > period:
                skipped = delay // period if delay > MAX_CATCH_UP_SECONDS else 0
                metrics.late.inc(1 + skipped)
                due += skipped * period

    def _finish(self) -> None:
        room = self.host.room
        if not self._crashed:
            try:
                self.host.runner.terminate()
                for save in self.host.saves:
                    save()
                self.host.send_notices()
            except Exception:
                self._crash()
        reason = "the room has crashed" if self._crashed else "the room has closed"
        self.host.end(reason, retry=room.standing)

    def _guarded(self, action: Callable[..., None], *arguments: object) -> None:
        try:
            if self.is_open:
                action(*arguments)
        except Exception:
            self._crash()

    def _crash(self) -> None:
        if not self._crashed:
            log.exception("The %s room %s crashed", self.host.room.name, self.code)
            self._metrics.crashes.inc()
        self._crashed = True
        self.stop()
