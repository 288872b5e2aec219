"""What the admin may spend on write-backs in a day, since any visitor can cause them."""

from collections.abc import Callable
from pathlib import Path
from time import time
from typing import Final

from channelkit import BackendError
from channelkit.sqlite import open_database, storage_errors

DAY_SECONDS: Final = 86_400

_APPLICATION_ID: Final = 0x434B5046
_SCHEMA: Final = "CREATE TABLE spent (day INTEGER PRIMARY KEY, fees INTEGER NOT NULL)"


class OverBudgetError(BackendError):
    """A write-back would cost more than is left for today."""


class Budget:
    """Days are UTC's. Fees are counted on disk before they are paid, so a restart frees nothing."""

    def __init__(self, path: Path | None, daily: int, clock: Callable[[], float] = time) -> None:
        self._label = f"the fee record {path}"
        self._db = open_database(path, "fee record", _APPLICATION_ID, 1, _SCHEMA)
        self._daily = daily
        self._clock = clock
        self._ran_out_on: int | None = None

    def close(self) -> None:
        self._db.close()

    @property
    def exhausted(self) -> bool:
        return self._ran_out_on == self._today()

    def spend(self, fee: int) -> None:
        """Raises OverBudgetError, and then counts nothing."""
        if not fee:
            return
        today = self._today()
        with storage_errors(self._label), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            row = self._db.execute("SELECT fees FROM spent WHERE day = ?", (today,)).fetchone()
            total = fee + (row[0] if row else 0)
            if total > self._daily:
                self._ran_out_on = today
                raise OverBudgetError(
                    f"the next would bring today's fees to {total:,},"
                    f" and `daily_fees` is {self._daily:,}"
                )
            self._db.execute("REPLACE INTO spent VALUES (?, ?)", (today, total))

    def _today(self) -> int:
        return int(self._clock() // DAY_SECONDS)
