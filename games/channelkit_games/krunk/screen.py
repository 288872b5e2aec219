"""Krunk in the terminal: one of a hand's two games."""

from itertools import zip_longest
from string import ascii_lowercase
from typing import Any

from rich.text import Text

from channelkit import Table
from channelkit.ui import Palette, Screen, button, clickable
from channelkit_games.card_art import centred
from channelkit_games.krunk.rules import PERCENT, Krunk, Mark, Marks
from channelkit_games.krunk.seat import View

WIDTH = 37
BLANK = f"bold {Palette.TEXT} on {Palette.PANEL}"
TYPED = f"bold {Palette.BACKGROUND} on {Palette.TEXT}"
STYLES = {
    Mark.GREY: f"{Palette.MUTED} on #1a1d2e",
    Mark.YELLOW: f"bold {Palette.BACKGROUND} on #f0c94a",
    Mark.GREEN: f"bold {Palette.BACKGROUND} on #58c46c",
}
SHAPES = {Mark.YELLOW: "({})", Mark.GREEN: "[{}]"}  # for eyes or screens without colour


def tiles(word: str, marks: Marks | None = None, style: str = BLANK) -> Text:
    row = []
    for letter, mark in zip_longest(word.upper().ljust(5, "·"), marks or ()):
        shape = SHAPES.get(mark, " {} ")
        row.append(Text(shape.format(letter), STYLES.get(mark, style)))
    return Text(" ").join(row)


class KrunkScreen(Screen):
    game: Krunk
    keys = "type, then enter · [A] in place · (A) not"

    def __init__(self, table: Table, opponent: str) -> None:
        super().__init__(table, opponent)
        self.typed = ""

    def draw(self, width: int, height: int) -> Text:
        view: View = self.table.view
        typing = self.can_choose
        if view.picking:
            title = "Pick a word for them to guess" if typing else "They guess your word"
        else:
            title = "Guess their word" if typing or view.guesses else "They are picking a word"
        picking_now = view.picking and typing
        secret = tiles(self.typed, style=TYPED) if picking_now else tiles(view.word or "?????")
        lines = [Text(title, f"bold {Palette.OPPONENT if view.picking else Palette.ME}"), secret]
        lines += [Text(), *(self.row(view, number) for number in range(5)), Text()]
        return centred([*lines, *self.keyboard(view)], WIDTH)

    def row(self, view: View, number: int) -> Text:
        if number < len(view.guesses):
            word = tiles(view.guesses[number], view.clues[number] if view.clues[number:] else None)
        elif number == len(view.guesses) and self.can_choose and not view.picking:
            word = tiles(self.typed, style=TYPED)
        else:
            word = tiles("")
        prize = f"{self.game.pot // 100 * PERCENT[number]:,}"
        prize = f" {prize if len(prize) < 9 else f'{PERCENT[number]}%':<8}"
        return Text.assemble(" " * 9, word, (prize, Palette.MUTED))

    def keyboard(self, view: View) -> list[Text]:
        known: dict[str, Mark] = {}
        for guess, marks in zip(view.guesses, view.clues, strict=False):
            for letter, mark in zip(guess, marks, strict=True):
                known[letter] = max(mark, known.get(letter, mark))

        def key(letter: str) -> Text:
            style = STYLES[known[letter]] if letter in known else BLANK
            return clickable(f" {letter.upper()} ", letter, style)

        rows = [Text().join(map(key, row)) for row in ("qwertyuiop", "asdfghjkl", "zxcvbnm")]
        send = button("Enter", "enter", active=len(self.typed) == 5)
        return [*rows, Text("  ").join([send, button("Delete", "backspace")])]

    def press(self, key: str) -> None:
        if key == "enter":
            self.table.choose(self.typed)
        if key in ("enter", "escape"):
            self.typed = ""
        elif key == "backspace":
            self.typed = self.typed[:-1]
        elif key.lower() in list(ascii_lowercase):
            self.typed = (self.typed + key.lower())[:5]

    def click(self, target: Any) -> None:
        self.press(target)
