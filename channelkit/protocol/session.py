"""One player's side of a channel, as a pure state machine: events in, effects out.

Tell it what happened (`connected`, `receive`, `observe`, or an action of the player's), call
`flush`, and then perform the effects on its `context` in this order: store, send, submit.
"""

from channelkit.backend import (
    Backend,
    Kind,
    MoveRecord,
    Observation,
    Phase,
    close_body,
    digest,
    run_move,
)
from channelkit.errors import Violation, printable
from channelkit.program import Program
from channelkit.protocol import messages as wire
from channelkit.protocol.batch import FalseMove
from channelkit.protocol.clock import Clock
from channelkit.protocol.context import Context, Listener
from channelkit.protocol.disputes import wanted
from channelkit.protocol.following import fall_behind, follow
from channelkit.protocol.patience import check_patience, wants_potato
from channelkit.protocol.potato import advance, receive_pass, send_pass
from channelkit.protocol.record import ChannelRecord, Playing

SLASH_SLACK_BYTES = 256


class Session:
    def __init__(
        self,
        record: ChannelRecord,
        backend: type[Backend],
        programs: dict[bytes, Program],
        listener: Listener,
    ) -> None:
        self.record = record
        self.context = Context(record, backend, programs, listener)
        self.clock = Clock()
        self.seen: Observation | None = None
        self._live_on_chain = False
        self._needs_review = False
        self._we_asked_at = self._they_asked_at = (-1, -1)
        self._resent_in = -1

    # The link

    def connected(self) -> None:
        self.disconnected()
        self._greet()

    def _greet(self) -> None:
        record = self.record
        self.context.sync()
        if record.top.sequence == 0 and record.epoch == 0:
            signature = self.context.sign(Kind.OPENING)
            self.context.send(wire.Confirm(signature, record.our_endorsement))

    def disconnected(self) -> None:
        self.context.peer = None
        self._we_asked_at = self._they_asked_at = (-1, -1)
        self._resent_in = -1

    def receive(self, frame: bytes) -> None:
        record = self.record
        if record.violated or record.behind or record.refereed or record.settlement:
            return
        try:
            message = wire.decode(frame)
            if type(message) is wire.Pass:
                receive_pass(self.context, message)
            else:
                self._receive_other(message)
        except Violation as violation:
            self._refuse(violation)

    def _receive_other(self, message: wire.Message) -> None:
        record = self.record
        match message:
            case wire.WantPotato(epoch, sequence):
                self._they_asked_at = max(self._they_asked_at, (epoch, sequence))
            case wire.Advice(game, data):
                if game in record.games and not record.stopped:
                    self.context.listener.advised(game, data)
            case wire.Sync():
                self._receive_sync(message)
            case wire.Confirm():
                self._receive_confirm(message)
            case wire.Close() if message.epoch == record.epoch:
                self._receive_close(message)
            case wire.Resume() if message.epoch == record.epoch:
                self._receive_resume(message)
            case wire.Offer() if record.their_endorsement is None and not record.stopped:
                # The host has yet to hear that we joined, and has ignored all else so far.
                terms = record.terms
                self.context.send(wire.Join(terms.parties[record.me], terms.funding_deadline))
                self._greet()
            case wire.Refuse() if record.their_endorsement is None and not record.funded:
                reason = f"the other player refused: {printable(message.reason)}"
                self.context.stop(reason, for_good=True)
        # Anything else is left over from an earlier epoch or from the handshake.

    def _refuse(self, violation: Violation) -> None:
        record = self.record
        record.violated = self.context.changed = True
        if isinstance(violation, FalseMove) and self._is_cheap_to_publish(
            violation.evidence.record
        ):
            record.accusation = violation.evidence
        self.context.listener.violated(violation)
        self.context.stop(f"the opponent broke the protocol: {violation}", for_good=True)

    def _is_cheap_to_publish(self, move: MoveRecord) -> bool:
        """The accuser pays for every byte, so a bloated move is refused but not slashed."""
        program = self.context.programs[move.before.setup.program]
        largest = min(program.max_move_size + SLASH_SLACK_BYTES, self.context.limits.max_move_bytes)
        return len(move.move) <= largest and len(move.after.state) <= program.max_state_size

    def _receive_sync(self, sync: wire.Sync) -> None:
        context, record = self.context, self.record
        if self._proves_us_behind(sync):
            fall_behind(context)
            return
        context.peer = sync
        self._needs_review = True
        if sync.epoch != record.epoch or self._resent_in == sync.epoch:
            return
        self._resent_in = sync.epoch
        if record.last_pass and sync.sequence < record.top.sequence:
            context.frames.append(record.last_pass)
        if record.our_close:
            context.send(wire.Close(record.epoch, record.our_close))
        if record.resuming:
            context.send(wire.Resume(record.epoch, record.resuming.sequence, record.our_resume))
        context.listener.unblocked()

    def _proves_us_behind(self, sync: wire.Sync) -> bool:
        """Only our own signature on a state that we do not know is proof."""
        record, state, seal = self.record, sync.held.state, sync.held.seal
        if seal is None or (sync.epoch, state.sequence) <= (record.epoch, record.top.sequence):
            return False
        signed = digest(Kind.STATE, self.context.channel, sync.epoch, seal.body(state.hash()))
        if not self.context.verify_ours(signed, seal.signature):
            raise Violation("the peer claims a state that we never signed")
        return True

    def _receive_confirm(self, confirm: wire.Confirm) -> None:
        record = self.record
        if record.their_endorsement is None and not record.stopped:
            self.context.check(Kind.OPENING, b"", confirm.signature)
            record.their_endorsement = confirm.endorsement
            self.context.changed = self._needs_review = True

    def _receive_close(self, close: wire.Close) -> None:
        record = self.record
        if record.their_close or (record.stopped and not record.our_close):
            return
        if not record.our_close and (record.top.games or record.top.sequence % 2 == record.me):
            raise Violation("a close needs the potato and no live games")
        body = close_body(record.digest, record.top.balances)
        self.context.check(Kind.CLOSE, body, close.signature)
        record.their_close = close.signature
        self.context.changed = True
        if not record.our_close:
            self._sign_close()

    def _sign_close(self) -> None:
        record = self.record
        body = close_body(record.digest, record.top.balances)
        record.our_close = self.context.sign(Kind.CLOSE, body)
        record.stopped = self.context.changed = True
        self.context.send(wire.Close(record.epoch, record.our_close))

    def _receive_resume(self, resume: wire.Resume) -> None:
        record = self.record
        state = record.resuming or record.newest
        if record.stopped and not record.their_resume and resume.sequence == state.sequence:
            self.context.check(Kind.RESUME, state.hash(), resume.signature)
            record.their_resume = resume.signature
            self.context.changed = True

    # The chain

    def observe(self, seen: Observation, now: int) -> None:
        if not self.record.settlement:
            self.seen, self.clock.now = seen, now
            self._live_on_chain = seen.final.phase is Phase.LIVE is seen.latest.phase
            self._needs_review = True
            follow(self.context, seen, now)

    def _review(self, seen: Observation) -> None:
        context, record = self.context, self.record
        self._needs_review = False
        self.clock.begin()
        if record.funded and not record.stopped:
            check_patience(context, self.clock)
        submissions = () if record.settlement else wanted(context, seen.latest, self.clock)
        context.submissions += self.clock.due(submissions, context.limits.retry_seconds)

    # The player

    def may_speak(self, playing: Playing) -> bool:
        """Whether anything about this game may leave off chain."""
        return playing.confirmed and not self.record.stopped

    def may_move(self, playing: Playing) -> bool:
        record = self.record
        if playing.game.turn != record.me or playing.resigned:
            return False
        return record.refereed or (playing.confirmed and not record.stopped)

    def judge(self, playing: Playing, move: bytes) -> MoveRecord:
        """Raises IllegalMove."""
        before, context = playing.game, self.context
        program = context.programs[before.setup.program]
        return MoveRecord(before, move, run_move(program, context.channel, before, move))

    def play(self, move: MoveRecord) -> None:
        self.record.unsent.append(move)
        advance(self.context, move)

    def advise(self, playing: Playing, data: bytes) -> None:
        self.context.changed = True  # the Seat may have drawn a secret for it
        self.context.send(wire.Advice(playing.game.setup.number, data))

    def resign(self, playing: Playing) -> None:
        """On chain, resigning is letting the clock run out."""
        playing.resigned = True
        self.request(wire.Resign(playing.game.setup.number))

    def request(self, request: wire.Request) -> None:
        self.record.requests.append(request)
        self.context.changed = True

    def learn(self, commitment: bytes, program: Program) -> None:
        """Before proposing or accepting a game that runs this program."""
        self.context.programs[commitment] = program
        self.record.programs[commitment] = program.id

    def close(self) -> None:
        """Close as soon as no game is live."""
        self.record.closing = self.context.changed = True

    def dispute(self) -> None:
        """Go to the chain for good, even from a record that is known to be an old copy."""
        self.record.insists = self.record.behind
        self.context.changed = True
        self.context.stop("you took the channel on chain", for_good=True)

    def flush(self) -> None:
        record, context = self.record, self.context
        if (self._needs_review or record.stopped) and self.seen:
            self._review(self.seen)
        if record.stopped or not self._in_step():
            return
        position = (record.epoch, record.top.sequence)
        if position[1] % 2 != record.me:
            if wants_potato(record) and self._we_asked_at != position:
                self._we_asked_at = position
                context.send(wire.WantPotato(*position))
        elif record.closing and not record.top.games:
            self._sign_close()
            self.flush()
        elif record.unsent or record.requests or self._they_asked_at == position:
            send_pass(context)
            if wants_potato(record):
                self.flush()

    def _in_step(self) -> bool:
        """Whether both the peer and the chain have had the chance to show this record is old."""
        peer = self.context.peer
        return self._live_on_chain and peer is not None and peer.epoch == self.record.epoch
