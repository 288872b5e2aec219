"""What the parts of one player's protocol machine share: the record, the keys and the effects."""

from typing import Protocol

from channelkit.backend import (
    Backend,
    GameState,
    Kind,
    MoveRecord,
    Submission,
    Verdict,
    digest,
)
from channelkit.errors import Violation
from channelkit.program import Program
from channelkit.protocol.messages import Message, Pass, Propose, Sync, encode
from channelkit.protocol.record import ChannelRecord, Playing

MAX_RESUMES = 3


class Listener(Protocol):
    """Hears what happened. It must not call back into the machine while it is being told."""

    def proposed(self, propose: Propose) -> None: ...
    def cancelled(self, number: int, reason: str) -> None: ...
    def started(self, propose: Propose) -> None: ...
    def moved(self, record: MoveRecord) -> None: ...
    def advised(self, number: int, data: bytes) -> None: ...
    def passed(self, message: Pass) -> None: ...
    def violated(self, violation: Violation) -> None: ...
    def stopped(self, reason: str) -> None: ...

    def jumped(self, game: GameState) -> None:
        """The referee has the game at a position that we cannot reach move by move."""

    def ended(self, playing: Playing, result: GameState, verdict: Verdict | None) -> None:
        """`result.share_a` is the final split. There is a verdict only from the referee."""

    def unblocked(self) -> None:
        """Games in which we could not act or advise may now allow it."""


class Context:
    def __init__(
        self,
        record: ChannelRecord,
        backend: type[Backend],
        programs: dict[bytes, Program],
        listener: Listener,
    ) -> None:
        self.record = record
        self.limits = backend.limits
        self.programs = programs
        self.listener = listener
        self.channel = record.terms.id
        self.signer = backend.scheme.signer(record.secret)
        self.verify_theirs = backend.scheme.verifier(record.terms.parties[1 - record.me].key)
        self.verify_ours = backend.scheme.verifier(self.signer.public)
        self.peer: Sync | None = None
        """The peer's word on this connection; nothing is signed before it has come."""

        # The effects. Whoever performs them stores the record first, if it changed.
        self.changed = False
        self.frames: list[bytes] = []
        self.submissions: list[tuple[Submission, int]] = []

    def send(self, message: Message) -> None:
        self.frames.append(encode(message))

    def sign(self, kind: Kind, body: bytes = b"") -> bytes:
        return self.signer.sign(digest(kind, self.channel, self.record.epoch, body))

    def check(self, kind: Kind, body: bytes, signature: bytes) -> None:
        if not self.verify_theirs(digest(kind, self.channel, self.record.epoch, body), signature):
            raise Violation(f"bad signature on the {kind.name.lower()}")

    def resumable(self) -> bool:
        """The limits keep a staller from starting the clocks again for ever."""
        record = self.record
        if record.no_resume or record.our_close or record.resumes >= MAX_RESUMES:
            return False
        return record.resumes == 0 or record.opponent_moved

    def sync(self) -> None:
        record = self.record
        position = (record.epoch, record.newest.sequence)
        self.send(Sync(*position, record.stopped, self.resumable(), record.newest_held))

    def stop(self, reason: str, *, for_good: bool = False) -> None:
        """Sign no further state in this epoch."""
        record = self.record
        if record.stopped and (record.no_resume or not for_good):
            return
        if not record.stopped:
            self.listener.stopped(reason)
        record.stopped = self.changed = True
        record.no_resume |= for_good
        self.sync()

    def end(self, number: int, result: GameState, verdict: Verdict | None = None) -> None:
        self.changed = True
        self.listener.ended(self.record.games.pop(number), result, verdict)
