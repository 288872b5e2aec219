"""Which process of a hub holds which room."""

import math
from collections.abc import Sequence
from time import time
from typing import Final, NamedTuple

from channelkit.hub import Database

RENEW_SECONDS: Final = 1

_TABLE: Final = """CREATE TABLE rooms (
    kind TEXT NOT NULL, code TEXT NOT NULL, process TEXT NOT NULL,
    places BIGINT NOT NULL, expires BIGINT NOT NULL, PRIMARY KEY (kind, code))"""


class Listing(NamedTuple):
    kind: str
    code: str
    places: int  # for strangers


class Directory:
    """For a hub of one process, where there is nowhere else."""

    lease_seconds = math.inf

    async def open(self) -> None:
        pass

    async def claim(self, listings: Sequence[Listing]) -> list[bool]:
        """Takes or renews the lease on each room. False if another process has it."""
        return [True for _ in listings]

    async def release(self, kind: str, code: str) -> None:
        pass

    async def holder(self, kind: str, code: str) -> str | None:
        """The other process that has this room."""
        return None

    async def take_place(self, kind: str) -> tuple[str, str] | None:
        """The process and the code of a room elsewhere that had a place, which is now held."""
        return None


class SharedDirectory(Directory):
    """A dead process's rooms are forgotten when their leases run out."""

    lease_seconds = 6

    def __init__(self, database: Database, process: str) -> None:
        self._database, self._process = database, process

    async def open(self) -> None:
        await self._database.migrate("rooms", [_TABLE])

    async def claim(self, listings: Sequence[Listing]) -> list[bool]:
        sql = (
            "INSERT INTO rooms VALUES ($1, $2, $3, $4, $5) ON CONFLICT (kind, code)"
            " DO UPDATE SET places = $4, expires = $5 WHERE rooms.process = $3 RETURNING code"
        )
        expires = _milliseconds() + int(self.lease_seconds * 1000)
        async with self._database.transaction() as run:
            await run("DELETE FROM rooms WHERE expires < $1", _milliseconds())
            return [
                bool(await run(sql, kind, code, self._process, places, expires))
                for kind, code, places in listings
            ]

    async def release(self, kind: str, code: str) -> None:
        sql = "DELETE FROM rooms WHERE kind = $1 AND code = $2 AND process = $3"
        await self._database.execute(sql, kind, code, self._process)

    async def holder(self, kind: str, code: str) -> str | None:
        rows = await self._database.execute(
            "SELECT process FROM rooms"
            " WHERE kind = $1 AND code = $2 AND process <> $3 AND expires >= $4",
            *(kind, code, self._process, _milliseconds()),
        )
        return rows[0][0] if rows else None

    async def take_place(self, kind: str) -> tuple[str, str] | None:
        rows = await self._database.execute(
            "UPDATE rooms SET places = places - 1 WHERE kind = $1 AND places > 0 AND code = ("
            " SELECT code FROM rooms WHERE kind = $1 AND places > 0 AND process <> $2"
            " AND expires >= $3 ORDER BY places, code LIMIT 1) RETURNING process, code",
            *(kind, self._process, _milliseconds()),
        )
        return (rows[0][0], rows[0][1]) if rows else None


def _milliseconds() -> int:
    return int(time() * 1000)
