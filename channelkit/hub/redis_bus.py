"""The bus of a hub of several processes, on Redis or Valkey."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from os import urandom
from typing import Any, Final, Self

import anyio
from redis.asyncio import ConnectionPool
from redis.exceptions import RedisError

from channelkit.errors import LinkError
from channelkit.hub.bus import Bus, log
from channelkit.tasks import background_tasks

_PATIENCE_SECONDS: Final = 5
_MAX_WAITING_BYTES: Final = 32 * 1024 * 1024
_FAILURES: Final = (RedisError, OSError)


class RedisBus(Bus):
    """Whatever is published while the server is away is lost; subscriptions come back with it."""

    def __init__(self, pool: ConnectionPool) -> None:
        super().__init__()
        self._pool: Any = pool
        # Topics ignore the database number, so hubs that share a server are kept apart by name.
        self._prefix = f"channelkit:{pool.connection_kwargs.get('db', 0)}:"
        self._outgoing: list[tuple[str, str, bytes]] = []
        self._waiting_bytes = 0
        self._subscribed: dict[str, anyio.Event] = {}
        self._changes: list[tuple[str, str]] = []
        self._work = anyio.Event()
        self._up = False

    @classmethod
    @asynccontextmanager
    async def open(cls, url: str) -> AsyncIterator[Self]:
        try:
            pool = ConnectionPool.from_url(url, protocol=2, socket_timeout=None)
        except ValueError as error:
            raise LinkError(f"bad Redis URL: {error}") from None
        bus = cls(pool)
        async with background_tasks() as tasks:
            await tasks.start(bus._run)
            yield bus

    def publish(self, topic: str, message: bytes = b"") -> None:
        if self._up and self._waiting_bytes < _MAX_WAITING_BYTES:
            self._outgoing.append(("PUBLISH", self._prefix + topic, message))
            self._waiting_bytes += len(message) + 100
            self._work.set()

    async def check(self) -> None:
        if not self._up:
            raise LinkError("Redis cannot be reached")

    async def _join(self, topic: str) -> None:
        if topic not in self._subscribed:
            self._subscribed[topic] = anyio.Event()
            self._change("SUBSCRIBE", topic)
        with anyio.move_on_after(_PATIENCE_SECONDS):
            await self._subscribed[topic].wait()

    def _leave(self, topic: str) -> None:
        del self._subscribed[topic]
        self._change("UNSUBSCRIBE", topic)

    def _change(self, command: str, topic: str) -> None:
        if self._up:
            self._changes.append((command, self._prefix + topic))
            self._work.set()

    async def _run(self, task_status: Any) -> None:
        started = False
        while True:
            talker, hearer = self._pool.make_connection(), self._pool.make_connection()
            try:
                with anyio.fail_after(_PATIENCE_SECONDS):
                    await talker.connect()
                    await hearer.connect()
                self._up = True
                if not started:
                    started = True
                    task_status.started()
                await self._carry(talker, hearer)
            except* _FAILURES as failures:
                reason = str(failures.exceptions[0]) or "no reply"
                if not started:
                    raise LinkError(f"cannot connect to Redis: {reason}") from None
                if self._up:
                    log.warning("Lost Redis, and will keep trying: %s", reason)
            finally:
                self._up = False
                with anyio.CancelScope(shield=True):
                    await talker.disconnect(nowait=True)
                    await hearer.disconnect(nowait=True)
            await anyio.sleep(0.2)

    async def _carry(self, talker: Any, hearer: Any) -> None:
        self._outgoing, self._changes, self._waiting_bytes = [], [], 0
        pulse = f"pulse:{urandom(8).hex()}"
        for topic in (pulse, *self._subscribed):
            self._change("SUBSCRIBE", topic)
        # The pulse goes out on one connection and returns on the other, which tests both.
        with anyio.fail_after(_PATIENCE_SECONDS) as silence:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._write, talker, hearer)
                tasks.start_soon(self._read, hearer, pulse, silence)
                while True:
                    await anyio.sleep(1)
                    self.publish(pulse)

    async def _write(self, talker: Any, hearer: Any) -> None:
        while True:
            await self._work.wait()
            self._work = anyio.Event()
            changes, self._changes = self._changes, []
            batch, self._outgoing, self._waiting_bytes = self._outgoing, [], 0
            for connection, commands in ((hearer, changes), (talker, batch)):
                if commands:
                    await connection.send_packed_command(connection.pack_commands(commands), False)
            for _ in batch:
                await talker.read_response()

    async def _read(self, hearer: Any, pulse: str, silence: anyio.CancelScope) -> None:
        while True:
            kind, name, message = await hearer.read_response()
            topic = name.decode().removeprefix(self._prefix)
            if topic == pulse:
                silence.deadline = anyio.current_time() + _PATIENCE_SECONDS
            elif kind == b"message":
                self._deliver(topic, message)
            elif kind == b"subscribe" and topic in self._subscribed:
                self._subscribed[topic].set()
