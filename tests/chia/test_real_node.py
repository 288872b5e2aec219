"""On chia-blockchain's simulated full node: real blocks, mempool and TLS, and a real wallet."""

import json
import os
import subprocess
import sys
import time
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import pytest
from chia_rs import SpendBundle
from chia_wallet_sdk import Address, Mnemonic
from msgspec import Struct
from msgspec.structs import replace
from platformdirs import user_cache_path

from channelkit import Options, open_pair
from channelkit.backend import GameSetup, GameState, Phase, Verdict
from channelkit.backend import submissions as ask
from channelkit.errors import BackendError
from channelkit.testing.conformance.chain import A, B, Chain
from channelkit.testing.conformance.tally import add
from channelkit_backends.chia import ChiaBackend, costs
from channelkit_backends.chia.rpc import open_rpc
from channelkit_backends.chia.translation import translate
from tests.chia.pinning import pins_are_paid_for
from tests.chia.programs import spinning

pytestmark = [pytest.mark.toolchain, pytest.mark.anyio]

START_SECONDS = 120
STALL_SECONDS = 180
NOWHERE = bytes(32)


class RealNode:
    """The simulated node is known to stall now and then, so it runs where it can be replaced."""

    def __init__(self, home):
        self.home = home
        self.process = None

    def start(self):
        plots = user_cache_path("channelkit") / "chia" / "test-plots"
        plots.mkdir(parents=True, exist_ok=True)
        report, log = self.home / "node.json", self.home / "node.log"
        report.unlink(missing_ok=True)
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [sys.executable, Path(__file__).with_name("real_node.py"), report],
                env={**os.environ, "CHIA_ROOT": str(plots.with_name("root")), "TMPDIR": self.home},
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
            )
        deadline = time.monotonic() + START_SECONDS
        while not report.exists():
            assert self.process.poll() is None, log.read_text()[-2_000:]
            if time.monotonic() > deadline:
                raise TimeoutError("the node did not start")
            time.sleep(0.1)
        self.settings = json.loads(report.read_text())
        accounts = {"default": {key: self.settings.pop(key) for key in ("wallet", "fingerprint")}}
        for name in ("bot", "payee-a", "payee-b"):
            (self.home / name).write_text(str(Mnemonic.generate(True)))
            accounts[name] = {"key_file": name}
        self.settings |= {"accounts": accounts, "confirmations": 1}

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None

    async def run(self, scenario):
        """A stall gets one more try, on a new node. A failure gets none."""
        try:
            await self._try(scenario)
        except TimeoutError:
            self.stop()
            await self._try(scenario)

    async def _try(self, scenario):
        if not self.process:
            self.start()
        with anyio.fail_after(STALL_SECONDS):
            async with self.chain() as chain:
                await scenario(chain)

    @asynccontextmanager
    async def chain(self):
        """Seat a pays from the real wallet, over its RPC, and seat b from a key file."""
        async with FarmedBackend.open_with_blocks(self.settings, self.home) as backend:
            payers = [await backend.account(name) for name in ("default", "bot")]
            payees = [await backend.account(f"payee-{seat}") for seat in "ab"]
            for payer in payers:
                await backend.farm(to=payer.payout)
            await backend.farm(2)
            await backend.let_wallet_catch_up()
            # The suite's helpers want a sandbox, but only to skip time, which these tests farm.
            backend.sandbox = True
            chain = Chain(backend, payers, payees)
            backend.sandbox, chain.move_timeout = None, backend.limits.move_timeout.least
            yield chain


class FarmedBackend(ChiaBackend):
    """Makes blocks when `head` is called, as the sandbox does."""

    poll_seconds = 0.05

    @classmethod
    @asynccontextmanager
    async def open_with_blocks(cls, settings, home):
        certificates = Path(settings["certificates"])
        wallet_url = settings["accounts"]["default"]["wallet"]
        async with (
            open_rpc("full_node", settings["node"], certificates) as node,
            open_rpc("wallet", wallet_url, certificates) as wallet,
        ):
            nowhere = Address(NOWHERE, "txch").encode()
            await node.call("farm_block", Struct, address=nowhere, guarantee_tx_block=True)
            async with cls.open(settings, home) as backend:
                backend.rpc, backend.wallet_rpc, backend.unconfirmed = node, wallet, False
                yield backend

    async def farm(self, count=1, to=NOWHERE):
        request = {"address": self.address(to), "blocks": count, "guarantee_tx_block": True}
        await self.rpc.call("farm_block", Struct, **request)

    async def let_wallet_catch_up(self):
        peak = await self.node.peak()
        while True:
            seen = await self.wallet_rpc.call("get_height_info", dict)
            synced = (await self.wallet_rpc.call("get_sync_status", dict))["synced"]
            if synced and seen["height"] >= peak.height:
                return
            await anyio.sleep(0.05)

    async def head(self):
        pending = (await self.rpc.call("get_all_mempool_tx_ids", dict))["tx_ids"]
        if pending or self.unconfirmed:
            self.unconfirmed = bool(pending)
            await self.farm()
            await self.let_wallet_catch_up()
        return await super().head()


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    node = RealNode(tmp_path_factory.mktemp("chia"))
    yield node
    node.stop()


