"""The hub as a load balancer and Prometheus see it."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from channelkit.errors import ChannelkitError
from channelkit.hub.core import Hub
from channelkit.hub.peer import public_reason


@asynccontextmanager
async def status_service(hub: Hub) -> AsyncIterator[Sequence[BaseRoute]]:
    async def health(request: Request) -> Response:
        try:
            await hub.bus.check()
            await hub.database.execute("SELECT 1")
        except ChannelkitError as error:
            return JSONResponse({"status": "failing", "reason": public_reason(error)}, 503)
        return JSONResponse({"status": "ok", "process": hub.process})

    async def metrics(request: Request) -> Response:
        return Response(generate_latest(hub.metrics), media_type=CONTENT_TYPE_LATEST)

    yield [Route("/health", health), Route("/metrics", metrics)]
