"""The two ends of an invitation, over connections from anywhere: a socket, or a relay."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    asynccontextmanager,
    closing,
    contextmanager,
    suppress,
)
from hmac import compare_digest
from os import urandom
from typing import Any, Final, Literal

import anyio
from anyio.lowlevel import checkpoint
from msgspec import DecodeError, Struct, msgpack

from channelkit.errors import Declined, LinkError, printable
from channelkit.protocol.messages import Name, Reason
from channelkit.transport.interface import Endpoint
from channelkit.transport.invitation import TICKET_BYTES
from channelkit.transport.link import Link
from channelkit.transport.tls import Identity, guest_tls

Purpose = Literal["look", "play", "ledger", "bye"]
Answerer = Callable[[bytes], Awaitable[bytes]]
Dial = Callable[[Link], AbstractAsyncContextManager[None]]
"""Connects a link to the host for the length of a block, or soon raises OSError."""

INVITATION_MINUTES: Final = 60
HANDSHAKE_SECONDS: Final = 10
MAX_CONNECTIONS: Final = 64
_GREETING_BYTES: Final = 1024
_LONGEST_PAUSE_SECONDS: Final = 2


class _Hello(Struct, array_like=True):
    purpose: Purpose
    ticket: bytes
    guest: bytes
    """The guest's own secret. The first one shown with the ticket keeps the seat."""


class Welcome(Struct, array_like=True):
    backend: Name = "local"
    shares_ledger: bool = False
    refusal: Reason = ""


class Door:
    """The host's end: admits one guest, as often as they need to come back."""

    def __init__(self, backend: str, saved: dict[str, Any] | None = None) -> None:
        self.ledger: Answerer | None = None
        """Set this to let the guest use our embedded ledger."""
        self.guest_left = anyio.Event()
        self.identity = Identity(saved["identity"] if saved else None)
        self.ticket = bytes.fromhex(saved["ticket"]) if saved else urandom(TICKET_BYTES)
        self.expires: int = (
            saved["expires"] if saved else int(time.time()) // 60 + INVITATION_MINUTES
        )
        self._guest = bytes.fromhex(saved["guest"]) if saved else b""
        self._backend = backend
        self._connections = 0
        self._strangers: list[anyio.CancelScope] = []
        self._arrival: tuple[Link, anyio.Event] | None = None
        self._arrived = anyio.Event()
        self._current = anyio.CancelScope()

    def save(self) -> dict[str, Any]:
        secrets = {"ticket": self.ticket.hex(), "guest": self._guest.hex()}
        return {"identity": self.identity.pem, "expires": self.expires, **secrets}

    def new_link(self) -> Link:
        return Link(self.identity.tls())

    async def admit(self, link: Link) -> None:
        """Handle one incoming connection to its end."""
        with closing(link):
            if self._connections >= MAX_CONNECTIONS:
                if not self._strangers:
                    return
                # Idle connections from people with no ticket must not lock the guest out.
                self._strangers.pop(0).cancel()
            self._connections += 1
            try:
                with suppress(OSError, DecodeError, UnicodeDecodeError, RecursionError):
                    await self._admit(link)
            finally:
                self._connections -= 1

    @contextmanager
    def _stranger(self) -> Iterator[None]:
        with anyio.move_on_after(HANDSHAKE_SECONDS) as scope:
            self._strangers.append(scope)
            try:
                yield
            finally:
                self._strangers = [each for each in self._strangers if each is not scope]
        if scope.cancelled_caught:
            raise TimeoutError

    async def _admit(self, link: Link) -> None:
        with self._stranger():
            hello = msgpack.decode(await link.receive(_GREETING_BYTES), type=_Hello)
            refusal = self._refusal(hello)
            if not refusal and hello.purpose == "play":
                self._guest = hello.guest
            link.send(msgpack.encode(Welcome(self._backend, bool(self.ledger), refusal)))
        if refusal:
            return
        if hello.purpose == "play":
            await self._seat(link)
        elif hello.purpose == "bye" and self._guest:
            self.guest_left.set()
            self._arrived.set()
        while hello.purpose == "ledger" and self.ledger:
            link.send(await self.ledger(await link.receive()))
            await checkpoint()  # neither call waits while requests are queued

    def _refusal(self, hello: _Hello) -> str:
        if not compare_digest(hello.ticket, self.ticket) or len(hello.guest) != 16:
            return "this is not the host's invitation"
        if self._guest:
            return (
                "" if compare_digest(hello.guest, self._guest) else "this invitation has been used"
            )
        return "this invitation has expired" if time.time() > self.expires * 60 else ""

    async def _seat(self, link: Link) -> None:
        """A newer connection replaces the last, which may be dead without our knowing."""
        if self._arrival:
            self._arrival[1].set()
        done = anyio.Event()
        self._arrival = (link, done)
        self._current.cancel()
        self._arrived.set()
        await done.wait()

    async def serve(self, endpoint: Endpoint) -> None:
        while True:
            while self._arrival is None:
                if self.guest_left.is_set():
                    raise LinkError("the other player has left")
                self._arrived = anyio.Event()
                with anyio.move_on_after(60):
                    await self._arrived.wait()
                if not self._guest and time.time() > self.expires * 60:
                    raise LinkError("nobody took up the invitation before it expired")
            (link, done), self._arrival = self._arrival, None
            try:
                with anyio.CancelScope() as self._current:
                    await link.carry(endpoint)
            finally:
                done.set()


