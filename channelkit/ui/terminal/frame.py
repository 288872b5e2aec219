"""The lines around a game's screen."""

from typing import Final

from rich.console import Group, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from channelkit.play.table import Table
from channelkit.ui.menu import awaits_person
from channelkit.ui.presenter import Presenter
from channelkit.ui.screen import Palette, button, clickable
from channelkit.ui.terminal.widgets import TONES

HURRY_SECONDS: Final = 10


def header(presenter: Presenter, table: Table | None) -> RenderableType:
    channel, status = presenter.sitting.channel, presenter.status
    mine, theirs = channel.balances[channel.me], channel.balances[channel.me.other]
    title = Text(presenter.sitting.deal.name.upper(), f"bold {Palette.ACCENT}")
    where = Text.assemble(
        (f"{channel.backend.name} channel ", Palette.MUTED),
        (f"● {status.text}", TONES[status.tone]),
    )
    return Group(
        _spread(Text(" ").join([title, *_tabs(presenter.tables, table)]), _clock(table), where),
        _spread(
            Text(f"You hold {mine:,}", Palette.ME),
            Text(f"pot {presenter.pot:,}", Palette.ACCENT),
            Text(f"{presenter.opponent[:16]} holds {theirs:,}", Palette.OPPONENT),
        ),
    )


def footer(presenter: Presenter, keys: str) -> RenderableType:
    offered = {
        ("tab", "next game", "next_table"): len(presenter.tables) > 1,
        ("^r", "resign", "resign"): presenter.can_resign,
        ("r", "rematch", "rematch"): presenter.can_rematch,
        ("^q" if presenter.at_stake else "q", "leave", "leave"): True,
    }
    commands = Text("  ").join(
        clickable(Text.assemble((key, Palette.ACCENT), " ", label), action)
        for (key, label, action), shown in offered.items()
        if shown
    )
    line = Grid.grid(expand=True, padding=(0, 1))
    line.add_column(ratio=1, no_wrap=True)
    line.add_column(no_wrap=True)
    line.add_row(Text(keys, Palette.MUTED), commands)
    return line


def news(presenter: Presenter) -> Text:
    return Text("\n").join(
        Text(line.text, Palette.MUTED if line.tone == "plain" else TONES[line.tone])
        for line in presenter.news
    )


def _tabs(tables: list[Table], current: Table | None) -> list[Text]:
    return [
        button(f"{index + 1}{_mark(table)}", index, active=table is current)
        for index, table in enumerate(tables)
        if len(tables) > 1
    ]


def _mark(table: Table) -> str:
    return " ✓" if table.over else " ●" if awaits_person(table) else ""


def _clock(table: Table | None) -> Text:
    if table is None or table.over:
        return Text(" ")
    left, ours = table.seconds_left, table.mover == table.me
    style = Palette.ME if ours else Palette.OPPONENT
    hurry = " bold reverse" if left <= HURRY_SECONDS else ""
    return Text(f"{'your' if ours else 'their'} clock {left // 60}:{left % 60:02}", style + hurry)


def _spread(left: Text, middle: Text, right: Text) -> Grid:
    line = Grid.grid(expand=True)
    line.add_column(ratio=1, no_wrap=True)
    line.add_column(no_wrap=True)
    line.add_column(ratio=1, no_wrap=True, justify="right")
    line.add_row(left, middle, right)
    return line
