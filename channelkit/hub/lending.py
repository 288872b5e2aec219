"""Lending the hub's ledger, so that strangers have play money in common."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext

import anyio
from starlette.routing import BaseRoute, WebSocketRoute
from starlette.websockets import WebSocket

from channelkit.hub.core import Hub
from channelkit.hub.limits import RateLimit
from channelkit.hub.link import HubGuest
from channelkit.transport.secure import Answerer

_BYTES_PER_REQUEST = 4096


@asynccontextmanager
async def ledger_service(hub: Hub) -> AsyncIterator[Sequence[BaseRoute]]:
    requests = hub.counter("ledger_requests", "Requests to the shared ledger")
    per_second = hub.limits.ledger_requests_per_second

    def keeper() -> AbstractAsyncContextManager[Answerer]:
        if answer := hub.ledger.answer_guest:
            return nullcontext(answer)
        return HubGuest.ledger({"hub": hub.config.ledger})

    async def serve(socket: WebSocket) -> None:
        rate = RateLimit(per_second, per_second)
        async with hub.accept(socket) as peer, keeper() as answer:
            while True:
                request = await peer.receive_bytes()
                # A dispute may be under way, so a hasty client is slowed and never cut off.
                while not rate.allow(min(per_second, 1 + len(request) // _BYTES_PER_REQUEST)):
                    await anyio.sleep(0.02)
                requests.inc()
                peer.send(await answer(request))

    yield [WebSocketRoute("/ledger", serve)]
