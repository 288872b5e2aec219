"""One encrypted connection that carries frames. An empty frame is a heartbeat."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Final, cast

import anyio

from channelkit.protocol.messages import MAX_MESSAGE_BYTES
from channelkit.tasks import callback_context
from channelkit.transport.frames import framed, take_frame
from channelkit.transport.interface import Endpoint
from channelkit.transport.tls import Tls

HEARTBEAT_SECONDS: Final = 3
SILENT_BEATS: Final = 5
MAX_BACKLOG_BYTES: Final = 8 * MAX_MESSAGE_BYTES


class Link(asyncio.Protocol):
    """Frames are read with `receive` until `carry` has them pushed. Any end is an OSError."""

    def __init__(self, tls: Tls) -> None:
        self._tls = tls
        self._wire: asyncio.Transport | None = None
        self._received = bytearray()
        self._deliver: Callable[[bytes], None] | None = None
        self._silent_beats = 0
        self._news = asyncio.Event()
        self._end: Exception | None = None

    # From the event loop

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._wire = cast(asyncio.Transport, transport)
        if self._end:
            self._wire.abort()
        else:
            self.data_received(b"")  # a guest speaks first

    def data_received(self, data: bytes) -> None:
        if self._end:
            return
        try:
            plain, reply = self._tls.decrypt(data)
            self._received += plain
            if reply:
                self._write(reply)
            if self._deliver:
                self._push(self._deliver)
            elif len(self._received) > MAX_BACKLOG_BYTES:
                self.close()
            else:
                self._news.set()
            if self._tls.closed:
                self.close()
        except Exception as error:  # it is raised in the task that reads this link
            self.close(error)

    def connection_lost(self, exc: Exception | None) -> None:
        self._wire = None  # to abort it now would have asyncio close it twice
        self.close(exc)

    def _push(self, deliver: Callable[[bytes], None]) -> None:
        while (frame := take_frame(self._received, MAX_MESSAGE_BYTES)) is not None:
            self._silent_beats = 0
            if frame:
                deliver(frame)

    # For the link's owner

    def send(self, frame: bytes) -> None:
        if not self._end:
            self._write(self._tls.encrypt(framed(frame)))

    def _write(self, data: bytes) -> None:
        wire = self._wire
        assert wire
        if wire.is_closing() or wire.get_write_buffer_size() > MAX_BACKLOG_BYTES:
            self.close()
        else:
            wire.write(data)

    def close(self, reason: Exception | None = None) -> None:
        if not self._end:
            self._end = reason or ConnectionResetError("the connection has ended")
            self._news.set()
            if self._wire:
                self._wire.abort()

    async def host_fingerprint(self) -> bytes:
        while not self._tls.ready:
            await self._wait()
        return self._tls.peer_fingerprint()

    async def receive(self, limit: int = MAX_MESSAGE_BYTES) -> bytes:
        while (frame := take_frame(self._received, limit)) is None:
            await self._wait()
        return frame

    async def _wait(self) -> None:
        if self._end:
            raise self._end
        self._news.clear()
        await self._news.wait()

    async def carry(self, endpoint: Endpoint) -> None:
        """Connect an endpoint to this link, until it drops or falls silent."""
        endpoint.connected(self.send)
        try:
            context = callback_context()
            self._deliver = lambda frame: context.run(endpoint.receive, frame)
            with suppress(OSError):
                self._push(self._deliver)
                while self._silent_beats < SILENT_BEATS:
                    with anyio.move_on_after(HEARTBEAT_SECONDS):
                        await self._wait()
                        continue
                    self._silent_beats += 1
                    self.send(b"")
        finally:
            self._deliver = None
            endpoint.disconnected()
