"""Calpoker in the terminal."""

from itertools import combinations
from typing import Any

from rich.text import Text

from channelkit import Table
from channelkit.ui import Palette, Screen, button
from channelkit_games import card_art as art
from channelkit_games.calpoker.ranking import Category, strength_of
from channelkit_games.calpoker.rules import Calpoker, set_of
from channelkit_games.calpoker.seat import View
from channelkit_games.cards import category_of

WIDTH = 72
FADED = "#9094a8"
Cards = tuple[int, ...]


def face(card: int, paper: str = art.PAPER, target: int | None = None) -> art.Picture:
    ink = art.RED if card % 4 in (1, 2) else art.BLACK
    return art.card(art.RANK_NAMES[card // 4 + 2], "♣♦♥♠"[card % 4], ink, paper, target)


def name_of(cards: Cards) -> str:
    return art.category_name(Category(category_of(strength_of(set_of(cards)))).name)


class CalpokerScreen(Screen):
    game: Calpoker
    keys = "1-8 or ←→ space pick cards · enter passes them"

    def __init__(self, table: Table, opponent: str) -> None:
        super().__init__(table, opponent)
        self.picked: set[int] = set()
        self.cursor = 0

    def draw(self, width: int, height: int) -> Text:
        view: View = self.table.view
        lines = self.showdown(view) if view.given and view.received else self.choosing(view)
        return art.centred(lines, WIDTH)

    def choosing(self, view: View) -> art.Picture:
        picked = view.given or [view.mine[place] for place in self.picked]
        theirs = [face(card) for card in view.theirs] or [art.card_back()] * 8
        mine = [
            face(card, Palette.ACCENT if card in picked else art.PAPER, place)
            for place, card in enumerate(view.mine)
        ] or [art.card_back()] * 8
        numbers = [
            [Text(f"[{place + 1}]".center(5), f"bold {Palette.ACCENT}")]
            if place == self.cursor
            else [Text(f"{place + 1:^5}", Palette.MUTED)]
            for place in range(8)
        ]
        return [
            Text(self.opponent, f"bold {Palette.OPPONENT}"),
            *art.side_by_side(theirs),
            Text(),
            self.prompt(view),
            Text(),
            Text("You", f"bold {Palette.ME}"),
            *art.side_by_side(mine),
            *art.side_by_side(numbers),
            Text(),
            button(f"Pass {len(picked)} of 4", "pass", active=len(picked) == 4 and self.can_choose),
        ]

    def prompt(self, view: View) -> Text:
        if not view.mine:
            return Text("Shuffling…", Palette.MUTED)
        if view.given:
            return Text("Your four are chosen. Waiting for theirs…", Palette.MUTED)
        return Text("Pick four cards to give away. You get four of theirs.")

    def showdown(self, view: View) -> art.Picture:
        return [
            *self.final(
                Text(self.opponent, Palette.OPPONENT), view.theirs, view.received, view.given
            ),
            Text(),
            *self.final(Text("You", Palette.ME), view.mine, view.given, view.received),
            Text(),
            Text("The best five are lit.", Palette.MUTED),
        ]

    def final(self, who: Text, dealt: Cards, gone: Cards, gained: Cards) -> art.Picture:
        cards = sorted({*dealt, *gained} - set(gone))
        best = max(combinations(cards, 5), key=lambda five: strength_of(set_of(five)))
        faces = [face(card, art.PAPER if card in best else FADED) for card in cards]
        notes = [[Text(" new " if card in gained else " " * 5, Palette.MUTED)] for card in cards]
        title = Text.assemble(who, f": {name_of(best)}", style="bold")
        return [title, *art.side_by_side(faces), *art.side_by_side(notes)]

    def press(self, key: str) -> None:
        if key in ("left", "right"):
            self.cursor = (self.cursor + (1 if key == "right" else -1)) % 8
        elif key == "escape":
            self.picked.clear()
        elif key in (" ", "enter"):
            self.click(self.cursor if key == " " else "pass")
        elif key in list("12345678"):
            self.click(int(key) - 1)

    def click(self, target: Any) -> None:
        if target == "pass":
            self.table.choose([self.table.view.mine[place] for place in self.picked])
            return
        self.cursor = target
        if target in self.picked or len(self.picked) < 4:
            self.picked ^= {target}
