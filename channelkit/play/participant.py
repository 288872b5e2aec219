"""One player of a channel: the protocol session, with a Seat and perhaps a bot at each game."""

from collections.abc import Callable
from os import urandom
from typing import Any, Protocol

from msgspec import Struct

from channelkit.backend import OVER, Backend, GameState, MoveRecord, Observation, Verdict
from channelkit.compiler import compile_game
from channelkit.errors import Declined, UsageError, Violation
from channelkit.play import events
from channelkit.play.dealing import Deal, WorstCase
from channelkit.play.match import BotLike, Match, MatchStatus
from channelkit.play.narration import narrate
from channelkit.play.table import Table
from channelkit.play.transcript import Entry, Passed, Refereed, Ruled
from channelkit.plugins import Catalog, GameClass, load_bot
from channelkit.program import Program
from channelkit.protocol.messages import MAX_REASON_LENGTH, Cancel, Pass, Propose, Request
from channelkit.protocol.record import ChannelRecord, MatchRecord, Playing
from channelkit.protocol.session import Session
from channelkit.rules import Player
from channelkit.seat import Seat, seat_of


class Driver(Protocol):
    """Whatever performs a participant's effects: the runtime, or a simulator."""

    def step(self) -> None:
        """Call `Participant.advance`; then store, send, submit and report, in that order."""

    async def until(self, condition: Callable[[], bool]) -> None: ...
    async def check_reserve(self, worst: WorstCase) -> None: ...


class Options(Struct, frozen=True, kw_only=True):
    """How a player behaves. Stored with the channel."""

    seed: int | None = None
    """For bots' choices only."""
    on_chain: bool = False
    """Take the first match to the referee before any move."""
    record: bool = False
    """Keep a transcript, which unlike the rest of a channel grows with every move."""
    cheat: str | None = None
    """Misbehave, to show what happens to those who do."""


