"""Running a site on loopback."""

import asyncio
import socket
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from typing import Final

import anyio
import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from channelkit.tasks import background_tasks
from channelkit.ui.web.site import HOST, Site

MAX_MESSAGE_BYTES: Final = 16 * 1024
MAX_STRANGERS: Final = 64  # connections that have not shown the secret
RELOAD_SECONDS: Final = 5  # a page that has been gone for longer was closed
POLL_SECONDS: Final = 0.05

Announce = Callable[[str], None]
say: Final[Announce] = partial(print, flush=True)


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Ctrl+C is for the program that this server is a small part of."""
        yield

    async def serve_until_told(self, listener: socket.socket) -> None:
        with anyio.CancelScope(shield=True):
            await self.serve([listener])


def _doorman(site: Site) -> type[asyncio.Protocol]:
    """Other local users must not use up the file descriptors that defending a channel needs.

    The oldest stranger makes way, so that idle ones cannot keep the player out either.
    """
    newest: deque[asyncio.Transport] = deque()

    class Doorman(H11Protocol):
        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            newest.append(transport)
            if len(newest) > MAX_STRANGERS:
                oldest = newest.popleft()
                if oldest.get_extra_info("peername") not in [page.address for page in site.pages]:
                    oldest.abort()

    return Doorman


@asynccontextmanager
async def open_site(announce: Announce = say) -> AsyncIterator[Site]:
    """Serve on a free port, and announce the link. Give the site a scene with `show`."""
    with socket.create_server((HOST, 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        site = Site(listener.getsockname()[1], announce)
        config = uvicorn.Config(
            site.app,
            backlog=MAX_STRANGERS // 2,
            http=_doorman(site),
            lifespan="off",
            log_config=None,
            log_level="error",
            proxy_headers=False,
            timeout_graceful_shutdown=1,
            ws="websockets-sansio",
            ws_max_size=MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,
        )
        server = _Server(config)
        async with background_tasks() as tasks:
            tasks.start_soon(server.serve_until_told, listener)
            try:
                announce(f"Open {site.url}")
                yield site
            finally:
                server.should_exit = True


async def until_left(site: Site, left: anyio.Event, needed: Callable[[], bool] = bool) -> None:
    """Wait for `left`, or for every page to be closed while this process is not `needed`."""
    last_seen = anyio.current_time()
    while not left.is_set() and anyio.current_time() < last_seen + RELOAD_SECONDS:
        await anyio.sleep(POLL_SECONDS)
        if site.pages or not site.visited or needed():
            last_seen = anyio.current_time()
