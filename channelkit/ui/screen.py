"""A game's own picture in the terminal. It draws with Rich, and knows nothing of Textual."""

from importlib import import_module
from importlib.util import find_spec
from inspect import get_annotations
from sys import modules
from typing import TYPE_CHECKING, Any, ClassVar, Final, get_type_hints

from channelkit.play.table import Table
from channelkit.rules import Game, Player
from channelkit.ui.menu import awaits_person

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.text import Text

TARGET: Final = "target"

_screens: dict[type, type["Screen"]] = {}


class Palette:
    """The frame's colours, as Rich styles."""

    ME: Final = "#4fd6be"
    OPPONENT: Final = "#ff7a93"
    ACCENT: Final = "#ffc777"
    MUTED: Final = "#7f88ad"
    TEXT: Final = "#dfe4f7"
    PANEL: Final = "#252a40"
    BACKGROUND: Final = "#12141f"


class Screen:
    """Draws one table, and turns keys and clicks into choices.

    A subclass names its game with an annotation, `game: MyGame`. Define it in `screen.py` beside
    the rules, which is imported only when a person plays, or in the game's own file.

    The frame calls `draw` after every event, key and click. The three input methods are called
    only while `can_choose`; each may call `table.choose`, and the frame shows any refusal.
    """

    game: Game[Any, Any]
    keys: ClassVar[str] = ""
    """One line of help, such as "arrows move · enter fires"."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "game" in get_annotations(cls):
            _screens[get_type_hints(cls)["game"]] = cls

    def __init__(self, table: Table, opponent: str) -> None:
        self.table = table
        self.game = table.game
        self.me: Player = table.me
        self.opponent = opponent
        """What to call the other player. It is their text: never read it as markup."""

    @property
    def can_choose(self) -> bool:
        """Whether the table awaits a choice from the person, and not from a bot."""
        return awaits_person(self.table)

    def draw(self, width: int, height: int) -> "RenderableType":
        """The picture, which the frame centres. An 80x24 terminal leaves 80x17."""
        raise NotImplementedError

    def press(self, key: str) -> None:
        """A printable character, or `up`, `down`, `left`, `right`, `enter`, `backspace`, `escape`.

        The space bar is " ". Tab and the control keys belong to the frame.
        """

    def click(self, target: Any) -> None:
        """A click on something that was drawn by `clickable` or `button`."""

    def hover(self, target: Any) -> None:
        """The pointer has moved onto such a thing."""

    def moved(self, mover: Player, move: Any, state: Any) -> None:
        """Hears of each move, with the public state after it."""


def clickable(text: "str | Text", target: Any, style: str = "") -> "Text":
    """Text that reports `target`, a number, a string or a tuple of them, when it is clicked."""
    from rich.text import Text

    marked = Text.assemble(text, style=style)
    marked.apply_meta({TARGET: target})
    return marked


def button(label: str, target: Any, *, active: bool = False) -> "Text":
    lit, unlit = f"bold {Palette.BACKGROUND} on {Palette.ACCENT}", f"on {Palette.PANEL}"
    return clickable(f" {label} ", target, lit if active else unlit)


def screen_of(game: type[Game[Any, Any]]) -> type[Screen] | None:
    for base in game.__mro__:
        package = getattr(modules.get(base.__module__), "__package__", None)
        if base not in _screens and package and find_spec(f"{package}.screen"):
            import_module(f"{package}.screen")
        if base in _screens:
            return _screens[base]
    return None
