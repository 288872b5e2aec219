"""Deeds on their way to the chain, numbered so that each arrives exactly once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import urandom
from pathlib import Path
from typing import Any, Final

from msgspec import msgpack

from channelkit.ownership import JOURNAL_BYTES, MAX_DEEDS, Deed, Offboarded, Onboarded
from channelkit.sqlite import open_database, storage_errors

_APPLICATION_ID: Final = 0x434B504A
_SCHEMA: Final = """
    -- The chain has the first `final` deeds for good, so only later ones are kept.
    CREATE TABLE journal (name BLOB NOT NULL, length INTEGER NOT NULL, final INTEGER NOT NULL);
    CREATE TABLE deeds (number INTEGER PRIMARY KEY, deed BLOB NOT NULL);
    -- `mark` is the journal's length just after the character's newest deed.
    CREATE TABLE characters (id INTEGER PRIMARY KEY, mark INTEGER NOT NULL);
    CREATE TABLE aboard (id INTEGER PRIMARY KEY)
"""
_deeds: Final[msgpack.Decoder[Deed]] = msgpack.Decoder(Deed)


class Journal:
    def __init__(self, path: Path | None) -> None:
        self._label = f"the journal {path}"
        self._db = open_database(path, "journal", _APPLICATION_ID, 1, _SCHEMA)
        with self._writing():
            self._db.execute(
                "INSERT INTO journal SELECT ?, 0, 0 WHERE NOT EXISTS (SELECT * FROM journal)",
                (urandom(JOURNAL_BYTES),),
            )
        self.name: bytes = self._column("SELECT name FROM journal")[0]

    def close(self) -> None:
        self._db.close()

    @property
    def length(self) -> int:
        return int(self._column("SELECT length FROM journal")[0])

    @property
    def final(self) -> int:
        return int(self._column("SELECT final FROM journal")[0])

    def append(self, deeds: Sequence[Deed]) -> None:
        """They are on disk when this returns."""
        if not deeds:
            return
        with self._writing():
            run = self._db.execute
            for number, deed in enumerate(deeds, self.length):
                run("INSERT INTO deeds VALUES (?, ?)", (number, msgpack.encode(deed)))
                run("REPLACE INTO characters VALUES (?, ?)", (deed.character, number + 1))
                if isinstance(deed, Onboarded):
                    run("REPLACE INTO aboard VALUES (?)", (deed.character,))
                elif isinstance(deed, Offboarded):
                    run("DELETE FROM aboard WHERE id = ?", (deed.character,))
            run("UPDATE journal SET length = length + ?", (len(deeds),))

    def batch(self, first: int) -> list[Deed]:
        query = "SELECT deed FROM deeds WHERE number >= ? ORDER BY number LIMIT ?"
        return [_deeds.decode(each) for each in self._column(query, first, MAX_DEEDS)]

    def confirm(self, final: int) -> None:
        if final > self.final:
            with self._writing():
                self._db.execute("UPDATE journal SET final = max(final, ?)", (final,))
                self._db.execute("DELETE FROM deeds WHERE number < ?", (final,))

    def mark(self, character: int) -> int:
        """The chain is up to date about a character once `final` has reached this."""
        return sum(self._column("SELECT mark FROM characters WHERE id = ?", character))

    def aboard(self) -> list[int]:
        return self._column("SELECT id FROM aboard")

    def _column(self, query: str, *values: int) -> list[Any]:
        with storage_errors(self._label):
            return [row[0] for row in self._db.execute(query, values)]

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with storage_errors(self._label), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield
