"""Any bytes give a typed refusal, never a crash."""

import sqlite3
from contextlib import closing, suppress
from random import Random
from zlib import crc32

import pytest

from channelkit.backend import Reader
from channelkit.backend import submissions as ask
from channelkit.errors import BackendError, Rejected, StorageError
from channelkit.play.participant import Options
from channelkit.protocol import messages as wire
from channelkit.runtime.store import Setting, SqliteStore
from tests.protocol.fuzzing import damaged_bytes, damaged_value, mutations
from tests.protocol.harness import proposal


def busy_pass(pair):
    """A pass with every kind of action, not yet delivered."""
    pair.start(count=2)
    pair.b.session.request(proposal(1))
    pair.b.session.request(proposal(3))
    pair.deliver()
    a = pair.a
    return a.forge(a.move(1), wire.Resign(2), proposal(4), wire.Accept(1), wire.Cancel(3, "no"))


def test_a_damaged_message_is_never_taken_for_another_state(pair):
    good, b, random = busy_pass(pair), pair.b, Random(1)
    saved, before = b.saved, b.record.top
    sync = next(each for each in pair.a.sent if isinstance(each, wire.Sync))
    b.receive(good)
    after = b.record.top
    assert after != before
    others = [
        wire.Sync(0, 9, True, True, pair.a.record.held),
        wire.Advice(0, b"advice"),
        wire.Close(0, good.signature),
        wire.Resume(0, before.sequence, good.signature),
        wire.Confirm(good.signature, b""),
        wire.Refuse("no"),
    ]
    for message in [good] * 8 + others:
        for frame in mutations(wire.encode(message), random, 250):
            b.load(saved)
            b.session.receive(wire.encode(sync))
            b.session.receive(frame)
            b.session.flush()
            assert b.record.top in (before, after)


def test_client_and_chain_agree_on_any_signed_actions(pair):
    """The sender signs whatever damage it does. What the client accepts, the chain must too."""
    good, b, random = busy_pass(pair), pair.b, Random(2)
    saved, height, accepted = b.saved, pair.ledger.height(), 0
    plain = wire.msgpack.decode(wire.encode(good))
    for _ in range(3_000):
        try:
            frame = wire.encode([*plain[:3], damaged_value(plain[3], random), *plain[4:]])
            actions = wire.decode(frame).actions
        except wire.Violation:
            continue
        b.load(saved)
        b.session.receive(wire.encode(pair.a.forge(*actions)))
        if not b.record.violated:
            b.submit(ask.Open(0, b.record.held))
            pair.ledger.reorganise(height)
            accepted += 1
    assert accepted > 50


def test_states_read_from_a_chain(playing):
    random, state = Random(3), playing.a.record.top
    assert Reader(state.encode()).state() == state
    for _ in range(2_000):
        data = damaged_bytes(state.encode(), random)
        with suppress(BackendError):
            assert Reader(data).state().encode() == data


def test_the_ledger_refuses_wire_messages(playing):
    for message in playing.a.sent:
        with pytest.raises(Rejected):
            playing.ledger.submit(wire.encode(message))


def test_a_damaged_record_is_refused_and_left_alone(pair, tmp_path):
    pair.b.receive(busy_pass(pair))
    random, good = Random(4), pair.b.saved
    setting = Setting(
        backend="local", settings={}, account="", route={}, options=Options(), notes={}
    )
    path = tmp_path / "store.sqlite"
    with closing(SqliteStore(path)) as store, closing(sqlite3.connect(path)) as raw:
        key = store.add(setting, pair.b.record).key
        assert store.load(key).record == pair.b.record
        raw.execute("PRAGMA synchronous = OFF")

        def write(checksum, data):
            with raw:
                raw.execute("UPDATE records SET checksum = ?, data = ?", (checksum, data))

        for data in sorted(set(mutations(good, random, 1_000)) - {good}):
            write(crc32(good), data)
            with pytest.raises(StorageError, match="damaged"):
                store.load(key)
            assert raw.execute("SELECT data FROM records").fetchone() == (data,)
            write(crc32(data), data)  # past the checksum, to reach the decoder itself
            with suppress(StorageError):
                store.load(key)
