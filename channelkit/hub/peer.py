"""One client's WebSocket, as a hub's services use it."""

import logging
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Final

import anyio
from anyio.abc import TaskGroup
from starlette.websockets import WebSocket, WebSocketDisconnect

from channelkit.errors import ChannelkitError, StorageError
from channelkit.tasks import background_tasks

_OVERHEAD_BYTES: Final = 64  # what a waiting message takes besides its content
_REASON_BYTES: Final = 123
_NORMAL, _REFUSED = 1000, 1008
_GONE: Final = (OSError, RuntimeError, WebSocketDisconnect)  # ASGI servers differ

log = logging.getLogger("channelkit.hub")


def public_reason(error: ChannelkitError) -> str:
    """A storage error names our files and servers, so it goes to the log instead."""
    if isinstance(error, StorageError):
        log.warning("%s", error)
        return "the hub's database has failed; try again later"
    return str(error)


class Peer:
    def __init__(self, socket: WebSocket, tasks: TaskGroup, max_backlog: int) -> None:
        self.socket = socket
        self.address = socket.client.host if socket.client else ""
        self.max_backlog = max_backlog
        self._tasks = tasks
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
            self._tasks.start_soon(self._drain)
        else:
            self._waiting.append(message)

    async def receive(self) -> bytes | str:
        event = await self.socket.receive()
        if event["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        text: str | None = event.get("text")
        return event["bytes"] if text is None else text

    def close(self, reason: str = "") -> None:
        """Cancels the block that accepted this client."""
        if self._reason is None:
            self._reason = reason
            self._tasks.cancel_scope.cancel()

    async def _drain(self) -> None:
        try:
            while self._waiting:
                await self._socket_send(self._waiting[0])
                self._backlog -= len(self._waiting.popleft()) + _OVERHEAD_BYTES
        except _GONE:
            self.close()
        self._waiting = None

    async def _socket_send(self, message: bytes | str) -> None:
        kind = "text" if isinstance(message, str) else "bytes"
        await self.socket.send({"type": "websocket.send", kind: message})

    async def _part(self) -> None:
        reason = (self._reason or "").encode()[:_REASON_BYTES].decode(errors="ignore")
        with anyio.move_on_after(1), suppress(*_GONE):
            for message in self._waiting or ():
                await self._socket_send(message)
            await self.socket.close(_REFUSED if reason else _NORMAL, reason)
