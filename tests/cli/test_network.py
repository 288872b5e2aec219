import os
import pty
import random
import time

import pytest

from tests.cli.running import (
    finish,
    host,
    join,
    last_json,
    moves_made,
    refusal,
    result,
    start,
    wait_for_move,
)


@pytest.mark.parametrize("one_home", [False, True])
def test_two_processes_play(processes, homes, one_home):
    hosting, invitation = host(processes, homes[0], "--seat", "b")
    assert invitation.startswith("127.0.0.1:")
    guest = finish(join(processes, homes[not one_home], f" {invitation.upper()} ", "--yes"))
    assert "play money" in guest.stderr
    assert "Worst case" in guest.stderr
    results = last_json(finish(hosting)), last_json(guest)
    assert [each.pop("me") for each in results] == ["b", "a"]
    assert results[0] == results[1]
    assert (results[0]["payouts"], results[0]["moves"]) == ([200, 0], 201)


def test_a_guest_who_says_no_stakes_nothing(processes, homes):
    hosting, invitation = host(processes, homes[0])
    assert "--yes" in refusal("join", invitation, home=homes[1])
    keyboard, terminal = pty.openpty()
    guest = join(processes, homes[1], invitation, stdin=terminal)
    os.write(keyboard, b"n\n")
    assert "Stakes:" in finish(guest).stderr
    assert "refused" in finish(hosting).stderr
    assert result("status", home=homes[0]) == result("status", home=homes[1]) == []
    os.close(keyboard)
    os.close(terminal)


def test_a_bad_invitation_says_which(processes, homes, tmp_path):
    _, invitation = host(processes, homes[0], "--term", "health=60000", "--term", "rounds=99999")
    assert "mistyped" in refusal("join", invitation[:-1], "--yes", home=homes[1])
    join(processes, homes[1], invitation, "--yes")
    wait_for_move(homes[0], 1)
    assert "has been used" in refusal("join", invitation, "--yes", home=tmp_path / "third")
    assert "another process" in refusal("resume", home=homes[0])


def test_a_match_survives_fifty_kills(processes, homes):
    health, chance = 3_000, random.Random(4)
    terms = ("--term", f"health={health}", "--term", "rounds=99999")
    hosting, invitation = host(processes, homes[0], *terms)
    players = [hosting, join(processes, homes[1], invitation, "--yes")]
    for _ in range(50):
        # Some die in mid-move, and some while they are still starting up or reconnecting.
        made = moves_made(homes[0])
        hasty = made and chance.random() < 0.3
        goal, start_time = made + chance.randint(1, 20), time.monotonic()
        patience = chance.uniform(0, 0.5) if hasty else 100
        while moves_made(homes[0]) < goal and time.monotonic() < start_time + patience:
            for player in players:
                assert player.poll() is None, player.communicate()
            time.sleep(0.005)
        assert hasty or moves_made(homes[0]) >= goal
        victim = chance.randrange(2)
        players[victim].kill()
        players[victim].communicate()
        players[victim] = start("resume", "--json", home=homes[victim])
        processes.append(players[victim])
    for player in players:
        played = last_json(finish(player, timeout=300))
        assert (played["payouts"], played["moves"]) == ([200, 0], 2 * health + 1)
        assert played["ended"] == "cooperative"
