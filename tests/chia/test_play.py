"""`channelkit play` ends the same on Chia as on the embedded ledger."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from channelkit.play.cheater import cheat_kinds
from channelkit_games.duel import Duel

COMMAND = Path(sys.executable).with_name("channelkit")
FIELDS = ("winner", "stakes", "payouts", "moves", "ended", "state")
SHORT = ("--term", "health=5")


def play(home, *arguments):
    done = subprocess.run(
        [COMMAND, "play", *arguments, "--json"],
        env={**os.environ, "CHANNELKIT_HOME": str(home)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def duel(backend, home, *flags):
    bots = ("--me", "still", "--vs", "still")
    result = play(home, "duel", "--backend", backend, "--term", "first=a", *bots, *flags)
    assert result["backend"] == backend
    return {field: result[field] for field in FIELDS}


@pytest.mark.parametrize(
    "flags",
    [(), ("--on-chain", *SHORT), *(("--cheat", kind, *SHORT) for kind in cheat_kinds(Duel))],
    ids=lambda flags: " ".join(flags[:2]) or "honest",
)
def test_parity_with_local(flags, tmp_path):
    on_chia = duel("chia", tmp_path, *flags)
    assert on_chia == duel("local", tmp_path, *flags)
    assert on_chia["payouts"] == [200, 0]


def test_the_referee_checks_proofs(tmp_path):
    """Both board proofs and some shot proofs pass on chain, until the cheat has none to give."""
    flags = ("--me", "random", "--seed", "1", "--on-chain", "--cheat", "false-miss")
    result = play(tmp_path, "battleship", "--backend", "chia", *flags)
    assert result["payouts"] == [200, 0]
    assert result["transactions"] > result["moves"] >= 2
