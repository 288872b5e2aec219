"""A configured network: what is checked before money moves, and how the chain is followed."""

import json
from pathlib import Path

import pytest
from starknet_py.net.client_models import SentTransactionResponse

from channelkit.backend import ChainView, Phase
from channelkit.backend import submissions as ask
from channelkit.errors import BackendError, Rejected, UsageError
from channelkit.testing.conformance.chain import DEPOSITS, A, B, Chain
from channelkit.testing.conformance.tally import add
from channelkit_backends.starknet import StarknetBackend, calldata, node
from channelkit_backends.starknet.classes import compile_contract, shipped
from channelkit_backends.starknet.settings import STRK

pytestmark = [pytest.mark.toolchain, pytest.mark.anyio]


@pytest.fixture
def connect(backend, tmp_path):
    def connect(**settings):
        return StarknetBackend.open({"url": backend.connection.node.url, **settings}, tmp_path)

    return connect


def test_the_shipped_class_is_what_the_source_compiles_to():
    source = Path(__file__).parents[2] / "contracts" / "starknet"
    matches = compile_contract(source) == shipped()
    assert matches, "run: python scripts/cairo_toolchain.py --compile"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"chain_id": "SN_MAIN"}, "is on SN_SEPOLIA, not SN_MAIN"),
        ({"contract": "0x123"}, "no contract at 0x123"),
        ({"contract": hex(STRK)}, "not this version of channelkit's.*release that opened"),
        ({"token": "0x123"}, "no token at 0x123"),
    ],
)
async def test_the_wrong_network_is_refused(connect, settings, message):
    with pytest.raises(BackendError, match=message):
        async with connect(**settings):
            pass


async def test_stored_settings_find_the_chain_again_and_hold_no_key(backend, connect, tmp_path):
    wallet = (await backend.account("owner")).wallet
    secret = hex(wallet._key._key.secret_multiplier)
    (tmp_path / "key").write_text(f"\ufeff {secret.upper()}\r\n", encoding="utf-8")
    accounts = {"default": {"address": hex(wallet.address), "key_file": "key"}}
    async with connect(accounts=accounts, token=" strk") as first:
        stored = json.dumps(first.settings)
    assert secret[2:] not in stored.lower()
    async with StarknetBackend.open(json.loads(stored), tmp_path) as second:
        account = await second.account("default")
        assert (second.domain, account.wallet.address) == (first.domain, wallet.address)
        assert second.sandbox is None
        # The deposit and the fees are both in STRK here, and a real account gets no free money.
        has = await account.balance()
        await account.check_funds(has - 5, 5)
        with pytest.raises(BackendError, match="is 1 milli-STRK short"):
            await account.check_funds(has - 5, 6)


async def test_an_unusable_account_is_refused(backend, connect, tmp_path):
    (tmp_path / "key").write_text("0x1234")
    (tmp_path / "junk").write_text("hunter2")
    deployed = hex((await backend.account("owner")).wallet.address)
    accounts = {
        "undeployed": {"address": "0x99", "key_file": "key"},
        "stranger": {"address": deployed, "key_file": "key"},
        "junk": {"address": deployed, "key_file": "junk"},
        "lost": {"address": deployed, "key_file": "nowhere"},
    }
    async with connect(accounts=accounts) as opened:
        for name, error, message in [
            ("undeployed", BackendError, "is not deployed"),
            ("stranger", BackendError, "does not accept the key"),
            ("junk", UsageError, "must hold one Starknet private key"),
            ("lost", UsageError, "cannot read the key file"),
        ]:
            with pytest.raises(error, match=message) as raised:
                await opened.account(name)
            assert "hunter2" not in str(raised.value)


