"""How frames get from one player to the other."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

Send = Callable[[bytes], None]
"""Queues one frame. It never blocks, fails or calls back."""


class Endpoint(Protocol):
    def connected(self, send: Send) -> None: ...
    def receive(self, frame: bytes) -> None: ...
    def disconnected(self) -> None: ...


class Transport(Protocol):
    """Authenticated, ordered connections to one peer. Only a disconnection loses frames.

    To be resumed, a transport registers its route's `kind` in the entry-point group
    `channelkit.routes`, as a class with `restore(route, backend)`, an async context manager.
    """

    @property
    def route(self) -> Mapping[str, Any]:
        """JSON data, stored with the channel, from which the transport can be built again."""

    async def serve(self, endpoint: Endpoint) -> None:
        """Connect, and reconnect after each drop, until cancelled. LinkError means never again."""

    async def part(self) -> None:
        """Take leave of the peer once the channel has settled."""
