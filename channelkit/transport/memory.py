"""A link between two players in one process."""

from collections import deque
from collections.abc import Mapping
from functools import partial
from typing import Any, Final

import anyio
from anyio.lowlevel import checkpoint

from channelkit.transport.interface import Endpoint

# A task switch costs about half a move, so one task delivers a run of frames in both directions.
_FRAMES_PER_TURN: Final = 48


class _Wire:
    def __init__(self) -> None:
        self.endpoints: list[Endpoint | None] = [None, None]
        self._frames: deque[tuple[int, bytes]] = deque()
        self._idle: anyio.Event | None = None

    def plug(self, side: int, endpoint: Endpoint) -> None:
        self.endpoints[side] = endpoint
        if other := self.endpoints[1 - side]:
            endpoint.connected(partial(self._send, 1 - side))
            other.connected(partial(self._send, side))

    def unplug(self, side: int) -> None:
        endpoint, self.endpoints[side] = self.endpoints[side], None
        if endpoint and (other := self.endpoints[1 - side]):
            endpoint.disconnected()
            self._deliver(len(self._frames))
            other.disconnected()
        self._frames.clear()

    def _send(self, side: int, frame: bytes) -> None:
        self._frames.append((side, frame))
        if self._idle:
            self._idle.set()
            self._idle = None

    async def pump(self) -> None:
        while True:
            if self._frames:
                self._deliver(_FRAMES_PER_TURN)
                await checkpoint()
            else:
                self._idle = self._idle or anyio.Event()
                await self._idle.wait()

    def _deliver(self, most: int) -> None:
        frames, endpoints = self._frames, self.endpoints
        while frames and most:
            most -= 1
            side, frame = frames.popleft()
            if endpoint := endpoints[side]:
                endpoint.receive(frame)


class MemoryTransport:
    route: Mapping[str, Any] = {"kind": "memory"}

    def __init__(self, wire: _Wire, side: int) -> None:
        self._wire = wire
        self._side = side

    async def serve(self, endpoint: Endpoint) -> None:
        self._wire.plug(self._side, endpoint)
        try:
            await self._wire.pump()
        finally:
            self._wire.unplug(self._side)

    async def part(self) -> None:
        pass


def memory_transports() -> tuple[MemoryTransport, MemoryTransport]:
    wire = _Wire()
    return MemoryTransport(wire, 0), MemoryTransport(wire, 1)
