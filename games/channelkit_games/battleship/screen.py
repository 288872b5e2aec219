"""Battleship in the terminal: your waters on the left, theirs on the right."""

from random import SystemRandom
from typing import Any, Final

from rich.align import Align
from rich.console import Group, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from channelkit import Table
from channelkit.rules import Player
from channelkit.ui import Palette, Screen, button, clickable
from channelkit_games.battleship.fleet import FLEET_TILES, LENGTHS, NAMES, SIZE, Fleet, Ship, Tile
from channelkit_games.battleship.placement import COLUMNS, checked_masks, name_of, random_fleet
from channelkit_games.battleship.rules import Battleship, Open, Stage
from channelkit_games.battleship.seat import View, Waters

SEA: Final = ("#16304a", "#1a3853")
HULLS: Final = ("#4fd6be", "#3fb39f", "#7fe3d1", "#349786", "#a6ecdf")
ARROWS: Final = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
CELL: Final = 3
WIDTH: Final = CELL * (SIZE + 1)
Grounds = dict[Tile, str]


def tiles_of(ship: Ship, length: int) -> list[Tile]:
    return [Tile(ship.x + step * (1 - ship.z), ship.y + step * ship.z) for step in range(length)]


def hulls_of(ships: Fleet) -> Grounds:
    fleet = zip(ships, LENGTHS, HULLS, strict=False)
    return {tile: colour for ship, length, colour in fleet for tile in tiles_of(ship, length)}


