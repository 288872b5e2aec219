"""Weighs a Tiled map before it is parsed, since the parser unpacks whatever it is given."""

import gzip
import json
import zlib
from base64 import b64decode
from collections.abc import Iterator, Mapping
from io import BytesIO
from pathlib import Path
from typing import Any, Final
from xml.etree import ElementTree

from backports import zstd

from channelkit.errors import UsageError

MAX_BYTES: Final = 4 * 2**20
MAX_FILES: Final = 256


def check_weight(path: Path) -> None:
    """Counts a tileset or a template each time it is named, as the parser reads it each time."""
    files, room = [path], MAX_BYTES

    def weigh(data: bytes) -> bytes:
        nonlocal room
        room -= len(data)
        if room < 0:
            raise UsageError(f"unpacked and with its tilesets, it is over {MAX_BYTES:,} bytes")
        return data

    for file in files:
        with file.open("rb") as stream:
            text = weigh(stream.read(room + 1)).decode("utf-8-sig")
        for part in _xml_parts(text) if text.lstrip().startswith("<") else _json_parts(text):
            if name := part.get("template") or (part.get("firstgid") and part.get("source")):
                files.append(file.parent / name)
            for packed in (part, *part.get("chunks", ())):
                if part.get("compression") and isinstance(data := packed.get("data"), str):
                    weigh(_unpack(b64decode(data), part["compression"], room + 1))
        if len(files) > MAX_FILES:
            raise UsageError(f"it names over {MAX_FILES} tilesets and templates")


def _json_parts(text: str) -> list[Mapping[str, Any]]:
    parts: list[Mapping[str, Any]] = []

    def note(part: dict[str, Any]) -> dict[str, Any]:
        parts.append(part)
        return part

    json.loads(text, object_hook=note)
    return parts


def _xml_parts(text: str) -> Iterator[Mapping[str, Any]]:
    """In the shape that JSON gives them."""
    for element in ElementTree.fromstring(text).iter():
        chunks = [{"data": chunk.text} for chunk in element.findall("chunk")]
        yield {**element.attrib, "data": (element.text or "").strip() or None, "chunks": chunks}


def _unpack(packed: bytes, compression: str, most: int) -> bytes:
    match compression:
        case "zlib":
            return zlib.decompressobj().decompress(packed, most)
        case "gzip":
            return gzip.GzipFile(fileobj=BytesIO(packed)).read(most)
        case "zstd":
            return zstd.ZstdFile(BytesIO(packed)).read(most)
    raise UsageError(f"{compression!r} compression is unsupported; choose zlib, gzip or Zstandard")
