"""`resume` and `watch` after real processes have died at awkward moments."""

import signal

import anyio
import pytest

from channelkit import Options, open_client
from channelkit.runtime.plan import Plan
from channelkit.runtime.store import read_channels
from channelkit.transport import TcpGuest, TcpHost
from tests.cli.running import (
    STILL,
    finish,
    host,
    join,
    refusal,
    result,
    run,
    start,
    wait_for_move,
)

LONG = ("--term", "health=60000", "--term", "rounds=99999")


async def leave_a_rematch_unplayed(homes, record):
    """The first match has settled without being reported, and the second is only funded."""
    async with open_client(home=homes[0]) as near, TcpHost.open(near.backend) as listening:
        dialling = TcpGuest(listening.invitation)
        deal = near.deal("duel", stake=100, terms={"health": 2, "first": "a"})
        ours = Plan.of(deal, "duel", proposer=True, bot="still", record=str(record))
        theirs = Plan.of(deal, "duel", proposer=False, bot="still")

        async def agree(offer):
            return True

        async def guest(far, play):
            channel = await far.join(dialling, approve=agree, account="guest", notes=theirs.notes)
            if play:
                await theirs.start(far, channel, deal).settled()

        async with open_client(home=homes[1], settings={"remote": dialling.route}) as far:
            for play in (True, False):
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(guest, far, play)
                    how = {"options": Options(record=True), "notes": ours.notes}
                    channel = await near.host(listening, deal=deal, **how)
                    if play:
                        await ours.start(near, channel, deal).settled()


def test_a_rematch_keeps_the_link_and_its_own_transcript(processes, homes, tmp_path):
    anyio.run(leave_a_rematch_unplayed, homes, tmp_path / "match.jsonl")
    processes += [start("resume", "--json", home=each) for each in homes]
    for done in [finish(each, timeout=25) for each in processes]:
        assert done.stdout.count('"ended": "cooperative"') == 2, done.stderr
    first, second = (tmp_path / name for name in ("match.jsonl", "match-2.jsonl"))
    assert first.read_bytes() != second.read_bytes()
    assert result("replay", second)["moves"] == 5


def test_ctrl_c_leaves_a_transcript_and_says_what_to_do(processes, home, tmp_path):
    record = tmp_path / "match.jsonl"
    processes.append(start("play", "duel", "--me", "still", *LONG, "--record", record))
    wait_for_move(home, 5)
    processes[0].send_signal(signal.SIGINT)
    assert "channelkit resume" in finish(processes[0]).stderr
    assert result("replay", record)["verified"]


def test_a_guest_can_give_up_on_a_host_that_never_comes_back(processes, homes):
    _, invitation = host(processes, homes[0], *LONG)
    join(processes, homes[1], invitation, "--yes")
    wait_for_move(homes[1], 1)
    for process in processes:
        process.kill()
        process.wait()
    channel = read_channels(homes[1])[0][0].record.terms.id.hex()
    assert "unknown channel" in refusal("resume", "--abandon", channel, home=homes[0])
    assert run("resume", "--abandon", channel.upper(), home=homes[1]).returncode == 0
    assert "nothing to resume" in run("resume", home=homes[1]).stdout


def killed_midway(processes, home, config):
    (home / "config.toml").write_text(config)
    processes.append(
        start("play", "duel", *STILL, "--term", "health=3000", "--term", "rounds=9999")
    )
    wait_for_move(home, 5)
    processes[0].kill()
    processes[0].wait()


def test_a_channel_follows_its_chain_to_the_place_in_the_configuration(processes, home):
    (home / "old").mkdir(parents=True)
    killed_midway(processes, home, '[local]\npath = "old/ledger.sqlite"')
    (home / "old").rename(home / "new")
    (home / "config.toml").write_text('[local]\npath = "new/ledger.sqlite"')
    assert result("resume")["payouts"] == [200, 0]


@pytest.mark.parametrize("later", ['[local]\npath = "another.sqlite"', "[local"])
def test_a_configuration_that_does_not_serve_a_channel_is_passed_over(later, processes, home):
    home.mkdir(exist_ok=True)
    killed_midway(processes, home, '[local]\npath = "first.sqlite"')
    (home / "config.toml").write_text(later)
    assert result("resume")["payouts"] == [200, 0]


def test_a_chain_that_is_gone_is_reported_once(processes, home):
    home.mkdir(exist_ok=True)
    killed_midway(processes, home, '[local]\npath = "first.sqlite"')
    for file in home.glob("first.sqlite*"):
        file.unlink()
    said = refusal("resume")
    assert said.count("another chain") == 1
    assert "config.toml may name another node" in said