class BattleshipScreen(Screen):
    game: Battleship
    keys = "click · arrows+enter · t turns · s shuffles"

    def __init__(self, table: Table, opponent: str) -> None:
        super().__init__(table, opponent)
        self.cursor = Tile(0, 0)
        self.vertical = False
        self.ships: Fleet = ()
        """Placed so far, and not yet committed."""
        self.last_shot: Tile | None = None
        self.revealed: Fleet = ()

    @property
    def placing(self) -> bool:
        return self.table.view.fleet is None

    # Choosing

    def hover(self, target: str | tuple[int, int]) -> None:
        if not isinstance(target, str):
            x, y = (min(max(at, 0), SIZE - 1) for at in target)
            self.cursor = Tile(x, y)

    def click(self, target: str | tuple[int, int]) -> None:
        self.hover(target)
        self.press(target if isinstance(target, str) else "enter")

    def press(self, key: str) -> None:
        if key in ARROWS:
            self.hover((self.cursor.x + ARROWS[key][0], self.cursor.y + ARROWS[key][1]))
        elif self.placing:
            self.arrange(key.lower())
        elif key in ("enter", " "):
            self.table.choose(self.cursor)

    def arrange(self, key: str) -> None:
        if key == "t":
            self.vertical = not self.vertical
        elif key == "s":
            self.ships = random_fleet(SystemRandom())
        elif key in ("backspace", "escape"):
            self.ships = self.ships[:-1]
        elif key in ("enter", " ") and len(self.ships) == len(LENGTHS):
            self.table.choose(self.ships)
        elif key in ("enter", " "):
            checked_masks(ships := (*self.ships, self.next_ship()))
            self.ships = ships

    def next_ship(self) -> Ship:
        """At the cursor, pushed back from the edge as far as it takes to fit."""
        last, (x, y) = SIZE - LENGTHS[len(self.ships)], (self.cursor.x, self.cursor.y)
        return Ship(x, min(y, last), 1) if self.vertical else Ship(min(x, last), y, 0)

    def moved(self, mover: Player, move: Any, state: Any) -> None:
        if mover == self.me and state.stage == Stage.FIRING:
            self.last_shot = state.target
        elif isinstance(move, Open) and mover != self.me:
            self.revealed = move.fleet.value

    # Drawing

    def draw(self, width: int, height: int) -> RenderableType:
        view: View = self.table.view
        mine = self.board("You", Palette.ME, view.mine, self.my_grounds(view), self.placing)
        aim = {self.cursor: Palette.ACCENT} if self.can_choose else {}
        grounds = dict.fromkeys(hulls_of(self.revealed), "#a04c62") | aim
        if view.outgoing:
            grounds[view.outgoing] = Palette.TEXT
        theirs = self.board(self.opponent, Palette.OPPONENT, view.theirs, grounds, True)
        layout = Grid.grid(padding=(0, 4 if width >= 2 * WIDTH + 4 else 1))
        layout.add_column(width=WIDTH, no_wrap=True)
        layout.add_column(width=WIDTH, no_wrap=True)
        layout.add_row(mine, self.dock() if self.placing else theirs)
        return Group(Align.center(layout), "", *map(Align.center, self.report(view)))

    def my_grounds(self, view: View) -> Grounds:
        grounds = hulls_of(view.fleet or self.ships)
        if view.incoming:
            grounds[view.incoming] = Palette.TEXT
        if self.placing and self.can_choose and len(self.ships) < len(LENGTHS):
            for tile in tiles_of(self.next_ship(), LENGTHS[len(self.ships)]):
                grounds[tile] = Palette.OPPONENT if tile in grounds else Palette.ACCENT
        return grounds

    def board(self, name: str, colour: str, waters: Waters, grounds: Grounds, live: bool) -> Text:
        afloat = "" if self.placing else f" {FLEET_TILES - len(waters.hits)}/{FLEET_TILES} afloat"
        title = Text(" " * CELL + name, f"bold {colour}")
        title.truncate(WIDTH - len(afloat), overflow="ellipsis", pad=True)
        marks = dict.fromkeys(waters.misses, "•") | dict.fromkeys(waters.hits, "✕")

        def cell(tile: Tile) -> Text:
            ground = grounds.get(tile, SEA[(tile.x + tile.y) % 2])
            marked = ground in (Palette.ACCENT, Palette.TEXT)
            # Glyphs say all that the colours do.
            mark = marks.get(tile, " " if ground in SEA or marked else "■")
            if mark == "✕" and not marked:
                ground = Palette.OPPONENT
            ink = Palette.TEXT if ground in SEA else Palette.BACKGROUND
            text = Text(f"[{mark}]" if marked else f" {mark} ", f"bold {ink} on {ground}")
            return clickable(text, (tile.x, tile.y)) if live else text

        rows = (
            Text.assemble((f"{y + 1:2} ", Palette.MUTED), *(cell(Tile(x, y)) for x in range(SIZE)))
            for y in range(SIZE)
        )
        letters = Text("".join(f" {letter} " for letter in f" {COLUMNS}"), Palette.MUTED)
        return Text("\n").join([title + afloat, letters, *rows])

    def dock(self) -> Text:
        lines = [Text(), Text()]
        for index, (name, length, hull) in enumerate(zip(NAMES, LENGTHS, HULLS, strict=True)):
            placed, up = index < len(self.ships), index == len(self.ships)
            colour = hull if placed else Palette.ACCENT if up else Palette.MUTED
            lines.append(Text(f"{name:11}{'■ ' * length}", colour))
        buttons = [button("Turn", "t"), button("Undo", "backspace"), button("Shuffle", "s")]
        lines += [Text(), Text(" ").join(buttons), Text()]
        if len(self.ships) == len(LENGTHS):
            lines.append(button("Ready", "enter", active=True))
        return Text("\n").join(lines)

    def report(self, view: View) -> list[Text]:
        shots = (("You", self.last_shot, view.theirs), ("They", view.incoming, view.mine))
        news = [
            Text(f"{who} hit {name_of(tile)}.", f"bold {Palette.ACCENT}")
            if tile in waters.hits
            else Text(f"{who} missed at {name_of(tile)}.", Palette.MUTED)
            for who, tile, waters in shots
            if tile and tile in waters.hits + waters.misses
        ]
        return [Text("  ").join(news), Text(self.prompt(), Palette.ME)]

    def prompt(self) -> str:
        if not self.can_choose:
            return ""
        if not self.placing:
            return f"Fire at {name_of(self.cursor)}"
        if len(self.ships) == len(LENGTHS):
            return "Enter commits to this fleet; backspace takes a ship back"
        return f"Place your {NAMES[len(self.ships)]}"
