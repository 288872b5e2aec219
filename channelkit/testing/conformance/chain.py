"""A sandbox and channels on it, driven by hand-signed states with no client in between."""

from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from os import urandom
from typing import Final, Self

import anyio
from msgspec.structs import replace

from channelkit.backend import (
    Account,
    Backend,
    ChainView,
    ChannelState,
    ChannelTerms,
    GameSetup,
    GameState,
    Kind,
    MoveRecord,
    Observation,
    Party,
    Phase,
    RefereeView,
    Seal,
    SignedState,
    Signer,
    Submission,
    Submitter,
    close_body,
    digest,
    run_move,
)
from channelkit.backend import submissions as ask
from channelkit.errors import Rejected
from channelkit.testing.conformance.tally import PROGRAM, opening

A: Final = 0
B: Final = 1
DEPOSITS: Final = (1_000, 700)

_MOST_POLLS: Final = 40
_EAGER_POLLS: Final = 8


class Chain:
    """Payouts go to accounts that never pay a fee, so their balances can be checked exactly."""

    def __init__(
        self, backend: Backend, payers: Sequence[Account], payees: Sequence[Account]
    ) -> None:
        assert backend.sandbox, "a backend opened with no settings must start a sandbox"
        self.backend = backend
        self.sandbox = backend.sandbox
        self.limits = backend.limits
        self.payers = payers
        self.payees = payees
        self.commitment = backend.commitment(PROGRAM)
        self.polls_to_finality = 1
        # Long, so that only `skip` ever makes a deadline pass.
        self.dispute_timeout = _long(
            self.limits.dispute_timeout.least, self.limits.dispute_timeout.most
        )
        self.move_timeout = _long(self.limits.move_timeout.least, self.limits.move_timeout.most)

    @classmethod
    async def on(cls, backend: Backend) -> Self:
        payers = [await backend.account(f"payer-{seat}") for seat in "ab"]
        payees = [await backend.account(f"payee-{seat}") for seat in "ab"]
        return cls(backend, payers, payees)

    async def now(self) -> int:
        return (await self.backend.head()).now

    async def skip_to(self, moment: int) -> None:
        await self.sandbox.skip(max(moment - await self.now(), 0))
        assert await self.now() >= moment, "`skip` did not move the clock far enough"

    async def payout_balances(self) -> tuple[int, int]:
        return await self.payees[A].balance(), await self.payees[B].balance()

    def new_key(self) -> Signer:
        return self.backend.scheme.signer(urandom(32))

    async def agree(
        self, deposits: tuple[int, int] = DEPOSITS, keys: Sequence[Signer] = ()
    ) -> "Channel":
        """A channel that the chain has not heard of."""
        keys = keys or (self.new_key(), self.new_key())
        price = self.backend.price(PROGRAM)
        fees = await self.backend.fee(price.dispute + price.move)
        parties = []
        for payer, payee, key, deposit in zip(
            self.payers, self.payees, keys, deposits, strict=True
        ):
            await payer.check_funds(deposit, fees)
            parties.append(Party(key.public, payee.payout, deposit, await payer.prepare(deposit)))
        deadline = await self.now() + self.limits.funding_timeout.most
        terms = ChannelTerms(
            self.backend.domain, (parties[A], parties[B]), self.dispute_timeout, deadline
        )
        return Channel(self, terms, keys, await self.payout_balances())

    async def live(
        self, deposits: tuple[int, int] = DEPOSITS, keys: Sequence[Signer] = ()
    ) -> "Channel":
        channel = await self.agree(deposits, keys)
        await channel.fund()
        return channel

    def game(
        self, number: int = 0, stakes: tuple[int, int] = (60, 40), target: int = 10
    ) -> GameState:
        """A new game of Tally, with seat a to move."""
        terms, turn, share_a, state = opening(stakes, target)
        setup = GameSetup(number, self.commitment, stakes, self.move_timeout, terms)
        return GameState(setup, 0, turn, share_a, state)