@pytest.mark.parametrize(("cheat", "ended"), [(None, "cooperative"), ("stale", "onchain")])
async def test_a_match(node, cheat, ended, monkeypatch, tmp_path):
    async def scenario(chain):
        backend, options = chain.backend, (Options(), Options(cheat=cheat))
        async with open_pair(100, backend=backend, durable=False, options=options) as (a, b):
            terms = {"first": "a", "health": 2, "rounds": 10}
            match = await a.propose("duel", stake=100, terms=terms, bot="still")
            await (await b.next_proposal()).accept("still")
            await match.result()
            settlement = await a.close()
        assert (settlement.payouts, settlement.ended.value) == ((200, 0), ended)

    monkeypatch.setenv("CHANNELKIT_HOME", str(tmp_path))
    await node.run(scenario)


async def test_a_cooperative_close(node):
    async def scenario(chain):
        channel = await chain.live()
        await channel.refuses(
            "a close that only one player signed", A, channel.close(A, (1_700, 0))
        )
        assert (await channel.accepts(A, channel.close(B, (1_300, 400)))).phase is Phase.CLOSED
        await channel.expect_payouts((1_300, 400))

    await node.run(scenario)


async def test_a_stale_unroll_and_a_slash(node):
    async def scenario(chain):
        channel = await chain.live()
        games = chain.game(0), chain.game(1)
        await channel.accepts(A, ask.Open(0, channel.signed(B, channel.state(1, gain_a=500))))
        newest = channel.state(2, *games)
        await channel.refuses("the opener's answer", A, ask.Answer(0, channel.signed(B, newest)))
        await channel.accepts(B, ask.Answer(0, channel.signed(A, newest)))

        await channel.refuses("an illegal move", A, ask.Move(0, games[0], add(4)))
        await channel.play(add(1))
        honest = channel.record(games[1], add(1))
        await channel.accepts(B, channel.slash(honest))
        await channel.accepts(A, ask.Defend(honest))
        lie = replace(channel.record(games[0], add(3)), move=add(1))
        await channel.accepts(B, channel.slash(lie))
        await channel.refuses("a false defence", A, ask.Defend(lie))

        deadline = channel.referee(0).deadline
        await channel.refuses("an early timeout", B, ask.Timeout(0))
        while await chain.now() < deadline:
            assert (await channel.observe()).latest.games[0].verdict is None
            await chain.backend.farm()
        await channel.accepts(B, ask.Timeout(0))
        assert {game.verdict for game in channel.view.games} == {Verdict.SLASH}
        await channel.expect_payouts((880 + 100, 620 + 100))

    await node.run(scenario)


@pytest.mark.parametrize("seat", [A, B], ids=["wallet", "key file"])
async def test_a_higher_fee_replaces_a_pending_transaction(node, seat):
    async def scenario(chain):
        channel = await chain.live()
        close, fees = channel.close(1 - seat, (700, 1_000)), []
        coin = (await chain.backend._follower.latest(channel.terms)).coins[None].coin
        for attempt in (0, 1, 2, 3):
            await chain.payers[seat].submit(channel.submitter(seat), close, attempt)
            (pending,) = await chain.backend.node.pending(coin)
            fees.append(pending.fee)
        assert fees == sorted(set(fees))
        mempool = await chain.backend.rpc.call("get_all_mempool_items", dict)
        (item,) = mempool["mempool_items"].values()
        assert 20 <= item["fee"] / item["cost"] <= 24
        measured = costs.measure(SpendBundle.from_json_dict(item["spend_bundle"]))
        assert item["cost"] <= measured <= 1.01 * item["cost"]
        await channel.accepts(seat, close)
        await channel.expect_payouts((700, 1_000))

    await node.run(scenario)


async def test_a_spend_that_pins_ours_is_paid_for(node):
    await node.run(pins_are_paid_for)


async def test_a_long_loop_of_cheap_operators_enters_the_mempool(node):
    async def scenario(chain):
        program, channel = spinning(40), await chain.live()
        assert costs.ballast(translate(program))
        setup = GameSetup(0, chain.backend.commitment(program), (1, 1), chain.move_timeout, b"")
        game = GameState(setup, 0, A, 0, b"abc")
        await channel.settle(game)
        by = replace(channel.submitter(A), programs={setup.program: program})
        await channel.accepts(by, ask.Move(0, game, b""))
        assert channel.referee().game.state == b"aac"

    await node.run(scenario)


async def test_the_wrong_network_key_or_certificate_is_refused(node, tmp_path):
    async def scenario(_):
        account = {**node.settings["accounts"]["default"], "fingerprint": 7}
        for changes, message in (
            ({"network": "mainnet"}, "is on 'simulator', not 'mainnet'"),
            ({"accounts": {"default": account}}, "logged in to key .*, not 7"),
            ({"certificates": None}, "cannot reach .*CERTIFICATE_VERIFY_FAILED"),
        ):
            with pytest.raises(BackendError, match=message):
                async with ChiaBackend.open(node.settings | changes, tmp_path) as backend:
                    await (await backend.account("default")).check_funds(1, 0)

    await node.run(scenario)
