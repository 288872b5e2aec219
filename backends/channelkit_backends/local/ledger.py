"""The embedded ledger: accounts, a faucet and blocks in SQLite, one transaction to a block."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from os import urandom
from pathlib import Path
from typing import Any, Final, TypeVar

from msgspec import DecodeError, msgpack

from channelkit.backend import MAX_AMOUNT, ChainView, Domain, Head, Observation
from channelkit.backend import submissions as ask
from channelkit.errors import Rejected, StorageError
from channelkit.sqlite import open_database, storage_errors
from channelkit_backends.local import contract, realms
from channelkit_backends.local.checks import check_signature, require
from channelkit_backends.local.transactions import Transaction

T = TypeVar("T")

ADDRESS_BYTES: Final = 20
MAX_TRANSACTION_BYTES: Final = 1024 * 1024

_APPLICATION_ID: Final = 0x434B4C44
_VERSION: Final = 1
_SCHEMA: Final = """
    CREATE TABLE chain (network BLOB NOT NULL, skipped INTEGER NOT NULL);
    CREATE TABLE blocks (height INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL,
                         content BLOB NOT NULL);
    -- A balance, a channel's state or a realm's row from that height on, so a block can be undone.
    CREATE TABLE entries (key BLOB, height INTEGER, value BLOB NOT NULL,
                          PRIMARY KEY (key, height)) WITHOUT ROWID;
