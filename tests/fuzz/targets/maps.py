"""A map gives an arena whose places lie inside its level, or a UsageError."""

import json
import struct
import zlib
from base64 import b64encode
from pathlib import Path
from unittest.mock import patch

from channelkit_games import psi2d
from channelkit_games.psi2d.rules import TILE
from channelkit_games.psi2d.tiled import read_arena
from tests.fuzz.decoder import Decoder, as_file, in_json, in_text, scratch

MAPS = Path(psi2d.__file__).with_name("maps")
MAP, TILESET = (MAPS.joinpath(name).read_bytes() for name in ("dusk.tmx", "tiles.tsx"))
_PLACED = {"x": 0, "y": 0, "visible": True, "opacity": 1}
_SPAWN = {"id": 1, "name": "spawn", "type": "", "width": 8, "height": 8, "rotation": 0, **_PLACED}
_SIZES = {"width": 2, "height": 2, "tilewidth": 8, "tileheight": 8}
_TILES = {"name": "tiles", "columns": 1, "margin": 0, "spacing": 0, "tilecount": 1, **_SIZES}
JSON_MAP = {
    "type": "map",
    "version": "1.10",
    "tiledversion": "1.11.0",
    "orientation": "orthogonal",
    "infinite": False,
    "nextlayerid": 3,
    "nextobjectid": 2,
    "renderorder": "right-down",
    **_SIZES,
    "tilesets": [{"firstgid": 1, "tiles": [{"id": 0, "type": "solid"}], **_TILES}],
    "layers": [
        {"type": "tilelayer", "name": "ground", "data": [0, 0, 1, 1], **_SIZES, **_PLACED},
        {"type": "objectgroup", "name": "b", "draworder": "index", "objects": [_SPAWN], **_PLACED},
    ],
}


def open_ours(path, *arguments, _open=open, **options):
    """A damaged map may name any file on the machine as its tileset."""
    if Path(path).resolve().parent != scratch("").resolve():
        raise FileNotFoundError(2, "No such file", str(path))
    return _open(path, *arguments, **options)


def arena(name, data, tileset=TILESET):
    as_file("tiles.tsx", tileset)
    path = as_file(name, data)
    with patch("builtins.open", open_ours):
        found = read_arena(path)
    assert found.spawns
    for x, y in found.spawns:
        assert 0 < x < found.level.columns * TILE and 0 < y <= found.level.rows * TILE


def in_attributes(data, random):
    parts = data.split(b'"')
    if len(parts) < 2 or random.random() < 0.3:
        return in_text(data, random)
    odd = (
        b"",
        b"-1",
        b"0",
        b"nan",
        b"inf",
        b"1e400",
        b"0.5",
        b"9" * 30,
        random.choice(parts[1::2]),
    )
    parts[random.randrange(1, len(parts), 2)] = random.choice(odd)
    return b'"'.join(parts)


def decoders():
    as_json = json.dumps(JSON_MAP).encode()
    tiles = b64encode(zlib.compress(struct.pack("<4I", 0, 0, 1, 1)))
    packed = b'"%s", "encoding": "base64", "compression": "zlib"' % tiles
    seeds = [as_json, as_json.replace(b"[0, 0, 1, 1]", packed)]
    return [
        Decoder("tmx", lambda data: arena("map.tmx", data), [MAP], in_attributes),
        Decoder("tileset", lambda data: arena("map.tmx", MAP, data), [TILESET], in_attributes),
        Decoder("json_map", lambda data: arena("map.tmj", data), seeds, in_json),
    ]
