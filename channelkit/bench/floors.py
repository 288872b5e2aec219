"""The costs that no implementation can avoid."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from os import urandom
from pathlib import Path
from time import perf_counter

import coincurve

from channelkit.backend import Scheme


def floor_seconds(count: int = 500) -> float:
    """One coincurve signature and one verification."""
    key, digest = coincurve.PrivateKey(), urandom(32)
    public = key.public_key
    return _each(count, lambda: public.verify(key.sign(digest, None), digest, None))


def signature_seconds(scheme: Scheme, count: int = 50) -> float:
    """One signature and one verification of a backend's own kind."""
    signer, digest = scheme.signer(urandom(32)), urandom(32)
    verify = scheme.verifier(signer.public)
    return _each(count, lambda: verify(digest, signer.sign(digest)))


def commit_seconds(folder: Path, count: int = 300) -> float:
    """One durable SQLite commit of one small row."""
    with closing(sqlite3.connect(folder / "floor.sqlite", isolation_level=None)) as db:
        db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
            "CREATE TABLE IF NOT EXISTS row (key INTEGER PRIMARY KEY, data BLOB);"
            "INSERT OR IGNORE INTO row VALUES (0, '')"
        )
        return _each(count, lambda: db.execute("UPDATE row SET data = randomblob(200)"))


def _each(count: int, work: Callable[[], object]) -> float:
    start = perf_counter()
    for _ in range(count):
        work()
    return (perf_counter() - start) / count
