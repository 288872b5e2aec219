"""A token that reverts, re-enters or takes a fee hurts no other channel and blocks nobody else."""

from pathlib import Path

import pytest

from channelkit.backend import Phase
from channelkit.backend import submissions as ask
from channelkit.errors import BackendError, Rejected
from channelkit.testing.conformance.chain import DEPOSITS, A, B, Chain
from channelkit_backends.starknet import StarknetBackend, calldata
from channelkit_backends.starknet.classes import compile_contract
from channelkit_backends.starknet.node import call_to, selector

pytestmark = [pytest.mark.toolchain, pytest.mark.anyio]


@pytest.fixture(scope="module")
async def chain(backend, tmp_path_factory):
    """Channels in the unruly token, with one bystander whose money must stay."""
    compiled = compile_contract(Path(__file__).with_name("token.cairo"))
    token = await backend.connection.faucet.deploy(compiled)
    settings = {"url": backend.connection.node.url, "token": hex(token), "unit": 1, "sandbox": True}
    async with StarknetBackend.open(settings, tmp_path_factory.mktemp("home")) as opened:
        chain = await Chain.on(opened)
        for payer in chain.payers:
            await tell(chain, "mint", payer.wallet.address, 10**6, 0)
        await chain.live()
        yield chain


async def tell(chain, function, *arguments):
    call = call_to(chain.backend.connection.token, function, *arguments)
    await chain.payers[A].wallet.execute([call])


async def held(chain):
    connection = chain.backend.connection
    return await connection.balance(connection.token, connection.contract)


async def closed(chain):
    """A channel that owes both players their deposits."""
    channel = await chain.live()
    await chain.payers[A].submit(channel.submitter(A), channel.close(B, DEPOSITS), attempt=1)
    channel.view = (await channel.observe()).latest
    assert channel.view.owed == DEPOSITS
    return channel


async def test_a_blocked_player_blocks_neither_the_close_nor_the_other_player(chain):
    channel, payee = await chain.live(), chain.payees[A].wallet.address
    await tell(chain, "block", payee, 1)
    view = await channel.accepts(A, channel.close(B, (900, 800)))
    assert (view.phase, view.owed) == (Phase.CLOSED, (900, 800))
    await channel.refuses("a payment that the token blocks", A, ask.Withdraw())
    assert (await channel.accepts(B, ask.Withdraw())).paid == (0, 800)
    await tell(chain, "block", payee, 0)
    await channel.expect_payouts((900, 800))


@pytest.mark.parametrize(
    ("behaviour", "reason"), [((1, 0, 0), "arrived short"), ((0, 0, 1), "transfer failed")]
)
async def test_a_deposit_must_arrive_whole(chain, behaviour, reason):
    channel, before = await chain.agree(), await held(chain)
    await tell(chain, "behave", *behaviour)
    with pytest.raises(Rejected, match=reason):
        await chain.payers[A].submit(channel.submitter(A), await channel.funding())
    await tell(chain, "behave", 0, 0, 0)
    assert await held(chain) == before


@pytest.mark.parametrize(
    ("behaviour", "reason"), [((0, 1, 0), "took too much"), ((0, 0, 1), "transfer failed")]
)
async def test_a_withdrawal_costs_no_more_than_is_owed_and_is_never_lost(chain, behaviour, reason):
    before = await held(chain)
    channel = await closed(chain)
    await tell(chain, "behave", *behaviour)
    with pytest.raises(Rejected, match=reason):
        await chain.payers[A].submit(channel.submitter(A), ask.Withdraw())
    await tell(chain, "behave", 0, 0, 0)
    await channel.expect_payouts(DEPOSITS)
    assert await held(chain) == before


@pytest.mark.parametrize(("seat", "reason"), [(A, "nothing is owed"), (B, "under way")])
async def test_a_withdrawal_cannot_be_reentered(chain, seat, reason):
    before = await held(chain)
    channel = await closed(chain)
    again = [*calldata.of_terms(channel.terms), seat]
    await tell(chain, "reenter", selector("withdraw"), len(again), *again)
    with pytest.raises(Rejected, match=reason):
        await chain.payers[A].submit(channel.submitter(A), ask.Withdraw())
    await tell(chain, "reenter", 0, 0)
    await channel.expect_payouts(DEPOSITS)
    assert await held(chain) == before


async def test_one_transfer_cannot_fund_two_channels(chain):
    outer, inner = await chain.agree(), await chain.agree()
    nested = [*calldata.of_terms(inner.terms), A]
    await tell(chain, "reenter", selector("fund"), len(nested), *nested)
    with pytest.raises(Rejected, match="under way"):
        await chain.payers[A].submit(outer.submitter(A), await outer.funding())
    await tell(chain, "reenter", 0, 0)


async def test_an_account_without_the_token_is_told_so(chain):
    with pytest.raises(BackendError, match=r"is 25 units of token 0x.* short"):
        await (await chain.backend.account("poor")).check_funds(25, 0)
