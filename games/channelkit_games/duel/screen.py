"""The duel in the terminal: the whole arena, between a close-up of each duellist."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Final

from rich.align import Align
from rich.console import Group, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from channelkit import Table
from channelkit.rules import Player
from channelkit.ui import Palette, Screen, clickable
from channelkit_games.duel.rules import Act, Action, Duel, Tile
from channelkit_games.duel.seat import View

FLOOR: Final = ("#1b1f31", "#20253a")
STEPS: Final = ("#1d4648", "#225254")
TARGETS: Final = ("#4d2a3d", "#5a3045")
REACH: Final = 2  # a close-up shows this many tiles to each side
ARROWS: Final = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
PADS: Final = {
    key: (index % 3 - 1, index // 3 - 1)
    for pad in ("qweasdzxc", "789456123")
    for index, key in enumerate(pad)
}


def nearest(tiles: Sequence[Tile], to: Tile) -> Tile:
    return min(tiles, key=lambda tile: (tile[0] - to[0]) ** 2 + (tile[1] - to[1]) ** 2)


class DuelScreen(Screen):
    game: Duel
    keys = "click · arrows+enter · qwe/asd/zxc · esc undoes"

    def __init__(self, table: Table, opponent: str) -> None:
        super().__init__(table, opponent)
        self.step: Tile | None = None
        self.offset = (0, 0)
        """The cursor, from whoever is being pointed at."""
        self.hits: dict[Player, bool] = {}

    # Choosing

    def options(self, view: View) -> tuple[Tile, Sequence[Tile]]:
        """The centre of the present choice, and its tiles. No other shot could hit."""
        return (view.opponent, view.targets) if self.step else (view.position, view.steps)

    def cursor(self, view: View) -> Tile:
        (x, y), tiles = self.options(view)
        return nearest(tiles, (x + self.offset[0], y + self.offset[1]))

    def hover(self, target: Tile) -> None:
        (x, y), tiles = self.options(self.table.view)
        tile = nearest(tiles, target)
        self.offset = (tile[0] - x, tile[1] - y)

    def click(self, target: Tile) -> None:
        self.hover(target)
        self.confirm()

    def press(self, key: str) -> None:
        if key in ARROWS:
            (x, y), (dx, dy) = self.cursor(self.table.view), ARROWS[key]
            self.hover((x + dx, y + dy))
        elif key.lower() in PADS:
            self.offset = PADS[key.lower()]
            self.confirm()
        elif key in ("enter", " "):
            self.confirm()
        elif key in ("escape", "backspace"):
            self.step, self.offset = None, (0, 0)

    def confirm(self) -> None:
        step, tile = self.step, self.cursor(self.table.view)
        self.step, self.offset = None if step else tile, (0, 0)
        if step:
            self.table.choose(Action(step, tile))

    def moved(self, mover: Player, move: Any, state: Any) -> None:
        if isinstance(move, Act):
            self.hits[mover] = state.shots[mover] == state.positions[mover.other]
        if mover == self.me:
            self.step = None

    # Drawing

    def draw(self, width: int, height: int) -> RenderableType:
        view: View = self.table.view
        zoom = 3 if width >= 130 and height >= 24 else 2 if width >= 70 and height >= 16 else 1
        side = (2 * REACH + 1) * 2 * zoom
        scene = Scene(view, self.table.state.positions[self.me], self.step)
        if self.can_choose:
            scene.cursor = self.cursor(view)
        columns = [
            self.panel(scene, self.me, zoom, side),
            scene.arena(min(width - 2 * side - 8, 2 * (height - 2))),
            self.panel(scene, self.me.other, zoom, side),
        ]
        layout = Grid.grid(padding=(0, 3))
        layout.add_column(width=side, no_wrap=True)
        layout.add_column(vertical="middle")
        layout.add_column(width=side, no_wrap=True)
        layout.add_row(*columns)
        return Group(Align.center(layout), "", Align.center(self.prompt(view)))

    def panel(self, scene: "Scene", player: Player, zoom: int, width: int) -> RenderableType:
        view, ours = scene.view, player == self.me
        colour, name = (Palette.ME, "You") if ours else (Palette.OPPONENT, self.opponent)
        health, full = view.health[player], self.game.terms.health
        filled, count = -(-health * width // full), f" {health}/{full}"
        title = Text(name, f"bold {colour}")
        title.truncate(width - len(count), overflow="ellipsis", pad=True)
        return Group(
            title + count,
            Text.assemble(("━" * filled, colour), ("━" * (width - filled), Palette.PANEL)),
            scene.close_up(view.position if ours else view.opponent, zoom),
            self.last_shot(view, player),
            self.sealed_shot(view) if ours else Text("last seen at {},{}".format(*view.opponent)),
            fit=False,
        )

    def last_shot(self, view: View, player: Player) -> Text:
        shot, hit = view.last_shot(player), self.hits.get(player)
        if shot is None:
            return Text("no shot yet", Palette.MUTED)
        result = Text("HIT", f"bold {Palette.ACCENT}") if hit else "" if hit is None else "missed"
        return Text.assemble("shot {},{} ".format(*shot), result, style=Palette.MUTED)

    def sealed_shot(self, view: View) -> Text:
        """Once the opponent has stepped, we know what our sealed shot will do."""
        if not view.pending or self.table.over:
            return Text()
        result = "will hit" if view.pending.shot == view.opponent else "will miss"
        style = f"bold {Palette.ACCENT}" if result == "will hit" else Palette.MUTED
        known = (result, style) if self.table.mover == self.me else "sealed"
        return Text.assemble("next {},{} ".format(*view.pending.shot), known, style=Palette.MUTED)

    def prompt(self, view: View) -> Text:
        if not self.can_choose:
            return Text()
        if self.step:
            return Text("2/2  Shoot: they will be on one of the red tiles", Palette.OPPONENT)
        return Text("1/2  Step to one of the green tiles, or stay", Palette.ME)


class Scene:
    """What stands on each tile."""

    def __init__(self, view: View, seen_at: Tile, step: Tile | None) -> None:
        self.view = view
        self.cursor: Tile | None = None
        self.zones = dict.fromkeys(view.targets, TARGETS)
        if not step:
            self.zones |= dict.fromkeys(view.steps, STEPS)
        marks = [
            (seen_at if seen_at != (step or view.position) else None, "○", "#2f8f80"),
            (view.last_shot(view.me.other), "✕", "#c2566f"),
            (view.last_shot(view.me), "✕", "#2f8f80"),
            (view.pending.shot if view.pending else None, "◎", Palette.ACCENT),
            (view.opponent, "◆", Palette.OPPONENT),
            (step or view.position, "●", Palette.ME),
        ]
        self.marks: dict[Tile, list[tuple[str, str]]] = {}
        for tile, glyph, colour in marks:
            if tile:
                self.marks.setdefault(tile, []).append((glyph, colour))

    def floor(self, tile: Tile) -> str:
        return self.zones.get(tile, FLOOR)[sum(tile) % 2]

    def close_up(self, centre: Tile, zoom: int) -> Text:
        xs, ys = (range(at - REACH, at + REACH + 1) for at in centre)
        lines = (
            Text().join(self.slice((x, y), row, zoom) for x in xs)
            for y in ys
            for row in range(zoom)
        )
        return Text("\n").join(lines)

    def slice(self, tile: Tile, row: int, zoom: int) -> Text:
        """One line of a tile in a close-up. A duellist fills it, and other marks sit on top."""
        if not all(0 <= at < self.view.size for at in tile):
            return clickable(" " * 2 * zoom, tile)
        marks = self.marks.get(tile, [])[-2:]
        solid = marks and marks[-1][0] in "●◆"
        ground = marks[-1][1] if solid else self.floor(tile)
        inside = Text()
        for glyph, colour in marks if row == (zoom - 1) // 2 else ():
            inside.append(glyph, f"bold {Palette.BACKGROUND if solid else colour}")
        if tile != self.cursor:
            inside.align("center", 2 * zoom)
        elif zoom == 1:
            inside.align("center", 2)
            ground = Palette.ACCENT
        else:
            left, right = "┏┓" if row == 0 else "┗┛" if row == zoom - 1 else "  "
            edge = f"bold {Palette.BACKGROUND if solid else Palette.ACCENT}"
            inside.align("center", 2 * zoom - 2)
            inside = Text.assemble((left, edge), inside, (right, edge))
        return clickable(inside, tile, f"on {ground}")

    def arena(self, room: int) -> Text:
        """Two pixels to a character. On a large grid, one pixel stands for several tiles."""
        size = self.view.size
        pixels = max(3, room if room < size else room // size * size)
        tiles = [pixel * size // pixels for pixel in range(pixels)]
        colours = {tile: self.floor(tile) for tile in self.zones}
        colours |= {self.cursor: Palette.TEXT} if self.cursor else {}
        for tile, marks in self.marks.items():
            colours.pop(tile, None)
            colours[tile] = marks[-1][1]
        cells = min(size, pixels)
        shown = {(x * cells // size, y * cells // size): it for (x, y), it in colours.items()}

        def colour(x: int, y: int) -> str:
            cell = (x * cells // pixels, y * cells // pixels)
            return shown.get(cell, FLOOR[sum(cell) % 2]) if y < pixels else Palette.BACKGROUND

        return Text("\n").join(
            Text().join(
                _pixels(colour(x, y), colour(x, y + 1), (tiles[x], tiles[y])) for x in range(pixels)
            )
            for y in range(0, pixels, 2)
        )


@lru_cache(maxsize=16_384)
def _pixels(upper: str, lower: str, tile: Tile) -> Text:
    return clickable("▀", tile, f"{upper} on {lower}")
