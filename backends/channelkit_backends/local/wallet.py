"""The seed from which this machine's play-money accounts are derived."""

from contextlib import closing
from os import urandom
from pathlib import Path

from channelkit.sqlite import open_database, storage_errors

_APPLICATION_ID = 0x434B574C
_SCHEMA = "CREATE TABLE wallet (id INTEGER PRIMARY KEY, seed BLOB NOT NULL)"


def wallet_seed(home: Path) -> bytes:
    """In SQLite, so that two processes starting at once agree on it."""
    path = home / "local-wallet.sqlite"
    db = open_database(path, "wallet", _APPLICATION_ID, 1, _SCHEMA)
    with storage_errors(f"the wallet {path}"), closing(db):
        db.execute("INSERT OR IGNORE INTO wallet VALUES (0, ?)", (urandom(32),))
        seed: bytes = db.execute("SELECT seed FROM wallet").fetchone()[0]
    return seed
