"""Running a hub process under uvicorn."""

import socket
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from ipaddress import ip_address

import anyio
import uvicorn

from channelkit.errors import LinkError
from channelkit.hub.address import authority
from channelkit.hub.app import create_app
from channelkit.hub.config import HubConfig
from channelkit.hub.core import Hub, Service
from channelkit.hub.limits import MAX_MESSAGE_BYTES
from channelkit.hub.splice import SplicingProtocol
from channelkit.tasks import background_tasks


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are for the program that runs the hub."""
        yield

    async def run_on(self, listener: socket.socket) -> None:
        with anyio.CancelScope(shield=True):
            await self.serve([listener])


@asynccontextmanager
async def serve_hub(
    config: HubConfig, services: Sequence[Service] | None = None
) -> AsyncIterator[Hub]:
    """Listen until the block ends. `services` default to the installed plugins."""
    app = create_app(config, services)
    server = _Server(
        uvicorn.Config(
            app,
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            timeout_graceful_shutdown=2,
            ws=SplicingProtocol,
            ws_max_size=MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,
        )
    )
    with _listener(config) as listener:
        async with app.running(), background_tasks() as tasks:
            host, port = listener.getsockname()[:2]
            if ip_address(host).is_unspecified:
                host = "::1" if ":" in host else "127.0.0.1"
            app.hub.url = f"http://{authority(host, None)}:{port}"
            tasks.start_soon(server.run_on, listener)
            try:
                yield app.hub
            finally:
                server.should_exit = True


def _listener(config: HubConfig) -> socket.socket:
    host = config.listen.strip().strip("[]")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, config.port), family=family)
    except OSError as error:
        raise LinkError(f"cannot listen on {host}, port {config.port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener
