"""The person at one keyboard: proposes, accepts, plays, resigns, wanders off and leaves."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from channelkit.errors import UsageError
from channelkit.play import events
from channelkit.play.dealing import Deal
from channelkit.play.match import Match, MatchStatus
from channelkit.play.participant import Participant
from channelkit.play.table import Table
from channelkit.seat import Bot
from channelkit.testing.simulation.world import World

Later = Callable[[float, Callable[[], None]], None]

_COMES_BACK_AT = 100
_UNDER_WAY = (MatchStatus.PROPOSED, MatchStatus.PLAYING)


class Player:
    def __init__(self, world: World, deal: Deal, proposals: int, calm: bool) -> None:
        random = world.random
        self.bot = random.choice(("random", "random", None))
        self.away = not calm and self.bot is None and world.chance(0.15)
        """Then only the fallback bot ever chooses, on chain."""
        self.resigned: set[int] = set()
        self._world = world
        self._deal = deal
        self._proposals = [world.now + random.uniform(0, 8) for _ in range(proposals)]
        self._leaves_at = world.now + random.uniform(12, 20)
        self._hasty = world.chance(0.1)
        self._disputes_at = (
            world.now + random.uniform(6, 20) if not calm and world.chance(0.1) else None
        )

    def sit(self, participant: Participant, later: Later) -> None:
        """Also after each crash, when what remains to be done is read from the record."""
        self._participant, self._later = participant, later
        made = participant.record.next_number // (2 * len(self._deal.intent.games))
        for moment in sorted(self._proposals)[made:]:
            self._at(moment, self._propose)
        self._at(self._leaves_at, self._leave)
        if self.away:  # if it is our move and the opponent has gone too, nobody else will
            self._at(_COMES_BACK_AT, participant.session.dispute)
        if self._disputes_at:
            self._at(self._disputes_at, participant.session.dispute)

    def hear(self, event: events.Event) -> None:
        pause = self._world.random.random()
        match event:
            case events.Proposed(match):
                self._later(pause, partial(self._answer, match))
            case events.YourTurn(table):
                self._later(pause, partial(self._choose, table))
            case events.Started(match):  # eager, and perhaps too early
                self._later(pause / 10, partial(self._choose, match.tables[0]))
            case events.MatchEnded() | events.Cancelled():
                self._at(self._leaves_at, self._leave)

    def _at(self, moment: float, action: Callable[[], None]) -> None:
        self._later(max(moment - self._world.now, 0), action)

    def _propose(self) -> None:
        with suppress(UsageError):  # the channel is ending, or a balance has run out
            self._participant.propose(self._deal, self.bot)

    def _answer(self, match: Match) -> None:
        if match.status is MatchStatus.PROPOSED and not self._world.chance(0.05):
            with suppress(UsageError):
                match.accept_unchecked(self.bot)
                return
        match.decline()

    def _choose(self, table: Table) -> None:
        if self.away or not table.my_turn or table.seat.forced(table.state) is not None:
            return
        if self._world.chance(0.04):
            self._world.note("resignation")
            self.resigned.add(table.number)
            table.resign()
        else:
            bot = Bot(table.game, table.me, self._world.random)
            table.choose(bot.choose(table.view, table.choices))

    def _leave(self) -> None:
        matches = self._participant.matches.values()
        if self._hasty or not any(match.status in _UNDER_WAY for match in matches):
            self._participant.session.close()
