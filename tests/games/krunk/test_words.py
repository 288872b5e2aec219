import pytest

from channelkit import IllegalMove, UsageError
from channelkit_games.krunk import Krunk, add_list
from channelkit_games.krunk.rules import Terms
from channelkit_games.krunk.words import BUNDLED, BUNDLED_ROOT, find_list
from tests.cli.running import finish, last_json, result, run, start
from tests.hidden.table import Table


@pytest.fixture
def saved(tmp_path, own_home):
    def save(data):
        (tmp_path / "list.txt").write_bytes(data)
        return tmp_path / "list.txt"

    return save


def test_the_bundled_list_has_its_root_and_its_notices():
    assert len(find_list(BUNDLED_ROOT).words) == 5_062
    assert "Kevin Atkinson" in BUNDLED.with_suffix(".NOTICE").read_text()


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbfabbey\r\ncrane\r\nxyzzy",
        b"XYZZY\n\n  Abbey \t\ncrane\nCRANE\n\n",
        b"abbey\rcrane\rxyzzy\r",
        b'"abbey",\n"crane";\xc2\xa0xyzzy\n',
    ],
)
def test_a_list_as_people_save_it_has_the_same_root(saved, data):
    assert add_list(saved(data)) == add_list(saved(b"abbey\ncrane\nxyzzy\n"))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"abbey\nfour\n", "line 2: 'four' is not five letters"),
        ("caf\u00e9s".encode(), "line 1"),
        ("abbey".encode("utf-16"), "save it as UTF-8"),
        (b"\n", "has 0 words"),
    ],
)
def test_a_faulty_list_names_its_fault(saved, data, message):
    with pytest.raises(UsageError, match=message):
        add_list(saved(data))


@pytest.mark.parametrize("name", ["none.txt", "\0", "~nosuchuser/list.txt"])
def test_a_missing_file_is_named(name):
    with pytest.raises(UsageError, match="cannot read the word list"):
        add_list(name)


def test_a_list_of_ones_own_is_played_after_its_file_is_gone(saved):
    file = saved(b"abbey\nxyzzy\n")
    root = Krunk.read_term("words", str(file))
    file.unlink()
    table = Table(Krunk, words=root).choose("xyzzy")
    with pytest.raises(IllegalMove, match="not in the list"):
        table.choose("crane")
    assert table.choose("xyzzy").share_a == 0


def test_a_player_without_the_list_is_told_how_to_add_it(saved, own_home):
    file = saved(b"abbey\nxyzzy\n")
    terms = Terms(add_list(file))
    [copy] = (own_home / "krunk").iterdir()
    copy.write_text("abbey\n")
    with pytest.raises(UsageError, match="channelkit krunk add FILE"):
        Krunk.group(terms, 100)
    assert terms.words.hex() in run("krunk", "add", file).stdout
    assert len(Krunk.group(terms, 100)) == 2


def test_a_guest_adds_the_hosts_list_and_joins(saved, tmp_path):
    file, guest = saved(b"Tiger\r\nzebra\r\n"), tmp_path / "guest"
    with start("host", "krunk", "--term", f"words={file}", "--json") as host:
        try:
            invitation = host.stdout.readline()
            run("krunk", "add", file, home=guest)
            theirs = result("join", invitation, "--yes", home=guest)
            assert last_json(finish(host)) == theirs | {"me": "a"}
        finally:
            host.kill()
    # With two words, each guesser is right within two guesses, and takes the other's stake.
    assert (theirs["payouts"], theirs["ended"]) == ([100, 100], "cooperative")
