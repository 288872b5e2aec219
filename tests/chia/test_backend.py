"""Settings, wallets, fees and following coins, against the simulator's RPC."""

import socket
from contextlib import asynccontextmanager

import httpx
import pytest
from chia_wallet_sdk import Mnemonic
from msgspec.structs import replace

from channelkit.backend import Phase
from channelkit.backend import submissions as ask
from channelkit.errors import BackendError, UsageError
from channelkit.testing.conformance.chain import A, B, Chain
from channelkit.testing.conformance.tally import PROGRAM, add
from channelkit_backends.chia import ChiaBackend, addresses, costs
from channelkit_backends.chia.follower import Follower
from channelkit_backends.chia.node import Node
from channelkit_backends.chia.rpc import Rpc
from channelkit_backends.chia.sandbox import ChiaSandbox, open_simulator
from tests.chia.pinning import fees_while_trying, pin, pins_are_paid_for

pytestmark = pytest.mark.anyio

WORDS = "abandon " * 23 + "art"
XCH = 10**12
NAMES = ("default", "bot", "payee-a", "payee-b")


@asynccontextmanager
async def configured(home, **changes):
    """A backend that is told of the simulator as of any node, so that nothing mints for it."""
    async with open_simulator() as (simulator, url):
        for name in NAMES:
            if not (home / name).exists():
                (home / name).write_text(str(Mnemonic.generate(True)))
        accounts = {name: {"key_file": name} for name in NAMES}
        settings = {"network": "simulator0", "node": url, "accounts": accounts, "confirmations": 1}
        async with ChiaBackend.open(settings | changes, home) as backend:
            accounts = [await backend.account(name) for name in NAMES]
            backend.sandbox = ChiaSandbox(simulator, backend._follower)
            yield Chain(backend, accounts[:2], accounts[2:])


def give(chain, seat, *amounts):
    for amount in amounts:
        chain.sandbox.mint(chain.payers[seat].payout, amount)


async def coin_of(channel, game=None):
    return (await channel.chain.backend._follower.latest(channel.terms)).coins[game].coin


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"node": "https://localhost:1"}, "network: Field required"),
        ({"network": "mainnet", "node": "http://node.invalid"}, "use https"),
        ({"network": "mainnet", "node": "https://me:secret@localhost:1"}, "cannot hold a password"),
        ({"network": "x", "node": "https://localhost:1", "confirmations": 0}, "confirmations"),
        ({"network": "x", "node": "https://localhost:1", "accounts": {"a": {}}}, "either key_file"),
        ({"network": "x", "node": "https://localhost:1", "certificates": "ssl"}, "private_ca.crt"),
    ],
)
async def test_bad_settings(settings, message, tmp_path, monkeypatch):
    monkeypatch.delattr(Rpc, "call")  # none of these may get as far as a request
    with pytest.raises(UsageError, match=message) as caught:
        async with ChiaBackend.open(settings, tmp_path):
            pass
    assert "secret" not in str(caught.value)


async def test_a_channel_under_other_puzzles_says_what_to_do(tmp_path):
    async with configured(tmp_path) as chain:
        stored = chain.backend.settings
        async with ChiaBackend.open(stored, tmp_path) as again:
            assert again.domain.contract.hex() == stored["contract"]
        with pytest.raises(BackendError, match="settle their channels with the one that opened"):
            async with ChiaBackend.open(stored | {"contract": "00" * 32}, tmp_path):
                pass


