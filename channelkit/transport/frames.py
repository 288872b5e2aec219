"""Frames on a byte stream: a four-byte length and then the bytes. An empty one is a heartbeat."""

import ssl
from typing import Final

import anyio
from anyio.abc import ByteStream

from channelkit.protocol.messages import MAX_MESSAGE_BYTES
from channelkit.tasks import background_tasks
from channelkit.transport.interface import Endpoint

HEARTBEAT_SECONDS: Final = 3
SILENT_BEATS: Final = 5
MAX_BACKLOG_BYTES: Final = 8 * MAX_MESSAGE_BYTES
_SMALL_REPLY_BYTES: Final = 16 * 1024

DROPPED: Final = (
    OSError,
    ssl.SSLError,
    anyio.EndOfStream,
    anyio.BrokenResourceError,
    anyio.BusyResourceError,
    anyio.ClosedResourceError,
)
"""The ways in which a connection ends."""


class Frames:
    def __init__(self, stream: ByteStream) -> None:
        self._stream = stream
        self._received = bytearray()

    async def send(self, frame: bytes) -> None:
        await self._stream.send(len(frame).to_bytes(4) + frame)

    async def receive(self, limit: int = MAX_MESSAGE_BYTES) -> bytes:
        while (frame := self._take(limit)) is None:
            self._received += await self._stream.receive()
        return frame

    def _take(self, limit: int) -> bytes | None:
        received = self._received
        if len(received) < 4:
            return None
        end = 4 + int.from_bytes(received[:4])
        if end > 4 + limit:
            raise ConnectionAbortedError(f"a frame is over the limit of {limit} bytes")
        if len(received) < end:
            return None
        frame = bytes(received[4:end])
        del received[:end]
        return frame

    async def carry(self, endpoint: Endpoint) -> None:
        """Connect an endpoint to this stream, until it drops or falls silent."""
        await _Link(self, self._stream, endpoint).run()


class _Link:
    def __init__(self, frames: Frames, stream: ByteStream, endpoint: Endpoint) -> None:
        self._frames = frames
        self._stream = stream
        self._endpoint = endpoint
        self._outgoing = bytearray()
        self._queued = anyio.Event()
        self._writing = False
        self._silent_beats = 0
        self._scope = anyio.CancelScope()

    async def run(self) -> None:
        self._endpoint.connected(self._send)
        try:
            with self._scope:
                async with background_tasks() as tasks:
                    tasks.start_soon(self._write)
                    tasks.start_soon(self._beat)
                    await self._read()
        finally:
            self._endpoint.disconnected()

    def _send(self, frame: bytes) -> None:
        if len(self._outgoing) > MAX_BACKLOG_BYTES:
            self._scope.cancel()  # the peer is not reading
            return
        self._outgoing += len(frame).to_bytes(4)
        self._outgoing += frame
        if not self._writing:
            self._queued.set()

    async def _read(self) -> None:
        while True:
            try:
                frame = await self._frames.receive()
            except DROPPED:
                return
            self._silent_beats = 0
            if not frame:
                continue
            if self._writing:
                self._endpoint.receive(frame)
                continue
            # A reply leaves from this task, which saves waking the writer on every move.
            self._writing = True
            self._endpoint.receive(frame)
            if len(self._outgoing) <= _SMALL_REPLY_BYTES:
                await self._flush()
            else:  # the peer may be writing too, so we must go on reading
                self._writing = False
                self._queued.set()

    async def _write(self) -> None:
        while True:
            await self._queued.wait()
            self._queued = anyio.Event()
            if not self._writing:
                await self._flush()

    async def _flush(self) -> None:
        self._writing = True
        try:
            while self._outgoing:
                data, self._outgoing = bytes(self._outgoing), bytearray()
                await self._stream.send(data)
        except DROPPED:
            self._scope.cancel()
        self._writing = False

    async def _beat(self) -> None:
        while self._silent_beats < SILENT_BEATS:
            await anyio.sleep(HEARTBEAT_SECONDS)
            self._silent_beats += 1
            self._send(b"")
        self._scope.cancel()
