"""The dispute engine: what should be on its way to the chain, given the chain as it is now.

It keeps no list of steps taken. A submission that was lost, outbid or undone by a reorganisation
is simply still wanted at the next look, and so is one that a crash interrupted.
"""

from collections.abc import Iterator

from channelkit.backend import (
    ChainView,
    Kind,
    MoveRecord,
    Phase,
    RefereeView,
    SignedState,
    Submission,
    run_move,
)
from channelkit.backend import submissions as ask
from channelkit.errors import IllegalMove
from channelkit.protocol.clock import Clock
from channelkit.protocol.context import Context
from channelkit.protocol.following import own_move_at
from channelkit.protocol.messages import Resume


def wanted(context: Context, chain: ChainView, clock: Clock) -> Iterator[Submission]:
    if chain.phase is Phase.FUNDING:
        yield from _funding(context, chain, clock)
    elif chain.phase is Phase.LIVE and chain.epoch == context.record.epoch:
        yield from _live(context, clock)
    elif chain.phase is Phase.LIVE and context.record.insists:
        assert chain.state is not None
        yield ask.Open(chain.epoch, SignedState(chain.state, None))
    elif chain.phase is Phase.DISPUTED:
        yield from _disputed(context, chain, clock)
    for view in chain.games:
        if view.verdict is None and (submission := _refereed(context, chain, view, clock)):
            yield submission
    if chain.owed[context.record.me]:
        yield ask.Withdraw()


def _funding(context: Context, chain: ChainView, clock: Clock) -> Iterator[Submission]:
    record = context.record
    ours, theirs = record.our_endorsement, record.their_endorsement
    if not clock.reached(record.terms.funding_deadline):
        if theirs is not None and not record.stopped and not chain.deposited[record.me]:
            yield ask.Fund((theirs, ours) if record.me else (ours, theirs))
    elif chain.deposited[record.me]:
        yield ask.Refund()
    else:
        clock.reached(record.terms.funding_deadline + context.limits.finality_seconds)


def _live(context: Context, clock: Clock) -> Iterator[Submission]:
    record = context.record
    timeout = record.terms.dispute_timeout
    if record.their_close:
        # Whoever received the close sends it, so that the two do not pay for it twice.
        began_it = record.top.sequence % 2 == record.me
        if not began_it or clock.waited("their submission", timeout // 3):
            yield ask.Close(record.epoch, record.digest, record.top.balances, record.their_close)
        return
    if record.our_close and not record.no_resume:
        if not clock.waited("their close", timeout):
            return
        # Stored, so that neither a restart nor a reorganisation begins the wait again.
        context.stop("the opponent did not sign the close", for_good=True)
    if record.stopped and (record.insists or not record.behind):
        yield ask.Open(record.epoch, record.newest_held)


def _disputed(context: Context, chain: ChainView, clock: Clock) -> Iterator[Submission]:
    record, peer = context.record, context.peer
    assert chain.state is not None
    if chain.epoch == record.epoch:
        may_resume = context.resumable() and not (peer and peer.stopped and not peer.resumable)
        held = record.newest_held
        if chain.opener != record.me and held.state.sequence > chain.state.sequence:
            # The last two thirds of the timeout are left for getting the answer in.
            first_third = chain.deadline - record.terms.dispute_timeout * 2 // 3
            if not may_resume or clock.reached(first_third):
                yield ask.Answer(record.epoch, held)
                return
        if may_resume:
            _offer_resume(context)
        if record.resuming and record.their_resume and not record.no_resume:
            yield ask.Resume(record.epoch, record.resuming, record.their_resume)
    if clock.reached(chain.deadline):
        yield ask.Finalize()


def _offer_resume(context: Context) -> None:
    """Once both have stopped and agree on the newest state, so that one signature is enough."""
    record, peer = context.record, context.peer
    if record.resuming or peer is None or not peer.stopped:
        return
    if (peer.epoch, peer.sequence) == (record.epoch, record.newest.sequence):
        record.resuming = record.newest
        record.our_resume = context.sign(Kind.RESUME, record.resuming.hash())
        context.changed = True
        context.send(Resume(record.epoch, record.resuming.sequence, record.our_resume))


def _refereed(
    context: Context, chain: ChainView, view: RefereeView, clock: Clock
) -> Submission | None:
    record, game = context.record, view.game
    if view.accusation:
        if view.accusation.before.turn == record.me and _holds_up(context, view.accusation):
            return ask.Defend(view.accusation)
    else:
        our_move = own_move_at(record, game)
        # Safety never rests on a slash: if it has not landed by half time, we play on.
        half_time = view.deadline - game.setup.move_timeout // 2
        slash = record.accusation
        applies = slash and slash.epoch == chain.epoch and slash.record.before.setup == game.setup
        if applies and not clock.reached(half_time):
            return slash
        if our_move:
            return ask.Move(chain.epoch, game, our_move.move)
        if game.turn == record.me and not record.refereed:
            return None  # our Seat has not seen the position yet
    return ask.Timeout(game.setup.number) if clock.reached(view.deadline) else None


def _holds_up(context: Context, move: MoveRecord) -> bool:
    program = context.programs.get(move.before.setup.program)
    try:
        return bool(
            program and run_move(program, context.channel, move.before, move.move) == move.after
        )
    except IllegalMove:
        return False