async def test_an_unreachable_node(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings = {"network": "mainnet", "node": f"http://127.0.0.1:{deaf.getsockname()[1]}"}
        with pytest.raises(BackendError, match="cannot reach the Chia full node at http"):
            async with ChiaBackend.open(settings, tmp_path):
                pass


async def test_the_wrong_network(tmp_path):
    with pytest.raises(BackendError, match="is on 'simulator0', not 'testnet11'"):
        async with configured(tmp_path, network=" Testnet11"):
            pass


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (
            {"success": True, "blockchain_state": {"peak": None, "sync": {"synced": False}}},
            "synced",
        ),
        ({"success": True, "blockchain_state": {"peak": {"header_hash": "0xzz"}}}, "malformed"),
        ({"success": False, "error": "\x1b[2J"}, r"refused get_blockchain_state: '\\x1b"),
        ([], "malformed"),
    ],
)
async def test_a_node_that_is_of_no_use(reply, message):
    transport = httpx.MockTransport(lambda _: httpx.Response(200, json=reply))
    async with httpx.AsyncClient(transport=transport, base_url="http://node.invalid") as client:
        with pytest.raises(BackendError, match=message):
            await Node(Rpc(client, "the node")).peak()


async def test_a_dropped_connection_is_tried_again():
    drops = [httpx.RemoteProtocolError("Server disconnected")]

    def answer(_):
        if drops:
            raise drops.pop()
        return httpx.Response(200, json={"success": True, "estimates": [7_000_001]})

    transport = httpx.MockTransport(answer)
    async with httpx.AsyncClient(transport=transport, base_url="http://node.invalid") as client:
        assert await Node(Rpc(client, "the node")).fee_rate(120) == 8


@pytest.mark.toolchain
async def test_addresses_are_those_of_the_chia_wallet(tmp_path):
    from chia.util.bech32m import encode_puzzle_hash
    from chia.util.keychain import mnemonic_to_seed
    from chia.wallet.derive_keys import master_sk_to_wallet_sk_unhardened
    from chia.wallet.puzzles.p2_delegated_puzzle_or_hidden_puzzle import puzzle_hash_for_pk
    from chia_rs import AugSchemeMPL

    master = AugSchemeMPL.key_gen(mnemonic_to_seed(WORDS))
    first, last = (
        puzzle_hash_for_pk(master_sk_to_wallet_sk_unhardened(master, index).get_g1())
        for index in (0, 99)
    )
    (tmp_path / "default").write_text(WORDS)
    async with configured(tmp_path) as chain:
        assert chain.backend.address(chain.payers[A].payout) == encode_puzzle_hash(first, "txch")
        chain.sandbox.mint(last, 5)
        assert await chain.payers[A].balance() == 5


async def test_key_files(tmp_path):
    (tmp_path / "default").write_text(WORDS)
    (tmp_path / "bot").write_bytes(("\ufeff" + WORDS.upper().replace(" ", " \r\n")).encode())
    async with configured(tmp_path) as chain:
        assert chain.payers[A].payout == chain.payers[B].payout
        assert "abandon" not in str(chain.backend.settings)
        with pytest.raises(UsageError, match="choose from: bot, default"):
            await chain.backend.account("nobody")
    (tmp_path / "bot").write_text(WORDS.replace("art", "zoo"))
    with pytest.raises(UsageError, match="must hold the 24 words") as caught:
        async with configured(tmp_path):
            pass
    assert "abandon" not in str(caught.value)


async def test_a_payout_address_of_its_own(tmp_path):
    cold = addresses.encode(bytes(range(32)), "txch")

    def paying_to(address):
        accounts = {name: {"key_file": name} for name in NAMES}
        accounts["default"]["payout"] = address
        return configured(tmp_path, accounts=accounts)

    async with paying_to(f" {cold.upper()} ") as chain:
        assert chain.payers[A].payout == bytes(range(32))
    for wrong in (cold[:-1], addresses.encode(bytes(range(32)), "xch"), ""):
        with pytest.raises(UsageError, match="bad payout address"):
            async with paying_to(wrong):
                pass


