"""Opening our SQLite files: durable, versioned, and readable by their owner only."""

import sqlite3
import time
from contextlib import ExitStack, closing
from pathlib import Path
from types import TracebackType
from typing import Final

from channelkit.errors import StorageError

_PATIENCE_SECONDS: Final = 30


class storage_errors:  # noqa: N801 - reads as a function, but a class costs less on every move
    """Reports a failure of the disk or the database as a StorageError."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        # SQLite's message about a damaged file may quote bytes that are not text.
        if error and isinstance(error, sqlite3.Error | OSError | UnicodeDecodeError):
            raise StorageError(f"cannot use {self._name}: {error}") from error


def open_database(
    path: Path | None, kind: str, application_id: int, version: int, schema: str
) -> sqlite3.Connection:
    """Open or create a database in autocommit mode. Any other file is refused unchanged."""
    with storage_errors(f"the {kind} {path}"), ExitStack() as on_failure:
        if path:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():
                path.touch(mode=0o600)  # SQLite gives its journals the same mode
        db = sqlite3.connect(path or ":memory:", timeout=_PATIENCE_SECONDS, isolation_level=None)
        on_failure.enter_context(closing(db))
        if _is_empty(db):
            _create(db, application_id, version, schema)
        if db.execute("PRAGMA application_id").fetchone()[0] != application_id:
            raise StorageError(f"{path} is not a channelkit {kind}")
        found = db.execute("PRAGMA user_version").fetchone()[0]
        if found != version:
            raise StorageError(
                f"{path} is a {kind} of format {found}, and this channelkit reads {version}; "
                "upgrade channelkit to open it"
            )
        _use_wal(db)
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA secure_delete = ON")  # or a folded hand would linger in a free page
        on_failure.pop_all()
    return db


def _use_wal(db: sqlite3.Connection) -> None:
    """Unlike other statements, a new file's switch to WAL does not wait for another writer."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _is_empty(db: sqlite3.Connection) -> bool:
    return not db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]


def _create(db: sqlite3.Connection, application_id: int, version: int, schema: str) -> None:
    with db:
        db.execute("BEGIN IMMEDIATE")
        if _is_empty(db):  # unless another process got there first
            for statement in schema.split(";"):
                db.execute(statement)
            db.execute(f"PRAGMA application_id = {application_id}")
            db.execute(f"PRAGMA user_version = {version}")
