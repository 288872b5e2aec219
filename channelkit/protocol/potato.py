"""Passing the potato: making our batches and checking theirs."""

from hashlib import sha256
from typing import Final

from msgspec.structs import replace

from channelkit.backend import (
    OVER,
    ChannelState,
    GameState,
    Kind,
    MoveRecord,
    SignedState,
    digest,
)
from channelkit.errors import Violation, printable
from channelkit.protocol.batch import MAX_REQUESTS_PER_PASS, Batch, link
from channelkit.protocol.context import Context
from channelkit.protocol.messages import (
    MAX_MESSAGE_BYTES,
    Accept,
    Action,
    Cancel,
    Move,
    Pass,
    Propose,
    Request,
    encode,
)
from channelkit.protocol.record import LatePass, Playing

# Each may be overshot by one action, and a proposal can take up half of a message.
_MOVE_BYTES_PER_PASS: Final = MAX_MESSAGE_BYTES // 4
_REQUEST_BYTES_PER_PASS: Final = MAX_MESSAGE_BYTES // 8


def send_pass(context: Context) -> None:
    """Sign what has queued up. The caller has checked that we hold the potato and may sign."""
    record = context.record
    batch = Batch(record.top, record.book, record.me)
    actions: list[Action] = []
    size = 0
    for move in record.unsent:
        if size > _MOVE_BYTES_PER_PASS or len(actions) == context.limits.max_moves_per_pass:
            break
        after = move.after
        batch.move(move)
        actions.append(Move(after.setup.number, move.move, after.turn, after.share_a, after.state))
        size += len(move.move) + len(after.state)
    del record.unsent[: len(actions)]
    previous = record.digest
    if record.requests and not record.unsent:
        _add_requests(context, batch)
        requests = [action for action, _ in batch.requests]
        actions += requests
        previous = link(previous, requests)

    state = batch.state()
    state_hash = sha256(state.encode()).digest()
    body = previous + state_hash + batch.record_hashes()
    signed = digest(Kind.STATE, context.channel, record.epoch, body)
    signature = context.signer.sign(signed)
    message = Pass(record.epoch, state.sequence, tuple(actions), state_hash, signature)
    record.last_pass = encode(message)
    record.unacknowledged = batch.records
    context.frames.append(record.last_pass)
    _commit(context, message, batch, state, signed)


def _add_requests(context: Context, batch: Batch) -> None:
    """Requests were made without the potato, so some may have been overtaken."""
    requests, size = context.record.requests, 0
    for _ in range(min(len(requests), MAX_REQUESTS_PER_PASS)):
        if size > _REQUEST_BYTES_PER_PASS:
            break
        request = requests.pop(0)
        size += len(encode(request))
        try:
            batch.request(request, context.programs, context.limits)
        except Violation as refusal:
            if isinstance(request, Propose):
                context.listener.cancelled(request.number, str(refusal))
            elif isinstance(request, Accept) and request.number in batch.book.proposals:
                cancel = Cancel(request.number, str(refusal))
                batch.request(cancel, context.programs, context.limits)


def receive_pass(context: Context, message: Pass) -> None:
    record = context.record
    expected = record.top.sequence + 1
    if message.epoch < record.epoch or message.sequence < expected:
        return  # a repeat
    if record.late and message == record.late.message:
        return
    if message.epoch > record.epoch or message.sequence > expected or record.late:
        if context.peer is None:
            return  # the peer's Sync will say whether this record is behind
        raise Violation("the pass is out of sequence")
    if expected % 2 != record.me:
        raise Violation("the sender does not hold the potato")

    batch, held, signed = _check(context, message)
    if record.stopped:
        record.late = LatePass(message, held)
        context.changed = True
        context.sync()
    else:
        _adopt(context, message, batch, held, signed)


def adopt_late_pass(context: Context, standing: ChannelState) -> None:
    """Act on the late pass if the chain has made its state final, and otherwise drop it."""
    late, context.record.late = context.record.late, None
    if late and late.signed.state == standing:
        _adopt(context, late.message, *_check(context, late.message))


def _check(context: Context, message: Pass) -> tuple[Batch, SignedState, bytes]:
    record = context.record
    batch = Batch(record.top, record.book, 1 - record.me)
    held, signed = batch.verify(
        message,
        context.channel,
        record.digest,
        context.verify_theirs,
        context.programs,
        context.limits,
    )
    return batch, held, signed


def _adopt(context: Context, message: Pass, batch: Batch, held: SignedState, signed: bytes) -> None:
    record = context.record
    record.held = held
    acknowledge(context)
    _commit(context, message, batch, held.state, signed)


def acknowledge(context: Context) -> None:
    """Our last pass is now part of a state that we can bring to the chain alone."""
    record = context.record
    record.unacknowledged = []
    record.last_pass = b""
    if record.awaits_confirmation:
        record.awaits_confirmation = False
        for playing in record.games.values():
            playing.confirmed = True
        context.listener.unblocked()


def _commit(
    context: Context, message: Pass, batch: Batch, state: ChannelState, signed: bytes
) -> None:
    record = context.record
    record.top, record.digest, record.book = state, signed, batch.book
    context.changed = True
    context.listener.passed(message)
    theirs = batch.sender != record.me
    for move in batch.records:
        if theirs:
            record.opponent_moved = True
            advance(context, move)
        if move.after.turn == OVER:
            context.end(move.after.setup.number, move.after)
    for request, subject in batch.requests:
        _commit_request(context, request, subject, theirs)


def advance(context: Context, move: MoveRecord) -> None:
    context.record.games[move.after.setup.number].game = move.after
    context.changed = True
    context.listener.moved(move)


def _commit_request(
    context: Context, request: Request, subject: Propose | GameState, theirs: bool
) -> None:
    record = context.record
    if isinstance(subject, GameState):
        context.end(subject.setup.number, replace(subject, turn=OVER))
    elif isinstance(request, Cancel):
        context.listener.cancelled(subject.number, printable(request.reason))
    elif isinstance(request, Accept):
        for game in subject.games:
            record.games[game.setup.number] = Playing(game, subject.number, confirmed=theirs)
        record.awaits_confirmation |= not theirs
        context.listener.started(subject)
    elif theirs:
        context.listener.proposed(subject)
