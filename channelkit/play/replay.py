"""Verifying a transcript: every signature, the order of the passes, and every move by the rules."""

from codecs import BOM_UTF8
from typing import Any

from msgspec import DecodeError, Struct
from msgspec.structs import replace

from channelkit.backend import (
    OVER,
    GameState,
    Kind,
    MoveRecord,
    Verdict,
    close_body,
    digest,
    run_move,
)
from channelkit.errors import ChannelkitError, Violation
from channelkit.play import transcript as lines
from channelkit.play.dealing import Deal
from channelkit.plugins import Catalog, load_backend
from channelkit.program import Program
from channelkit.protocol.batch import Batch, Book
from channelkit.protocol.messages import Accept, Pass, Propose
from channelkit.protocol.record import Ending, Settlement
from channelkit.rules import Player


class BadTranscript(ChannelkitError):
    """A transcript does not verify."""


class ReplayedMove(Struct, frozen=True):
    mover: Player
    move: Any
    state: Any
    on_chain: bool


class ReplayedGame(Struct):
    deal: Deal
    match: int
    first: GameState
    last: GameState
    moves: list[ReplayedMove] = []


class Replay:
    """A verified transcript. Raises BadTranscript, naming the line."""

    def __init__(self, data: bytes, catalog: Catalog | None = None) -> None:
        self.games: dict[int, ReplayedGame] = {}
        self.settlement: Settlement | None = None
        self._catalog = catalog or Catalog()
        rows = enumerate(data.removeprefix(BOM_UTF8).splitlines(), 1)
        numbered = [(number, row.strip()) for number, row in rows if row.strip()]
        self._rows = [row for _, row in numbered]
        if len(numbered) < 3:
            raise BadTranscript("this is not a whole transcript")
        for index, (number, row) in enumerate(numbered):
            try:
                self._read(lines.decode_line(row), index)
            except (ChannelkitError, DecodeError, ValueError, RecursionError) as error:
                raise BadTranscript(f"line {number}: {error}") from None

    def _read(self, line: lines.Line, index: int) -> None:
        from_end = len(self._rows) - index
        match line:
            case lines.Opened() if index == 0:
                self._open(line)
            case _ if index == 0:
                raise Violation("this is not the start of a transcript")
            case lines.Passed(message) if from_end > 2:
                self._pass(message)
            case lines.Refereed(record) if from_end > 2:
                self._refereed(record)
            case lines.Ruled(game, verdict) if from_end > 2:
                self._ruled(game, verdict)
            case lines.Ended() if from_end == 2:
                self._end(line)
            case lines.Signed(signature) if from_end == 1:
                signed = lines.transcript_digest(self.terms.id, self._rows[:-1])
                self._check(self.recorder, signed, bytes.fromhex(signature), "transcript")
            case _:
                raise Violation("this line is out of place, or the transcript is cut short")

    def _open(self, opened: lines.Opened) -> None:
        if opened.version != lines.TRANSCRIPT_VERSION:
            raise Violation(f"this channelkit cannot read transcript format {opened.version}")
        self.terms, self.recorder = opened.terms, opened.recorder
        self._backend = load_backend(self.terms.domain.backend)
        self._verifiers = [self._backend.scheme.verifier(each.key) for each in self.terms.parties]
        self._state, self._digest, self._book = self.terms.first_state, self.terms.id, Book()
        self._programs: dict[bytes, Program] = {}

    def _pass(self, message: Pass) -> None:
        if message.sequence != self._state.sequence + 1:
            raise Violation(f"pass {self._state.sequence + 1} is missing")
        for action in message.actions:
            if isinstance(action, Accept) and action.number in self._book.proposals:
                self._learn(self._book.proposals[action.number])
        sender = self._state.sequence % 2
        batch = Batch(self._state, self._book, sender)
        channel, limits = self.terms.id, self._backend.limits
        signed, self._digest = batch.verify(
            message, channel, self._digest, self._verifiers[sender], self._programs, limits
        )
        self._state, self._book = signed.state, batch.book
        for record in batch.records:
            self._add_move(record, on_chain=False)
        for _, subject in batch.requests:
            if isinstance(subject, GameState):
                self.games[subject.setup.number].last = replace(subject, turn=OVER)

    def _learn(self, propose: Propose) -> None:
        deal = Deal.read(self._backend, self._catalog, propose, self.terms.id)
        self._programs[deal.commitment] = deal.rules.program
        for game in propose.games:
            self.games[game.setup.number] = ReplayedGame(deal, propose.number, game, game)

    def _refereed(self, record: MoveRecord) -> None:
        game = self._game(record.before)
        after = run_move(game.deal.rules.program, self.terms.id, game.last, record.move)
        if (game.last, after) != (record.before, record.after):
            raise Violation("the referee's move does not follow from the one before")
        self._add_move(record, on_chain=True)

    def _ruled(self, result: GameState, verdict: Verdict | None) -> None:
        game = self._game(result)
        if verdict is Verdict.PLAYED and result != game.last:
            raise Violation("the referee's result does not follow from the moves")
        game.deal.rules.state.decode(result.state)
        game.last = result

    def _game(self, position: GameState) -> ReplayedGame:
        game = self.games.get(position.setup.number)
        if game is None or game.first.setup != position.setup:
            raise Violation("no such game was agreed")
        return game

    def _add_move(self, record: MoveRecord, on_chain: bool) -> None:
        game = self.games[record.before.setup.number]
        rules, game.last = game.deal.rules, record.after
        move, state = rules.move.decode(record.move), rules.state.decode(record.after.state)
        game.moves.append(ReplayedMove(Player(record.before.turn), move, state, on_chain))

    def _end(self, end: lines.Ended) -> None:
        self.settlement = end.settlement
        if end.settlement and end.settlement.ended is Ending.COOPERATIVE:
            if self._state.games or end.settlement.payouts != self._state.balances:
                raise Violation("the payouts do not follow from the passes")
            if end.their_close:
                body = close_body(self._digest, self._state.balances)
                signed = digest(Kind.CLOSE, self.terms.id, end.epoch, body)
                self._check(self.recorder.other, signed, end.their_close, "close")

    def _check(self, signer: int, signed: bytes, signature: bytes, what: str) -> None:
        if not self._verifiers[signer](signed, signature):
            raise Violation(f"bad signature on the {what}")
