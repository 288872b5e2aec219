"""The channel contract: the readable specification that every chain's contract follows.

Each action takes the channel as it is and returns it as it will be, or raises Rejected. This ledger
pays at once, by raising `paid`. A chain on which a payment can fail raises `owed` instead, and
each player withdraws alone.
"""

from msgspec.structs import replace

from channelkit.backend import (
    MAX_AMOUNT,
    ChainView,
    ChannelState,
    ChannelTerms,
    Phase,
    RefereeView,
    SignedState,
)
from channelkit.backend import submissions as ask
from channelkit.errors import Rejected
from channelkit_backends.local import referee
from channelkit_backends.local.checks import LIMITS, check_seal, check_signature, require
from channelkit_backends.local.transactions import Transaction, authorised_digest


def execute(channel: ChainView, transaction: Transaction, now: int) -> ChainView:
    _check_submitter(channel, transaction)
    after = _act(channel, transaction, now)
    return replace(after, transactions=channel.transactions + 1)


def _act(channel: ChainView, transaction: Transaction, now: int) -> ChainView:
    terms, seat = transaction.terms, transaction.seat
    match transaction.submission:
        case ask.Fund():
            return fund(channel, terms, seat, now)
        case ask.Refund():
            return refund(channel, terms, now)
        case ask.Close(balances=balances):
            return close(channel, terms, balances)
        case ask.Open(signed=signed):
            return open_dispute(channel, terms, seat, signed, now)
        case ask.Answer(signed=signed):
            return answer(channel, terms, seat, signed, now)
        case ask.Resume(state=state):
            return resume(channel, terms, state)
        case ask.Finalize():
            return finalize(channel, now)
        case ask.Withdraw():
            raise Rejected("nothing is owed")
        case submission:
            require(channel.phase is Phase.SETTLED, "no game is with the referee")
            number = referee.game_number(submission)
            found = [game for game in channel.games if game.game.setup.number == number]
            require(bool(found), "no such game")
            return _record(channel, found[0], referee.act(found[0], transaction, submission, now))


def _check_submitter(channel: ChainView, transaction: Transaction) -> None:
    """Who sent a transaction proves nothing: only the signatures inside it count."""
    terms, seat, submission = transaction.terms, transaction.seat, transaction.submission
    message = authorised_digest(terms.id, seat, submission)
    if message is None:
        return
    if isinstance(submission, ask.Fund):
        check_signature(transaction.payer, message, transaction.signature)
        return
    require(getattr(submission, "epoch") == channel.epoch, "wrong epoch")  # noqa: B009
    check_signature(terms.parties[seat].key, message, transaction.signature)
    if isinstance(submission, ask.Close | ask.Resume):
        check_signature(terms.parties[1 - seat].key, message, submission.their_signature)


def fund(channel: ChainView, terms: ChannelTerms, seat: int, now: int) -> ChainView:
    require(channel.phase is Phase.FUNDING and not channel.deposited[seat], "already funded")
    require(now < terms.funding_deadline, "too late to fund")
    require(sum(terms.deposits) <= MAX_AMOUNT, "the deposits are too large")
    require(terms.parties[0].payout != terms.parties[1].payout, "payout addresses must differ")
    require(terms.parties[0].key != terms.parties[1].key, "keys must differ")
    deposited = (channel.deposited[0] or seat == 0, channel.deposited[1] or seat == 1)
    if all(deposited):
        return replace(channel, deposited=deposited, phase=Phase.LIVE, state=terms.first_state)
    return replace(channel, deposited=deposited)


def refund(channel: ChainView, terms: ChannelTerms, now: int) -> ChainView:
    require(channel.phase is Phase.FUNDING and any(channel.deposited), "nothing to refund")
    require(now >= terms.funding_deadline, "too early for a refund")
    (deposit_a, deposit_b), (has_a, has_b) = terms.deposits, channel.deposited
    return _pay(replace(channel, phase=Phase.REFUNDED), (deposit_a * has_a, deposit_b * has_b))


def close(channel: ChainView, terms: ChannelTerms, balances: tuple[int, int]) -> ChainView:
    require(channel.phase is Phase.LIVE, "the channel is not live")
    require(sum(balances) == sum(terms.deposits), "the balances do not add up")
    return _pay(replace(channel, phase=Phase.CLOSED), balances)


def open_dispute(
    channel: ChainView, terms: ChannelTerms, seat: int, signed: SignedState, now: int
) -> ChainView:
    require(channel.phase is Phase.LIVE, "the channel is not live")
    if signed.seal is None:
        require(signed.state == channel.state, "not the epoch's first state")
    else:
        check_seal(terms, channel.epoch, 1 - seat, signed.seal, signed.state.hash())
    _check_state(terms, signed.state)
    deadline = now + terms.dispute_timeout
    return replace(
        channel, phase=Phase.DISPUTED, state=signed.state, opener=seat, deadline=deadline
    )


def answer(
    channel: ChainView, terms: ChannelTerms, seat: int, signed: SignedState, now: int
) -> ChainView:
    """Only the other player answers, so nobody can improve on their own stale state."""
    require(channel.phase is Phase.DISPUTED, "there is no dispute")
    require(seat != channel.opener, "the opener cannot answer")
    assert channel.state is not None
    require(signed.state.sequence > channel.state.sequence, "the answer is not a later state")
    if signed.seal is None:
        raise Rejected("an answer must be signed")
    check_seal(terms, channel.epoch, 1 - seat, signed.seal, signed.state.hash())
    _check_state(terms, signed.state)
    return _settle(channel, signed.state, now)


def resume(channel: ChainView, terms: ChannelTerms, state: ChannelState) -> ChainView:
    require(channel.phase is Phase.DISPUTED, "there is no dispute")
    _check_state(terms, state)
    epoch = channel.epoch + 1
    return replace(channel, phase=Phase.LIVE, epoch=epoch, state=state, opener=None, deadline=0)


def finalize(channel: ChainView, now: int) -> ChainView:
    require(channel.phase is Phase.DISPUTED, "there is no dispute")
    require(now >= channel.deadline, "the dispute can still be answered")
    assert channel.state is not None
    return _settle(channel, channel.state, now)


def _check_state(terms: ChannelTerms, state: ChannelState) -> None:
    """A state that two colluding keys signed must not reach another channel's money."""
    require(state.total == sum(terms.deposits), "the state does not add up")
    require(len(state.games) <= LIMITS.max_games, "too many games")
    require(len(state.encode()) <= LIMITS.max_state_bytes, "the state is too large")
    numbers = {game.setup.number for game in state.games}
    require(len(numbers) == len(state.games), "a game appears twice")
    for game in state.games:
        require(game.turn in (0, 1) and game.share_a <= game.setup.pot, "a game is malformed")


def _settle(channel: ChainView, state: ChannelState, now: int) -> ChainView:
    games = tuple(RefereeView(game, now + game.setup.move_timeout) for game in state.games)
    settled = replace(channel, phase=Phase.SETTLED, state=state, deadline=0, games=games)
    return _pay(settled, state.balances)


def _record(channel: ChainView, before: RefereeView, after: RefereeView) -> ChainView:
    games = tuple(after if game is before else game for game in channel.games)
    return _pay(replace(channel, games=games), after.game.shares if after.verdict else (0, 0))


def _pay(channel: ChainView, amounts: tuple[int, int]) -> ChainView:
    return replace(channel, paid=(channel.paid[0] + amounts[0], channel.paid[1] + amounts[1]))
