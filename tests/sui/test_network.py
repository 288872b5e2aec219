"""The pysui path, against the loopback node."""

import json
from contextlib import asynccontextmanager

import anyio
import pytest
import sui_sandbox
from grpclib import GRPCError, Status
from msgspec.structs import replace
from pysui.sui.sui_bcs.bcs import TransactionData

from channelkit.backend import Phase
from channelkit.backend import submissions as ask
from channelkit.errors import BackendError, Rejected
from channelkit.testing.conformance.chain import A, B, Chain
from channelkit.testing.conformance.tally import add
from channelkit_backends.sui import SuiBackend
from channelkit_backends.sui.actions import make_call
from tests.sui.conftest import ONE_SUI, TOKEN
from tests.sui.matches import play

pytestmark = pytest.mark.anyio
FUND = ask.Fund((b"", b""))


class Clock:
    def __init__(self, node):
        self.node = node

    async def skip(self, seconds):
        self.node.skipped += seconds


@asynccontextmanager
async def open_chain(node, settings, home):
    async with SuiBackend.open(settings, home) as backend:
        assert backend.sandbox is None
        backend.sandbox = Clock(node)
        yield await Chain.on(backend)


@pytest.fixture
async def chain(node, settings, tmp_path):
    async with open_chain(node, settings, tmp_path) as chain:
        yield chain


def raising(status):
    def fail():
        raise GRPCError(status, "as the test asked")

    return fail


def gas_of(transaction):
    return TransactionData.deserialize(transaction).value.GasData


def coins_of(node, owner):
    return [each for each, (_, holder) in node.objects.items() if holder == owner]


def hold_only(node, account, *values):
    for each in coins_of(node, account.payout):
        del node.objects[each]
    for value in values:
        node.mint(account.payout, value)


async def test_a_cooperative_channel_takes_three_transactions(node, chain):
    node.sent.clear()
    channel = await chain.live()
    await channel.accepts(A, channel.close(B, (1_500, 200)))
    await channel.expect_payouts((1_500, 200))
    assert len(node.sent) == channel.view.transactions == 3


async def test_every_kind_of_transaction_runs_and_sui_can_decode_it(node, chain):
    channel = await chain.live()
    await channel.accepts(A, ask.Open(0, replace(channel.signed(B, channel.state(0)), seal=None)))
    await channel.accepts(B, channel.resume(A, channel.state(5)))
    await channel.settle(*(chain.game(number) for number in range(3)))
    await channel.play(add(3))
    record = channel.record(chain.game(1), add(1))
    await channel.accepts(B, channel.slash(record, epoch=1))
    await channel.accepts(A, ask.Defend(record))
    await chain.skip_to(channel.referee(0).deadline)
    for number in (0, 2):
        await channel.accepts(A, ask.Timeout(number))
    await channel.expect_payouts((820 + 90 + 100 + 10, 580 + 10 + 90))

    unfunded = await chain.agree((0, 5))
    await unfunded.accepts(A, FUND)
    await chain.skip_to(unfunded.terms.funding_deadline)
    await unfunded.accepts(B, ask.Refund())

    decoded = json.dumps([sui_sandbox.deserialize_transaction(each) for each in node.sent])
    for function in ("create", "open_first", "register_program", "play", "defend", "refund"):
        assert f'"{function}"' in decoded


async def test_deposits_built_at_the_same_moment_both_succeed(node, chain):
    channel = await chain.agree()
    async with anyio.create_task_group() as tasks:
        for seat in (A, B):
            tasks.start_soon(chain.payers[seat].submit, channel.submitter(seat), FUND)
    assert (await channel.observe()).final.phase is Phase.LIVE
    assert all(effects.status.success for effects in node.executed.values())


async def test_a_refusal_names_its_reason_and_costs_nothing(node, chain):
    channel = await chain.live()
    node.sent.clear()
    with pytest.raises(Rejected, match="there is no dispute"):
        await chain.payers[A].submit(channel.submitter(A), ask.Finalize())
    assert node.sent == []


async def test_a_transaction_that_fails_after_simulating_well_is_a_refusal(node, chain):
    channel = await chain.agree()
    node.before["ExecuteTransaction"] = lambda: setattr(node, "skipped", 10**6)
    with pytest.raises(Rejected, match="too late to fund"):
        await chain.payers[A].submit(channel.submitter(A), FUND)


async def test_the_price_rises_with_each_attempt_up_to_a_cap(node, chain):
    node.sent.clear()
    for attempt in (0, 1, 2, 50):
        channel = await chain.agree()
        await chain.payers[A].submit(channel.submitter(A), FUND, attempt)
    assert [gas_of(each).Price for each in node.sent] == [1_000, 1_500, 2_000, 5_000]


async def test_a_crowd_at_a_shared_object_is_outbid_up_to_a_cap(node, chain):
    node.sent.clear()
    for node.suggested_price, attempt in ((8_000, 0), (8_000, 1), (10**9, 0)):
        channel = await chain.agree()
        await chain.payers[A].submit(channel.submitter(A), FUND, attempt)
    assert [gas_of(each).Price for each in node.sent] == [8_000, 12_000, 100_000]


async def test_the_price_does_not_rise_past_what_the_account_holds(node, chain):
    channel = await chain.agree()
    hold_only(node, chain.payers[A], 10_000_000)
    await chain.payers[A].submit(channel.submitter(A), FUND, attempt=8)
    assert (await channel.observe()).final.deposited == (True, False)


