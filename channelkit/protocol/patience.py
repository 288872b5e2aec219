"""How long we wait for the peer before going to the chain."""

from channelkit.protocol.clock import Clock
from channelkit.protocol.context import Context
from channelkit.protocol.messages import Cancel
from channelkit.protocol.record import ChannelRecord


def wants_potato(record: ChannelRecord) -> bool:
    if record.unsent or record.requests or record.awaits_confirmation:
        return True
    return record.closing and not record.top.games


def check_patience(context: Context, clock: Clock) -> None:
    record, peer = context.record, context.peer
    timeout = record.terms.dispute_timeout
    if wants_potato(record) and clock.waited(
        ("potato", record.epoch, record.top.sequence), timeout
    ):
        context.stop("ghost alert, the opponent has gone silent")
    if (
        peer
        and peer.stopped
        and peer.epoch == record.epoch
        and clock.waited("their dispute", timeout)
    ):
        context.stop("the opponent has stopped playing")
    for number, playing in record.games.items():
        game = playing.game
        # Keyed by the move, so that passing the potato back and forth gains no time.
        awaited = ("move", number, game.moves)
        if game.turn == 1 - record.me and clock.waited(awaited, game.setup.move_timeout):
            context.stop("ghost alert, the opponent ran out of time to move")
    for number, propose in record.book.proposals.items():
        move_timeout = propose.games[0].setup.move_timeout
        if number % 2 == record.me and clock.waited(("proposal", number), move_timeout):
            withdrawal = Cancel(number, "the proposal was not answered in time")
            if withdrawal not in record.requests:
                record.requests.append(withdrawal)
                context.changed = True
