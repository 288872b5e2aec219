"""The hub as an ASGI application."""

from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Final

from starlette.routing import Router
from starlette.types import Receive, Scope, Send

from channelkit.hub.config import HubConfig
from channelkit.hub.core import Hub, Service, start_hub
from channelkit.hub.lending import ledger_service
from channelkit.hub.limits import origin_of
from channelkit.hub.lobby import lobby_service
from channelkit.hub.relay import relay_service
from channelkit.hub.spectators import spectator_service
from channelkit.hub.status import status_service
from channelkit.plugins import installed

_BUILT_IN: Final = (relay_service, ledger_service, lobby_service, spectator_service, status_service)


class HubApp:
    hub: Hub

    def __init__(self, config: HubConfig, services: Sequence[Service] | None) -> None:
        if services is None:
            services = [each.load() for each in installed("hub_services").values()]
        self._config = config
        self._services = [*_BUILT_IN, *services]
        self._router = Router(lifespan=lambda _: self.running())
        self._connections = 0
        self._by_origin: Counter[str] = Counter()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with start_hub(self._config) as self.hub, AsyncExitStack() as stack:
            self.hub.gauge("connections", "Open WebSockets", lambda: self._connections)
            self._refused = self.hub.counter("refused", "WebSockets turned away at a cap")
            for service in self._services:
                self._router.routes += await stack.enter_async_context(service(self.hub))
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            await self._router(scope, receive, send)
            return
        limits, origin = self._config.limits, origin_of(scope)
        crowded = origin and self._by_origin[origin] >= limits.connections_per_address
        if crowded or self._connections >= limits.connections:
            self._refused.inc()
            await send({"type": "websocket.close"})
            return
        self._connections += 1
        self._by_origin[origin] += 1
        try:
            await self._router(scope, receive, send)
        finally:
            self._connections -= 1
            self._by_origin[origin] -= 1
            if not self._by_origin[origin]:
                del self._by_origin[origin]


def create_app(
    config: HubConfig | None = None, services: Sequence[Service] | None = None
) -> HubApp:
    """For any ASGI server that runs lifespans. `services` default to the installed plugins."""
    return HubApp(config or HubConfig(), services)
