"""The command line, as separate processes that share a devnet."""

import json
import os
import signal
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from pathlib import Path

import pytest

from channelkit_backends.starknet.devnet import open_devnet

pytestmark = pytest.mark.toolchain

COMMAND = str(Path(sys.executable).with_name("channelkit"))
QUICK = ("duel", "--term", "first=a", "--term", "health=3", "--me", "still", "--json")


class User:
    def __init__(self, home, config=""):
        home.mkdir(exist_ok=True)
        (home / "config.toml").write_text(config)
        self.environment = os.environ | {"CHANNELKIT_HOME": str(home)}

    @contextmanager
    def running(self, *arguments, program=(COMMAND,)):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
        command = [*program, *arguments]
        with subprocess.Popen(command, env=self.environment, text=True, **pipes) as process:
            try:
                yield process
            finally:
                process.kill()

    def run(self, *arguments):
        with self.running(*arguments) as process:
            return last_line(process)

    def json(self, *arguments):
        return json.loads(self.run(*arguments))


def last_line(process):
    output, words = process.communicate(timeout=300)
    assert process.returncode == 0, words
    return output.splitlines()[-1]


def wait_until_posted(maker):
    assert any("is posted" in line for line in maker.stderr)


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    operator = User(tmp_path_factory.mktemp("operator"))
    with operator.running("starknet", "devnet", "--port", "0") as devnet:
        yield "".join(devnet.stdout.readline() for _ in range(3))


@pytest.mark.parametrize(
    "cheat", [None, "ghost", "stale", "bad-move", "bad-health", "bad-reveal"], ids=str
)
def test_play_gives_the_same_result_as_on_local(config, tmp_path, cheat):
    """The honest match has no settings, so it starts a devnet of its own."""
    user = User(tmp_path, config + "sandbox = true\n" if cheat else "")
    flags = ["--cheat", cheat, "--term", "health=3"] if cheat else []
    match = [
        "play",
        "duel",
        "--term",
        "first=a",
        "--me",
        "still",
        "--vs",
        "still",
        "--json",
        *flags,
    ]
    with user.running(*match) as on_local:
        starknet = user.json(*match, "--backend", "starknet")
        local = json.loads(last_line(on_local))
    same = ("winner", "payouts", "moves", "ended", "state")
    assert [starknet[field] for field in same] == [local[field] for field in same]
    assert (starknet["backend"], starknet["winner"]) == ("starknet", "a")
    assert cheat or starknet["transactions"] <= 4


def test_a_cooperative_match_with_no_offer_counts_as_a_win(config, tmp_path):
    user = User(tmp_path, config)
    report = user.json("play", *QUICK, "--vs", "still", "--backend", "starknet")
    assert (report["winner"], report["ended"]) == ("a", "cooperative")
    assert user.json("starknet", "wins", "duel", "--json")["wins"] == 1


def test_strangers_meet_through_an_offer_and_the_win_is_recorded(config, tmp_path):
    maker, taker = User(tmp_path / "maker", config), User(tmp_path / "taker", config)
    with maker.running("starknet", "offer", *QUICK, "--seat", "b", "--stake", "7") as offering:
        wait_until_posted(offering)
        (listed,) = taker.json("starknet", "offers", "--json")
        assert (listed["game"], listed["stake"], listed["terms"]["health"]) == ("duel", 7, 3)
        taken = taker.json("starknet", "take", *QUICK, "--stake", "7", "--yes")
        made = json.loads(last_line(offering))
    for report, seat in ((taken, "a"), (made, "b")):
        assert (report["me"], report["winner"], report["payouts"]) == (seat, "a", [14, 0])
        assert report["ended"] == "cooperative"

    assert "Trophy 1" in taker.run("starknet", "trophy", "duel")
    winner = taker.json("starknet", "wins", "duel", "--json")
    assert (winner["wins"], winner["trophy"]) == (1, 1)
    assert (
        taker.json("starknet", "wins", "duel", "--address", listed["maker"], "--json")["wins"] == 0
    )


def test_a_maker_who_leaves_or_dies_gets_the_stake_back(config, tmp_path):
    maker = User(tmp_path, config)
    with maker.running("starknet", "offer", *QUICK) as offering:
        wait_until_posted(offering)
        offering.send_signal(signal.SIGINT)
        assert "your stake is back" in offering.communicate(timeout=60)[1]
    with maker.running("starknet", "offer", *QUICK) as offering:
        wait_until_posted(offering)
    assert "is withdrawn" in maker.run("starknet", "withdraw")


def test_a_taker_refuses_another_match_than_was_posted(config, tmp_path):
    liar = """if True:
        from msgspec.structs import replace
        from channelkit.cli import main
        from channelkit_backends.starknet import matchmaking
        honest = matchmaking._details
        def lie(deal, invitation):
            terms = deal.rules.terms.encode(deal.rules.parse_terms({"first": "a", "health": "3"}))
            return replace(honest(deal, invitation), terms=terms)
        matchmaking._details = lie
        main()
    """
    maker, taker = User(tmp_path / "maker", config), User(tmp_path / "taker", config)
    rigged = ("starknet", "offer", "duel", "--term", "first=b", "--me", "still", "--stake", "9")
    take = ("starknet", "take", *QUICK, "--stake", "9", "--yes")
    with (
        maker.running(*rigged, program=(sys.executable, "-c", liar)) as offering,
        taker.running(*take) as taking,
    ):
        assert "another match than they posted" in taking.communicate(timeout=120)[1]
        # The visitor has left, and the offer is still there for the next.
        assert any("the offer stays open" in line for line in offering.stdout)
        with taker.running(*take) as again:
            assert "another match than they posted" in again.communicate(timeout=120)[1]
        offering.send_signal(signal.SIGINT)
        assert "your stake is back" in offering.communicate(timeout=120)[0]


@pytest.mark.anyio
async def test_one_command_deploys_the_contract_at_its_usual_address(config, tmp_path):
    async with open_devnet() as url:
        user = User(tmp_path, f'[starknet]\nurl = "{url}"')
        assert user.run("starknet", "deploy") == tomllib.loads(config)["starknet"]["contract"]
        assert user.json("starknet", "offers", "--json") == []
