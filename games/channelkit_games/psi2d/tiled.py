"""Reads an arena from a map that the Tiled editor saved."""

import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Final

from backports import zstd
from pytiled_parser import Layer, LayerGroup, ObjectLayer, TiledMap, TileLayer, parse_map
from pytiled_parser.parsers.json import layer as json_layers
from pytiled_parser.parsers.tmx import layer as tmx_layers
from pytiled_parser.tiled_object import Tile as TileObject
from pytiled_parser.tiled_object import TiledObject

from channelkit.errors import UsageError
from channelkit_games.psi2d.levels import Arena, Pickup
from channelkit_games.psi2d.rules import (
    KIND_BITS,
    MAX_COLUMNS,
    MAX_ROWS,
    TILE,
    Level,
    Supply,
    Tile,
)
from channelkit_games.psi2d.weighing import check_weight

MAX_OBJECTS: Final = 64
ID_BITS: Final = 2**28 - 1  # above them: flipped horizontally, vertically and diagonally
FLIP_BITS: Final = 0b1110_0000
TILES: Final = {tile.name.lower(): tile for tile in Tile}
SUPPLIES: Final = {supply.name.lower(): supply for supply in Supply}
SPAWN: Final = "spawn"

# The parser's own choice of Zstandard library lacks wheels for some platforms.
vars(json_layers)["zstd"] = vars(tmx_layers)["zstd"] = zstd


def read_arena(path: Path) -> Arena:
    """Raises UsageError, naming what is wrong or unsupported."""
    try:
        return _Reader(_parse(path)).arena()
    except UsageError as error:
        raise UsageError(f"the map {path} cannot be used: {error}") from error
    except (TypeError, ValueError, ArithmeticError, AttributeError) as error:
        # The library passes values on without looking at their types.
        raise UsageError(f"the map {path} has a value of the wrong kind: {error}") from error


def _parse(path: Path) -> TiledMap:
    try:
        check_weight(path)
        with warnings.catch_warnings(action="ignore"):
            return parse_map(path, "utf-8-sig")
    except UsageError:
        raise
    except OSError as error:
        reason = f"{error.strerror}: {error.filename}" if error.filename else str(error)
        raise UsageError(reason) from error
    except KeyError as error:
        raise UsageError(f"it lacks the field {error}") from error
    except Exception as error:  # the library lets through whatever bad data causes
        cause = error.__context__ or error
        raise UsageError(
            f"{cause}. Save it from Tiled as TMX or JSON, with the tile layer format CSV or Base64;"
            " the XML layer format is unsupported"
        ) from error


def _visible(layers: Iterable[Layer]) -> Iterator[Layer]:
    for layer in layers:
        if not layer.visible:
            continue
        if layer.offset != (0, 0) and isinstance(layer, LayerGroup | TileLayer | ObjectLayer):
            raise UsageError(f"layer {layer.name!r} has an offset, which is unsupported")
        yield from _visible(layer.layers or []) if isinstance(layer, LayerGroup) else [layer]


class _Reader:
    def __init__(self, source: TiledMap) -> None:
        self.source = source
        self.columns, self.rows = map(int, source.map_size)
        if source.orientation != "orthogonal":
            raise UsageError(f"{source.orientation} maps are unsupported; make it orthogonal")
        if source.infinite:
            raise UsageError("infinite maps are unsupported; untick Infinite in Map Properties")
        if not (0 < self.columns <= MAX_COLUMNS and 0 < self.rows <= MAX_ROWS):
            size = f"{self.columns} by {self.rows}"
            raise UsageError(f"it is {size} tiles, and the limit is {MAX_COLUMNS} by {MAX_ROWS}")
        if min(source.tile_size) <= 0:
            raise UsageError("its tiles have no size")
        self.tiles = bytearray(MAX_COLUMNS * MAX_ROWS)

    def arena(self) -> Arena:
        objects: list[TiledObject] = []
        for layer in _visible(self.source.layers):
            if isinstance(layer, TileLayer):
                self.paint(layer)
            elif isinstance(layer, ObjectLayer):
                objects += [each for each in layer.tiled_objects if each.visible]
        if len(objects) > MAX_OBJECTS:
            raise UsageError(f"it has {len(objects)} objects, and the limit is {MAX_OBJECTS}")
        placed = [(self.role_of(each), self.place_of(each)) for each in objects]
        spawns = tuple(place for role, place in placed if role == SPAWN)
        if not spawns:
            raise UsageError(f"it needs an object of class {SPAWN!r}")
        pickups = tuple(Pickup(*place, SUPPLIES[role]) for role, place in placed if role != SPAWN)
        return Arena(Level(self.columns, self.rows, bytes(self.tiles)), spawns, pickups)

    def paint(self, layer: TileLayer) -> None:
        """What blocks or carries is never painted over by scenery."""
        ids = [each for row in layer.data or [] for each in row]
        if len(ids) != self.columns * self.rows or not all(type(each) is int for each in ids):
            raise UsageError(f"layer {layer.name!r} is not {self.columns} by {self.rows} tiles")
        for index, gid in enumerate(ids):
            if not gid or self.tiles[index] == Tile.SOLID:
                continue
            name = self.class_of(gid) or "solid"
            if name not in TILES:
                raise UsageError(f"a tile has the class {name!r}; choose from: {', '.join(TILES)}")
            if TILES[name] in (Tile.SOLID, Tile.LEDGE):
                self.tiles[index] = TILES[name]
            elif self.tiles[index] != Tile.LEDGE and TILES[name] != Tile.AIR:
                self.tiles[index] = TILES[name] | (gid >> 24 & FLIP_BITS)

    def class_of(self, gid: int) -> str:
        gid &= ID_BITS
        first = max((each for each in self.source.tilesets if each <= gid), default=None)
        if first is not None:
            tileset = self.source.tilesets[first]
            if tile := (tileset.tiles or {}).get(gid - first):
                return (tile.class_ or "").strip().lower()
            if gid - first < tileset.tile_count:
                return ""
        raise UsageError(f"tile {gid} is in none of its tilesets")

    def role_of(self, thing: TiledObject) -> str:
        inherited = self.class_of(thing.gid) if isinstance(thing, TileObject) else ""
        role = (thing.class_ or inherited or thing.name).strip().lower()
        if role != SPAWN and role not in SUPPLIES:
            choices = ", ".join([SPAWN, *SUPPLIES])
            raise UsageError(f"object {thing.id} has the class {role!r}; choose from: {choices}")
        return role

    def place_of(self, thing: TiledObject) -> tuple[int, int]:
        """Tiled anchors a tile object at its bottom left, and other shapes at their top left."""
        (x, y), (width, height) = thing.coordinates, thing.size
        y += -height / 2 if isinstance(thing, TileObject) else height / 2
        column = int((x + width / 2) // self.source.tile_size.width)
        row = int((y - 0.01) // self.source.tile_size.height)  # a point on the floor is above it
        if not (0 <= column < self.columns and 0 <= row < self.rows):
            raise UsageError(f"object {thing.id} is outside the map")
        if self.tiles[row * self.columns + column] & KIND_BITS == Tile.SOLID:
            raise UsageError(f"object {thing.id} is inside a solid tile")
        return column * TILE + TILE // 2, (row + 1) * TILE
