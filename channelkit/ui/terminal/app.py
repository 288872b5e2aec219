"""A match in the terminal."""

from collections.abc import Callable
from typing import Any, ClassVar, Final

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.events import Key
from textual.widgets import Static

from channelkit.errors import ChannelkitError, printable
from channelkit.play import events
from channelkit.play.table import Table
from channelkit.runtime.sitting import Sitting
from channelkit.ui.menu import awaits_person
from channelkit.ui.presenter import RESIGNING, Line, Presenter, presenting
from channelkit.ui.screen import Palette, Screen, screen_of
from channelkit.ui.terminal import frame
from channelkit.ui.terminal.generic import GenericScreen
from channelkit.ui.terminal.widgets import TONES, Picture, Question

NAMED_KEYS: Final = {"up", "down", "left", "right", "enter", "backspace", "escape"}
FRAME_SECONDS: Final = 1 / 60


async def run_terminal(sitting: Sitting) -> None:
    """Show a sitting until the person leaves."""
    async with presenting(sitting) as presenter:
        await MatchApp(presenter).run_async()


class MatchApp(App[None]):
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+q,ctrl+c", "leave", priority=True),
        Binding("ctrl+r", "resign"),
    ]
    CSS = f"""
    #_default {{ background: {Palette.BACKGROUND}; color: {Palette.TEXT}; }}
    #header {{ height: 2; padding: 0 1; background: {Palette.PANEL}; }}
    #board {{ height: 1fr; }}
    #headline {{ height: auto; text-align: center; text-style: bold; }}
    #story {{ height: 15%; min-height: 3; max-height: 8; padding: 0 1; scrollbar-size: 1 1; }}
    #footer {{ height: 1; padding: 0 1; background: {Palette.PANEL}; }}
    """

    def __init__(self, presenter: Presenter) -> None:
        super().__init__()
        self.presenter = presenter
        self.table: Table | None = None
        self._boards: dict[Table, Screen] = {}
        self._refusal = ""
        self._stale = True
        self._told: list[Line] = []
        self._header = Picture("header", self._show_table)
        self._board = Picture("board", self._click, self._hover)
        self._headline = Static(id="headline")
        self._news = Static(id="news")
        self._story = VerticalScroll(self._news, id="story", can_focus=False)
        self._footer = Picture("footer", lambda action: self.call_next(self.run_action, action))
        presenter.listeners.append(self._heard)

    def compose(self) -> ComposeResult:
        yield from (self._header, self._board, self._headline, self._story, self._footer)

    def on_mount(self) -> None:
        self.set_interval(FRAME_SECONDS, self._paint)
        self.run_worker(self._exit_on_leaving())

    def on_resize(self) -> None:
        self.call_after_refresh(self._heard, None)

    async def _exit_on_leaving(self) -> None:
        await self.presenter.left.wait()
        self.exit()

    # Showing

    def _heard(self, event: events.Event | None) -> None:
        """Bots make thousands of moves a second, so an event only marks the picture as stale."""
        self._stale = True
        if isinstance(event, events.Moved):
            self._with_screen(
                event.table, lambda it: it.moved(event.mover, event.move, event.state)
            )

    def _paint(self) -> None:
        if not self._stale or not self._board.size:
            return
        self._stale = False
        presenter, tables = self.presenter, self.presenter.tables
        if self.table not in tables:
            self._boards = {table: it for table, it in self._boards.items() if table in tables}
            self.table = next(filter(awaits_person, tables), tables[0] if tables else None)
        table, keys = self.table, ""
        if table:
            self._with_screen(table, lambda it: self._board.centre(it.draw(*self._board.size)))
            keys = self._boards[table].keys if not table.over else ""
        headline = Line(self._refusal, "bad") if self._refusal else presenter.headline(table)
        self._header.update(frame.header(presenter, table), layout=False)
        self._headline.update(Text(headline.text, TONES[headline.tone]))
        self._footer.update(frame.footer(presenter, keys), layout=False)
        if self._told != list(presenter.news):
            self._told = list(presenter.news)
            self._news.update(frame.news(presenter))
            self._story.scroll_end(animate=False)

    def _with_screen(self, table: Table, use: Callable[[Screen], None]) -> None:
        """A bug in a game's screen must not end the process that is guarding the money."""
        opponent = self.presenter.opponent
        try:
            if table not in self._boards:
                kind = screen_of(type(table.game)) or GenericScreen
                self._boards[table] = kind(table, opponent)
            use(self._boards[table])
        except ChannelkitError as refusal:
            self._refusal = printable(str(refusal))
        except Exception as error:
            if isinstance(self._boards.get(table), GenericScreen):
                self._refusal = printable(f"The game's code failed: {error!r}")
            else:
                self.presenter.tell(f"The game's screen failed, so here is a plain one: {error!r}")
                self._boards[table] = GenericScreen(table, opponent)
                self._stale = True

    # Playing

    def on_key(self, event: Key) -> None:
        if isinstance(self.screen, Question):
            return
        key = event.key if event.key in NAMED_KEYS else event.is_printable and event.character
        if event.key == "tab":
            self.action_next_table()
        elif not self.presenter.at_stake and key in ("r", "q"):
            self.action_rematch() if key == "r" else self.action_leave()
        elif key:
            self._play(lambda screen: screen.press(key))

    def _click(self, target: Any) -> None:
        self._play(lambda screen: screen.click(target))

    def _hover(self, target: Any) -> None:
        if self.table and awaits_person(self.table):
            self._with_screen(self.table, lambda screen: screen.hover(target))
            self._stale = True

    def _play(self, act: Callable[[Screen], None]) -> None:
        self._refusal, self._stale = "", True
        if self.table and awaits_person(self.table):
            self._with_screen(self.table, act)

    def _show_table(self, index: int) -> None:
        self.table, self._refusal, self._stale = self.presenter.tables[index], "", True

    def action_next_table(self) -> None:
        tables = self.presenter.tables
        if self.table in tables:
            self._show_table((tables.index(self.table) + 1) % len(tables))

    def action_rematch(self) -> None:
        self.presenter.rematch()

    def action_resign(self) -> None:
        if self.presenter.can_resign:
            self._ask("Resign the match?", RESIGNING, {"Resign": self.presenter.resign})

    def action_leave(self) -> None:
        presenter = self.presenter
        if not presenter.at_stake:
            presenter.leave()
            return
        answers: dict[str, Callable[[], None]] = {"Leave now": presenter.leave}
        if presenter.can_resign:
            answers = {"Resign, then leave": lambda: presenter.leave(resign=True), **answers}
        self._ask(*presenter.leaving, answers)

    def _ask(self, title: str, text: str, answers: dict[str, Callable[[], None]]) -> None:
        def answered(answer: str | None) -> None:
            if answer in answers:
                answers[answer]()

        if not isinstance(self.screen, Question):
            self.push_screen(Question(title, text, "Stay", *answers), answered)