class Guest:
    """The guest's end."""

    def __init__(
        self,
        dial: Dial,
        fingerprint: bytes,
        ticket: bytes,
        secret: bytes | None = None,
    ) -> None:
        self.secret = secret or urandom(16)
        self._dial = dial
        self._fingerprint = fingerprint
        self._ticket = ticket

    @asynccontextmanager
    async def connection(self, purpose: Purpose) -> AsyncIterator[tuple[Link, Welcome]]:
        """Raises Declined if the host refuses, LinkError for an impostor, or OSError."""
        link = Link(guest_tls())
        async with self._dial(link):
            with anyio.fail_after(HANDSHAKE_SECONDS):
                if not compare_digest(await link.host_fingerprint(), self._fingerprint):
                    raise LinkError("whoever answers there is not the host of this invitation")
                link.send(msgpack.encode(_Hello(purpose, self._ticket, self.secret)))
                reply = await link.receive(_GREETING_BYTES)
            try:
                welcome = msgpack.decode(reply, type=Welcome)
            except (DecodeError, UnicodeDecodeError, RecursionError):
                raise LinkError("the host's greeting is malformed") from None
            if welcome.refusal:
                raise Declined(printable(welcome.refusal))
            yield link, welcome

    async def serve(self, endpoint: Endpoint) -> None:
        pause = 0.05
        while True:
            try:
                # An impostor may be passing through, so only the host's own word ends the tries.
                with suppress(OSError, LinkError):
                    async with self.connection("play") as (link, _):
                        pause = 0.05
                        await link.carry(endpoint)
            except Declined as refusal:
                raise LinkError(str(refusal)) from None
            await anyio.sleep(pause)
            pause = min(pause * 1.5, _LONGEST_PAUSE_SECONDS)

    async def say_bye(self) -> None:
        """Tell a host that lends us its ledger that we no longer need it."""
        with suppress(OSError, LinkError, Declined):
            async with self.connection("bye"):
                pass

    @asynccontextmanager
    async def ledger(self) -> AsyncIterator[Answerer]:
        """Asks the host's ledger, reconnecting as needed. A failed request raises LinkError."""
        lock, current = anyio.Lock(), AsyncExitStack()
        idle: list[Link] = []

        async def ask(request: bytes) -> bytes:
            async with lock:
                try:
                    if not idle:
                        await current.aclose()
                        link, _ = await current.enter_async_context(self.connection("ledger"))
                    else:
                        link = idle.pop()  # put back only once its reply has come
                    link.send(request)
                    with anyio.fail_after(HANDSHAKE_SECONDS):
                        reply = await link.receive()
                except (OSError, Declined) as error:
                    raise LinkError("the host, who keeps the ledger, does not answer") from error
                idle.append(link)
                return reply

        async with current:
            yield ask
