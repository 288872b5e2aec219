"""The hub as an ASGI application."""

from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Final

import prometheus_client
from starlette.routing import Router
from starlette.types import Receive, Scope, Send

from channelkit.hub.config import HubConfig
from channelkit.hub.core import Hub, Service, start_hub
from channelkit.hub.limits import origin_of
from channelkit.hub.status import status_service
from channelkit.plugins import installed

_BUILT_IN: Final = (status_service,)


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
            where = {"namespace": "channelkit", "registry": self.hub.metrics}
            gauge = prometheus_client.Gauge("connections", "Open WebSockets", **where)
            gauge.set_function(lambda: self._connections)
            self._refused = prometheus_client.Counter("refused", "WebSockets over a cap", **where)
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
