"""Lending the hub's ledger, so that strangers have play money in common."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from functools import lru_cache

import anyio
from msgspec import DecodeError, Struct, msgpack
from starlette.routing import BaseRoute, WebSocketRoute
from starlette.websockets import WebSocket

from channelkit.hub.core import Hub
from channelkit.hub.limits import RateLimit, origin_of
from channelkit.hub.link import HubGuest
from channelkit.transport.secure import Answerer

_BYTES_PER_REQUEST = 4096
_BYTES_PER_BLOCK = 256  # what the smallest write takes on disk
_WRITING_BURST_SECONDS = 1000
_READS = frozenset({"network", "head", "observe", "balance", "read_realm"})


class _Request(Struct, array_like=True):
    method: str


def _bytes_written(request: bytes) -> int:
    try:
        reads = msgpack.decode(request, type=_Request).method in _READS
    except (DecodeError, UnicodeDecodeError, RecursionError):
        reads = False
    return 0 if reads else _BYTES_PER_BLOCK + len(request)


@asynccontextmanager
async def ledger_service(hub: Hub) -> AsyncIterator[Sequence[BaseRoute]]:
    requests = hub.counter("ledger_requests", "Requests to the shared ledger")
    per_second = hub.limits.ledger_requests_per_second
    writing = hub.limits.ledger_written_bytes_per_second
    burst = writing * _WRITING_BURST_SECONDS

    @lru_cache(hub.limits.connections)
    def disk_limit(origin: str) -> RateLimit:
        """Kept by address, since a new connection or a new key costs nothing."""
        return RateLimit(writing, burst)

    def keeper() -> AbstractAsyncContextManager[Answerer]:
        if answer := hub.ledger.answer_guest:
            return nullcontext(answer)
        return HubGuest.ledger({"hub": hub.config.ledger})

    async def serve(socket: WebSocket) -> None:
        rate, origin = RateLimit(per_second, per_second), origin_of(socket.scope)
        async with hub.accept(socket) as peer, keeper() as answer:
            while True:
                request = await peer.receive_bytes()
                # A dispute may be under way, so a hasty client is slowed and never cut off.
                while not rate.allow(min(per_second, 1 + len(request) // _BYTES_PER_REQUEST)):
                    await anyio.sleep(0.02)
                written = min(burst, _bytes_written(request)) if origin else 0
                while written and not disk_limit(origin).allow(written):
                    await anyio.sleep(0.1)
                requests.inc()
                peer.send(await answer(request))

    yield [WebSocketRoute("/ledger", serve)]
