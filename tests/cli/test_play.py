import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.cli.running import STILL, refusal, result, run


def test_the_reference_duel(home):
    assert result("play", "duel", *STILL, "--stake", 100) == {
        "game": "duel",
        "backend": "local",
        "winner": "a",
        "me": "a",
        "stakes": [100, 100],
        "payouts": [200, 0],
        "moves": 201,
        "ended": "cooperative",
        "transactions": 3,
        "state": {
            "health": [1, 0],
            "positions": [[10, 15], [20, 15]],
            "shots": [[20, 15], [10, 15]],
        },
    }
    rows = result("status")
    assert [(row["status"], row["balances"]) for row in rows] == [("cooperative", [200, 0])] * 2
    assert "nothing to resume" in run("resume").stdout
    for path in home.rglob("*.sqlite"):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_bobbing_takes_399_moves_from_either_seat():
    played = result(
        "play", "duel", "--me", "bob", "--vs", "bob", "--term", "first=a", "--seat", "b"
    )
    assert (played["me"], played["winner"], played["moves"]) == ("b", "a", 399)


def test_on_chain_gives_the_same_match():
    played = result("play", "duel", *STILL, "--on-chain")
    assert (played["winner"], played["moves"], played["payouts"]) == ("a", 201, [200, 0])
    assert played["ended"] == "onchain"
    assert played["transactions"] > 201


@pytest.mark.parametrize("seat", "ab")
@pytest.mark.parametrize(
    ("cheat", "ended"),
    [("ghost", "timeout"), ("bad-move", "slash"), ("bad-health", "slash"), ("bad-reveal", "slash")],
)
def test_a_cheat_loses_the_pot(cheat, ended, seat):
    played = result("play", "duel", *STILL, "--cheat", cheat, "--seat", seat)
    assert (played["winner"], played["ended"]) == (seat, ended)
    assert played["payouts"] == ([200, 0] if seat == "a" else [0, 200])


def test_a_stale_state_is_answered():
    done = run("play", "duel", *STILL, "--cheat", "stale")
    assert "The opponent opened a dispute with state 0" in done.stdout
    assert "You answered with the later state" in done.stdout
    assert "was paid 200" in done.stdout


def test_a_seed_fixes_the_bots_choices():
    flags = ("--me", "random", "--vs", "predictor", "--term", "first=a", "--term", "rounds=30")
    states = [result("play", "duel", *flags, "--seed", seed)["state"] for seed in (1, 1, 2)]
    assert states[0] == states[1] != states[2]


def test_without_a_terminal_two_bots_play():
    assert sum(result("play", "duel")["payouts"]) == 200


def test_names_as_people_type_them():
    typed = ("--me", "Still", "--vs", " STILL", "--term", " First = A ", "--backend", "Local")
    assert result("play", "DUEL", *typed, "--preset", "Quick", "--seat", "A")["moves"] == 11


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["dule"], "battleship, calpoker, duel"),
        (["missing.py"], "there is no file"),
        (["duel", "--backend", "lokal"], "chia, local"),
        (["duel", "--vs", "bobb"], "bob, predictor, random, still"),
        (["duel", "--me", "human"], "needs a terminal"),
        (["duel", "--term", "helth=3"], "damage, first, health"),
        (["duel", "--term", "size=2"], "3 to 255"),
        (["duel", "--term", "size"], "KEY=VALUE"),
        (["duel", "--term", "size=4", "--term", "size=5"], "twice"),
        (["duel", "--stake", "0"], "1 to 9223372036854775807"),
        (["duel", "--stake", 2**63], "1 to 9223372036854775807"),
        (["duel", "--seat", "c"], "a, b"),
        (["duel", "--cheat", "lie"], "bad-health, bad-move"),
        (["duel", "--move-timeout", "1"], "15 to 86400"),
        (["duel", "--dispute-timeout", "1"], "15 to 86400"),
        (["duel", "--record", "no/such/file"], "no folder"),
    ],
)
def test_a_mistake_gets_the_way_out(words, expected):
    assert expected in refusal("play", *words)


def test_the_largest_stake_is_paid_whole():
    stake = 2**63 - 1
    played = result("play", "duel", *STILL, "--preset", "quick", "--stake", stake)
    assert played["payouts"] == [2 * stake, 0]


def test_listings():
    duel = next(row for row in result("games") if row["name"] == "duel")
    assert duel["bots"] == ["bob", "predictor", "random", "still"]
    assert duel["terms"]["size"] == 30
    assert [row["name"] for row in result("backends")] == ["chia", "local", "starknet", "sui"]


def test_bench_reports_a_ratio():
    figures = result("bench", "move")["move"]
    assert figures["floors_per_move"] > 0 < figures["moves_per_second"]


def test_bench_refuses_a_flag_that_it_would_ignore():
    assert "does not run duel on sui" in refusal("bench", "socket", "--backend", "sui")
    assert "does not run krunk on local" in refusal("bench", "flat", "--game", "krunk")


def test_no_chain_library_is_imported_unless_used():
    command = [sys.executable, "-X", "importtime", "-m", "channelkit", "play", "duel", *STILL]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    for library in ("chia", "starknet", "pysui", "sui_sandbox", "arkworks", "textual"):
        assert library not in imports


@pytest.mark.parametrize("damage", ["garbage", "newer", "foreign"])
@pytest.mark.parametrize("command", [["status"], ["resume"], ["play", "duel"]])
def test_an_unreadable_store_is_refused_untouched(home, damage, command):
    home.mkdir()
    store = home / "channels.sqlite"
    if damage == "garbage":
        store.write_bytes(b"not a database" * 500)
    else:
        with closing(sqlite3.connect(store)) as db:
            db.execute("CREATE TABLE other (x)")
            db.execute("PRAGMA user_version = 99")
            db.execute(f"PRAGMA application_id = {0x434B4348 if damage == 'newer' else 1}")
    before = store.read_bytes()
    expected = {"garbage": "not a database", "newer": "upgrade", "foreign": "not a channelkit"}
    assert expected[damage] in refusal(*command)
    assert store.read_bytes() == before


def test_one_damaged_channel_spoils_no_other(home):
    result("play", "duel", *STILL, "--preset", "quick")
    with closing(sqlite3.connect(home / "channels.sqlite")) as db, db:
        db.execute("UPDATE records SET checksum = checksum + 1 WHERE key = 1")
    done = run("status")
    assert "channel 1" in done.stderr
    assert "damaged" in done.stderr
    assert "cooperative" in done.stdout


def test_a_game_whose_choices_cannot_be_listed_is_refused_before_funding(home, tmp_path):
    source = (Path(__file__).parents[2] / "docs/examples/tictactoe.py").read_text()
    (tmp_path / "wide.py").write_text(source.replace("Range(0, 8)", "Range(0, 2**20)"))
    assert "write a Seat" in refusal("play", tmp_path / "wide.py")
    assert result("status") == []
