"""The few messages before there is a channel, and the handover once there is one."""

import math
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

ABSENCE_SECONDS: Final = 60
"""How long a handshake waits for a link that has dropped, or for a host that does not answer."""
ANSWER_SECONDS: Final = 3_600
"""How long it waits for a peer that stays connected: a person may be reading the terms."""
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
        self._failure: Exception | None = None
        # A host waits for its first guest for as long as the transport does.
        self._absent_at = math.inf if greeting else anyio.current_time() + ABSENCE_SECONDS
        self._expires_at = math.inf

    async def run(self, transport: Transport) -> None:
        with self.scope:
            try:
                await transport.serve(self)
            except Exception as error:  # the channel is still defended, and so are the others
                self._failure = error
                self._news.set()
                if self._driver and not self._driver.record.stopped:
                    self._driver.trouble(f"The opponent cannot be reached: {error}")

    def connected(self, send: Send) -> None:
        self._send = send
        self._absent_at = math.inf
        self._expires_at = min(self._expires_at, anyio.current_time() + ANSWER_SECONDS)
        self._news.set()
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
        self._absent_at = anyio.current_time() + ABSENCE_SECONDS
        self._news.set()
        if self._driver:
            self._driver.disconnected()

    async def expect(self, kind: type[Greeting]) -> Greeting:
        """Other messages are left over from an earlier connection or channel."""
        while True:
            while not self._frames:
                await self._wait()
            message = decode(self._frames.pop(0))
            if isinstance(message, kind):
                return message
            if isinstance(message, Refuse):
                self._send = None  # there is nothing left to say
                raise Declined(f"the other player refused: {printable(message.reason)}")

    async def _wait(self) -> None:
        if self._failure:
            raise self._failure
        if anyio.current_time() >= self._absent_at:
            raise LinkError("the other player is gone; nothing was staked")
        if anyio.current_time() >= self._expires_at:
            raise Declined("the other player did not answer in time; nothing was staked")
        self._news = anyio.Event()
        with anyio.CancelScope(deadline=min(self._absent_at, self._expires_at)):
            await self._news.wait()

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
