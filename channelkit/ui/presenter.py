"""What every interface says about a sitting, and the few things a person can do to it."""

from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Final, Literal, NamedTuple

import anyio
from anyio.abc import TaskGroup, TaskStatus

from channelkit.errors import ChannelkitError, printable
from channelkit.play import events
from channelkit.play.table import Table
from channelkit.protocol.record import Ending
from channelkit.runtime.channel import Channel, ChannelStatus
from channelkit.runtime.sitting import Sitting
from channelkit.tasks import background_tasks
from channelkit.ui.menu import awaits_person

MAX_NEWS: Final = 200
TICK_SECONDS: Final = 0.5  # clocks and the channel's status change without an event

LEAVING: Final = (
    "Leaving does not stop the match. If your clock runs out or a dispute goes unanswered, you can "
    "lose your stake. `channelkit resume` carries on from here."
)
LEAVING_REMATCH: Final = (
    "The rematch has not started. If its channel is already being funded, `channelkit resume` "
    "carries on from here."
)
RESIGNING: Final = "You give up as soon as it is your turn, and get what a timeout would pay you."

_ENDINGS: Final = {
    Ending.COOPERATIVE: "",
    Ending.SLASH: " after a slash",
    Ending.TIMEOUT: " after a timeout",
    Ending.ONCHAIN: " after a dispute",
    Ending.UNFUNDED: " as a refund",
}

Tone = Literal["plain", "turn", "good", "bad", "alert"]
Listener = Callable[[events.Event | None], None]


class Line(NamedTuple):
    text: str
    tone: Tone = "plain"


