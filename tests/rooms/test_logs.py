import json
from random import Random

import anyio
import pytest

from channelkit.errors import StorageError
from channelkit.rooms import Runner, frames, replay
from channelkit.rooms.room import empty_tables
from channelkit_games.psi2d import Psi2d
from tests.cli.running import run
from tests.rooms.meadow import Meadow, Sheep, Walk


def recorded():
    log = []
    runner = Runner(Meadow, log=log.append)
    ann = runner.join("aa", "Ann")
    runner.tick([(ann, Walk(1))])
    runner.terminate()
    return log


def test_a_log_replays_as_an_editor_would_save_it():
    log = recorded()
    saved = [b"\xef\xbb\xbf" + log[0], b"\r\n", *(line.replace(b"\n", b"\r\n") for line in log[1:])]
    assert dict(replay(Meadow, saved).room.sheep) == {1: Sheep(1)}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda log: [], "empty"),
        (lambda log: log[1:], "line 1"),
        (lambda log: [log[0].replace(b"meadow", b"moor")], "'moor'"),
        (lambda log: log[:1] + log[2:], "line 2 .* no member 1"),
        (lambda log: log[:2] + log[3:], "not the recorded one"),
        (lambda log: [*log[:2], log[2][:9]], "line 3"),
        (lambda log: [*log[:2], b'["signalled",7]'], "line 3 .*KeyError"),
    ],
)
def test_a_damaged_log_is_refused(damage, message):
    with pytest.raises(StorageError, match=message):
        replay(Meadow, damage(recorded()))


def test_the_command_replays_a_log(tmp_path):
    with (tmp_path / "log").open("wb") as file:
        runner = Runner(Psi2d, anyio.run(Psi2d.prepare, {}), log=file.write)
        for _ in range(300):
            runner.tick()
    printed = json.loads(run("rooms", "replay", "psi2d", tmp_path / "log").stdout)
    assert printed["ticks"] == 300
    assert printed["tables"]["fighters"]["5"]["x"] == runner.room.fighters[5].x


def test_a_snapshot_between_ticks_joins_up_with_the_next_delta():
    random, tables = Random(0), Runner(Meadow).room.tables.values()
    [_, sheep] = tables

    def stir():
        for key in random.sample(range(0, 600, 100), 3):
            sheep[key] = Sheep(random.choice([0, 1, 256]))
            if random.random() < 0.4:
                del sheep[key]

    for _ in range(200):
        stir()
        snapshot = frames.encode_changes(table.snapshot() for table in tables)
        stir()
        delta = frames.encode_changes([table.publish() for table in tables])
        copy = list(empty_tables(Meadow).values())
        for data in (snapshot, delta):
            frames.apply_changes(frames.Reader(data), copy)
        assert dict(copy[1]) == dict(sheep)
