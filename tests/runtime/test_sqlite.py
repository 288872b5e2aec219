import sqlite3
from contextlib import closing
from threading import Timer

from channelkit.sqlite import open_database

FORMAT = ("notebook", 7, 1, "CREATE TABLE notes (text TEXT)")


def test_opening_waits_for_a_process_that_is_still_creating_the_file(tmp_path):
    open_database(path := tmp_path / "new.sqlite", *FORMAT).close()
    with closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False)) as other:
        other.execute("PRAGMA journal_mode = DELETE")
        other.execute("BEGIN IMMEDIATE")
        (finishing := Timer(0.3, other.commit)).start()
        try:
            with closing(open_database(path, *FORMAT)) as db:
                assert db.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        finally:
            finishing.join()
