import json
import subprocess
import sys
from pathlib import Path

import pytest

from channelkit import RulesError, UsageError, load_game
from channelkit.kit import Fault, check, quotes

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_the_examples_pass(path):
    report = check(path, matches=30)
    report.raise_for_faults()
    assert report.hostile_moves > report.moves > report.matches == 30


@pytest.mark.parametrize("name", ["duel", "calpoker", "spacepoker", "krunk"])
def test_the_bundled_games_pass(name):
    check(name, terms={"rounds": 30} if name == "duel" else None, matches=20).raise_for_faults()


def test_battleship_passes():
    check("battleship", matches=1).raise_for_faults()


def variant(tmp_path, example, *changes):
    text = (EXAMPLES / f"{example}.py").read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    path = tmp_path / "variant.py"
    path.write_text(text)
    return path


SEAL = "Commit(self.hands.seal(choice))"
REVEAL = "self.hands.open(state.sealed)"
HOMEMADE = """
    def commit(self, choice, salt):
        from channelkit.hidden.sealed import digest_of, stamp_of
        self.secrets["hand"] = salt + bytes([choice])
        return digest_of(self.game, stamp_of(self.game, self.me), salt, choice)

    def reveal(self):
        return Opening(self.secrets["hand"][:16], Hand(self.secrets["hand"][16]))

    def choices("""
OWN_SEAL = ("\n    def choices(", HOMEMADE), (REVEAL, "self.reveal()")
BROKEN = {
    "a full board with no ending": ("tictactoe", [("= 9  #", "= 10  #")], Fault.DEAD_END, 9),
    "the last stone cannot be taken": (
        "draw_offer",
        [("stones <= state.stones", "stones < state.stones"), ("State(21,", "State(7,")],
        Fault.DEAD_END,
        2,
    ),
    "a Seat that reveals the wrong thing": (
        "roshambo",
        [(REVEAL, "Opening(bytes(16), Hand.ROCK)")],
        Fault.DEAD_END,
        2,
    ),
    "a refund for not revealing": (
        "roshambo",
        [("move.hand))", "move.hand), timeout_share=self.pot // 2)")],
        Fault.TIMEOUT_PAYS,
        3,
    ),
    "no salt": (
        "roshambo",
        [*OWN_SEAL, (SEAL, "Commit(self.commit(choice, bytes(16)))")],
        Fault.UNSALTED_SECRET,
        1,
    ),
    "a short salt": (
        "roshambo",
        [*OWN_SEAL, (SEAL, "Commit(self.commit(choice, self.entropy(2) * 8))")],
        Fault.UNSALTED_SECRET,
        1,
    ),
    "the salt beside the digest": (
        "roshambo",
        [
            *OWN_SEAL,
            ("digest: Bytes32", "digest: Bytes32\n    salt: Bytes32"),
            (SEAL, "Commit(self.commit(choice, salt := self.entropy(16)), salt * 2)"),
        ],
        Fault.VISIBLE_SECRET,
        1,
    ),
    "the hand beside the digest": (
        "roshambo",
        [("digest: Bytes32", "digest: Bytes32\n    hand: Hand"), (SEAL, SEAL[:-1] + ", choice)")],
        Fault.VISIBLE_SECRET,
        1,
    ),
    "a reveal that nobody checks": (
        "roshambo",
        [("opened(self, state.sealed, move)", "move.value")],
        Fault.UNBOUND_REVEAL,
        3,
    ),
    "a fixed prize": (
        "draw_offer",
        [("drawn(state)", "split(player, 150, state)"), ("drawn, ", "split, ")],
        Fault.POT,
        2,
    ),
    "a secret outside self.secrets": (
        "roshambo",
        [
            *OWN_SEAL,
            (SEAL, "Commit(self.commit(choice, self.entropy(16)))"),
            ('self.secrets["hand"]', "self.hand"),
        ],
        Fault.FORGETFUL_SEAT,
        2,
    ),
    "a global that changes": (
        "roshambo",
        [
            ("class State", "SHIFT = [0]\nclass State"),
            ("- state.answer)", "- state.answer + SHIFT[0])"),
            ("        return list(Hand)", "        SHIFT[0] = 1\n        return list(Hand)"),
        ],
        Fault.DISAGREEMENT,
        3,
    ),
    "a typo in the Seat": ("roshambo", [("list(Hand)", "list(Hands)")], Fault.CRASH, 0),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_fault_is_found_with_a_shortest_match(tmp_path, name):
    example, changes, fault, moves = BROKEN[name]
    report = check(variant(tmp_path, example, *changes), matches=40)
    assert [(each.fault, len(each.moves)) for each in report.findings] == [(fault, moves)]
    with pytest.raises(RulesError, match=fault.value):
        report.raise_for_faults()


def test_a_homemade_commitment_with_a_good_salt_passes(tmp_path):
    salted = SEAL, "Commit(self.commit(choice, self.entropy(16)))"
    check(variant(tmp_path, "roshambo", *OWN_SEAL, salted), matches=20).raise_for_faults()


def test_a_game_with_countless_moves_needs_a_seat(tmp_path):
    with pytest.raises(UsageError, match="write a Seat"):
        check(variant(tmp_path, "draw_offer", ("Range(1, 3)", "Range(1, 2**40)")))


def test_a_refused_stake_is_explained():
    with pytest.raises(UsageError, match="multiple of 100"):
        check("krunk", stake=150)


def test_a_whole_dispute_counts_every_game_of_the_group():
    [quote] = [quote for quote in quotes(load_game("krunk")) if quote.backend == "local"]
    assert quote.dispute > 2 * 11 * quote.move > 0


def test_the_command(tmp_path):
    def run(*arguments):
        command = [Path(sys.executable).with_name("channelkit"), "check", *arguments]
        return subprocess.run([*command, "--matches", "40"], capture_output=True, text=True)

    good = json.loads(run(EXAMPLES / "pig.py", "--term", "Goal = 8", "--json").stdout)
    assert good["passed"]
    assert {"local", "chia", "starknet", "sui"} <= {cost["backend"] for cost in good["costs"]}
    bad = run(variant(tmp_path, "tictactoe", ("= 9  #", "= 10  #")))
    assert bad.returncode == 1
    assert "a dead end" in bad.stdout
    assert '9. A {"cell"' in bad.stdout
