"""The public files of rooms: each one's page, its generated rules, and the shared client."""

from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Final

import anyio
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response

from channelkit.rooms.room import RoomClass
from channelkit.rooms.script import javascript_of
from channelkit.ui.web.site import HEADERS, MEDIA_TYPES
from channelkit.ui.web.site import STATIC as UI_FILES

STATIC: Final = Path(__file__).with_name("static")
_INDEX: Final = """<!doctype html>
<html lang="en">
<meta charset="utf-8" />
<meta name="viewport" content="width=device-width, initial-scale=1" />
<title>Rooms</title>
<link rel="icon" href="static/icon.svg" />
<link rel="stylesheet" href="static/base.css" />
<link rel="stylesheet" href="static/index.css" />
<main>
<h1>Rooms</h1>
<p>Many play at once here. Unlike in a channel, this hub is trusted to order what happens.</p>
{links}
</main>
</html>"""


class Pages:
    def __init__(self, kinds: Mapping[str, RoomClass]) -> None:
        self._kinds = kinds
        shared = [UI_FILES / name for name in ("base.css", "dom.js", "icon.svg")]
        self._files = {f"static/{each.name}": each for each in (*shared, *STATIC.iterdir())}
        self._listed = {name: kind for name, kind in kinds.items() if kind.page}
        for name, kind in self._listed.items():
            assert kind.page
            self._files[f"{name}/"] = kind.page / "index.html"
            for file in kind.page.rglob("*"):
                if file.suffix in MEDIA_TYPES:
                    self._files[f"{name}/{file.relative_to(kind.page).as_posix()}"] = file

    async def serve(self, request: Request) -> Response:
        path = request.path_params["path"]
        name, _, rest = path.partition("/")
        if not path:
            return HTMLResponse(self._index(), headers=HEADERS)
        if path in self._listed:
            return RedirectResponse(f"{name}/?{request.url.query}".rstrip("?"))
        if name in self._kinds and rest == "rules.js":
            script = await anyio.to_thread.run_sync(javascript_of, self._kinds[name])
            return Response(script, headers=HEADERS, media_type=MEDIA_TYPES[".js"])
        if file := self._files.get(path):
            return FileResponse(file, headers=HEADERS, media_type=MEDIA_TYPES[file.suffix])
        return Response("Not found", 404, HEADERS, "text/plain")

    def _index(self) -> str:
        links = (
            f'<a class="panel" href="{escape(name)}/">{escape(kind.title or name)}</a>'
            for name, kind in self._listed.items()
        )
        return _INDEX.format(links="\n".join(links))