async def test_a_channel_is_defended_while_its_wallet_is_closed(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        closed = {"wallet": f"http://127.0.0.1:{deaf.getsockname()[1]}", "fingerprint": 1}
        accounts = {name: {"key_file": name} for name in NAMES} | {"closed": closed}
        async with configured(tmp_path, accounts=accounts) as chain:
            give(chain, A, XCH)
            give(chain, B, XCH)
            channel = await chain.live()
            await channel.accepts(B, ask.Open(0, channel.signed(A, channel.state(1))))

            restarted = await chain.backend.account("closed")
            answer = ask.Answer(0, channel.signed(B, channel.state(2)))
            await restarted.submit(channel.submitter(A), answer, attempt=1)
            assert (await channel.observe()).latest.phase is Phase.SETTLED
            with pytest.raises(BackendError, match="cannot reach the Chia wallet"):
                await restarted.check_funds(1, 0)


async def test_too_few_coins(tmp_path):
    async with configured(tmp_path) as chain:
        give(chain, A, *[10] * 40)
        with pytest.raises(BackendError, match=r"txch1\w+ is 105 mojos short"):
            await chain.payers[A].check_funds(500, 5)
        with pytest.raises(BackendError, match="combine small coins"):
            await chain.payers[A].prepare(400)


async def test_a_deposit_from_many_coins_and_a_peer_who_names_too_few(tmp_path):
    async with configured(tmp_path) as chain:
        give(chain, A, *[XCH] * 5)
        give(chain, B, XCH, 2 * XCH)
        channel = await chain.agree((4 * XCH + 1, 2 * XCH))
        a, b = channel.terms.parties
        for parties, message in (
            ((replace(a, note=a.note[:64]), b), "coins hold 2,000,000,000,000 mojos"),
            ((replace(a, note=bytes(32)), b), "spent, or not on this chain"),
            ((replace(a, note=a.note + b.note), b), "named twice"),
            ((replace(a, note=a.note[:-1]), b), "malformed"),
            ((replace(a, payout=b.payout), b), "must differ"),
            ((replace(a, key=b"\xc0" + bytes(47)), b), "a key is malformed"),
        ):
            with pytest.raises(BackendError, match=message):
                await chain.payers[B].endorse(channel.with_terms(parties=parties).terms, B)
        await channel.fund()
        assert [await payer.balance() for payer in chain.payers] == [XCH - 1, XCH]


async def test_channels_that_open_at_once_use_different_coins(chain):
    channels = [await chain.agree() for _ in range(5)]
    for channel in channels:
        await chain.payers[A].submit(channel.submitter(A), await channel.funding())
    assert {(await channel.observe()).latest.phase for channel in channels} == {Phase.LIVE}


async def test_fees_rise_to_their_cap_and_replace_what_is_pending(tmp_path, monkeypatch):
    async with configured(tmp_path, max_fee_rate=30) as chain:
        give(chain, A, XCH, XCH + 1)
        give(chain, B, XCH)
        channel, push, pushed = await chain.agree(), chain.backend.node.push, []
        monkeypatch.setattr(chain.backend.node, "push", lambda it: pushed.append(it) or push(it))
        for submission in (await channel.funding(), channel.close(B, (1_700, 0))):
            coin, had, rates = await coin_of(channel), await chain.payers[A].balance(), []
            for attempt in (0, 1, 2, 3, 4, 1_000):
                await chain.payers[A].submit(channel.submitter(A), submission, attempt)
                (pending,) = await chain.backend.node.pending(coin)
                rates.append(pending.fee / costs.measure(pushed[-1]))
            for rate, wanted in zip(rates, (0, 5, 10, 20, 30, 30), strict=True):
                assert wanted <= rate <= 1.2 * wanted
            await channel.accepts(A, submission)
            deposit = 1_000 * isinstance(submission, ask.Fund)
            assert await chain.payers[A].balance() == had - pending.fee - deposit


async def test_a_spend_that_pins_ours_is_paid_for(chain):
    await pins_are_paid_for(chain)


async def test_a_timeout_against_us_is_never_paid_for(chain):
    channel, game = await chain.live(), chain.game()
    await channel.settle(game)
    await chain.skip_to(channel.referee().deadline)
    target = await pin(channel, ask.Timeout(0))
    assert await fees_while_trying(channel, target, ask.Move(0, game, add(1)), [3]) == [0]


async def test_a_pin_cannot_inflate_our_fee(chain, monkeypatch):
    """Whether it pays a great deal itself, or is far larger than our spend."""
    channel, node, pushed = await chain.live(), chain.backend.node, []
    games = chain.game(0), chain.game(1)
    await channel.settle(*games)
    await pin(channel, channel.slash(channel.record(games[0], add(1))), fee=XCH)
    large = replace(channel.record(games[1], add(1)), move=bytes(60_000))
    target = await pin(channel, channel.slash(large))

    await fees_while_trying(channel, target, ask.Move(0, games[1], add(1)), [9])
    (pending,) = await node.pending(target)
    assert 0 < pending.fee <= 100 * chain.backend.price(PROGRAM).move

    async def note(bundle):
        pushed.append(sum(c.amount for c in bundle.removals()))
        pushed[-1] -= sum(c.amount for c in bundle.additions())

    monkeypatch.setattr(node, "push", note)
    for submission in (ask.Move(0, games[0], add(1)), ask.Timeout(0)):
        await chain.payers[A].submit(channel.submitter(A), submission, 1)
    assert pushed[0] == XCH  # their own fee, and none of ours
    assert pushed[1] <= 5 * chain.backend.price(PROGRAM).move


async def test_more_games_than_coins_to_pay_fees_with(tmp_path):
    """Nothing waits for a coin, and change is split so that soon every game has one."""
    async with configured(tmp_path) as chain:
        give(chain, A, XCH)
        give(chain, B, XCH)
        channel, paying = await chain.live(), []
        await channel.settle(*(chain.game(number, (1, 1)) for number in range(6)))
        for _ in range(3):
            for each in channel.view.games:
                move = ask.Move(0, each.game, add(2))
                await chain.payers[A].submit(channel.submitter(A), move, attempt=1)
            coins = [await coin_of(channel, number) for number in range(6)]
            paying.append(sum([(await chain.backend.node.pending(c))[0].fee > 0 for c in coins]))
            channel.view = (await channel.observe()).latest
        assert paying == [2, 4, 6]
        assert {each.game.moves for each in channel.view.games} == {3}


async def test_history_is_read_once_and_can_be_read_again(chain, monkeypatch):
    channel, node = await chain.live(), chain.backend.node
    await channel.settle(chain.game(0, target=99), chain.game(1))
    for number in (0, 1, 0, 1, *[0] * 20):
        await channel.play(add(1), number)
    fresh = Follower(node, chain.backend.domain, confirmations=1)
    assert await fresh.observe(channel.terms) == await channel.observe()

    calls, call = [], node._call
    monkeypatch.setattr(node, "_call", lambda *a, **k: calls.append(a[0]) or call(*a, **k))
    await fresh.observe(channel.terms)
    await chain.sandbox.skip(60)
    await fresh.observe(channel.terms)
    assert len(calls) == 1 + 3


async def test_a_reorganisation_in_the_middle_of_reading(chain, monkeypatch):
    channel, node = await chain.live(), chain.backend.node
    live, checkpoint = channel.view, await chain.sandbox.checkpoint()
    await chain.payers[A].submit(channel.submitter(A), channel.close(B, (1_700, 0)))
    await chain.sandbox.skip(60)
    records, solution = node.records, node.solution

    async def reorganise_after(coin_ids):
        """The spend is read from the old chain, and its block's hash from the new."""
        found = await records(coin_ids)
        answer = await solution(found[0])
        await chain.sandbox.reorganise(checkpoint)
        monkeypatch.setattr(node, "records", records)

        async def old_solution(_):
            return answer

        monkeypatch.setattr(node, "solution", old_solution)
        return found

    monkeypatch.setattr(node, "records", reorganise_after)
    assert (await chain.backend.observe(channel.terms)).latest == live
