"""A match in the browser."""

from collections import deque
from typing import Annotated, Any, Final

from msgspec import Meta, Struct

from channelkit.errors import ChannelkitError, UsageError
from channelkit.play import events
from channelkit.play.table import Table
from channelkit.runtime.sitting import Sitting
from channelkit.ui.menu import Menu, awaits_person
from channelkit.ui.plain import plain
from channelkit.ui.presenter import RESIGNING, Presenter, presenting
from channelkit.ui.web.boards import GENERIC, RECENT_MOVES, PastMove, WebBoard
from channelkit.ui.web.server import Announce, open_site, say, until_left
from channelkit.ui.web.site import Scene, Site

MENU_PAGE: Final = 64
STAYING: Final = (
    "Your money is still in the channel",
    "You go back once it has paid out. To leave a match that is still on, you must resign it.",
)

Index = Annotated[int, Meta(ge=0)]


class Choose(Struct, tag="choose"):
    """By its place among the choices, or in words for `Seat.parse`."""

    table: str
    moves: int
    choice: Index | str


class Browse(Struct, tag="browse"):
    table: str
    start: Index


class Resign(Struct, tag="resign"):
    pass


class Rematch(Struct, tag="rematch"):
    pass


class Leave(Struct, tag="leave"):
    resign: bool = False


class Shown:
    """What the page needs of one table, beyond the table itself."""

    def __init__(self, table: Table) -> None:
        self.menu = Menu(table)
        self.menu_start = 0
        self.recent: deque[PastMove] = deque(maxlen=RECENT_MOVES)


class MatchScene(Scene):
    script = "/static/match.js"
    commands = Choose | Browse | Resign | Rematch | Leave

    def __init__(self, site: Site, presenter: Presenter, exit_label: str | None = None) -> None:
        """With an `exit_label`, leaving leads to another scene, and so must wait for the payout."""
        self.presenter = presenter
        self._site = site
        self._exit_label = exit_label
        self._board = WebBoard(site, presenter.sitting.deal.rules)
        self._shown: dict[Table, Shown] = {}
        presenter.listeners.append(self._heard)

    def _heard(self, event: events.Event | None) -> None:
        if isinstance(event, events.Started):
            self._shown.clear()
        elif isinstance(event, events.Moved):
            shown = self._of(event.table)
            shown.menu_start = 0
            shown.recent.append((event.mover, event.move, event.state))
        self._site.changed()

    def _of(self, table: Table) -> Shown:
        return self._shown.get(table) or self._shown.setdefault(table, Shown(table))

    def _id(self, table: Table) -> str:
        return f"{self.presenter.sitting.channel.id.hex()}-{table.number}"

    def snapshot(self) -> dict[str, Any]:
        presenter, channel = self.presenter, self.presenter.sitting.channel
        names = ["You", presenter.opponent]
        return {
            "game": presenter.sitting.deal.name,
            "me": int(channel.me),
            "names": names[::-1] if channel.me else names,
            "balances": plain(channel.balances),
            "pot": plain(presenter.pot),
            "backend": channel.backend.name,
            "channel": channel.id.hex(),
            "status": plain(presenter.status),
            "headline": plain(presenter.headline(None)),
            "news": plain(presenter.news),
            "tables": [self._table(table) for table in presenter.tables],
            "canResign": presenter.can_resign,
            "canRematch": presenter.can_rematch,
            "atStake": presenter.at_stake,
            "canWalkAway": self._can_walk_away,
            "words": {
                "leaving": presenter.leaving if self._can_walk_away else STAYING,
                "resigning": RESIGNING,
                "exit": self._exit_label or "Leave",
            },
        }

    @property
    def _can_walk_away(self) -> bool:
        paid = self.presenter.sitting.channel.settlement is not None
        return self._exit_label is None or paid or self.presenter.halted

    def _table(self, table: Table) -> dict[str, Any]:
        shown, choosing = self._of(table), awaits_person(table)
        headline, menu = plain(self.presenter.headline(table)), None
        try:
            data = self._board.table(table.position, shown.recent, table.view)
            if choosing and self._board.script == GENERIC:
                labels = shown.menu.labels(shown.menu_start, MENU_PAGE)
                count = plain(len(shown.menu.choices))
                menu = {"start": shown.menu_start, "size": MENU_PAGE, "count": count}
                menu["labels"] = labels
        except Exception as error:  # a game's bug must not take away the way to resign
            data = {"script": None, "moves": table.position.moves, "mover": None}
            headline = {"text": f"The game's code failed: {error!r}", "tone": "bad"}
        return data | {
            "id": self._id(table),
            "canChoose": choosing,
            "menu": menu,
            "headline": headline,
            "secondsLeft": table.seconds_left,
            "moveTimeout": table.position.setup.move_timeout,
        }

    def handle(self, command: Choose | Browse | Resign | Rematch | Leave) -> None:
        match command:
            case Choose():
                self._choose(self._find(command.table), command)
            case Browse():
                self._of(self._find(command.table)).menu_start = command.start
            case Resign():
                self.presenter.resign()
            case Rematch():
                self.presenter.rematch()
            case Leave():
                self.presenter.leave(resign=command.resign or not self._can_walk_away)

    def _find(self, wanted: str) -> Table:
        for table in self.presenter.tables:
            if self._id(table) == wanted:
                return table
        raise UsageError("that game is over")

    def _choose(self, table: Table, command: Choose) -> None:
        # A double click, or a second tab, must not answer a position that nobody has seen.
        if command.moves != table.position.moves or not awaits_person(table):
            raise UsageError("it is not your turn, or the game has moved on")
        try:
            if isinstance(command.choice, str):
                table.choose(table.seat.parse(table.state, command.choice))
            elif command.choice < len(choices := self._of(table).menu.choices):
                table.choose(choices[command.choice])
            else:
                raise UsageError("there is no such choice")
        except ChannelkitError:
            raise
        except Exception as error:
            raise UsageError(f"the game's code failed: {error!r}") from error


async def show_match(site: Site, sitting: Sitting, exit_label: str) -> None:
    """Show a sitting on a site that has other scenes, until it has paid and the person leaves."""
    async with presenting(sitting) as presenter:
        site.show(MatchScene(site, presenter, exit_label))
        try:
            await until_left(site, presenter.left, needed=lambda: presenter.at_stake)
        finally:
            if presenter.at_stake:  # Ctrl+C, a halted channel, or a rematch called off
                site.announce(presenter.leaving[1])


async def run_web(sitting: Sitting, announce: Announce = say) -> None:
    """Serve a sitting until the person leaves, or closes the page after the payout."""
    async with presenting(sitting) as presenter, open_site(announce) as site:
        site.show(MatchScene(site, presenter))
        await until_left(site, presenter.left, needed=lambda: presenter.at_stake)
