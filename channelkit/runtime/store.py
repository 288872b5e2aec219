"""Where channels are kept: SQLite by default, or memory."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any, Final, Protocol
from zlib import crc32

from msgspec import DecodeError, Struct, json, msgpack

from channelkit.errors import RulesError, StorageError
from channelkit.play.participant import Options
from channelkit.program import Program
from channelkit.protocol.record import ChannelRecord
from channelkit.sqlite import open_database, storage_errors

STORE_FILE: Final = "channels.sqlite"

_APPLICATION_ID: Final = 0x434B4348
_VERSION: Final = 1
_SCHEMA: Final = """
    CREATE TABLE channels (key INTEGER PRIMARY KEY, id BLOB NOT NULL, seat INTEGER NOT NULL,
                           setting_checksum INTEGER NOT NULL, setting BLOB NOT NULL,
                           reported INTEGER NOT NULL DEFAULT 0, UNIQUE (id, seat));
    CREATE TABLE records (key INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, data BLOB NOT NULL);
    CREATE TABLE programs (id BLOB PRIMARY KEY, code BLOB NOT NULL);
    CREATE TABLE transcripts (line INTEGER PRIMARY KEY, key INTEGER NOT NULL, data BLOB NOT NULL);
    CREATE INDEX transcript_of ON transcripts (key)
"""
_encode: Final = msgpack.Encoder().encode


class Setting(Struct, frozen=True, kw_only=True):
    """What surrounds a channel, and never changes: enough to take it up again."""

    backend: str
    settings: dict[str, Any]
    account: str
    route: dict[str, Any]
    options: Options
    notes: dict[str, Any]
    """The application's own."""


class StoredChannel(Struct, frozen=True):
    key: int
    setting: Setting
    record: ChannelRecord


class Store(Protocol):
    def add(self, setting: Setting, record: ChannelRecord) -> StoredChannel: ...
    def keys(self, *, unreported: bool = False) -> list[int]: ...
    def load(self, key: int) -> StoredChannel: ...
    def add_program(self, program: Program) -> None: ...
    def program(self, program_id: bytes) -> Program: ...

    def transcript(self, key: int, after: int = 0) -> list[tuple[int, bytes]]:
        """Its lines, each with a rising number, from the first above `after`."""

    def save(self, key: int, record: ChannelRecord, transcript: Sequence[bytes]) -> None:
        """On disk when this returns, together with the new lines of the transcript."""

    def mark_reported(self, channel: bytes, seat: int) -> None:
        """Its user has had the result, so `channelkit resume` has nothing left to do for it."""

    def claim(self, key: int) -> AbstractContextManager[None]:
        """Become the channel's only writer, or raise ChannelBusy."""


