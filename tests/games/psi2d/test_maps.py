"""One small map, in each form that Tiled saves."""

import base64
import gzip
import json
import struct
import tracemalloc
import zlib

import pytest
from backports import zstd

from channelkit.errors import UsageError
from channelkit_games.psi2d.levels import Pickup
from channelkit_games.psi2d.rules import Supply, Tile
from channelkit_games.psi2d.tiled import read_arena

X, Y, DIAGONAL = 2**31, 2**30, 2**29
GIDS = [0, 0, 2 | X, 0, 0, 3 | X | DIAGONAL, 0, 0, 1, 1 | Y, 5, 1]
CLASSES = ["Solid ", "ledge", "bush", "heart"]
PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}
SIZES = {"width": 4, "height": 3, "tilewidth": 16, "tileheight": 16}
HEAD = {"version": "1.10", "tiledversion": "1.10.2", "orientation": "orthogonal"}
HEAD |= {"renderorder": "right-down", "nextlayerid": 4, "nextobjectid": 4, **SIZES}
TILESET = {"name": "t", "tilewidth": 16, "tileheight": 16, "tilecount": 5, "columns": 5}
OBJECTS = [
    {"id": 1, "type": "Spawn", "x": 8, "y": 32, "width": 0, "height": 0},
    {"id": 2, "gid": 4 | X, "x": 32, "y": 32, "width": 16, "height": 16},
    {"id": 3, "name": "ammo", "x": 48, "y": 0, "width": 16, "height": 16},
]


def tag(name, fields, inside=""):
    attributes = " ".join(f'{key}="{value}"' for key, value in fields.items())
    return f"<{name} {attributes}>\n{inside}\n</{name}>"


def packed(compression):
    return base64.b64encode(PACKERS[compression](struct.pack("<12I", *GIDS))).decode()


def xml_tileset(**fields):
    tiles = "".join(tag("tile", {"id": n, "type": name}) for n, name in enumerate(CLASSES))
    return tag("tileset", TILESET | fields, tiles)


def json_tileset():
    tiles = [{"id": number, "type": name} for number, name in enumerate(CLASSES)]
    return TILESET | {"spacing": 0, "margin": 0, "tiles": tiles}


def tmx(layer="csv", tileset=None):
    if layer == "csv":
        data = tag("data", {"encoding": "csv"}, ",".join(map(str, GIDS)))
    else:
        form = {"encoding": "base64"} | ({"compression": layer} if layer else {})
        data = tag("data", form, packed(layer))
    tiles = (
        tag("tileset", {"firstgid": 1, "source": tileset}) if tileset else xml_tileset(firstgid=1)
    )
    ground = tag("layer", {"id": 1, "name": "Ground", "width": 4, "height": 3}, data)
    places = tag("objectgroup", {"id": 2}, "".join(tag("object", each) for each in OBJECTS))
    body = tiles + tag("group", {"id": 3}, ground) + places
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tag("map", HEAD | {"infinite": 0}, body)


def tmj(layer="csv", tileset=None):
    common = {"name": "Ground", "opacity": 1, "visible": True, "x": 0, "y": 0}
    ground = common | {"type": "tilelayer", "id": 1, "width": 4, "height": 3, "data": GIDS}
    if layer != "csv":
        ground |= {"encoding": "base64", "compression": layer, "data": packed(layer)}
    objects = [{"name": "", "type": "", "rotation": 0, "visible": True} | each for each in OBJECTS]
    places = common | {"type": "objectgroup", "id": 2, "draworder": "topdown", "objects": objects}
    tilesets = [{"firstgid": 1} | ({"source": tileset} if tileset else json_tileset())]
    return json.dumps(HEAD | {"infinite": False, "tilesets": tilesets, "layers": [ground, places]})


