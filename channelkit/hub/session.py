"""A player's signed-in connection to the lobby, and their copy of what it shows."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import count, islice
from typing import Final, TypeVar

import anyio
from pydantic import ValidationError
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from channelkit.errors import Declined, LinkError, UsageError, Violation
from channelkit.hub import messages
from channelkit.hub.address import HubAddress, link_errors, name_of
from channelkit.hub.messages import NOTICES, Challenge, Changes, Reply, Request, complaint, read
from channelkit.hub.records import ChatLine, Listing, Offer, Person, Standing
from channelkit.hub.signin import HubKey

_REPLY_SECONDS: Final = 10
_LONGEST_PAUSE_SECONDS: Final = 2
_MAX_ENTRIES: Final = 1000

Entry = TypeVar("Entry")


class Session:
    def __init__(self, address: HubAddress, key: HubKey, name: str) -> None:
        try:
            self.me = Person(key=key.public, name=name)
        except ValidationError as error:
            raise UsageError(f"bad {complaint(error)}") from None
        self.address = address
        self.key = key
        self.offers: dict[str, Offer] = {}
        self.matches: dict[str, Listing] = {}
        self.chat: list[ChatLine] = []
        self.leaderboard: list[Standing] = []
        self._socket: ClientConnection | None = None
        self._change = anyio.Event()
        self._numbers = count(1)
        self._replies: dict[int, Reply | None] = {}
        self._replied = anyio.Event()

    @property
    def connected(self) -> bool:
        return self._socket is not None

    async def changed(self) -> None:
        """Wait for the next change to the lobby, or to `connected`."""
        await self._change.wait()

    async def say(self, text: str) -> None:
        try:
            request = messages.Say(text=text)
        except ValidationError as error:
            raise UsageError(f"bad {complaint(error)}") from None
        await self.ask(request)

    async def ask(self, request: Request) -> Reply:
        """Raises Declined if the hub refuses, and LinkError if it does not answer."""
        number = next(self._numbers)
        self._replies[number] = None
        try:
            with link_errors(), anyio.fail_after(_REPLY_SECONDS):
                while (socket := self._socket) is None:
                    await self.changed()
                await socket.send(request.model_copy(update={"number": number}).model_dump_json())
                while (reply := self._replies[number]) is None:
                    if self._socket is not socket:
                        raise LinkError("the connection to the hub dropped")
                    await self._replied.wait()
        finally:
            del self._replies[number]
        if reply.refusal:
            raise Declined(reply.refusal)
        return reply

    async def sign_in(self) -> None:
        with link_errors(), anyio.fail_after(_REPLY_SECONDS):
            socket, url = await self.address.dial("/lobby"), self.address.url
            try:
                challenge = read(NOTICES, await socket.recv())
                if not isinstance(challenge, Challenge) or challenge.version != messages.VERSION:
                    raise LinkError("this hub speaks another version of channelkit")
                proof = self.key.prove(name_of(url), challenge.challenge)
                await socket.send(messages.Hello(proof=proof, name=self.me.name).model_dump_json())
                lobby = await socket.recv()
                self.offers, self.matches, self.chat = {}, {}, []
                self._hear(lobby)
            except BaseException:
                socket.transport.abort()
                raise
        self._socket = socket
        self._notify()

    async def stay_signed_in(self) -> None:
        while True:
            await self._listen()
            pause = 0.05
            while self._socket is None:
                await anyio.sleep(pause)
                pause = min(pause * 1.5, _LONGEST_PAUSE_SECONDS)
                with suppress(LinkError, Violation):
                    await self.sign_in()

    async def _listen(self) -> None:
        assert self._socket
        try:
            with suppress(ConnectionClosed, Violation):
                async for message in self._socket:
                    self._hear(message)
                    await anyio.lowlevel.checkpoint()  # a flood must not keep us from the chain
        finally:
            self._socket.transport.abort()
            self._socket = None
            self._notify()

    def _hear(self, message: bytes | str) -> None:
        match read(NOTICES, message):
            case Reply() as reply if reply.number in self._replies:
                self._replies[reply.number] = reply
                self._wake_askers()
            case Changes() as changes:
                self.offers = _updated(self.offers, changes.offers)
                self.matches = _updated(self.matches, changes.matches)
                self.chat = [*self.chat, *changes.chat][-messages.CHAT_HISTORY :]
                if changes.leaderboard is not None:
                    self.leaderboard = changes.leaderboard
                self._notify()

    def _notify(self) -> None:
        self._change.set()
        self._change = anyio.Event()
        self._wake_askers()

    def _wake_askers(self) -> None:
        self._replied.set()
        self._replied = anyio.Event()


def _updated(entries: Mapping[str, Entry], changes: Mapping[str, Entry | None]) -> dict[str, Entry]:
    present = ((key, each) for key, each in {**entries, **changes}.items() if each is not None)
    return dict(islice(present, _MAX_ENTRIES))