class Presenter:
    def __init__(self, sitting: Sitting, tasks: TaskGroup) -> None:
        self.sitting = sitting
        self.news: deque[Line] = deque(maxlen=MAX_NEWS)
        self.listeners: list[Listener] = []
        """Called with each event, and with None when anything else may have changed."""
        self.resigning = False
        self.halted = False
        self.left = anyio.Event()
        self._leaves_when_paid = False
        self._reopening = False
        self._tasks = tasks

    @property
    def opponent(self) -> str:
        return printable(self.sitting.opponent)

    @property
    def tables(self) -> list[Table]:
        match = self.sitting.match
        return match.tables if match else []

    @property
    def pot(self) -> int:
        channel = self.sitting.channel
        return max(0, sum(channel.terms.deposits) - sum(channel.balances))

    @property
    def status(self) -> Line:
        channel = self.sitting.channel
        if channel.status is ChannelStatus.OPEN:
            return Line("open", "good") if channel.connected else Line("open, no link", "alert")
        on_chain = channel.status in (ChannelStatus.DISPUTED, ChannelStatus.ON_CHAIN)
        return Line(channel.status.value, "alert" if on_chain else "plain")

    @property
    def at_stake(self) -> bool:
        """Whether leaving now would leave money in the channel."""
        return self.sitting.channel.settlement is None or self._reopening

    @property
    def leaving(self) -> tuple[str, str]:
        """The question to ask before leaving with something at stake, and its explanation."""
        if self._reopening:
            return "Call off the rematch?", LEAVING_REMATCH
        return "Your money is still in the channel", LEAVING

    @property
    def can_resign(self) -> bool:
        return not self.resigning and any(not table.over for table in self.tables)

    @property
    def can_rematch(self) -> bool:
        return self.sitting.can_rematch and not self._reopening

    def headline(self, table: Table | None) -> Line:
        """The one thing to know now."""
        channel = self.sitting.channel
        if self._reopening:
            return Line(f"Opening a new channel with {self.opponent}…")
        if result := outcome(channel):
            return result
        if channel.status is ChannelStatus.DISPUTED:
            return Line("Play is paused while the chain hears a dispute.", "alert")
        if table is None:
            return Line("Setting up the match…")
        if all(each.over for each in self.tables):
            return Line("The match is over. Collecting the payout…")
        if self.resigning:
            return Line("Resigning…", "alert")
        if not awaits_person(table) and (due := next(filter(awaits_person, self.tables), None)):
            number = self.tables.index(due) + 1
            return Line(f"Your move in game {number}: {due.seconds_left:,} s left there.", "turn")
        if table.over:
            return Line(f"This game is over, and pays you {table.position.shares[table.me]:,}.")
        if awaits_person(table):
            return Line("Your move.", "turn")
        if table.mover == table.me and table.match.bot:
            return Line("Your bot is playing.")
        return Line(f"Waiting for {self.opponent}…")

    def resign(self) -> None:
        """Only the player to move may resign, so each game is given up as its turn comes."""
        self.resigning = True
        if match := self.sitting.match:
            match.set_bot(None)
        self.changed()

    def leave(self, *, resign: bool = False) -> None:
        """At once, or by resigning and staying until the channel has paid out."""
        if resign:
            self._leaves_when_paid = True
            self.resign()
        else:
            self.left.set()

    def rematch(self) -> None:
        if self.can_rematch:
            self._reopening = True
            self._tasks.start_soon(self._reopen)
            self.changed()

    def tell(self, text: str, tone: Tone = "plain") -> None:
        self.news.append(Line(printable(text), tone))

    def changed(self, event: events.Event | None = None) -> None:
        if self.resigning:
            for table in self.tables:
                if table.my_turn:
                    table.resign()
        if self._leaves_when_paid and not self.at_stake:
            self.left.set()
        for listener in self.listeners:
            listener(event)

    async def follow(self, task_status: TaskStatus[None] = anyio.TASK_STATUS_IGNORED) -> None:
        channel, seconds = self.sitting.channel, self.sitting.deal.move_timeout
        mine, theirs = (channel.terms.deposits[each] for each in (channel.me, channel.me.other))
        self.tell(f"You put {mine:,} into the channel, and {self.opponent} put in {theirs:,}.")
        self.tell(f"Each move is signed, and is due within {seconds:,} seconds.")
        with channel.events() as stream:
            task_status.started()
            async for event in stream:
                if line := self._account_of(event):
                    self.tell(*line)
                self.changed(event)
        try:
            await channel.settled()
        except ChannelkitError as error:
            self.halted = True
            self.tell(f"The channel has halted: {error}", "bad")

    async def tick(self) -> None:
        while True:
            await anyio.sleep(TICK_SECONDS)
            self.changed()

    async def _reopen(self) -> None:
        try:
            await self.sitting.rematch()
        except ChannelkitError as error:
            self.tell(f"No rematch: {error}", "alert")
            return
        finally:
            self._reopening = False
        self.resigning = False
        self.news.clear()
        await self.follow()

    def _account_of(self, event: events.Event) -> Line | None:
        match event:
            case events.News(text):
                return Line(text, "alert" if self.status.tone == "alert" else "plain")
            case events.Warned(_, text):
                return Line(text, "alert")
            case events.Violated(violation):
                self.resigning = False  # the pot may now be ours
                return Line(f"{self.opponent} broke the rules: {violation}.", "bad")
            case events.Faulted(_, error):
                return Line(f"The game's code failed, so the move is yours: {error!r}", "bad")
            case events.Cancelled(_, reason):
                return Line(f"The match was called off: {reason}.", "alert")
            case events.Disconnected() if self.can_resign:
                return Line(f"The link to {self.opponent} is down. Your money is safe.", "alert")
            case events.Connected() if self.tables:
                return Line(f"Connected to {self.opponent}.")
        return None


def outcome(channel: Channel) -> Line | None:
    """None until the channel has paid out."""
    if (settlement := channel.settlement) is None:
        return None
    payout = settlement.payouts[channel.me]
    gain = payout - channel.terms.deposits[channel.me]
    paid = f"Paid {payout:,}{_ENDINGS[settlement.ended]}."
    if gain == 0:
        return Line(f"All square. {paid}")
    won = gain > 0
    return Line(f"You {'won' if won else 'lost'} {abs(gain):,}. {paid}", "good" if won else "bad")


@asynccontextmanager
async def presenting(sitting: Sitting) -> AsyncIterator[Presenter]:
    async with background_tasks() as tasks:
        presenter = Presenter(sitting, tasks)
        await tasks.start(presenter.follow)
        tasks.start_soon(presenter.tick)
        yield presenter