"""
_NEWEST: Final = 2**62
_transactions = msgpack.Decoder(Transaction)
_calls = msgpack.Decoder(realms.Call)
_channels = msgpack.Decoder(ChainView)


def address_of(key: bytes) -> bytes:
    return sha256(key).digest()[:ADDRESS_BYTES]


def _parse(decoder: msgpack.Decoder[T], encoded: bytes) -> T:
    require(len(encoded) <= MAX_TRANSACTION_BYTES, "the transaction is too large")
    try:
        return decoder.decode(encoded)
    except (DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Rejected(f"malformed transaction: {error}") from None


class Ledger:
    """Several processes may share one file. With no path it lives in memory."""

    def __init__(
        self,
        path: Path | None = None,
        *,
        clock: Callable[[], float] = time.time,
        finality_seconds: int = 0,
        network: bytes | None = None,
    ) -> None:
        self._name = f"the ledger {path or 'in memory'}"
        self._db = open_database(path, "ledger", _APPLICATION_ID, _VERSION, _SCHEMA)
        self._clock = clock
        self._finality_seconds = finality_seconds
        self._final_limit = _NEWEST
        with self._writing():
            self._db.execute(
                "INSERT INTO chain SELECT ?, 0 WHERE NOT EXISTS (SELECT * FROM chain)",
                (network or urandom(16),),
            )
        self.domain = Domain("local", self._one("SELECT network FROM chain"), b"", b"")

    def close(self) -> None:
        self._db.close()

    def now(self) -> int:
        """Never before the newest block, even if the machine's clock is set back."""
        skipped = self._one("SELECT skipped FROM chain")
        newest = self._one("SELECT time FROM blocks ORDER BY height DESC LIMIT 1")
        return int(max(self._clock() + skipped, newest or 0))

    def height(self) -> int:
        return self._one("SELECT max(height) FROM blocks") or 0

    def head(self) -> Head:
        # Heights are never reused, so two different chains never share a marker.
        return Head(self.height().to_bytes(8) + self._final_height().to_bytes(8), self.now())

    def observe(self, channel: bytes) -> Observation:
        # Final first: another process may add a block in between.
        final = self._read(channel, self._final_height())
        latest = self._read(channel)
        view = self._view(latest)
        return Observation(view, view if final == latest else self._view(final))

    def balance(self, address: bytes) -> int:
        return int.from_bytes(self._read(address) or b"")

    def faucet(self, address: bytes, amount: int) -> None:
        require(len(address) == ADDRESS_BYTES, "bad address")
        require(0 <= amount <= MAX_AMOUNT, "the faucet gives 0 to 2**64 - 1 at a time")
        with self._writing():
            self._credit(self._add_block(b"faucet" + address + amount.to_bytes(8)), address, amount)

    def submit(self, encoded: bytes) -> None:
        """Run a transaction in a block of its own, or raise Rejected and change nothing."""
        transaction = _parse(_transactions, encoded)
        terms = transaction.terms
        require(terms.domain == self.domain, "the channel belongs to another ledger")
        require(all(len(each.payout) == ADDRESS_BYTES for each in terms.parties), "bad address")
        with self._writing():
            before = self._view(self._read(terms.id))
            after = contract.execute(before, transaction, self.now())
            height = self._add_block(encoded)
            if isinstance(transaction.submission, ask.Fund):
                deposit = terms.parties[transaction.seat].deposit
                self._credit(height, address_of(transaction.payer), -deposit)
            for party, paid, had in zip(terms.parties, after.paid, before.paid, strict=True):
                self._credit(height, party.payout, paid - had)
            self._write(terms.id, height, msgpack.encode(after))

    def read_realm(self, entry: bytes, final: bool) -> bytes:
        """Empty if nothing was ever stored there."""
        return self._read(entry, self._final_height() if final else _NEWEST) or b""

    def call_realm(self, encoded: bytes) -> None:
        """As `submit`, for characters and items."""
        call = _parse(_calls, encoded)
        check_signature(call.sender, call.digest(self.domain.network), call.signature)
        with self._writing():
            execution = realms.Execution(self._read, call, address_of(call.sender))
            execution.run()
            height = self._add_block(encoded)
            for entry, value in execution.changes.items():
                self._write(entry, height, value)

    def skip(self, seconds: int) -> None:
        with self._writing():
            # Counted from now(), which is ahead of a clock that has been set back.
            clock = int(self._clock())
            self._db.execute("UPDATE chain SET skipped = ?", (self.now() + seconds - clock,))

    def checkpoint(self) -> int:
        """Keep later blocks from becoming final until `reorganise`."""
        self._final_limit = self.height()
        return self._final_limit

    def reorganise(self, height: int | None = None) -> None:
        """Undo the blocks above a height; by default, all that are not final."""
        keep = self._final_height() if height is None else height
        with self._writing():
            self._db.execute("DELETE FROM blocks WHERE height > ?", (keep,))
            self._db.execute("DELETE FROM entries WHERE height > ?", (keep,))
        self._final_limit = _NEWEST

    def _final_height(self) -> int:
        query = "SELECT height FROM blocks WHERE height <= ? AND time <= ? ORDER BY height DESC"
        old_enough = self.now() - self._finality_seconds
        return self._one(f"{query} LIMIT 1", self._final_limit, old_enough) or 0

    def _add_block(self, content: bytes) -> int:
        query = "INSERT INTO blocks (time, content) VALUES (?, ?)"
        height = self._db.execute(query, (self.now(), content)).lastrowid
        assert height is not None
        return height

    def _credit(self, height: int, address: bytes, amount: int) -> None:
        if amount:
            balance = self.balance(address) + amount
            require(balance >= 0, "the account holds too little")
            self._write(address, height, balance.to_bytes(16))

    def _view(self, stored: bytes | None) -> ChainView:
        try:
            return ChainView() if stored is None else _channels.decode(stored)
        except (DecodeError, UnicodeDecodeError) as error:
            raise StorageError(f"{self._name} is damaged: {error}") from None

    def _read(self, key: bytes, height: int = _NEWEST) -> bytes | None:
        query = "SELECT value FROM entries WHERE key = ? AND height <= ? ORDER BY height DESC"
        value: bytes | None = self._one(f"{query} LIMIT 1", key, height)
        return value

    def _write(self, key: bytes, height: int, value: bytes) -> None:
        self._db.execute("REPLACE INTO entries VALUES (?, ?, ?)", (key, height, value))

    def _one(self, query: str, *values: object) -> Any:
        with storage_errors(self._name):
            row = self._db.execute(query, values).fetchone()
        return row[0] if row else None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with storage_errors(self._name), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield
