"""Channels, ledgers, wallets and transcripts of every release can still be used to their end."""

import json
import subprocess
import sys
from pathlib import Path

import anyio
import pytest

from channelkit import Ending, Replay, open_client
from channelkit.runtime.pair import skip_waits
from channelkit.transport import restore_transport

ROOT = Path(__file__).parents[2]
UPGRADED = "tests.stored.upgraded"
SANDBOX = {"path": "ledger.sqlite", "sandbox": True}


def command(program, *words):
    line = [sys.executable, "-m", program, *map(str, words), "--json"]
    done = subprocess.run(line, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


async def balances(client, *names):
    return [await (await client.backend.account(name)).balance() for name in names]


@pytest.mark.anyio
@pytest.mark.parametrize("program", ["channelkit", UPGRADED])
async def test_a_game_is_resumed_to_its_payout(restore, program):
    restore("mid_game")
    result = command(program, "resume")
    assert (result["payouts"], result["moves"], result["ended"]) == ([200, 0], 11, "cooperative")
    async with open_client() as client:
        assert await balances(client, "default", "bot") == [200, 0]
        channel = await client.resume(client.store.load(1))
        assert Replay(channel.transcript()).settlement.payouts == (200, 0)


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("seat", "later", "payouts"),
    [(0, 1, (200, 0)), (0, 10**8, (200, 0)), (1, 10**8, (0, 200))],
    ids=["answered in time", "answered late", "never answered"],
)
async def test_whoever_comes_back_to_a_dispute_is_paid(restore, seat, later, payouts):
    restore("mid_dispute", later)
    async with open_client(settings=SANDBOX) as client:
        [stored] = [each for each in client.unfinished() if each.record.me == seat]
        channel = await client.resume(stored)
        channel.matches[0].set_bot("still")
        client.tasks.start_soon(skip_waits, [channel])
        with anyio.fail_after(60):
            settlement = await channel.settled()
        assert (settlement.payouts, settlement.ended) == (payouts, Ending.TIMEOUT)
        assert await balances(client, "default", "guest") == list(payouts)


@pytest.mark.anyio
async def test_the_guest_still_holds_the_hosts_invitation(restore):
    restore("mid_dispute")
    async with open_client() as client:
        routes = {each.record.me: each.setting.route for each in client.unfinished()}
        async with (
            restore_transport({**routes[0], "port": 0}, client.backend) as host,
            restore_transport(routes[1], client.backend) as guest,
        ):
            assert guest.invitation.model_copy(update={"port": host.invitation.port}) == (
                host.invitation
            )
            assert guest.route["secret"] == host.route["guest"]


@pytest.mark.parametrize(
    ("ended", "program"), [("cooperative", "channelkit"), ("onchain", UPGRADED)]
)
def test_a_transcript_verifies(release, ended, program):
    result = command(program, "replay", release / "transcripts" / f"{ended}.jsonl")
    assert result["verified"]
    assert (result["payouts"], result["moves"], result["ended"]) == ([200, 0], 11, ended)


def test_no_fixture_names_a_folder_of_the_machine_that_made_it(release):
    files = [path for path in release.rglob("*") if path.is_file()]
    assert files
    for path in files:
        assert not any(f"/{top}/".encode() in path.read_bytes() for top in ("tmp", "home", "var"))
