"""Playing over TCP: the host listens, and the guest dials the address in the invitation."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager, closing
from errno import EADDRNOTAVAIL
from ipaddress import ip_address
from socket import NI_NUMERICHOST, SOCK_STREAM, getnameinfo
from typing import Any, Self

import anyio
from aiohappyeyeballs import start_connection

from channelkit.backend import Backend
from channelkit.errors import Declined, LinkError, UsageError
from channelkit.tasks import background_tasks, callback_context
from channelkit.transport.interface import Endpoint
from channelkit.transport.invitation import Invitation
from channelkit.transport.link import Link
from channelkit.transport.secure import HANDSHAKE_SECONDS, Answerer, Door, Guest, Welcome


class TcpHost:
    def __init__(self, door: Door, listen: str, invitation: Invitation) -> None:
        self.invitation = invitation
        self._door = door
        self._listen = listen

    @property
    def route(self) -> Mapping[str, Any]:
        address = {"listen": self._listen, "host": self.invitation.host}
        return {"kind": "tcp-host", "port": self.invitation.port, **address, **self._door.save()}

    async def serve(self, endpoint: Endpoint) -> None:
        await self._door.serve(endpoint)

    async def part(self) -> None:
        """A guest that uses our ledger needs us until it, too, has seen the payout."""
        if self._door.ledger:
            await self._door.guest_left.wait()

    @classmethod
    @asynccontextmanager
    async def open(
        cls,
        backend: Backend,
        *,
        listen: str = "127.0.0.1",
        port: int = 0,
        advertise: str | None = None,
        saved: Mapping[str, Any] | None = None,
    ) -> AsyncIterator[Self]:
        """Listen, on loopback unless told otherwise. `advertise` is the address the guest dials."""
        advertise = (advertise or listen).strip().strip("[]").lower()
        if _is_wildcard(advertise):
            raise UsageError(f"a guest cannot dial {advertise}: say which address to advertise")
        door = Door(backend.name, dict(saved) if saved else None)
        door.ledger = backend.answer_guest
        async with _listening(door, listen, port) as bound_port:
            try:
                invitation = Invitation(
                    host=advertise,
                    port=bound_port,
                    fingerprint=door.identity.fingerprint,
                    ticket=door.ticket,
                    expires=door.expires,
                )
            except ValueError:
                raise UsageError(f"{advertise!r} is not a host name or an address") from None
            yield cls(door, listen, invitation)

    @classmethod
    def restore(
        cls, route: Mapping[str, Any], backend: Backend
    ) -> AbstractAsyncContextManager[Self]:
        address = {"listen": route["listen"], "port": route["port"], "advertise": route["host"]}
        return cls.open(backend, **address, saved=route)


@asynccontextmanager
async def _listening(door: Door, host: str, port: int) -> AsyncIterator[int]:
    context = callback_context()

    def accept() -> Link:
        link = door.new_link()
        context.run(tasks.start_soon, door.admit, link)
        return link

    async with background_tasks() as tasks:
        with ExitStack() as servers:
            try:
                bound_port = await _bind(servers, accept, host, port)
            except (OSError, OverflowError, UnicodeError) as error:
                raise LinkError(f"cannot listen on {host}, port {port}: {error}") from None
            yield bound_port


async def _bind(servers: ExitStack, accept: Callable[[], Link], host: str, port: int) -> int:
    """Given a name and port 0, asyncio would take a different port at each of its addresses."""
    loop, bound = asyncio.get_running_loop(), False
    found = await loop.getaddrinfo(host, 0, type=SOCK_STREAM)
    for address in dict.fromkeys(getnameinfo(each[4], NI_NUMERICHOST)[0] for each in found):
        try:
            server = await loop.create_server(accept, address, port)
        except OSError as error:
            if error.errno not in (EADDRNOTAVAIL, None):  # newer Pythons give it no number
                raise
            continue  # `localhost` may name ::1 although IPv6 is off
        for socket in servers.enter_context(closing(server)).sockets:
            port, bound = socket.getsockname()[1], True
    if not bound:
        raise OSError("this machine has no such address")
    return port


def _is_wildcard(host: str) -> bool:
    try:
        return ip_address(host).is_unspecified
    except ValueError:
        return False


class TcpGuest:
    def __init__(self, invitation: Invitation | str, secret: bytes | None = None) -> None:
        given = Invitation.parse(invitation) if isinstance(invitation, str) else invitation
        self.invitation = given
        self._guest = Guest(self._dial, given.fingerprint, given.ticket, secret)

    @asynccontextmanager
    async def _dial(self, link: Link) -> AsyncIterator[None]:
        loop, place = asyncio.get_running_loop(), self.invitation
        with closing(link):
            with anyio.fail_after(HANDSHAKE_SECONDS):
                addresses = await loop.getaddrinfo(
                    place.host.encode(), place.port, type=SOCK_STREAM
                )
                socket = await start_connection(addresses, happy_eyeballs_delay=0.25)
                await loop.create_connection(lambda: link, sock=socket)
            yield

    @property
    def route(self) -> Mapping[str, Any]:
        secret = self._guest.secret.hex()
        return {"kind": "tcp-guest", "invitation": str(self.invitation), "secret": secret}

    async def look(self) -> Welcome:
        """Which backend the host uses. This does not use up the invitation."""
        invitation = self.invitation
        try:
            async with self._guest.connection("look") as (_, welcome):
                return welcome
        except OSError:
            if time.time() > invitation.expires * 60:
                raise Declined("this invitation has expired") from None
            raise LinkError(
                f"nobody answers at {invitation.host}, port {invitation.port}: the invitation has "
                "been used and its host has left, or the host cannot be reached from here"
            ) from None

    async def serve(self, endpoint: Endpoint) -> None:
        await self._guest.serve(endpoint)

    async def part(self) -> None:
        await self._guest.say_bye()

    @classmethod
    @asynccontextmanager
    async def restore(cls, route: Mapping[str, Any], backend: Backend) -> AsyncIterator[Self]:
        yield cls(route["invitation"], bytes.fromhex(route["secret"]))

    @classmethod
    def ledger(cls, route: Mapping[str, Any]) -> AbstractAsyncContextManager[Answerer]:
        return cls(route["invitation"], bytes.fromhex(route["secret"]))._guest.ledger()
