"""Building a link again from its stored route, through the `channelkit.routes` entry points."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from typing import Any

from channelkit.backend import Backend
from channelkit.errors import UnknownName
from channelkit.plugins import installed
from channelkit.transport.interface import Transport


def restore_transport(
    route: Mapping[str, Any], backend: Backend
) -> AbstractAsyncContextManager[Transport]:
    restored: AbstractAsyncContextManager[Transport] = _kind(route).restore(route, backend)
    return restored


def reach_ledger(
    route: Mapping[str, Any],
) -> AbstractAsyncContextManager[Callable[[bytes], Awaitable[bytes]]]:
    """A function that puts a request to another machine's `Backend.answer_guest`."""
    asker: AbstractAsyncContextManager[Callable[[bytes], Awaitable[bytes]]] = _kind(route).ledger(
        route
    )
    return asker


def _kind(route: Mapping[str, Any]) -> Any:
    kind = str(route.get("kind"))
    if kind not in installed("routes"):
        raise UnknownName("kind of link", kind, installed("routes"))
    return installed("routes")[kind].load()
