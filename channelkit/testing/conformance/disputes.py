"""Open, answer, finalize and resume, and all of them under reorganisations."""

from os import urandom

from msgspec.structs import replace

from channelkit.backend import OVER, ChainView, ChannelState, Kind, Phase, SignedState
from channelkit.backend import submissions as ask
from channelkit.testing.conformance.chain import DEPOSITS, A, B, Chain, Channel


def _malformed(channel: Channel, sequence: int) -> dict[str, ChannelState]:
    """States that two colluding keys might sign to reach other channels' money."""
    game, plain = channel.chain.game(), channel.state(sequence)
    return {
        "creates money": replace(plain, balances=(DEPOSITS[A] + 1, DEPOSITS[B])),
        "loses money": replace(plain, balances=(DEPOSITS[A] - 1, DEPOSITS[B])),
        "wraps around": replace(plain, balances=(2**64 - 1, sum(DEPOSITS) + 1)),
        "has an unfunded pot": replace(plain, games=(game,)),
        "has a game twice": channel.state(sequence, game, game),
        "shares out more than a pot": channel.state(sequence, replace(game, share_a=101)),
        "has a finished game": channel.state(sequence, replace(game, turn=OVER)),
    }


class Disputes:
    async def test_dispute_straight_after_funding(self, chain: Chain) -> None:
        channel = await chain.live()
        await channel.refuses("a finalize with no dispute", B, ask.Finalize())
        since = await chain.now()
        view = await channel.accepts(B, ask.Open(0, SignedState(channel.terms.first_state, None)))
        assert (view.phase, view.opener, view.state) == (Phase.DISPUTED, B, channel.state(0))
        await channel.expect_deadline(view.deadline, since, chain.dispute_timeout)
        channel.expect_due((0, 0))

        await chain.skip_to(view.deadline - chain.dispute_timeout // 4)
        await channel.refuses("an early finalize", B, ask.Finalize())
        await chain.skip_to(view.deadline)
        view = await channel.accepts(B, ask.Finalize())
        assert (view.phase, view.state, view.games) == (Phase.SETTLED, channel.state(0), ())
        await channel.expect_payouts(DEPOSITS)
        late = channel.signed(B, channel.state(1, gain_a=5))
        await channel.refuses("an answer after the finalize", A, ask.Answer(0, late))
        await channel.refuses("a second finalize", B, ask.Finalize())

    async def test_open_needs_a_state_that_the_opponent_signed(self, chain: Chain) -> None:
        channel = await chain.live()
        game = chain.game()
        state = channel.state(3, game, gain_a=10)
        seal = channel.seal(B, state)
        rematch = channel.with_terms(funding_deadline=channel.terms.funding_deadline + 1)

        def with_game(**changes: object) -> SignedState:
            return SignedState(replace(state, games=(replace(game, **changes),)), seal)

        def with_seal(**changes: object) -> SignedState:
            return SignedState(state, replace(seal, **changes))

        forgeries = {
            "nobody signed": SignedState(state, None),
            "passes for the first": SignedState(channel.state(0, gain_a=10), None),
            "its opener signed": channel.signed(A, state),
            "belongs to another channel": rematch.signed(B, state),
            "belongs to another epoch": channel.signed(B, state, epoch=1),
            "is signed as another kind": SignedState(state, channel.seal(B, state, kind=Kind.OPEN)),
            "has another sequence number": SignedState(replace(state, sequence=4), seal),
            "has other balances": SignedState(channel.state(3, game, gain_a=11), seal),
            "has another mover": with_game(turn=B),
            "has another program": with_game(setup=replace(game.setup, program=urandom(32))),
            "has another timeout": with_game(setup=replace(game.setup, move_timeout=1)),
            "has a byte appended": with_game(state=game.state + b"\0"),
            "has another link": with_seal(link=urandom(32)),
            "has another move record": with_seal(record_hashes=urandom(32)),
            "has a junk signature": with_seal(signature=bytes(len(seal.signature))),
        }
        for what, signed in forgeries.items():
            await channel.refuses(f"a state that {what}", A, ask.Open(0, signed))
        for what, bad in _malformed(channel, 3).items():
            await channel.refuses(f"a state that {what}", A, ask.Open(0, channel.signed(B, bad)))
        future = ask.Open(1, channel.signed(B, state, epoch=1))
        await channel.refuses("an open in a future epoch", A, future)
        opening = ask.Open(0, SignedState(state, seal))
        await channel.refuses("an open in the other seat's name", channel.impostor(A), opening)
        await channel.refuses("an answer with no dispute", A, ask.Answer(0, opening.signed))

        view = await channel.accepts(A, opening)
        assert (view.phase, view.opener, view.state) == (Phase.DISPUTED, A, state)
        await channel.refuses("a timeout before the state stands", B, ask.Timeout(0))
        await chain.skip_to(view.deadline)
        since = await chain.now()
        await channel.accepts(B, ask.Finalize())
        channel.expect_due(state.balances)
        assert channel.referee().game == game
        await channel.expect_deadline(channel.referee().deadline, since, chain.move_timeout)

    async def test_only_the_other_player_answers_and_only_once(self, chain: Chain) -> None:
        channel = await chain.live()
        newest = channel.state(8, gain_a=-200)
        await channel.accepts(A, ask.Open(0, channel.signed(B, channel.state(3, gain_a=100))))

        def answer(signer: int, state: ChannelState) -> ask.Answer:
            return ask.Answer(0, channel.signed(signer, state))

        less_stale = answer(B, channel.state(5, gain_a=50))
        await channel.refuses("the opener's answer to their own dispute", A, less_stale)
        await channel.refuses("a second open", A, ask.Open(0, less_stale.signed))
        made_up = answer(A, channel.state(9, gain_a=700))
        await channel.refuses("an answer in the other seat's name", channel.impostor(B), made_up)
        await channel.refuses_all(
            B,
            {
                "an answer that is older": answer(A, channel.state(2)),
                "an answer with the same sequence number": answer(A, channel.state(3)),
                "an answer that its submitter signed": answer(B, newest),
                "an answer that nobody signed": ask.Answer(0, SignedState(newest, None)),
                "an answer that creates money": answer(A, _malformed(channel, 8)["creates money"]),
                "a close during a dispute": channel.close(A, DEPOSITS),
            },
        )
        view = await channel.accepts(B, answer(A, newest))
        assert (view.phase, view.state) == (Phase.SETTLED, newest)
        await channel.refuses("a second answer", B, answer(A, channel.state(10)))
        await channel.refuses("an answer to the answer", A, answer(B, channel.state(11)))
        await channel.refuses("a resume after the answer", A, channel.resume(B, newest))
        await channel.expect_payouts(newest.balances)

    async def test_a_late_answer_counts_until_the_finalize(self, chain: Chain) -> None:
        channel = await chain.live()
        view = await channel.accepts(B, ask.Open(0, channel.signed(A, channel.state(2**32 - 1))))
        await chain.skip_to(view.deadline)
        newest = channel.state(2**63, gain_a=700)
        await channel.accepts(A, ask.Answer(0, channel.signed(B, newest)))
        await channel.expect_payouts((1_700, 0))


class Resuming:
    async def test_resume_starts_an_epoch_and_voids_older_signatures(self, chain: Chain) -> None:
        channel = await chain.live()
        newest = channel.state(6, chain.game(), gain_a=30)
        resume = channel.resume(A, newest)
        await channel.refuses("a resume with no dispute", B, resume)
        view = await channel.accepts(A, ask.Open(0, channel.signed(B, channel.state(3))))
        await channel.refuses_all(
            B,
            {
                "a resume that only its submitter signed": channel.resume(B, newest),
                "a resume at another state": replace(resume, state=channel.state(6)),
                "a resume with a junk signature": replace(resume, their_signature=b"junk"),
                "a resume of another epoch": channel.resume(A, newest, epoch=1),
                "a resume that creates money": channel.resume(
                    A, _malformed(channel, 6)["creates money"]
                ),
            },
        )
        await channel.refuses("a resume in the other seat's name", channel.impostor(B), resume)

        old_deadline, view = view.deadline, await channel.accepts(B, resume)
        assert (view.phase, view.epoch, view.state, view.opener) == (Phase.LIVE, 1, newest, None)
        await chain.skip_to(old_deadline)
        old = channel.signed(B, channel.state(7))
        await channel.refuses_all(
            A,
            {
                "a finalize of the resumed dispute": ask.Finalize(),
                "an open in the old epoch": ask.Open(0, old),
                "an old signature in the new epoch": ask.Open(1, old),
                "the old epoch's first state": ask.Open(1, SignedState(channel.state(0), None)),
                "a close of the old epoch": channel.close(B, DEPOSITS),
                "an old close in the new epoch": replace(channel.close(B, DEPOSITS), epoch=1),
            },
        )
        view = await channel.accepts(B, ask.Open(1, SignedState(newest, None)))
        assert (view.phase, view.epoch, view.opener) == (Phase.DISPUTED, 1, B)
        await channel.refuses("the old resume again", B, resume)
        await channel.refuses("the old resume in the new epoch", B, replace(resume, epoch=1))
        await channel.refuses("an answer from the old epoch", A, ask.Answer(1, old))

        assert (await channel.accepts(B, channel.resume(A, newest, epoch=1))).epoch == 2
        await channel.accepts(A, channel.close(B, (900, 800), epoch=2))
        await channel.expect_payouts((900, 800))


class Reorganisations:
    async def test_an_undone_dispute_is_forgotten(self, chain: Chain) -> None:
        channel = await chain.live()
        live, checkpoint = channel.view, await chain.sandbox.checkpoint()
        channel.needs_finality = False
        try:
            await channel.settle(chain.game())
            assert (await channel.observe()).final == live
            marker = (await chain.backend.head()).marker
        finally:
            await chain.sandbox.reorganise(checkpoint)
        assert (await chain.backend.head()).marker != marker
        seen = await channel.observe()
        assert seen.latest == seen.final == live

        channel.view, channel.needs_finality = live, True
        await channel.accepts(B, channel.close(A, (100, 1_600)))
        await channel.expect_payouts((100, 1_600))

    async def test_funding_mined_again_and_then_a_stale_state(self, chain: Chain) -> None:
        channel = await chain.agree()
        funding, checkpoint = await channel.funding(), await chain.sandbox.checkpoint()
        channel.needs_finality = False
        try:
            await channel.fund()
            assert (await channel.observe()).final.phase is Phase.FUNDING
        finally:
            await chain.sandbox.reorganise(checkpoint)
        channel.view, channel.needs_finality = ChainView(), True
        # Sent again before anything is observed, so the backend never sees the funding gone.
        await channel.accepts(A, funding)
        await channel.fund()

        view = await channel.accepts(A, ask.Open(0, channel.signed(B, channel.state(1))))
        assert (view.phase, view.opener) == (Phase.DISPUTED, A)
        await channel.accepts(B, ask.Answer(0, channel.signed(A, channel.state(4, gain_a=-50))))
        await channel.expect_payouts((950, 750))
