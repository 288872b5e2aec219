"""Verifying a transcript: every signature, the order of the passes, and every move by the rules."""

from codecs import BOM_UTF8

from msgspec import DecodeError

from channelkit.backend import (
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
from channelkit.play.passes import Passes, ReplayedGame
from channelkit.plugins import Catalog
from channelkit.protocol.record import Ending, Settlement


class BadTranscript(ChannelkitError):
    """A transcript does not verify."""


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
                self._passes.add(message)
            case lines.Refereed(record) if from_end > 2:
                self._refereed(record)
            case lines.Ruled(game, verdict) if from_end > 2:
                self._ruled(game, verdict)
            case lines.Ended() if from_end == 2:
                self._end(line)
            case lines.Signed(signature) if from_end == 1:
                signed = lines.transcript_digest(self.terms.id, self._rows[:-1])
                self._passes.check(self.recorder, signed, bytes.fromhex(signature), "transcript")
            case _:
                raise Violation("this line is out of place, or the transcript is cut short")

    def _open(self, opened: lines.Opened) -> None:
        if opened.version != lines.TRANSCRIPT_VERSION:
            raise Violation(f"this channelkit cannot read transcript format {opened.version}")
        self.terms, self.recorder = opened.terms, opened.recorder
        self._passes = Passes(self.terms, self._catalog)
        self.games = self._passes.games

    def _refereed(self, record: MoveRecord) -> None:
        game = self._game(record.before)
        after = run_move(game.deal.rules.program, self.terms.id, game.last, record.move)
        if (game.last, after) != (record.before, record.after):
            raise Violation("the referee's move does not follow from the one before")
        self._passes.add_move(record, on_chain=True)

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

    def _end(self, end: lines.Ended) -> None:
        self.settlement = end.settlement
        if end.settlement and end.settlement.ended is Ending.COOPERATIVE:
            if self._passes.state.games or end.settlement.payouts != self._passes.state.balances:
                raise Violation("the payouts do not follow from the passes")
            if end.their_close:
                body = close_body(self._passes.digest, self._passes.state.balances)
                signed = digest(Kind.CLOSE, self.terms.id, end.epoch, body)
                self._passes.check(self.recorder.other, signed, end.their_close, "close")
