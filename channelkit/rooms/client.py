"""Playing in a room, or watching it, from Python."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, Final
from urllib.parse import urlencode

import anyio
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from channelkit.errors import ChannelkitError, Declined, LinkError, printable
from channelkit.hub import HubKey
from channelkit.hub.address import HubAddress, name_of
from channelkit.rooms import frames, messages
from channelkit.rooms.messages import Admitted, Denied, Message
from channelkit.rooms.plugins import load_room
from channelkit.rooms.replica import Replica
from channelkit.rooms.room import Member, RoomClass, input_codec
from channelkit.rooms.script import edition_of
from channelkit.tasks import background_tasks

SILENCE_SECONDS: Final = 8
LONGEST_PAUSE_SECONDS: Final = 2


class RoomClient(Replica):
    """Made by `open_room`. Once the room is lost for good, every call raises the reason."""

    def __init__(self, hub: HubAddress, kind: RoomClass, query: dict[str, str], patience: float):
        super().__init__(kind)
        self.connected = False
        self.ping: float | None = None
        """The last round trip to the room, in seconds."""
        self.mine: dict[str, Member] = {}
        """The members that this connection holds, by key."""
        self._hub, self._query, self._patience = hub, query, patience
        chosen = kind.standing or "code" in query or "private" in query
        self._may_move = patience > 0 and not chosen
        self._keys: dict[str, tuple[HubKey, str]] = {}
        self._denials: dict[str, str] = {}
        self._sequences: dict[int, int] = {}
        self._challenge = ""
        self._socket: ClientConnection | None = None
        self._failure: ChannelkitError | None = None
        self._changed = anyio.Event()

    async def sign_in(self, key: HubKey, name: str = "") -> Member:
        """Joins, or takes back the key's seat. Raises Declined."""
        await self.until(lambda: self.connected)
        if key.public not in self._keys:
            self._keys[key.public] = key, name
            self._denials.pop(key.public, None)
            await self._prove(key, name)
        await self.until(lambda: key.public in self.mine or key.public not in self._keys)
        if key.public not in self.mine:
            raise Declined(self._denials.pop(key.public, "this key has signed in elsewhere"))
        return self.mine[key.public]

    async def send(self, member: Member, given: Any) -> int:
        """Returns the input's number. One that is under way when the link drops may be lost."""
        payload = input_codec(self.kind).encode(given)
        number = await self._number_of(member)
        sequence = self._sequences.get(number, 0) % (frames.SEQUENCES - 1) + 1
        self._sequences[number] = sequence
        await self._write(frames.encode_input(number, sequence, payload))
        return sequence

    async def say(self, member: Member, text: str) -> None:
        await self._write(messages.Say(await self._number_of(member), text).encode())

    async def leave(self, member: Member) -> None:
        number = await self._number_of(member)
        del self._keys[member.key], self.mine[member.key]
        await self._write(messages.Leave(number).encode())

    async def changed(self) -> None:
        """Waits for the next tick or message, or for the link to drop."""
        if not self._failure:
            await self._changed.wait()
        if self._failure:
            raise self._failure

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self.changed()

    async def _number_of(self, member: Member) -> int:
        """A key that lost its seat during an outage has come back as another member."""
        await self.until(lambda: self.connected)
        if member.key not in self.mine:
            raise Declined(self._denials.get(member.key, "this member is no longer in the room"))
        return self.mine[member.key].id

    async def _prove(self, key: HubKey, name: str) -> None:
        proof = key.prove(name_of(self._hub.url), self._challenge)
        await self._write(messages.SignIn(proof.model_dump(), name).encode())

    async def _write(self, data: bytes) -> None:
        with suppress(ConnectionClosed):
            if self._socket:
                await self._socket.send(data)

    def _wake(self) -> None:
        self._changed.set()
        self._changed = anyio.Event()

    async def _stay_connected(self) -> None:
        pause, lost = 0.05, anyio.current_time()
        while not self._failure:
            try:
                await self._talk()
            except (ConnectionClosed, OSError) as error:
                if self.connected:
                    pause, lost = 0.05, anyio.current_time()
                never_answered = not self.code and not self._socket
                if never_answered or anyio.current_time() - lost >= self._patience:
                    self._failure = LinkError(printable(str(error)) or "the room has fallen silent")
            except ChannelkitError as error:
                self._failure = error
            self.connected = False
            self._wake()
            await anyio.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)

    async def _talk(self) -> None:
        query = self._query | ({"code": self.code} if self.code else {})
        self._socket = await self._hub.dial(f"/rooms/{self.kind.name}/link?{urlencode(query)}")
        self.mine.clear()
        silence, pinged, synced = SILENCE_SECONDS + 2 / self.kind.tick_rate, 0.0, False
        try:
            with anyio.fail_after(silence) as scope:
                while True:
                    data = await self._socket.recv(decode=False)
                    now = anyio.current_time()
                    if message := self.absorb(data):
                        self._hear(message)
                    elif not synced:
                        synced = True
                        for key, name in list(self._keys.values()):
                            await self._prove(key, name)
                    if synced and now - pinged >= messages.PING_SECONDS:
                        pinged, scope.deadline = now, now + messages.PING_SECONDS + silence
                        await self._write(messages.Ping(now).encode())
                    self.connected |= synced and len(self.mine) == len(self._keys)
                    self._wake()
        except ConnectionClosed as closed:
            if closed.rcvd and closed.rcvd.code == 1008:
                raise Declined(printable(closed.rcvd.reason)) from None
            raise
        finally:
            self._socket.transport.abort()

    def _hear(self, message: Message) -> None:
        match message:
            case messages.Challenge(challenge):
                self._challenge = challenge
            case Admitted(member) if member.key in self._keys:
                self.mine[member.key], self._may_move = member, False
            case Denied(_, reason, full=True) if self._may_move:
                self.code = ""
                raise ConnectionError(reason)
            case Denied(key, reason) if self._keys.pop(key, None):
                self._denials[key] = printable(reason)
            case messages.Unseated(number):
                for member in [each for each in self.mine.values() if each.id == number]:
                    del self.mine[member.key], self._keys[member.key]
            case messages.Ping(time):
                self.ping = anyio.current_time() - time
            case messages.Closed(reason, retry):
                raise ConnectionError(reason) if retry else Declined(printable(reason))


@asynccontextmanager
async def open_room(
    hub: str,
    room: RoomClass | str,
    code: str | None = None,
    *,
    private: bool = False,
    watch: bool = False,
    patience: float = 30,
) -> AsyncIterator[RoomClient]:
    """Enters the room with this code, a new private one, or else any with a place.

    A lost link is made again, with the same seats, for up to `patience` seconds. Members that have
    not left when the block ends keep their seats for the room's `reconnect_seconds`.
    """
    kind = load_room(room) if isinstance(room, str) else room
    await anyio.to_thread.run_sync(edition_of, kind)
    flags = {"code": code, "private": private, "watch": watch}
    query = {name: str(value) for name, value in flags.items() if value}
    client = RoomClient(HubAddress(hub), kind, query, patience)
    async with background_tasks() as tasks:
        tasks.start_soon(client._stay_connected)
        await client.until(lambda: client.connected)
        yield client