@pytest.mark.parametrize("when", ["before", "after"])
async def test_a_lost_transaction_is_sent_again_unchanged_even_after_a_restart(
    node, settings, tmp_path, chain, when
):
    """Another transaction on the same gas coin could lock that coin for a day."""
    channel = await chain.agree()
    before = await chain.payers[A].balance()
    node.sent.clear()
    getattr(node, when)["ExecuteTransaction"] = raising(Status.UNAVAILABLE)
    with pytest.raises(BackendError, match="UNAVAILABLE") as lost:
        await chain.payers[A].submit(channel.submitter(A), FUND)
    assert not isinstance(lost.value, Rejected)
    async with open_chain(node, settings, tmp_path) as restarted:
        with pytest.raises(Rejected, match="already funded"):
            await restarted.payers[A].submit(channel.submitter(A), FUND, attempt=1)
    assert [gas_of(each).Price for each in set(node.sent)] == [1_000]
    assert before - ONE_SUI // 100 < await chain.payers[A].balance() < before - 1_000


async def test_a_transaction_that_validators_refuse_is_not_sent_again(node, chain):
    channel = await chain.agree()
    node.before["ExecuteTransaction"] = raising(Status.INVALID_ARGUMENT)
    with pytest.raises(BackendError):
        await chain.payers[A].submit(channel.submitter(A), FUND)
    await chain.payers[A].submit(channel.submitter(A), FUND, attempt=2)
    assert gas_of(node.sent[-1]).Price == 2_000


async def test_two_clients_with_one_key_take_turns(node, settings, tmp_path, chain):
    async with open_chain(node, settings, tmp_path) as other:
        channels = [await each.agree() for each in (chain, other, chain, other)]
        async with anyio.create_task_group() as tasks:
            for channel in channels:
                tasks.start_soon(channel.chain.payers[A].submit, channel.submitter(A), FUND)
        assert all([(await each.observe()).final.deposited[A] for each in channels])


async def test_sending_waits_until_the_node_shows_the_transaction(node, chain):
    channel = await chain.agree()
    node.index_delay = 2
    await chain.payers[A].submit(channel.submitter(A), FUND)
    assert node.index_delay == -1


async def test_coins_are_read_across_pages_and_merged(node, chain):
    payer = chain.payers[A]
    hold_only(node, payer, *[1] * 300, *[ONE_SUI] * 3)
    node.page_size = 40
    assert await payer.balance() == 3 * ONE_SUI + 252
    channel = await chain.agree((2 * ONE_SUI, 1))
    await channel.accepts(A, FUND)
    assert len(coins_of(node, payer.payout)) == 303 - 254


async def test_another_coin_is_deposited_and_paid_while_gas_stays_in_sui(node, settings, tmp_path):
    async with open_chain(node, settings | {"coin": "0x2::kiosk::Kiosk"}, tmp_path) as chain:
        with pytest.raises(BackendError, match="Kiosk but holds 0"):
            await chain.agree()
        for payer in chain.payers:
            node.mint(payer.payout, 600, TOKEN)
            node.mint(payer.payout, 600, TOKEN)
        channel = await chain.live()
        await channel.accepts(B, channel.close(A, (1, 1_699)))
        await channel.expect_payouts((1, 1_699))
        assert [await payer.balance() for payer in chain.payers] == [200, 500]
        assert chain.backend.unit == "base units of Kiosk"


async def test_a_deposit_in_another_coin_is_refused(node, chain):
    channel, payer = await chain.agree(), chain.payers[A]
    node.mint(payer.payout, 5_000, TOKEN)
    call = await make_call(payer.registry, payer.wallet, channel.submitter(A), FUND)
    with pytest.raises(Rejected, match="another coin"):
        await payer.wallet.send(replace(call, coin_type=TOKEN))


async def test_too_little_gas_is_refused_before_anything_is_sent(node, chain):
    channel, payer = await chain.agree(), chain.payers[A]
    node.sent.clear()
    hold_only(node, payer, 1_000_500)
    with pytest.raises(BackendError, match=r"needs 50,001,000 MIST .* send it 49,000,500 more"):
        await payer.check_funds(1_000, 50_000_000)
    with pytest.raises(BackendError, match="but holds 1,000,500"):
        await payer.submit(channel.submitter(A), FUND)
    hold_only(node, payer, 2_002_000)
    with pytest.raises(BackendError, match="too little SUI to pay for the gas"):
        await payer.submit(channel.submitter(A), FUND)
    assert node.sent == []


async def test_a_node_that_falls_behind_cannot_turn_a_channel_back(node, chain):
    unfunded = node.objects
    channel = await chain.live()
    live = node.objects
    await channel.accepts(A, ask.Open(0, channel.signed(B, channel.state(1))))
    for node.objects in (live, unfunded):
        with pytest.raises(BackendError, match="is behind"):
            await channel.observe()


async def test_a_failed_read_is_not_taken_for_an_unfunded_channel(node, chain):
    channel = await chain.agree()
    node.before["BatchGetObjects"] = raising(Status.RESOURCE_EXHAUSTED)
    with pytest.raises(BackendError, match="RESOURCE_EXHAUSTED"):
        await channel.observe()


async def test_a_cheated_battleship_match_is_played_out_over_grpc(node, backend):
    """Its program has two verifying keys. The bot falls silent once the referee has taken over."""
    backend.sandbox, backend.poll_seconds = Clock(node), 0.02
    node.sent.clear()
    _, result, settlement = await play(backend, "battleship", cheat="ghost", on_chain=True)
    assert (result.moves, settlement.payouts) == (1, (200, 0))
    assert sum(b"register_key" in each for each in node.sent) == 2
