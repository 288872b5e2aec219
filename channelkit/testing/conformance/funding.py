"""Keys, funding, refunds and the cooperative close."""

from contextlib import suppress
from os import urandom

import pytest
from msgspec.structs import replace

from channelkit.backend import ChainView, Kind, Phase, SignedState, close_body, digest
from channelkit.backend import submissions as ask
from channelkit.errors import BackendError
from channelkit.testing.conformance.chain import DEPOSITS, A, B, Chain
from channelkit.testing.conformance.tally import LAX_PROGRAM, PROGRAM


class Basics:
    async def test_limits_leave_time_to_answer(self, chain: Chain) -> None:
        limits = chain.limits
        for seconds in (limits.dispute_timeout, limits.move_timeout, limits.funding_timeout):
            assert 0 < seconds.least <= seconds.default <= seconds.most
        # One transaction to become final before we act on it, and ours, with a retry.
        needed = 2 * limits.finality_seconds + limits.retry_seconds
        assert min(limits.dispute_timeout.least, limits.move_timeout.least) > needed

    async def test_signatures(self, chain: Chain) -> None:
        scheme, secret, message = chain.backend.scheme, urandom(32), urandom(32)
        key = scheme.signer(secret)
        signature, verify = key.sign(message), scheme.verifier(key.public)
        assert scheme.signer(secret).public == key.public
        assert verify(message, signature)
        assert not verify(urandom(32), signature)
        others = chain.new_key().sign(message)
        for junk in (b"", others, signature[:-1], signature + b"\0", bytes(len(signature))):
            assert not verify(message, junk)
        for junk in (b"", key.public[:-1], bytes(len(key.public))):
            with pytest.raises(ValueError):
                scheme.verifier(junk)

    async def test_addresses(self, chain: Chain) -> None:
        assert len({chain.backend.address(payee.payout) for payee in chain.payees}) == 2
        for junk in (b"", bytes(1_000)):
            with pytest.raises(ValueError):
                chain.backend.address(junk)

    async def test_programs_have_a_commitment_and_a_price(self, chain: Chain) -> None:
        assert len(chain.commitment) == 32
        assert chain.commitment == chain.backend.commitment(PROGRAM)
        assert chain.commitment != chain.backend.commitment(LAX_PROGRAM)
        price = chain.backend.price(PROGRAM)
        assert price.move > 0 and price.dispute > 0


class Funding:
    async def test_funding_takes_the_deposits_once(self, chain: Chain) -> None:
        channel = await chain.agree()
        assert (await channel.observe()).final == ChainView()
        first = SignedState(channel.terms.first_state, None)
        await channel.refuses("a dispute before funding", A, ask.Open(0, first))
        before = [await payer.balance() for payer in chain.payers]
        marker = (await chain.backend.head()).marker

        await channel.fund()
        assert (await chain.backend.head()).marker != marker
        assert channel.view.deposited == (True, True)
        assert (channel.view.epoch, channel.view.state) == (0, first.state)
        assert channel.view.transactions in (1, 2)
        for payer, had, deposit in zip(chain.payers, before, DEPOSITS, strict=True):
            assert await payer.balance() <= had - deposit
        await channel.refuses("a second deposit", A, await channel.funding())
        await chain.skip_to(channel.terms.funding_deadline)
        await channel.refuses("a refund of a live channel", A, ask.Refund())

    async def test_a_lone_deposit_comes_back(self, chain: Chain) -> None:
        channel = await chain.agree()
        if (await channel.accepts(A, await channel.funding())).phase is Phase.LIVE:
            return  # funding is atomic here, so no deposit is ever alone
        assert (channel.view.phase, channel.view.deposited) == (Phase.FUNDING, (True, False))
        await channel.refuses_all(
            A,
            {
                "one seat's deposit twice": await channel.funding(),
                "an early refund": ask.Refund(),
                "a dispute while half funded": ask.Open(0, channel.signed(B, channel.state(1))),
                "a close while half funded": channel.close(B, DEPOSITS),
            },
        )
        await chain.skip_to(channel.terms.funding_deadline)
        await channel.refuses("a late deposit", B, await channel.funding())
        assert (await channel.accepts(A, ask.Refund())).phase is Phase.REFUNDED
        await channel.expect_payouts((DEPOSITS[A], 0))
        await channel.refuses("a second refund", A, ask.Refund())

    async def test_funding_has_a_deadline(self, chain: Chain) -> None:
        channel = await chain.agree()
        funding = await channel.funding()
        await chain.skip_to(channel.terms.funding_deadline)
        await channel.refuses("a late first deposit", A, funding)

    async def test_other_terms_are_another_channel(self, chain: Chain) -> None:
        """Depositing 1 where 100 was agreed, or under another lock, funds nothing of ours."""
        paid = await chain.live((1, 1))
        (a, b), domain = paid.terms.parties, paid.terms.domain
        for agreed in (
            paid.with_terms(parties=(a, replace(b, deposit=100))),
            paid.with_terms(parties=(replace(a, key=chain.new_key().public), b)),
            paid.with_terms(parties=(replace(a, payout=chain.payers[B].payout), b)),
            paid.with_terms(dispute_timeout=paid.terms.dispute_timeout - 1),
            paid.with_terms(domain=replace(domain, asset=domain.asset + b"x")),
            paid.with_terms(domain=replace(domain, network=domain.network + b"x")),
        ):
            with suppress(BackendError):
                assert (await agreed.observe()).latest.phase is Phase.FUNDING


class Closing:
    async def test_close_needs_both_signatures(self, chain: Chain) -> None:
        channel = await chain.live()
        balances = (1_300, 400)
        close = channel.close(B, balances)
        rematch = channel.with_terms(funding_deadline=channel.terms.funding_deadline + 1)
        as_state = digest(Kind.STATE, channel.terms.id, 0, close_body(close.link, balances))
        await channel.refuses_all(
            A,
            {
                "a close that only its submitter signed": channel.close(A, balances),
                "a close at other balances": replace(close, balances=(1_301, 399)),
                "a close with another link": replace(close, link=urandom(32)),
                "a close with a junk signature": replace(close, their_signature=b"junk"),
                "a close that creates money": channel.close(B, (1_301, 400)),
                "a close that loses money": channel.close(B, (1_299, 400)),
                "a close whose sum wraps around": channel.close(B, (2**64 - 1, 1_701)),
                "a close of another epoch": channel.close(B, balances, epoch=1),
                "another channel's close": rematch.close(B, balances),
                "a close signed as a state": replace(
                    close, their_signature=channel.keys[B].sign(as_state)
                ),
            },
        )
        await channel.refuses("a close in the other seat's name", channel.impostor(A), close)

        assert (await channel.accepts(A, close)).phase is Phase.CLOSED
        await channel.expect_payouts(balances)
        await channel.refuses_all(
            A,
            {
                "a second close": close,
                "a dispute after the close": ask.Open(0, channel.signed(B, channel.state(1))),
                "a second withdrawal": ask.Withdraw(),
            },
        )
        await channel.expect_payouts(balances)

    @pytest.mark.parametrize(
        ("deposits", "balances"),
        [((500, 500), (500, 500)), ((300, 0), (0, 300))],
        ids=["equal", "zero"],
    )
    async def test_close_pays(
        self, chain: Chain, deposits: tuple[int, int], balances: tuple[int, int]
    ) -> None:
        channel = await chain.live(deposits)
        await channel.accepts(B, channel.close(A, balances))
        await channel.expect_payouts(balances)
