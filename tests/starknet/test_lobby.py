"""Offers, the record of wins and trophies, on hand-signed channels."""

from os import urandom

import pytest
from msgspec.structs import replace

from channelkit.backend import Phase
from channelkit.backend import submissions as ask
from channelkit.errors import Declined, Rejected
from channelkit.testing.conformance.chain import DEPOSITS, A, B, Chain
from channelkit.testing.conformance.tally import add
from channelkit_backends.starknet.felts import byte_array
from channelkit_backends.starknet.lobby import Details, Listing, Lobby, Status
from channelkit_backends.starknet.maker import Maker

pytestmark = [pytest.mark.toolchain, pytest.mark.anyio]

DETAILS = Details("tally", b"\x0a", 1_000, "an-invitation")


@pytest.fixture
def lobby(backend):
    return Lobby(backend.connection)


@pytest.fixture
def program():
    """A commitment that no other test has a record for."""
    return urandom(32)


async def between(backend, *programs):
    """Two new accounts that are paid where they pay from, each naming a program."""
    accounts = [(await backend.account(urandom(8).hex())).playing(each) for each in programs]
    return Chain(backend, accounts, accounts)


async def offered(backend, program):
    chain = await between(backend, program, program)
    maker = Maker(chain.payers[A], program, DEPOSITS[A], await chain.now() + 1_000)
    await maker.post(DETAILS)
    accounts = [maker, chain.payers[B]]
    return Chain(backend, accounts, accounts), maker


async def wins(lobby, chain, program):
    return [(await lobby.standing(each.wallet.address, program)).wins for each in chain.payees]


async def test_an_offer_is_taken_played_and_counted_in_two_transactions_each(
    backend, lobby, program
):
    chain, maker = await offered(backend, program)
    assert Listing(maker.offer, DETAILS) in await lobby.listings()
    channel, rival = await chain.agree(), await chain.agree()
    await rival.funding()
    await maker.submit(channel.submitter(A), await channel.funding())
    assert (await channel.observe()).latest.deposited == (False, False)

    assert (await channel.accepts(B, await channel.funding())).phase is Phase.LIVE
    assert await lobby.status(maker.offer.id) == (Status.TAKEN, channel.terms.id)
    assert maker.offer not in [each.offer for each in await lobby.listings()]
    had = await chain.payers[B].balance()
    await rival.refuses("a second taker", B, await rival.funding())
    assert await chain.payers[B].balance() == had
    with pytest.raises(Rejected, match="not open"):
        await lobby.withdraw(maker, maker.offer.id)

    await channel.accepts(A, channel.close(B, (1_200, 500)))
    await channel.accepts(B, ask.Withdraw())
    assert channel.view.paid == (1_200, 500)
    client = backend.connection.node.client
    nonces = [await client.get_contract_nonce(each.wallet.address) for each in chain.payers]
    assert nonces == [3, 3]  # the first deployed the account
    assert await wins(lobby, chain, program) == [1, 0]

    with pytest.raises(Rejected, match="no win"):
        await lobby.claim_trophy(chain.payers[B], program)
    assert await lobby.claim_trophy(maker, program) > 0
    with pytest.raises(Rejected, match="already claimed"):
        await lobby.claim_trophy(maker, program)


async def test_a_stake_enters_only_the_channel_that_its_maker_endorsed(backend, program):
    chain, maker = await offered(backend, program)
    endorsed, other = await chain.agree(), await chain.agree()
    await other.refuses("another channel's endorsement", B, await endorsed.funding())
    larger = await chain.agree((DEPOSITS[A] + 1, DEPOSITS[B]))
    await larger.refuses("a deposit above the stake", B, await larger.funding())
    for junk in (b"junk", b"\xff" * 100, maker.offer.id.to_bytes(32) + b"junk"):
        await other.refuses("a junk endorsement", B, ask.Fund((junk, b"")))
    a, b = endorsed.terms.parties
    with pytest.raises(Declined, match="this offer's game"):
        await maker.endorse(replace(endorsed.terms, parties=(a, replace(b, note=b""))), A)


async def test_an_offer_expires_and_only_its_maker_withdraws_it(backend, lobby, program):
    chain, maker = await offered(backend, program)
    channel, had = await chain.agree(), await maker.balance()
    await chain.skip_to(maker.offer.expires)
    assert maker.offer not in [each.offer for each in await lobby.listings()]
    await channel.refuses("an expired offer", B, await channel.funding())
    with pytest.raises(Rejected, match="not the offer's maker"):
        await lobby.withdraw(chain.payers[B], maker.offer.id)

    assert await lobby.open_offers(maker) == [maker.offer.id]
    await lobby.withdraw(maker, maker.offer.id)
    assert await maker.balance() == had + DEPOSITS[A]
    assert await lobby.open_offers(maker) == []
    with pytest.raises(Rejected, match="posted before"):
        await maker.post(DETAILS)


@pytest.mark.parametrize(
    "details",
    [b"\xff", b"[" * 5_000, b'{"game": "\\u001b[2J", "terms": "", "stake": 0, "invitation": "x"}'],
)
async def test_unreadable_offers_are_not_listed(backend, lobby, program, details):
    account = await backend.account("vandal")
    offer = Maker(account, program, 0, (await backend.head()).now + 1_000).offer
    call = backend.connection.call("post_offer", *offer.felts(), *byte_array(details))
    await account.wallet.execute([call])
    assert offer not in [each.offer for each in await lobby.listings()]


async def test_a_close_counts_only_if_both_named_the_game_and_one_gained(backend, lobby, program):
    for named, balances in [((program, b""), (0, 1_700)), ((program, program), DEPOSITS)]:
        chain = await between(backend, *named)
        channel = await chain.live()
        await channel.accepts(A, channel.close(B, balances))
        assert await wins(lobby, chain, program) == [0, 0]


async def test_a_refund_is_no_win(backend, lobby, program):
    chain = await between(backend, program, program)
    channel = await chain.agree((5, 0))
    await channel.accepts(A, await channel.funding())
    await chain.skip_to(channel.terms.funding_deadline)
    await channel.accepts(A, ask.Refund())
    assert await wins(lobby, chain, program) == [0, 0]


async def test_a_named_channel_counts_once_when_its_last_game_is_decided(backend, lobby, program):
    chain = await between(backend, program, program)
    channel = await chain.live()
    await channel.settle(chain.game(0, target=1), chain.game(1, target=1))
    await channel.play(add(1), 0)
    assert await wins(lobby, chain, program) == [0, 0]
    await channel.play(add(1), 1)
    await channel.accepts(A, ask.Withdraw())
    assert await wins(lobby, chain, program) == [1, 0]
    assert await wins(lobby, chain, chain.commitment) == [0, 0]


async def test_in_other_channels_each_verdict_counts(backend, lobby):
    chain = await between(backend, b"", b"")
    channel = await chain.live()
    await channel.settle(chain.game(0, target=1), chain.game(1))
    await channel.play(add(1), 0)
    await chain.skip_to(channel.referee(1).deadline)
    await channel.accepts(B, ask.Timeout(1))
    assert await wins(lobby, chain, chain.commitment) == [1, 1]
