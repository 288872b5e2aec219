"""The hub's database, in the SQL that SQLite and PostgreSQL share."""

import time
from abc import ABC, abstractmethod
from asyncio import get_running_loop
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from sqlite3 import Connection
from typing import Any, Final, Protocol, Self

import anyio

from channelkit.errors import StorageError
from channelkit.sqlite import open_database, storage_errors

Rows = Sequence[tuple[Any, ...]]

VERSIONS_TABLE: Final = (
    "CREATE TABLE IF NOT EXISTS versions (part TEXT PRIMARY KEY, version BIGINT NOT NULL)"
)
_APPLICATION_ID: Final = 0x434B4842


def now() -> int:
    """Times are stored as milliseconds since 1970."""
    return time.time_ns() // 1_000_000


class Run(Protocol):
    async def __call__(self, sql: str, /, *values: object) -> Rows: ...


class Database(ABC):
    """Values are written `$1`, `$2` and so on. Every failure is a StorageError."""

    @abstractmethod
    async def execute(self, sql: str, /, *values: object) -> Rows: ...

    @abstractmethod
    def transaction(self) -> AbstractAsyncContextManager[Run]:
        """All or nothing, and one at a time across every process of the hub."""

    async def migrate(self, part: str, steps: Sequence[str]) -> None:
        """Bring one part's tables up to date. Step N, once released, makes format N for good."""
        async with self.transaction() as run:
            await run(VERSIONS_TABLE)
            found = await run("SELECT version FROM versions WHERE part = $1", part)
            version = found[0][0] if found else 0
            if version > len(steps):
                raise StorageError(
                    f"the hub's database holds {part} in format {version}, and this channelkit "
                    f"reads {len(steps)}; upgrade channelkit to open it"
                )
            for statement in ";".join(steps[version:]).split(";"):
                if statement.strip():
                    await run(statement)
            await run(
                "INSERT INTO versions VALUES ($1, $2) "
                "ON CONFLICT (part) DO UPDATE SET version = excluded.version",
                part,
                len(steps),
            )


class SqliteDatabase(Database):
    """Works in a thread of its own, so that waiting for the disk never holds up the relay."""

    def __init__(self, connection: Connection, thread: ThreadPoolExecutor) -> None:
        self._connection = connection
        self._thread = thread
        self._lock = anyio.Lock()

    @classmethod
    @asynccontextmanager
    async def open(cls, path: Path) -> AsyncIterator[Self]:
        with ThreadPoolExecutor(1, "hub-database") as thread:
            opening = (path, "hub database", _APPLICATION_ID, 1, VERSIONS_TABLE)
            connection = await get_running_loop().run_in_executor(thread, open_database, *opening)
            try:
                yield cls(connection, thread)
            finally:
                thread.submit(connection.close)

    async def execute(self, sql: str, /, *values: object) -> Rows:
        async with self._lock:
            return await self._run(sql, *values)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Run]:
        async with self._lock:
            try:
                await self._run("BEGIN IMMEDIATE")
                yield self._run
                await self._run("COMMIT")
            except BaseException:
                self._thread.submit(self._connection.rollback)
                raise

    async def _run(self, sql: str, /, *values: object) -> Rows:
        def run() -> Rows:
            with storage_errors("the hub's database"):
                return self._connection.execute(sql.replace("$", "?"), values).fetchall()

        return await get_running_loop().run_in_executor(self._thread, run)
