"""The database of a hub of several processes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Final, Self

import anyio
import asyncpg

from channelkit.errors import StorageError
from channelkit.hub.database import Database, Rows, Run

_FAILURES: Final = (
    OSError,
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
)
_PATIENCE_SECONDS: Final = 10
_LOCK: Final = 0x434B4842


class PostgresDatabase(Database):
    def __init__(self, pool: Any) -> None:
        self._pool = pool
        self._turn = anyio.Lock()  # waiting here leaves the pool's connections to readers

    @classmethod
    @asynccontextmanager
    async def open(cls, url: str) -> AsyncIterator[Self]:
        patience = {"timeout": _PATIENCE_SECONDS, "command_timeout": _PATIENCE_SECONDS}
        try:
            pool = await asyncpg.create_pool(url, min_size=1, max_size=8, **patience)
        except (*_FAILURES, ValueError) as error:
            raise StorageError(f"cannot connect to PostgreSQL: {error}") from None
        try:
            yield cls(pool)
        finally:
            pool.terminate()

    async def execute(self, sql: str, /, *values: object) -> Rows:
        async with self._connection() as run:
            return await run(sql, *values)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Run]:
        async with self._turn, self._connection() as run:
            await run("BEGIN")
            try:
                # A process that freezes here must not hold up the others for good.
                await run(f"SET LOCAL idle_in_transaction_session_timeout = '{_PATIENCE_SECONDS}s'")
                await run("SELECT pg_advisory_xact_lock($1)", _LOCK)
                yield run
            except BaseException:
                with anyio.CancelScope(shield=True):
                    await run("ROLLBACK")
                raise
            await run("COMMIT")

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator[Run]:
        async def run(sql: str, /, *values: object) -> Rows:
            with anyio.CancelScope(shield=True):
                rows = await connection.fetch(sql, *values)
            return [tuple(row) for row in rows]

        try:
            connection = await self._pool.acquire(timeout=_PATIENCE_SECONDS)
            try:
                yield run
            finally:
                with anyio.CancelScope(shield=True):
                    await self._pool.release(connection)
        except _FAILURES as error:
            raise StorageError(f"cannot use the hub's database: {error}") from error