@pytest.mark.parametrize("tileset", [None, "sets/é.tsx", "sets/é.tsj"])
@pytest.mark.parametrize("layer", ["csv", *PACKERS])
@pytest.mark.parametrize("form", [tmx, tmj])
def test_every_form_gives_the_same_arena(tmp_path, form, layer, tileset):
    (tmp_path / "sets").mkdir()
    files = {"sets/é.tsx": xml_tileset(), "sets/é.tsj": json.dumps(json_tileset())}
    for name, text in {**files, "level": form(layer, tileset)}.items():
        (tmp_path / name).write_text(text, "utf-8-sig", newline="\r\n")
    arena = read_arena(tmp_path / "level")
    assert (arena.level.columns, arena.level.rows) == (4, 3)
    flipped_bush = Tile.BUSH | 128 | 32
    assert list(arena.level.tiles[:13]) == [0, 0, 2, 0, 0, flipped_bush, 0, 0, 1, 1, 1, 1, 0]
    assert arena.spawns == ((16, 64),)
    assert arena.pickups == (Pickup(80, 64, Supply.HEART), Pickup(112, 32, Supply.AMMO))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (tmx().replace("orthogonal", "isometric"), "isometric maps are unsupported"),
        (tmx().replace('infinite="0"', 'infinite="1"'), "infinite maps are unsupported"),
        (tmx().replace('name="Ground"', 'name="G" offsetx="4" offsety="0"'), "'G' has an offset"),
        (tmx().replace('width="4"', 'width="500"'), "the limit is 128 by 64"),
        (tmx().replace(",".join(map(str, GIDS)), '<tile gid="1"/>'), "XML layer format"),
        (tmx("zlib").replace("zlib", "lzma"), "'lzma' compression is unsupported"),
        (tmx().replace(",5,", ","), "'Ground' is not 4 by 3"),
        (tmx().replace('"bush"', '"lava"'), "'lava'; choose from: air, solid"),
        (tmx().replace(",5,", ",9,"), "tile 9 is in none of its tilesets"),
        (tmx().replace("Spawn", "ammo"), "needs an object of class 'spawn'"),
        (tmx().replace("Spawn", "door"), "object 1 has the class 'door'"),
        (tmx().replace('x="8" y="32"', 'x="8" y="40"'), "object 1 is inside a solid tile"),
        (tmx().replace('x="8"', 'x="800"'), "object 1 is outside"),
        (tmx().replace('x="8"', 'x="nan"'), "wrong kind"),
        (tmx(tileset="gone.tsx"), "gone.tsx"),
        (tmj().replace('"tilewidth": 16', '"tilewidth": "x"'), "wrong kind"),
        ("{}", "lacks the field"),
        (tmj()[:99], "Save it from Tiled"),
        ("", "Save it from Tiled"),
    ],
    ids=lambda value: value if len(value) < 50 else "map",
)
def test_what_cannot_be_used_is_named(tmp_path, text, message):
    (tmp_path / "level").write_text(text)
    with pytest.raises(UsageError, match=message):
        read_arena(tmp_path / "level")


@pytest.mark.parametrize("layer", ["zlib", "gzip", "zstd"])
def test_a_layer_is_not_unpacked_past_the_limit(tmp_path, layer):
    huge = base64.b64encode(PACKERS[layer](bytes(32 * 2**20))).decode()
    chunk = tag("chunk", {"x": 0, "y": 0, "width": 4, "height": 3}, huge)
    for form, data in ((tmx, huge), (tmj, huge), (tmx, chunk)):
        (tmp_path / "level").write_text(form(layer).replace(packed(layer), data))
        tracemalloc.start()
        try:
            with pytest.raises(UsageError, match="over 4,194,304 bytes"):
                read_arena(tmp_path / "level")
            assert tracemalloc.get_traced_memory()[1] < 20 * 2**20
        finally:
            tracemalloc.stop()


@pytest.mark.parametrize("form", [tmx, tmj])
def test_an_external_tileset_counts_towards_the_limit(tmp_path, form):
    (tmp_path / "big.tsx").write_text(xml_tileset() + " " * 4 * 2**20)
    (tmp_path / "level").write_text(form(tileset="big.tsx"))
    with pytest.raises(UsageError, match="over 4,194,304 bytes"):
        read_arena(tmp_path / "level")
