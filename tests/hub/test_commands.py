import json
import time

import pytest

from tests.cli.running import finish, last_json, refusal, result, start
from tests.hub.processes import ending, hub_process

TERMS = ("duel", "--term", "first=a", "--term", "health=5", "--me", "still", "--json")


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with hub_process(
        tmp_path_factory.mktemp("hub"), "--bot", "duel.still stake=50 first=a health=5"
    ) as hub:
        yield hub.url


def test_host_and_join(url, tmp_path):
    with ending(start("host", *TERMS, "--hub", url, "--name", "Ann", home=tmp_path / "a")) as host:
        invitation = host.stdout.readline()
        assert invitation.startswith(f"{url}/")
        joining = ("join", invitation.upper(), "--me", "still", "--yes", "--json")
        guest = finish(start(*joining, home=tmp_path / "b"))
        assert "Host:       Ann#" in guest.stderr and "play money" in guest.stderr
        assert last_json(guest) == {**last_json(finish(host)), "me": "b"}
        assert last_json(guest)["payouts"] == [200, 0]


def test_two_strangers_are_matched_and_one_plays_the_lobbys_bot(url, tmp_path):
    players = [start("play", *TERMS, "--hub", url, home=tmp_path / each) for each in "ab"]
    assert {last_json(finish(each))["me"] for each in players} == {"a", "b"}
    report = result("play", *TERMS, "--hub", url, "--vs", "still", "--stake", 50, home=tmp_path)
    assert report["payouts"] == [100, 0]


@pytest.mark.parametrize("killed", ["host", "guest"])
def test_a_killed_player_resumes_through_the_hub(url, tmp_path, killed):
    """The one who is killed is a person at a page, so the match waits for them."""
    who = {
        each: ("--ui", "web") if each == killed else ("--me", "still") for each in ("host", "guest")
    }
    hosting = (
        "host",
        "duel",
        "--term",
        "first=a",
        "--term",
        "health=5",
        "--hub",
        url,
        "--json",
        *who["host"],
    )
    with ending(start(*hosting, home=tmp_path / "host")) as host:
        joining = ("join", host.stdout.readline(), "--yes", "--json", *who["guest"])
        with ending(start(*joining, home=tmp_path / "guest")) as guest:
            victim, other = (host, guest) if killed == "host" else (guest, host)
            assert any("The channel is funded" in line for line in victim.stderr)
            time.sleep(0.3)
            victim.kill()
            victim.wait()
            report = result("resume", "--me", "still", home=tmp_path / killed)
            assert (report["payouts"], report["ended"]) == ([200, 0], "cooperative")
            assert json.loads(finish(other).stdout.splitlines()[-1])["payouts"] == [200, 0]


def test_mistakes_are_explained(url, tmp_path):
    assert "no offer has this code" in refusal("join", "a" * 16, "--hub", url, "--yes")
    assert "--listed needs --hub" in refusal("host", "duel", "--listed")
    assert "cannot listen" in refusal("hub", "--port", url.rpartition(":")[2], home=tmp_path)
