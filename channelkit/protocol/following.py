"""Bringing the record into line with what the chain has made final."""

from msgspec.structs import replace

from channelkit.backend import (
    OVER,
    ChainView,
    GameSetup,
    GameState,
    MoveRecord,
    Observation,
    Phase,
    RefereeView,
    SignedState,
    Verdict,
    run_move,
)
from channelkit.errors import IllegalMove
from channelkit.protocol.batch import Book
from channelkit.protocol.context import Context
from channelkit.protocol.messages import Propose
from channelkit.protocol.potato import acknowledge, adopt_late_pass, advance
from channelkit.protocol.record import ChannelRecord, Ending, Playing, Settlement


def follow(context: Context, seen: Observation, now: int) -> None:
    record, latest, final = context.record, seen.latest, seen.final
    if final.epoch == record.epoch + 1 and record.resuming:
        _enter_epoch(context)
    elif final.epoch > record.epoch:
        fall_behind(context)
    if latest.phase in (Phase.DISPUTED, Phase.SETTLED) or latest.epoch > record.epoch:
        context.stop("the opponent opened a dispute")
    if not record.funded and final.phase not in (Phase.FUNDING, Phase.REFUNDED):
        record.funded = context.changed = True
        context.listener.unblocked()
    if final.phase is Phase.SETTLED:
        _follow_referee(context, final)
    if _is_over(context, seen, now):
        _drop_games(context, keep=[])
        payouts = (final.paid[0] + final.owed[0], final.paid[1] + final.owed[1])
        record.settlement = Settlement(payouts, _ending(final), final.transactions)
        record.stopped = context.changed = True


def fall_behind(context: Context) -> None:
    if not context.record.behind:
        context.record.behind = context.changed = True
        context.stop("this store is an old copy: the channel has gone further", for_good=True)


def own_move_at(record: ChannelRecord, game: GameState) -> MoveRecord | None:
    """The move that we have already made at this position, and must not make differently."""
    return next(
        (move for move in record.unacknowledged + record.unsent if move.before == game), None
    )


def _enter_epoch(context: Context) -> None:
    record = context.record
    assert record.resuming is not None
    adopt_late_pass(context, record.resuming)
    acknowledge(context)
    record.epoch += 1
    record.resumes += 1
    record.held = SignedState(record.top, None)
    record.resuming, record.our_resume, record.their_resume = None, b"", b""
    record.opponent_moved = False
    # A violation, or the player's wish to go on chain, outlasts a resume signed before it.
    record.stopped = record.no_resume
    context.changed = True
    context.sync()
    context.listener.unblocked()


def _follow_referee(context: Context, final: ChainView) -> None:
    record = context.record
    assert final.state is not None
    if not record.refereed:
        adopt_late_pass(context, final.state)
        record.refereed = context.changed = True
        _drop_games(context, keep=[view.game.setup for view in final.games])
        context.listener.unblocked()
    for view in final.games:
        _forget_passed_moves(record, view)
        playing = record.games.get(view.game.setup.number)
        if playing and playing.game.setup == view.game.setup:
            _follow_game(context, playing, view)


def _drop_games(context: Context, keep: list[GameSetup]) -> None:
    """Proposals lapse, and a game that the standing state lacks never began: its stakes return."""
    record = context.record
    unsent = [request.number for request in record.requests if isinstance(request, Propose)]
    for number in [*record.book.proposals, *unsent]:
        context.listener.cancelled(number, "the channel has ended")
    record.book, record.requests = Book({}, record.book.next_numbers), []
    for number, playing in list(record.games.items()):
        if playing.game.setup not in keep:
            game = playing.game
            context.end(number, replace(game, turn=OVER, share_a=game.setup.stakes[0]))


def _forget_passed_moves(record: ChannelRecord, view: RefereeView) -> None:
    def still_needed(move: MoveRecord) -> bool:
        if move.before.setup != view.game.setup:
            return True
        return view.verdict is None and move.before.moves >= view.game.moves

    record.unacknowledged = list(filter(still_needed, record.unacknowledged))
    record.unsent = list(filter(still_needed, record.unsent))


def _follow_game(context: Context, playing: Playing, view: RefereeView) -> None:
    game = view.game
    missing = game.moves - playing.game.moves
    if 0 < missing <= len(view.recent_moves):
        _catch_up(context, playing, view.recent_moves[-missing:])
    if view.verdict:
        context.end(game.setup.number, game, view.verdict)
    elif playing.game != game and not own_move_at(context.record, game):
        playing.game = game
        context.changed = True
        context.listener.jumped(game)


def _catch_up(context: Context, playing: Playing, moves: tuple[bytes, ...]) -> None:
    program = context.programs[playing.game.setup.program]
    for move in moves:
        if playing.game.turn == OVER:
            return
        try:
            after = run_move(program, context.channel, playing.game, move)
        except IllegalMove:
            return  # a restored record can be on another line of play
        advance(context, MoveRecord(playing.game, move, after))


def _is_over(context: Context, seen: Observation, now: int) -> bool:
    record, final = context.record, seen.final
    if final.phase is Phase.FUNDING:
        too_late = now >= record.terms.funding_deadline + context.limits.finality_seconds
        # With neither our deposit nor our endorsement at stake, there is nothing to wait for.
        called_off = record.stopped and not record.behind and record.their_endorsement is None
        called_off &= not record.our_endorsement
        return (too_late or called_off) and not seen.latest.deposited[record.me]
    if final.phase in (Phase.LIVE, Phase.DISPUTED):
        return False
    return all(view.verdict for view in final.games) and not final.owed[record.me]


def _ending(final: ChainView) -> Ending:
    if final.phase is Phase.CLOSED:
        return Ending.COOPERATIVE
    if final.phase is not Phase.SETTLED:
        return Ending.UNFUNDED
    verdicts = {view.verdict for view in final.games}
    if Verdict.SLASH in verdicts:
        return Ending.SLASH
    return Ending.TIMEOUT if Verdict.TIMEOUT in verdicts else Ending.ONCHAIN
