"""A stored row loads whole or is called damaged. What a backend reads back has one encoding."""

from functools import partial
from zlib import crc32

from msgspec import json, msgpack
from msgspec.structs import replace

from channelkit.backend import MoveRecord, Reader
from channelkit.play.participant import Options
from channelkit.runtime.store import Setting, SqliteStore
from tests.fuzz.decoder import Decoder, in_json, in_msgpack, no_refusal, scratch
from tests.fuzz.recording import one_of_each, recording
from tests.fuzz.targets.peer import read_record

SETTING = Setting(
    backend="local",
    settings={"path": "ledger.sqlite"},
    account="default",
    route={"kind": "tcp-host", "port": 7000},
    options=Options(seed=1),
    notes={},
)


def signed_encoding(read, data):
    found = read(Reader(data))
    assert data.startswith(found.encode())


def decoders():
    records = [read_record(each.record) for each in recording()[0]]
    records = one_of_each(records, lambda each: frozenset(msgpack.decode(msgpack.encode(each))))
    store = SqliteStore(scratch("channels.sqlite"))
    store._db.execute("PRAGMA synchronous = OFF")
    with_record, with_setting = (
        store.add(SETTING, replace(records[0], me=me)).key for me in (0, 1)
    )

    def record(data):
        """With a true checksum, which would otherwise hide the decoder."""
        query = "UPDATE records SET checksum = ?, data = ? WHERE key = ?"
        store._db.execute(query, (crc32(data), data, with_record))
        loaded = store.load(with_record).record
        with no_refusal():
            store.save(with_record, loaded, [])
            assert store.load(with_record).record == loaded

    def setting(data):
        store._db.execute("UPDATE channels SET setting = ? WHERE key = ?", (data, with_setting))
        store.load(with_setting)

    state = next(each.top for each in records if each.top.games)
    move = MoveRecord(state.games[0], b"move", state.games[0])
    return [
        Decoder("record", record, [*map(msgpack.encode, records)], in_msgpack),
        Decoder("setting", setting, [json.encode(SETTING)], in_json),
        Decoder("signed_state", partial(signed_encoding, Reader.state), [state.encode()]),
        Decoder("signed_move", partial(signed_encoding, Reader.record), [move.encode()]),
    ]
