"""Playing cards in the terminal, for the poker screens."""

from collections.abc import Iterable
from typing import Any

from rich.text import Text

from channelkit.ui import Palette, clickable

RANK_NAMES = dict(enumerate([*"23456789", "10", *"JQKA"], 2))
PAPER, BLACK, RED = "#f2f0e6", "#1b1d2a", "#c4213a"

Picture = list[Text]


def card(corner: str, middle: str, ink: str, paper: str = PAPER, target: Any = None) -> Picture:
    """Three lines of five columns. With a `target` it can be clicked."""
    lines = [f"{corner:<5}", f"{middle:^5}", f"{corner:>5}"]
    style = f"bold {ink} on {paper}"
    return [
        Text(line, style) if target is None else clickable(line, target, style) for line in lines
    ]


def card_back() -> Picture:
    return [Text("░░░░░", f"{Palette.MUTED} on {Palette.PANEL}")] * 3


def side_by_side(pictures: Iterable[Picture]) -> Picture:
    return [Text("  ").join(lines) for lines in zip(*pictures, strict=True)]


def centred(lines: Iterable[Text], width: int) -> Text:
    """A block of one width, so that it stays put as its lines change."""
    padded = [Text().append(line) for line in lines]
    for line in padded:
        line.align("center", width)
    return Text("\n", no_wrap=True).join(padded)


def category_name(name: str) -> str:
    return name.replace("_", " ").lower()
