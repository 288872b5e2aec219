"""The disk fails at each write of a match in turn, and `resume` still ends it rightly."""

from itertools import count

import pytest
import typer

from channelkit import Ending, StorageError
from channelkit.cli.play import play
from channelkit.cli.stored import resume
from channelkit.runtime.store import SqliteStore, read_channels


def fail_from(patch, last_good):
    writes = count(1)

    def failing(real):
        def write(*arguments):
            if next(writes) > last_good:
                raise StorageError("the disk is full")
            return real(*arguments)

        return write

    for name in ("add", "save", "add_program"):
        patch.setattr(SqliteStore, name, failing(getattr(SqliteStore, name)))


@pytest.mark.parametrize("cheat", [None, "stale"])
def test_a_match_is_resumed_from_every_write(tmp_path, monkeypatch, cheat):
    for last_good in count(0, 3 if cheat else 1):
        home = tmp_path / str(last_good)
        monkeypatch.setenv("CHANNELKIT_HOME", str(home))
        with monkeypatch.context() as patch:
            fail_from(patch, last_good)
            try:
                play("duel", me="still", vs="still", term=["first=a", "health=1"], cheat=cheat)
                break
            except StorageError:
                pass
        with pytest.raises(typer.Exit) as ended:
            resume()
        assert not ended.value.exit_code
        for stored in read_channels(home)[0]:
            settlement, matches = stored.record.settlement, stored.record.matches.values()
            played = any(end.moves for match in matches for end in match.results.values())
            if settlement.ended is not Ending.UNFUNDED:
                assert settlement.payouts == ((200, 0) if played else (100, 100)), last_good
    assert last_good > 15