class Participant:
    silent = False
    """Only a cheater ever is."""

    def __init__(
        self,
        record: ChannelRecord,
        backend: type[Backend],
        driver: Driver,
        *,
        programs: dict[bytes, Program] | None = None,
        catalog: Catalog | None = None,
        options: Options | None = None,
        entropy: Callable[[int], bytes] = urandom,
    ) -> None:
        self.record = record
        self.me = Player(record.me)
        self.backend = backend
        self.driver = driver
        self.catalog = catalog or Catalog()
        self.options = options or Options()
        self.entropy = entropy
        self.session = Session(record, backend, programs or {}, self)
        self.matches: dict[int, Match] = {}
        """Those on offer or in play, and the last to have ended."""
        self.tables: dict[int, Table] = {}
        self.due: dict[int, Table] = {}
        self.faulted = False
        self.advice_waits = False
        self.listening = 0
        """How many want an event for each move."""
        self.events: list[events.Event] = []
        self.transcript: list[Entry] = []
        self._restore()

    def _restore(self) -> None:
        record = self.record
        for number, stored in record.matches.items():
            if match := self._restored_match(stored):
                self.matches[number] = match
                if stored.results or any(each.match == number for each in record.games.values()):
                    self._open_tables(match)
        for number, propose in record.book.proposals.items():
            answered = any(getattr(each, "number", None) == number for each in record.requests)
            if number not in record.matches and not answered:
                self.proposed(propose)

    def _restored_match(self, stored: MatchRecord) -> Match | None:
        """Moves are judged by the stored program, so an upgrade changes only the Seat.

        Without a usable Seat the channel is still defended, but nobody moves in this match.
        """
        propose = stored.propose
        try:
            game = self.catalog.find(propose.name)
            if game is None:
                raise Declined("it is not installed")
            terms = compile_game(game, self.backend.lacks).terms.decode(propose.terms)
            timeout = propose.games[0].setup.move_timeout
            match = Match(self, propose, Deal(self.backend, game, propose.stake, terms, timeout))
            if stored.bot:
                match.bot = load_bot(game, stored.bot)
        except Exception as error:
            self.emit(events.News(f"Cannot play {propose.name} here: {error}."))
            return None
        match.answered = True
        return match

    def emit(self, event: events.Event) -> None:
        self.faulted |= isinstance(event, events.Faulted)
        self.events.append(event)

    # What the player does

    def propose(self, deal: Deal, bot: BotLike | None = None) -> Match:
        record = self.record
        propose = deal.propose(record.terms.id, record.next_number)
        match = Match(self, propose, deal)
        self.commit_to(match, bot, propose)
        record.next_number += 2 * len(propose.games)
        self.matches[match.number] = match
        return match

    def commit_to(self, match: Match, bot: BotLike | None, request: Request) -> None:
        record, deal = self.record, match.deal
        if record.closing or record.our_close or record.no_resume or record.refereed:
            raise UsageError("the channel is ending, and takes no new match")
        pots = sum(game.setup.pot for game in record.top.games)
        if any(
            stake > held + pots
            for stake, held in zip(deal.stakes, record.top.balances, strict=True)
        ):
            raise UsageError(f"the stakes {deal.stakes} exceed the balances {record.top.balances}")
        self.seat_class(deal.rules.game)
        self.assign_bot(match, bot)
        self.session.learn(deal.commitment, deal.rules.program)
        record.matches[match.number] = MatchRecord(match.propose, _name_of(bot))
        self.session.request(request)

    def assign_bot(self, match: Match, bot: BotLike | None) -> None:
        match.bot = load_bot(match.deal.rules.game, bot) if isinstance(bot, str) else bot
        stored = self.record.matches.get(match.number)
        if stored and stored.bot != _name_of(bot):
            stored.bot, self.session.context.changed = _name_of(bot), True
        for table in match.tables:
            table.set_bot(match.bot)

    def play(self, table: Table, playing: Playing, move: bytes) -> None:
        self.session.play(self.session.judge(playing, move))

    def seat_class(self, game: GameClass) -> type[Seat[Any, Any]]:
        return seat_of(game)

    def observe(self, seen: Observation, now: int) -> None:
        session, record = self.session, self.record
        if record.settlement:
            return
        if session.seen is None or session.seen.latest != seen.latest:
            self.events += map(events.News, narrate(session.seen, seen.latest, record.me))
        session.observe(seen, now)
        deadlines = {view.game.setup.number: view.deadline for view in seen.latest.games}
        for number, table in self.tables.items():
            table.set_deadline(deadlines.get(number))
        if record.settlement:
            self.emit(events.Settled(record.settlement))

    def advance(self) -> None:
        """Let Seats and bots act, and turn all that is pending into effects."""
        session, due = self.session, self.due
        if self.record.refereed:
            self._fall_back()
        elif self.options.on_chain:
            due.clear()
            if self.record.held.state.games and not self.record.no_resume:
                session.flush()
                session.dispute()
        tables = tuple(due.values())
        for table in tables:
            table.drive()
        due.clear()
        session.flush()
        if self.advice_waits and not self.record.unsent:
            self.advice_waits = False
            tables = (*tables, *self.tables.values())
        for table in tables:
            if table.advises:
                table.advise()
            while table.seat.warnings:
                self.emit(events.Warned(table, table.seat.warnings.pop(0)))

    def _fall_back(self) -> None:
        """Past half time the player is taken to be away; the rest is for landing the move."""
        for view in self.session.seen.latest.games if self.session.seen else ():
            table = self.tables.get(view.game.setup.number)
            half_time = view.deadline - view.game.setup.move_timeout // 2
            if table and table.position == view.game and self.session.clock.now >= half_time:
                fallback = load_bot(table.match.deal.rules.game, table.seat.fallback)
                self.due[table.number] = table
                table.drive()
                table.drive(table.chooser(fallback))

    def _open_tables(self, match: Match) -> None:
        results = self.record.matches[match.number].results
        for game in match.propose.games:
            number = game.setup.number
            playing = self.record.games.get(number) or Playing(results[number], match.number, True)
            table = Table(self, match, playing)
            match.tables.append(table)
            if number not in results:
                self.tables[number] = table
                table.set_bot(match.bot)
        match.status = (
            MatchStatus.OVER if len(results) == len(match.tables) else MatchStatus.PLAYING
        )

    # What the session reports

    def proposed(self, propose: Propose) -> None:
        try:
            deal = Deal.read(self.backend, self.catalog, propose, self.record.terms.id)
        except Declined as refusal:
            self.session.request(Cancel(propose.number, str(refusal)[:MAX_REASON_LENGTH]))
            self.emit(events.News(f"Declined a proposal: {refusal}."))
            return
        match = self.matches[propose.number] = Match(self, propose, deal)
        self.emit(events.Proposed(match))

    def cancelled(self, number: int, reason: str) -> None:
        self.record.matches.pop(number, None)
        if match := self.matches.pop(number, None):
            match.status, match.reason = MatchStatus.CANCELLED, reason
            self.emit(events.Cancelled(match, reason))

    def started(self, propose: Propose) -> None:
        if match := self.matches.get(propose.number):
            self._open_tables(match)
            self.emit(events.Started(match))

    def moved(self, record: MoveRecord) -> None:
        number = record.before.setup.number
        if table := self.tables.get(number):
            table.moved(record)
            self.due[number] = table
        if self.options.record and self.record.refereed:
            self.transcript.append(Refereed(record))

    def jumped(self, game: GameState) -> None:
        if table := self.tables.get(game.setup.number):
            table.place(game)
            self.due[table.number] = table

    def ended(self, playing: Playing, result: GameState, verdict: Verdict | None) -> None:
        assert result.turn == OVER
        number, matches = result.setup.number, self.record.matches
        stored = matches[playing.match]
        stored.results[number] = result
        if self.options.record and (self.record.refereed or verdict):
            self.transcript.append(Ruled(result, verdict))
        if table := self.tables.pop(number, None):
            table.place(result)
            self.emit(events.GameEnded(table))
        if not stored.finished:
            return
        for older in [key for key, each in matches.items() if each.finished and each is not stored]:
            del matches[older]
            self.matches.pop(older, None)
        if table:
            table.match.status = MatchStatus.OVER
            self.emit(events.MatchEnded(table.match))

    def advised(self, number: int, data: bytes) -> None:
        if table := self.tables.get(number):
            table.hear(data)
            self.due[number] = table

    def passed(self, message: Pass) -> None:
        if self.options.record:
            self.transcript.append(Passed(message))

    def violated(self, violation: Violation) -> None:
        self.emit(events.Violated(violation))

    def stopped(self, reason: str) -> None:
        self.emit(events.News(f"Play has stopped: {reason}."))

    def unblocked(self) -> None:
        if self.options.record and self.record.refereed:
            self.transcript += map(Refereed, self.record.unsent)
        for table in self.tables.values():
            table.start_afresh()
        self.due.update(self.tables)


def _name_of(bot: BotLike | None) -> str | None:
    return bot if isinstance(bot, str) else None