class ChannelBusy(StorageError):
    """Another process is playing or defending the channel."""


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._db = open_database(path, "channel store", _APPLICATION_ID, _VERSION, _SCHEMA)
        self._errors = storage_errors(f"the channel store {path}")

    def close(self) -> None:
        self._db.close()

    def add(self, setting: Setting, record: ChannelRecord) -> StoredChannel:
        with self._errors, self._db:
            self._db.execute("BEGIN IMMEDIATE")
            query = "INSERT INTO channels (id, seat, setting_checksum, setting) VALUES (?, ?, ?, ?)"
            text = json.encode(setting)
            key = self._db.execute(query, (record.terms.id, record.me, crc32(text), text)).lastrowid
            assert key is not None
            data = _encode(record)
            self._db.execute("INSERT INTO records VALUES (?, ?, ?)", (key, crc32(data), data))
        return StoredChannel(key, setting, record)

    def save(self, key: int, record: ChannelRecord, transcript: Sequence[bytes]) -> None:
        data = _encode(record)
        with self._errors, self._db:
            if transcript:
                self._db.execute("BEGIN IMMEDIATE")
                query = "INSERT INTO transcripts (key, data) VALUES (?, ?)"
                self._db.executemany(query, ((key, line) for line in transcript))
            query = "UPDATE records SET checksum = ?, data = ? WHERE key = ?"
            self._db.execute(query, (crc32(data), data, key))

    def keys(self, *, unreported: bool = False) -> list[int]:
        query = "SELECT key FROM channels WHERE NOT (reported AND ?) ORDER BY key"
        return [key for (key,) in self._rows(query, unreported)]

    def mark_reported(self, channel: bytes, seat: int) -> None:
        self._rows("UPDATE channels SET reported = 1 WHERE id = ? AND seat = ?", channel, seat)

    def load(self, key: int) -> StoredChannel:
        query = """SELECT setting, data, setting_checksum, checksum
                   FROM channels JOIN records USING (key) WHERE key = ?"""
        try:
            ((setting, data, *checksums),) = self._rows(query, key)
            if [crc32(setting), crc32(data)] != checksums:
                raise ValueError("its checksum is wrong")
            record = msgpack.decode(data, type=ChannelRecord)
            return StoredChannel(key, json.decode(setting, type=Setting), record)
        except (DecodeError, ValueError, TypeError) as error:
            raise StorageError(f"channel {key} in {self.path} is damaged: {error}") from None

    def add_program(self, program: Program) -> None:
        with self._errors:
            query = "INSERT OR IGNORE INTO programs VALUES (?, ?)"
            self._db.execute(query, (program.id, program.code))

    def program(self, program_id: bytes) -> Program:
        try:
            ((code,),) = self._rows("SELECT code FROM programs WHERE id = ?", program_id)
            program = Program.decode(code)
            if program.id != program_id:
                raise ValueError("its hash is wrong")
        except (RulesError, ValueError, TypeError) as error:
            raise StorageError(f"a program in {self.path} is damaged: {error}") from None
        return program

    def transcript(self, key: int, after: int = 0) -> list[tuple[int, bytes]]:
        query = "SELECT line, data FROM transcripts WHERE key = ? AND line > ? ORDER BY line"
        return self._rows(query, key, after)

    @contextmanager
    def claim(self, key: int) -> Iterator[None]:
        """The operating system's lock, so that it goes with a killed process."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.path.with_suffix(".locks") / str(key), timeout=0, mode=0o600)
        with self._errors:
            try:
                lock.acquire()
            except Timeout:
                raise ChannelBusy("another process is running this channel") from None
        try:
            yield
        finally:
            lock.release()

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._errors:
            return self._db.execute(query, values).fetchall()


Loaded = tuple[list[StoredChannel], list[StorageError]]
"""The channels, and apart from them the damaged, which spoil no others."""


def load_all(store: Store, *, unreported: bool = False) -> Loaded:
    channels, damaged = [], []
    for key in store.keys(unreported=unreported):
        try:
            channels.append(store.load(key))
        except StorageError as error:
            damaged.append(error)
    return channels, damaged


def read_channels(home: Path, *, unreported: bool = False) -> Loaded:
    with storage_errors(f"the data folder {home}"):
        if not (home / STORE_FILE).exists():
            return [], []
    with closing(SqliteStore(home / STORE_FILE)) as store:
        return load_all(store, unreported=unreported)


class MemoryStore:
    """Keeps nothing past the process: for sandboxes, tests and benchmarks."""

    def __init__(self) -> None:
        self._channels: list[StoredChannel] = []
        self._programs: dict[bytes, Program] = {}
        self._transcripts: dict[int, list[bytes]] = {}

    def add(self, setting: Setting, record: ChannelRecord) -> StoredChannel:
        self._channels.append(StoredChannel(len(self._channels), setting, record))
        return self._channels[-1]

    def save(self, key: int, record: ChannelRecord, transcript: Sequence[bytes]) -> None:
        if transcript:
            self._transcripts.setdefault(key, []).extend(transcript)

    def keys(self, *, unreported: bool = False) -> list[int]:
        return list(range(len(self._channels)))

    def load(self, key: int) -> StoredChannel:
        return self._channels[key]

    def add_program(self, program: Program) -> None:
        self._programs[program.id] = program

    def program(self, program_id: bytes) -> Program:
        return self._programs[program_id]

    def transcript(self, key: int, after: int = 0) -> list[tuple[int, bytes]]:
        return list(enumerate(self._transcripts.get(key, [])[after:], after + 1))

    def mark_reported(self, channel: bytes, seat: int) -> None:
        pass

    def claim(self, key: int) -> AbstractContextManager[None]:
        return nullcontext()