class Channel:
    """Holds both keys. `view` is the chain's view after the last accepted submission."""

    def __init__(
        self, chain: Chain, terms: ChannelTerms, keys: Sequence[Signer], before: tuple[int, int]
    ) -> None:
        self.chain = chain
        self.terms = terms
        self.keys = keys
        self.view = ChainView()
        self.needs_finality = True
        self._balances_before = before
        self._funding: ask.Fund | None = None

    def with_terms(self, **changes: object) -> "Channel":
        terms = replace(self.terms, **changes)
        return Channel(self.chain, terms, self.keys, self._balances_before)

    def submitter(self, seat: int) -> Submitter:
        return Submitter(self.terms, seat, self.keys[seat], {self.chain.commitment: PROGRAM})

    def impostor(self, seat: int) -> Submitter:
        """The opponent, claiming to be `seat`."""
        return replace(self.submitter(seat), signer=self.keys[1 - seat])

    def state(self, sequence: int, *games: GameState, gain_a: int = 0) -> ChannelState:
        """A state that adds up: the stakes come out of the deposits."""
        a, b = (
            deposit - sum(game.setup.stakes[seat] for game in games)
            for seat, deposit in enumerate(self.terms.deposits)
        )
        return ChannelState(sequence, (a + gain_a, b - gain_a), games)

    def seal(
        self,
        signer: int,
        state: ChannelState,
        records: Sequence[MoveRecord] = (),
        epoch: int = 0,
        kind: Kind = Kind.STATE,
    ) -> Seal:
        hashes = b"".join(sha256(record.encode()).digest() for record in records)
        blank = Seal(urandom(32), hashes, b"")
        message = digest(kind, self.terms.id, epoch, blank.body(state.hash()))
        return replace(blank, signature=self.keys[signer].sign(message))

    def signed(self, signer: int, state: ChannelState, epoch: int = 0) -> SignedState:
        return SignedState(state, self.seal(signer, state, epoch=epoch))

    def close(self, signer: int, balances: tuple[int, int], epoch: int = 0) -> ask.Close:
        link = urandom(32)
        message = digest(Kind.CLOSE, self.terms.id, epoch, close_body(link, balances))
        return ask.Close(epoch, link, balances, self.keys[signer].sign(message))

    def resume(self, signer: int, state: ChannelState, epoch: int = 0) -> ask.Resume:
        message = digest(Kind.RESUME, self.terms.id, epoch, state.hash())
        return ask.Resume(epoch, state, self.keys[signer].sign(message))

    def record(self, before: GameState, move: bytes) -> MoveRecord:
        return MoveRecord(before, move, run_move(PROGRAM, self.terms.id, before, move))

    def slash(self, record: MoveRecord, epoch: int = 0, signer: int | None = None) -> ask.Slash:
        """An accusation of a move, which by default its mover signed."""
        state = self.state(99)
        seal = self.seal(record.before.turn if signer is None else signer, state, [record], epoch)
        return ask.Slash(epoch, record, state.hash(), seal)

    def referee(self, number: int = 0) -> RefereeView:
        return next(each for each in self.view.games if each.game.setup.number == number)

    async def funding(self) -> ask.Fund:
        if self._funding is None:
            a, b = [await self.chain.payers[seat].endorse(self.terms, seat) for seat in (A, B)]
            self._funding = ask.Fund((a, b))
        return self._funding

    async def fund(self) -> None:
        """Where funding is atomic, the first `Fund` is the only one."""
        for seat in (A, B):
            if not self.view.deposited[seat]:
                await self.accepts(seat, await self.funding())
        assert self.view.phase is Phase.LIVE

    async def settle(self, *games: GameState) -> None:
        """Take games to the referee in two transactions."""
        epoch = self.view.epoch
        await self.accepts(A, ask.Open(epoch, self.signed(B, self.state(11), epoch)))
        await self.accepts(B, ask.Answer(epoch, self.signed(A, self.state(12, *games), epoch)))

    async def play(self, move: bytes, number: int = 0) -> RefereeView:
        """The referee must reach the position that the Python executor does."""
        before = self.referee(number).game
        await self.accepts(before.turn, ask.Move(self.view.epoch, before, move))
        assert self.referee(number).game == self.record(before, move).after
        return self.referee(number)

    async def observe(self) -> Observation:
        await self.chain.backend.head()
        return await self.chain.backend.observe(self.terms)

    async def accepts(self, by: int | Submitter, submission: Submission) -> ChainView:
        refusal = await self._submit(by, submission)
        # A node may hold a submission that came too early and run it when its time comes. So
        # a refusal is no fault if the view changes all the same.
        seen = await self._poll(
            lambda seen: (
                not _same(seen.latest, self.view)
                and (seen.final == seen.latest or not self.needs_finality)
            )
        )
        name = type(submission).__name__
        assert seen, f"a valid {name} did not take effect: {refusal or 'no refusal was raised'}"
        self.view = seen.latest
        return self.view

    async def refuses(self, what: str, by: int | Submitter, submission: Submission) -> None:
        """A refused submission raises Rejected, or else never changes the view."""
        refusal = await self._submit(by, submission)
        for _ in range(0 if refusal else self.chain.polls_to_finality):
            await self.chain.backend.head()
        assert _same((await self.observe()).latest, self.view), f"the chain accepted {what}"

    async def refuses_all(self, by: int, submissions: Mapping[str, Submission]) -> None:
        for what, submission in submissions.items():
            await self.refuses(what, by, submission)

    def expect_due(self, amounts: tuple[int, int]) -> None:
        due = tuple(paid + owed for paid, owed in zip(self.view.paid, self.view.owed, strict=True))
        assert due == amounts

    async def expect_payouts(self, amounts: tuple[int, int]) -> None:
        """Withdraw whatever is owed, then check the view and the real balances."""
        self.expect_due(amounts)
        for seat in (B, A):
            if self.view.owed[seat]:
                await self.accepts(seat, ask.Withdraw())
        assert (self.view.paid, self.view.owed) == (amounts, (0, 0))
        balances = await self.chain.payout_balances()
        gains = tuple(now - was for now, was in zip(balances, self._balances_before, strict=True))
        assert gains == amounts, "the payout addresses did not get what the view says"

    async def expect_deadline(self, deadline: int, since: int, timeout: int) -> None:
        """A chain whose clock is its blocks' may be out by the time that finality takes."""
        slack = self.chain.limits.finality_seconds
        assert since + timeout - slack <= deadline <= await self.chain.now() + timeout + slack

    async def _submit(self, by: int | Submitter, submission: Submission) -> Rejected | None:
        submitter = self.submitter(by) if isinstance(by, int) else by
        try:
            await self.chain.payers[submitter.me].submit(submitter, submission)
        except Rejected as refusal:
            return refusal
        return None

    async def _poll(self, wanted: Callable[[Observation], bool]) -> Observation | None:
        for polls in range(1, _MOST_POLLS):
            if wanted(seen := await self.observe()):
                self.chain.polls_to_finality = max(self.chain.polls_to_finality, polls)
                return seen
            if polls > _EAGER_POLLS:
                await anyio.sleep(self.chain.backend.poll_seconds)
        return None


def _long(least: int, most: int) -> int:
    return min(max(4 * least, 3_600), most)


def _same(one: ChainView, other: ChainView) -> bool:
    """A chain may count a transaction that it ran and reverted."""
    return replace(one, transactions=0) == replace(other, transactions=0)
