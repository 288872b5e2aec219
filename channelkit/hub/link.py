"""Playing through a hub's relay. The link inside is the same pinned TLS as over TCP."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from functools import partial
from hashlib import sha256
from os import urandom
from typing import Any, Final, Self

import anyio
from anyio.abc import TaskGroup
from websockets.asyncio.client import ClientConnection
from websockets.asyncio.connection import broadcast
from websockets.exceptions import ConnectionClosed

from channelkit.backend import Backend, Settings
from channelkit.errors import LinkError
from channelkit.hub.address import HubAddress, link_errors
from channelkit.tasks import background_tasks
from channelkit.transport import Endpoint
from channelkit.transport.link import Link
from channelkit.transport.secure import HANDSHAKE_SECONDS, Answerer, Door, Guest

# The first message on a relay socket is one of these and then a token. The hub answers READY.
LISTEN, DIAL, ANSWER = b"L", b"D", b"A"
READY: Final = b"ready"
TOKEN_BYTES: Final = 16

_CHUNK_BYTES: Final = 64 * 1024
_MAX_CALLS: Final = 16
_LONGEST_PAUSE_SECONDS: Final = 2


def line_of(secret: bytes) -> bytes:
    """Anyone may dial a line, but only the holder of its secret can listen on it."""
    return sha256(b"channelkit line" + secret).digest()[:TOKEN_BYTES]


def ledger_settings(hub: str) -> Settings:
    """With these, the `local` backend uses the hub's ledger."""
    return {"remote": {"kind": "hub-guest", "hub": hub}}


async def hang_up(socket: ClientConnection) -> None:
    try:
        await socket.close()
    finally:
        socket.transport.abort()


@asynccontextmanager
async def _relay_socket(hub: HubAddress, greeting: bytes) -> AsyncIterator[ClientConnection]:
    socket = await hub.dial("/relay")
    try:
        with anyio.fail_after(HANDSHAKE_SECONDS):
            await socket.send(greeting)
            await socket.recv()
        yield socket
    except ConnectionClosed:
        raise ConnectionResetError("the hub hung up") from None
    finally:
        await hang_up(socket)


class _RelayWire(asyncio.Transport):
    """What a link needs of a socket, on a call through the relay."""

    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket

    def write(self, data: bytes | bytearray | memoryview) -> None:
        for start in range(0, len(data), _CHUNK_BYTES):
            # The library's one way to send without waiting.
            broadcast([self._socket], bytes(data[start : start + _CHUNK_BYTES]))

    def get_write_buffer_size(self) -> int:
        return self._socket.transport.get_write_buffer_size()

    def is_closing(self) -> bool:
        return self._socket.transport.is_closing()

    def abort(self) -> None:
        """The call is hung up by the block that made it."""

    async def feed(self, link: Link) -> None:
        with suppress(ConnectionClosed):
            while True:
                link.data_received(await self._socket.recv(decode=False))
        link.connection_lost(None)


@asynccontextmanager
async def _call(hub: HubAddress, greeting: bytes, link: Link) -> AsyncIterator[None]:
    async with _relay_socket(hub, greeting) as socket, background_tasks() as tasks:
        wire = _RelayWire(socket)
        link.connection_made(wire)
        tasks.start_soon(wire.feed, link)
        yield


class HubHost:
    """Listens on a line of the relay, at whichever process of the hub answers."""

    def __init__(self, hub: HubAddress, door: Door, secret: bytes) -> None:
        self.door = door
        self.line = line_of(secret)
        self._hub = hub
        self._secret = secret
        self._calls: set[bytes] = set()

    @classmethod
    @asynccontextmanager
    async def open(
        cls, hub: HubAddress, door: Door, secret: bytes | None = None
    ) -> AsyncIterator[Self]:
        host = cls(hub, door, secret or urandom(TOKEN_BYTES))
        async with background_tasks() as tasks:
            tasks.start_soon(host._listen, tasks)
            yield host

    @classmethod
    def restore(
        cls, route: Mapping[str, Any], backend: Backend
    ) -> AbstractAsyncContextManager[Self]:
        door = Door(backend.name, dict(route))
        return cls.open(HubAddress(route["hub"]), door, bytes.fromhex(route["secret"]))

    @property
    def route(self) -> Mapping[str, Any]:
        place = {"hub": str(self._hub), "secret": self._secret.hex()}
        return {"kind": "hub-host", **place, **self.door.save()}

    async def serve(self, endpoint: Endpoint) -> None:
        await self.door.serve(endpoint)

    async def part(self) -> None:
        pass

    async def _listen(self, tasks: TaskGroup) -> None:
        pause = 0.05
        while True:
            with suppress(OSError):
                async with _relay_socket(self._hub, LISTEN + self._secret) as calls:
                    pause = 0.05
                    while True:
                        call = await calls.recv(decode=False)  # the same one may ring twice
                        new = len(call) == TOKEN_BYTES and call not in self._calls
                        if new and len(self._calls) < _MAX_CALLS:
                            self._calls.add(call)
                            tasks.start_soon(self._answer, call)
            await anyio.sleep(pause)
            pause = min(pause * 1.5, _LONGEST_PAUSE_SECONDS)

    async def _answer(self, call: bytes) -> None:
        link = self.door.new_link()
        try:
            with suppress(OSError):
                async with _call(self._hub, ANSWER + call, link):
                    await self.door.admit(link)
        finally:
            self._calls.remove(call)


class HubGuest:
    def __init__(
        self,
        hub: HubAddress,
        line: bytes,
        fingerprint: bytes,
        ticket: bytes,
        secret: bytes | None = None,
    ) -> None:
        self._hub = hub
        self._guest = Guest(partial(_call, hub, DIAL + line), fingerprint, ticket, secret)
        self._tokens = [line, fingerprint, ticket, self._guest.secret]

    @classmethod
    @asynccontextmanager
    async def restore(cls, route: Mapping[str, Any], backend: Backend) -> AsyncIterator[Self]:
        yield cls(HubAddress(route["hub"]), *map(bytes.fromhex, route["tokens"]))

    @property
    def route(self) -> Mapping[str, Any]:
        tokens = [each.hex() for each in self._tokens]
        return {"kind": "hub-guest", "hub": str(self._hub), "tokens": tokens}

    async def serve(self, endpoint: Endpoint) -> None:
        await self._guest.serve(endpoint)

    async def part(self) -> None:
        pass

    @classmethod
    @asynccontextmanager
    async def ledger(cls, route: Mapping[str, Any]) -> AsyncIterator[Answerer]:
        """Asks the hub's ledger, reconnecting as needed. A failed request raises LinkError."""
        hub, lock = HubAddress(route["hub"]), anyio.Lock()
        idle: list[ClientConnection] = []

        async def ask(request: bytes) -> bytes:
            async with lock:
                with suppress(LinkError):  # its process may have died since the last request
                    if idle:
                        return await exchange(idle.pop(), request)
                with link_errors():
                    return await exchange(await hub.dial("/ledger"), request)

        async def exchange(socket: ClientConnection, request: bytes) -> bytes:
            try:
                with link_errors(), anyio.fail_after(HANDSHAKE_SECONDS):
                    await socket.send(request)
                    reply = await socket.recv(decode=False)
            except BaseException:
                socket.transport.abort()  # a late reply would be taken for the next one's
                raise
            idle.append(socket)
            return reply

        try:
            yield ask
        finally:
            for socket in idle:
                socket.transport.abort()
