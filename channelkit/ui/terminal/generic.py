"""The screen of a game that brings none: its view, and its choices to pick or type."""

from math import isqrt
from typing import Any, Final

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from channelkit.errors import printable
from channelkit.play.table import Table
from channelkit.ui.menu import Menu
from channelkit.ui.plain import plain
from channelkit.ui.screen import Palette, Screen, button

MAX_TYPED: Final = 200
MAX_WORD: Final = 24
BLANKS: Final = (None, "empty")


class GenericScreen(Screen):
    keys = "arrows pick · or type a move · enter plays"

    def __init__(self, table: Table, opponent: str) -> None:
        super().__init__(table, opponent)
        self.menu = Menu(table)
        self.cursor = 0
        self.typed = ""
        self.rows = 1

    def draw(self, width: int, height: int) -> RenderableType:
        self.rows = max(1, height - 4)
        layout = Grid.grid(padding=(0, 4))
        view = picture(plain(self.table.view))
        layout.add_row(view, self.draw_menu() if self.can_choose else "")
        return layout

    def draw_menu(self) -> RenderableType:
        count = len(self.menu.choices)
        self.cursor = max(0, min(self.cursor, count - 1))
        start = self.cursor - self.cursor % self.rows
        labels = enumerate(self.menu.labels(start, self.rows), start)
        current = None if self.typed else self.cursor
        return Group(
            Text(f"Choice {min(self.cursor + 1, count):,} of {count:,}", Palette.MUTED),
            *(button(printable(label), index, active=index == current) for index, label in labels),
            "",
            Text.assemble(("> ", Palette.ACCENT), self.typed, ("▏", Palette.ACCENT)),
        )

    def press(self, key: str) -> None:
        jumps = {"up": -1, "down": 1, "left": -self.rows, "right": self.rows}
        if key in jumps:
            self.cursor = max(0, min(self.cursor + jumps[key], len(self.menu.choices) - 1))
        elif key == "enter" and self.typed.strip():
            self.choose(self.table.seat.parse(self.table.state, self.typed))
        elif key == "enter":
            self.click(self.cursor)
        elif key in ("backspace", "escape"):
            self.typed = self.typed[:-1] if key == "backspace" else ""
        else:
            self.typed = (self.typed + key)[:MAX_TYPED]

    def hover(self, target: int) -> None:
        self.cursor = target

    def click(self, target: int) -> None:
        if target < len(self.menu.choices):
            self.choose(self.menu.choices[target])

    def choose(self, choice: Any) -> None:
        self.table.choose(choice)
        self.cursor, self.typed = 0, ""


def picture(value: Any) -> RenderableType:
    """Records as labelled rows, and a square number of simple values as a board."""
    if isinstance(value, dict):
        fields = Grid.grid(padding=(0, 2))
        for name, item in value.items():
            fields.add_row(Text(printable(name).replace("_", " "), Palette.MUTED), picture(item))
        return fields
    if not isinstance(value, list):
        return Text(word(value))
    if any(isinstance(item, dict | list) for item in value):
        return Group(*map(picture, value))
    side = isqrt(len(value))
    if side < 3 or side * side != len(value):
        return Text("  ".join(map(word, value)) or "·")
    board = Grid(show_header=False, show_lines=side < 8, box=box.ROUNDED)
    board.border_style = Palette.MUTED
    for start in range(0, len(value), side):
        board.add_row(*(Text(word(item)) for item in value[start : start + side]))
    return board


def word(value: Any) -> str:
    text = "·" if value in BLANKS else printable(str(value))
    return text if len(text) <= MAX_WORD or " " in text else f"{text[:8]}…"
