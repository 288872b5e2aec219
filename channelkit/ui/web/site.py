"""What the player's browser talks to: public files, and one scene that only they can see.

Nothing secret is served over HTTP, and there are no cookies, since every port of a host shares
them. A page proves itself in the first message of its WebSocket.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from secrets import compare_digest, token_urlsafe
from typing import Any, Final

import anyio
import msgspec
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from channelkit.errors import ChannelkitError
from channelkit.tasks import background_tasks

STATIC: Final = Path(__file__).with_name("static")
HOST: Final = "127.0.0.1"
GREETING_SECONDS: Final = 5
FRAME_SECONDS: Final = 1 / 120  # between two snapshots to one page
REFUSED: Final = 4403
MEDIA_TYPES: Final = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}
HEADERS: Final = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Scene(ABC):
    """What a page shows. It lives in this process, so a reload loses nothing."""

    script: str
    """The URL of an ES module whose default export is `(root, send) => update`."""
    commands: Any
    """A union of tagged msgspec Structs: all that the page may send."""

    @abstractmethod
    def snapshot(self) -> Any:
        """JSON data for the script's `update`."""

    @abstractmethod
    def handle(self, command: Any) -> None:
        """Raise a ChannelkitError to refuse; the page shows its message."""


class Greeting(msgspec.Struct):
    ticket: str = ""
    key: str = ""


class Order(msgspec.Struct):
    id: int
    command: Any


class Site:
    def __init__(self, port: int, announce: Callable[[str], None]) -> None:
        self.origin = f"http://{HOST}:{port}"
        self.scene: Scene | None = None
        self.pages: list[Page] = []
        self.visited = False
        self.announce = announce
        self._ticket = token_urlsafe(24)
        self._key = token_urlsafe(32)
        self._files = {f"/static/{each.name}": each for each in STATIC.iterdir()}
        self._texts: dict[str, str] = {}
        self._files["/"] = STATIC / "index.html"
        self._folders: dict[Path, int] = {}
        self.app = Starlette(
            routes=[WebSocketRoute("/link", self._link), Route("/{path:path}", self._file)],
            middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=[HOST])],
        )

    @property
    def url(self) -> str:
        """It works once, because other users can read a browser's command line."""
        return f"{self.origin}/#{self._ticket}"

    def show(self, scene: Scene) -> None:
        self.scene = scene
        self.changed()

    def changed(self, *_: object) -> None:
        """Every page gets a new snapshot. A slow page skips some, so nothing queues."""
        for page in self.pages:
            page.stale.set()

    def publish(self, path: Path) -> str:
        """Serve one more script, stylesheet or picture, to anybody on this machine.

        Files from one folder can name each other by relative URLs.
        """
        folder = self._folders.setdefault(path.parent, len(self._folders))
        url = f"/files/{folder}/{path.name}"
        self._files[url] = path
        return url

    def publish_text(self, name: str, text: str) -> str:
        """The same for generated text. The name's suffix gives its type."""
        url = f"/generated/{name}"
        self._texts[url] = text
        return url

    async def _file(self, request: Request) -> Response:
        url = request.scope["path"]
        if path := self._files.get(url):
            return FileResponse(path, headers=HEADERS, media_type=MEDIA_TYPES[path.suffix])
        if url in self._texts:
            return Response(self._texts[url], 200, HEADERS, MEDIA_TYPES[Path(url).suffix])
        return Response("Not found", 404, HEADERS, "text/plain")

    async def _link(self, socket: WebSocket) -> None:
        if socket.headers.get("origin") != self.origin:
            await socket.close(REFUSED)
            return
        await socket.accept()
        with suppress(WebSocketDisconnect):
            if not await self._admits(socket):
                await socket.close(REFUSED)
                return
            await socket.send_json({"key": self._key})
            page = Page(self, socket)
            self.pages.append(page)
            self.visited = True
            try:
                await page.talk()
            finally:
                self.pages.remove(page)

    async def _admits(self, socket: WebSocket) -> bool:
        greeting = Greeting()
        with anyio.move_on_after(GREETING_SECONDS), suppress(msgspec.DecodeError):
            greeting = await _receive(socket, Greeting)
        if compare_digest(greeting.key.encode(), self._key.encode()):
            return True
        if not compare_digest(greeting.ticket.encode(), self._ticket.encode()):
            return False
        self._ticket = token_urlsafe(24)
        self.announce(f"The page is open. A link works once; another browser can use {self.url}")
        return True


class Page:
    """One open tab."""

    def __init__(self, site: Site, socket: WebSocket) -> None:
        self.stale = anyio.Event()
        self.address = socket.client
        self._site = site
        self._socket = socket
        self._answer: dict[str, Any] | None = None

    async def talk(self) -> None:
        async with background_tasks() as tasks:
            tasks.start_soon(self._mirror)
            with suppress(msgspec.DecodeError):
                while True:
                    order = await _receive(self._socket, Order)
                    self._answer = {"id": order.id, "refusal": self._obey(order.command)}
                    self._site.changed()

    def _obey(self, command: Any) -> str | None:
        try:
            if scene := self._site.scene:
                scene.handle(msgspec.convert(command, scene.commands))
        except (ChannelkitError, msgspec.ValidationError) as refusal:
            return str(refusal)
        return None

    async def _mirror(self) -> None:
        shown = b""
        while True:
            self.stale = anyio.Event()
            if scene := self._site.scene:
                message = {"script": scene.script, "data": scene.snapshot(), "answer": self._answer}
                if (encoded := msgspec.json.encode(message)) != shown:
                    shown = encoded
                    await self._socket.send_text(encoded.decode())
                    await anyio.sleep(FRAME_SECONDS)
            await self.stale.wait()


async def _receive(socket: WebSocket, kind: type[msgspec.Struct]) -> Any:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect(message["code"])
    try:
        return msgspec.json.decode(message.get("text") or "", type=kind)
    except RecursionError:
        raise msgspec.DecodeError("nested too deeply") from None
