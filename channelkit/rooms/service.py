"""The hub service that hosts rooms, under /rooms/."""

import logging
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager

import anyio
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket

from channelkit.errors import ChannelkitError, Declined, UnknownName, UsageError
from channelkit.home import configured_settings, data_folder
from channelkit.hub import Hub
from channelkit.hub.limits import origin_of
from channelkit.hub.peer import public_reason
from channelkit.plugins import installed
from channelkit.rooms.connection import Connection
from channelkit.rooms.pages import Pages
from channelkit.rooms.plugins import load_room
from channelkit.rooms.registry import Registry
from channelkit.rooms.room import RoomClass
from channelkit.rooms.tunnels import Tunnel, topic_of
from channelkit.rooms.venue import Venue
from channelkit.tasks import background_tasks

log = logging.getLogger("channelkit.rooms")


class Rooms(anyio.AsyncContextManagerMixin):
    """`kinds` default to the installed rooms, and `options` to what the operator has set."""

    def __init__(
        self,
        hub: Hub,
        kinds: Sequence[RoomClass] | None = None,
        options: Mapping[str, Mapping[str, str]] | None = None,
    ) -> None:
        self.hub = hub
        self.kinds = {kind.name: kind for kind in (_installed() if kinds is None else kinds)}
        self._options = _configured(hub.config.options) if options is None else options

    @asynccontextmanager
    async def __asynccontextmanager__(self) -> AsyncIterator[list[BaseRoute]]:
        for name in self._options.keys() - self.kinds.keys():
            raise UnknownName("room", name, self.kinds)
        async with background_tasks() as tasks:
            self.registry = registry = Registry(self.hub, self._options, tasks)
            await registry.directory.open()
            async with self.hub.bus.subscribe(topic_of(self.hub.process), registry.tunnels.deliver):
                tasks.start_soon(registry.keep_leases)
                for kind in self.kinds.values():
                    if kind.standing:
                        tasks.start_soon(registry.keep_standing, kind)
                    elif options := registry.options_of(kind):
                        await kind.prepare(options)  # so that a wrong option stops the hub now
                yield [
                    WebSocketRoute("/rooms/{name}/link", self._link),
                    Route("/rooms/{path:path}", Pages(self.kinds).serve),
                ]

    async def _link(self, socket: WebSocket) -> None:
        name = socket.path_params["name"]
        async with self.hub.accept(socket) as peer:
            if not (kind := self.kinds.get(name)):
                raise UnknownName("room", name[:40], self.kinds)
            watching = "watch" in socket.query_params
            connection = Connection(peer, self.hub.sign_in(socket), kind, watching=watching)
            try:
                place = await self._find(kind, socket)
            except ChannelkitError as error:
                retry = not isinstance(error, Declined)
                connection.visitor.dismiss(public_reason(error), retry=retry)
            else:
                await connection.visit(place)

    async def _find(self, kind: RoomClass, socket: WebSocket) -> Venue | Tunnel:
        code, origin = socket.query_params.get("code", ""), origin_of(socket.scope)
        if kind.standing or code.strip():
            return await self.registry.by_code(kind, code)
        if "private" in socket.query_params:
            return await self.registry.open(kind, origin, private=True)
        return await self.registry.at_random(kind, origin)


def _installed() -> Iterator[RoomClass]:
    for name in installed("rooms"):
        try:
            yield load_room(name)
        except Exception:
            log.exception("The %s room cannot be loaded", name)


def _configured(flags: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """From `[rooms.NAME]` in config.toml, and then from `--option NAME.KEY=VALUE`."""
    options = {}
    for name, table in configured_settings(data_folder(), "rooms").items():
        if not isinstance(table, dict):
            raise UsageError(f"in config.toml, put the option {name!r} under [rooms.NAME]")
        options[name.lower()] = {key.lower(): str(value) for key, value in table.items()}
    for flag, value in flags.items():
        name, _, key = flag.partition(".")
        if name in installed("rooms"):
            options.setdefault(name, {})[key] = value
    return options
