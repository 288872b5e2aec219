"""The few messages before there is a channel, and the handover once there is one."""

from typing import Final, TypeVar

import anyio
from msgspec import Struct

from channelkit.errors import Declined, LinkError, printable
from channelkit.play.dealing import Deal, WorstCase
from channelkit.protocol.messages import (
    MAX_REASON_LENGTH,
    Join,
    Message,
    Offer,
    Refuse,
    decode,
    encode,
)
from channelkit.rules import Player
from channelkit.runtime.driver import ChannelDriver
from channelkit.transport import Send, Transport

Greeting = TypeVar("Greeting", Offer, Join)

_MAX_WAITING_FRAMES: Final = 16
_PARTING_SECONDS: Final = 1


class ChannelOffer(Struct, frozen=True):
    """What a guest is asked to agree to, before any money moves."""

    seat: Player
    """The guest's."""
    deposits: tuple[int, int]
    dispute_timeout: int
    deal: Deal | None
    """The match that the host means to propose, checked against our own copy of the game."""
    worst_case: WorstCase | None
    worst_fees: int


class Line:
    """Runs a transport, for the handshake at first and then for the channel."""

    def __init__(self, greeting: Offer | None = None) -> None:
        self.scope = anyio.CancelScope()
        self._greeting = greeting
        self._driver: ChannelDriver | None = None
        self._send: Send | None = None
        self._frames: list[bytes] = []
        self._news = anyio.Event()
        self._failure: LinkError | None = None

    async def run(self, transport: Transport) -> None:
        with self.scope:
            try:
                await transport.serve(self)
            except LinkError as error:
                self._failure = error
                self._news.set()
                if self._driver:
                    self._driver.trouble(f"The opponent cannot be reached: {error}")

    def connected(self, send: Send) -> None:
        self._send = send
        if self._driver:
            self._driver.connected(send)
        elif self._greeting:
            send(encode(self._greeting))

    def receive(self, frame: bytes) -> None:
        if self._driver:
            self._driver.receive(frame)
        elif len(self._frames) < _MAX_WAITING_FRAMES:
            self._frames.append(frame)
            self._news.set()

    def disconnected(self) -> None:
        self._send = None
        if self._driver:
            self._driver.disconnected()

    async def expect(self, kind: type[Greeting]) -> Greeting:
        """Other messages are left over from an earlier connection or channel."""
        while True:
            while not self._frames:
                if self._failure:
                    raise self._failure
                self._news = anyio.Event()
                await self._news.wait()
            message = decode(self._frames.pop(0))
            if isinstance(message, kind):
                return message
            if isinstance(message, Refuse):
                self._send = None  # there is nothing left to say
                raise Declined(f"the other player refused: {printable(message.reason)}")

    async def refuse(self, reason: str) -> None:
        """Hangs up once the peer has, which shows that it heard."""
        if self._send:
            self._send(encode(Refuse(reason[:MAX_REASON_LENGTH])))
        with anyio.move_on_after(_PARTING_SECONDS, shield=True):
            while self._send:
                await anyio.sleep(0.01)
        self.scope.cancel()

    def hand_over(self, driver: ChannelDriver, first: Message | None = None) -> None:
        self._driver = driver
        if self._send:
            driver.connected(self._send)
            for frame in [encode(first)] * bool(first) + self._frames:
                driver.receive(frame)
        self._frames.clear()
