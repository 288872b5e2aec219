"""The parts of the terminal's frame."""

from collections.abc import Callable
from typing import Any, ClassVar, Final

from rich.align import Align
from rich.console import RenderableType
from rich.segment import SegmentLines
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import ModalScreen
from textual.widgets import Button, Static

from channelkit.ui.screen import TARGET, Palette

TONES: Final = {
    "plain": Palette.TEXT,
    "turn": Palette.ACCENT,
    "good": Palette.ME,
    "bad": Palette.OPPONENT,
    "alert": Palette.ACCENT,
}

Pointer = Callable[[Any], None]


class Picture(Static):
    """Shows what Rich draws, and reports the targets that the pointer meets."""

    ALLOW_SELECT = False

    def __init__(self, id: str, click: Pointer, hover: Pointer | None = None) -> None:
        super().__init__(id=id)
        self.auto_links = False
        self._clicked, self._hovered = click, hover
        self._under: Any = None

    def centre(self, picture: RenderableType) -> None:
        """Rendered here and now, so that a game's faulty drawing raises to the caller."""
        console, (width, height) = self.app.console, self.size
        options = console.options.update(width=width, height=height)
        lines = console.render_lines(Align.center(picture, vertical="middle"), options)
        self.update(SegmentLines(lines, new_lines=True), layout=False)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        target = event.style.meta.get(TARGET)
        if target is not None and event.button == 1:
            self._clicked(target)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        target = event.style.meta.get(TARGET)
        if self._hovered and target is not None and target != self._under:
            self._hovered(target)
        self._under = target


class Question(ModalScreen[str | None]):
    """Answers with the label of a button. The first is the safe one, as is escape."""

    BINDINGS: ClassVar[list[BindingType]] = [
        ("escape", "dismiss"),
        ("left", "app.focus_previous"),
        ("right", "app.focus_next"),
    ]
    DEFAULT_CSS = f"""
    Question {{ align: center middle; }}
    Question Vertical {{
        width: 66; height: auto; padding: 1 2;
        background: {Palette.PANEL}; border: round {Palette.ACCENT};
    }}
    Question Horizontal {{ height: 1; margin-top: 1; align-horizontal: right; }}
    Question Button {{ margin-left: 2; padding: 0 1; min-width: 8; }}
    Question Button:focus {{
        background: {Palette.ACCENT}; color: {Palette.BACKGROUND}; text-style: bold !important;
    }}
    """

    def __init__(self, title: str, text: str, *answers: str) -> None:
        super().__init__()
        self._text = Text.assemble((title, "bold"), "\n\n", text)
        self._answers = answers

    def compose(self) -> ComposeResult:
        buttons = (Button(answer, name=answer, compact=True) for answer in self._answers)
        yield Vertical(Static(self._text), Horizontal(*buttons))

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.dismiss(event.button.name)