async def test_a_real_network_has_no_play_money_and_no_instant_finality(
    backend, connect, monkeypatch
):
    """Devnet passes for one once its own methods are hidden."""
    channel = await (await Chain.on(backend)).live()
    request = node.Node.request

    async def without_devnet(self, method, **params):
        return await request(self, method.replace("devnet_", "hidden_"), **params)

    monkeypatch.setattr(node.Node, "request", without_devnet)
    async with connect() as real:
        assert real.unit == "milli-STRK"
        with pytest.raises(UsageError, match=r"add \[starknet.accounts.bot\]"):
            await real.account("bot")
    async with connect(token="ETH") as real:
        seen = await real.observe(channel.terms)
        assert (seen.latest.phase, seen.final.phase) == (Phase.LIVE, Phase.FUNDING)
    with pytest.raises(UsageError, match="needs a devnet"):
        async with connect(sandbox=True):
            pass


async def test_a_newcomer_reads_the_same_channel_page_by_page(backend, connect, monkeypatch):
    chain = await Chain.on(backend)
    channel = await chain.live()
    await channel.settle(chain.game())
    for _ in range(3):
        await channel.play(add(1))
    monkeypatch.setattr(node, "_EVENTS_PER_PAGE", 2)
    async with connect() as newcomer:
        assert (await newcomer.observe(channel.terms)).final == channel.view


async def test_finality_waits_for_confirmations_and_a_deeper_reorganisation_is_survived(
    backend, connect
):
    chain = await Chain.on(backend)
    channel = await chain.agree()
    async with connect(confirmations=3) as watcher:
        checkpoint = await backend.sandbox.checkpoint()
        channel.needs_finality = False
        await channel.fund()
        seen = await watcher.observe(channel.terms)
        assert (seen.latest.phase, seen.final.phase) == (Phase.LIVE, Phase.FUNDING)
        await channel.accepts(A, ask.Open(0, channel.signed(B, channel.state(1))))
        for _ in range(3):
            await backend.sandbox.skip(1)
        assert (await watcher.observe(channel.terms)).final.opener == A

        await backend.sandbox.reorganise(checkpoint)
        channel.view = ChainView()
        await channel.fund()
        await channel.accepts(B, ask.Open(0, channel.signed(A, channel.state(2))))
        seen = await watcher.observe(channel.terms)
        assert seen.latest == channel.view
        assert seen.final.phase is Phase.FUNDING


async def test_a_first_attempt_queues_and_a_later_one_outbids(backend, monkeypatch):
    """Devnet has no mempool, so this stands in for one that holds two of our transactions."""
    chain = await Chain.on(backend)
    channel, client = await chain.live(), backend.connection.node.client
    nonce = await client.get_contract_nonce(chain.payers[A].wallet.address)
    accepted = []

    async def mempool(transaction):
        if transaction.nonce < nonce + 2 and not transaction.tip:
            raise node.ClientError("Replacement transaction is underpriced", 64)
        accepted.append(transaction)
        return SentTransactionResponse(transaction_hash=1)

    monkeypatch.setattr(client, "send_transaction", mempool)
    for attempt in range(3):
        await chain.payers[A].submit(channel.submitter(A), channel.close(B, DEPOSITS), attempt)
    assert [each.nonce - nonce for each in accepted] == [2, 0, 0]
    _, second, third = accepted
    assert third.tip > 1.1 * second.tip
    prices = [each.resource_bounds.l2_gas.max_price_per_unit for each in (second, third)]
    assert prices[1] > 1.1 * prices[0]


async def test_the_contract_ties_terms_to_their_id(backend):
    chain = await Chain.on(backend)
    channel, wallet = await chain.agree(), chain.payers[A].wallet
    terms = calldata.of_terms(channel.terms)

    async def fund_with_each_field_changed(seat, reason):
        for at in range(2, len(terms)):
            changed = [*terms[:at], terms[at] ^ 1, *terms[at + 1 :]]
            with pytest.raises(Rejected, match=reason):
                await wallet.send([backend.connection.call("fund", *changed, seat)])

    await fund_with_each_field_changed(A, "the id does not fit the terms")
    await channel.accepts(A, await channel.funding())
    await fund_with_each_field_changed(B, "no such channel")
