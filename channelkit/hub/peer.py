"""One client's WebSocket, as a hub's services use it."""

import logging
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Final

import anyio
from anyio.abc import TaskGroup
from starlette.websockets import WebSocket, WebSocketDisconnect

from channelkit.errors import BackendError, ChannelkitError, StorageError, Violation
from channelkit.tasks import background_tasks

_OVERHEAD_BYTES: Final = 64  # what a waiting message takes besides its content
_REASON_BYTES: Final = 123
_NORMAL, _REFUSED = 1000, 1008
_GONE: Final = (OSError, RuntimeError, WebSocketDisconnect)  # ASGI servers differ

log = logging.getLogger("channelkit.hub")


def public_reason(error: ChannelkitError) -> str:
    """Errors that may name our files and servers go to the log instead."""
    if isinstance(error, StorageError | BackendError):
        log.warning("%s", error)
        return "the hub cannot reach its database or the chain; try again later"
    return str(error)


class Peer:
    def __init__(self, socket: WebSocket, tasks: TaskGroup, max_backlog: int) -> None:
        self.socket = socket
        self.max_backlog = max_backlog
        self.tasks = tasks
        """These end with the connection, and an error in one ends nothing else."""
        self._waiting: deque[bytes | str] | None = None
        self._backlog = 0
        self._reason: str | None = None

    @classmethod
    @asynccontextmanager
    async def accept(cls, socket: WebSocket, max_backlog: int) -> AsyncIterator["Peer"]:
        """The block ends quietly when the client leaves. A ChannelkitError is told to it."""
        await socket.accept()
        async with background_tasks() as tasks:
            peer = cls(socket, tasks, max_backlog)
            try:
                yield peer
            except ChannelkitError as error:
                peer.close(public_reason(error))
            except WebSocketDisconnect:
                pass
            finally:
                peer.close()
        await peer._part()

    def send(self, message: bytes | str) -> None:
        """Never blocks or fails. A client that has fallen too far behind is dropped."""
        if self._reason is not None:
            return
        self._backlog += len(message) + _OVERHEAD_BYTES
        if self._backlog > self.max_backlog:
            self.close("you read too slowly")
        elif self._waiting is None:
            self._waiting = deque([message])
            self.tasks.start_soon(self._drain)
        else:
            self._waiting.append(message)

    async def receive(self) -> bytes | str:
        event = await self.socket.receive()
        if event["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        text: str | None = event.get("text")
        return event["bytes"] if text is None else text

    async def receive_bytes(self) -> bytes:
        message = await self.receive()
        if isinstance(message, str):
            raise Violation("this socket takes binary messages only")
        return message

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """For a greeting, so that a client cannot hold a connection by saying nothing."""
        with anyio.move_on_after(seconds) as patience:
            yield
        if patience.cancelled_caught:
            raise Violation("no greeting came in time")

    def close(self, reason: str = "") -> None:
        """Cancels the block that accepted this client."""
        if self._reason is None:
            self._reason = reason
            self.tasks.cancel_scope.cancel()

    def close_when_spoken_to(self) -> None:
        """For a socket that only sends, and would otherwise not notice that the client has left."""

        async def listen() -> None:
            await self.socket.receive()
            self.close()

        self.tasks.start_soon(listen)

    async def deliver(self, message: bytes | str) -> None:
        """Unlike `send`, waits for a slow reader. The two must not be mixed."""
        kind = "text" if isinstance(message, str) else "bytes"
        try:
            await self.socket.send({"type": "websocket.send", kind: message})
        except _GONE:
            raise WebSocketDisconnect from None

    async def _drain(self) -> None:
        try:
            while self._waiting:
                await self.deliver(self._waiting[0])
                self._backlog -= len(self._waiting.popleft()) + _OVERHEAD_BYTES
        except WebSocketDisconnect:
            self.close()
        self._waiting = None

    async def _part(self) -> None:
        reason = (self._reason or "").encode()[:_REASON_BYTES].decode(errors="ignore")
        with anyio.move_on_after(1), suppress(*_GONE):
            for message in self._waiting or ():
                await self.deliver(message)
            await self.socket.close(_REFUSED if reason else _NORMAL, reason)
