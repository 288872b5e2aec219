"""What one hub process shares among its services."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from os import urandom

from anyio.abc import TaskGroup
from prometheus_client import CollectorRegistry, Counter, Gauge, ProcessCollector
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector
from starlette.requests import HTTPConnection
from starlette.routing import BaseRoute
from starlette.websockets import WebSocket

from channelkit.backend import Backend
from channelkit.errors import StorageError, UsageError
from channelkit.home import configured_settings, data_folder
from channelkit.hub.address import authority, is_loopback, name_of, read_url
from channelkit.hub.bus import Bus
from channelkit.hub.config import HubConfig
from channelkit.hub.database import Database, SqliteDatabase
from channelkit.hub.link import ledger_settings
from channelkit.hub.peer import Peer
from channelkit.hub.schema import STEPS
from channelkit.hub.signin import SignIn
from channelkit.plugins import load_backend
from channelkit.tasks import background_tasks

Service = Callable[["Hub"], AbstractAsyncContextManager[Sequence[BaseRoute]]]
"""Runs for as long as the hub does, and gives the routes to mount."""


@dataclass(eq=False)
class _Tally(Collector):
    name: str
    meaning: str
    read: Callable[[], float]

    def collect(self) -> list[CounterMetricFamily]:
        return [CounterMetricFamily(self.name, self.meaning, self.read())]


class Hub:
    def __init__(
        self,
        config: HubConfig,
        bus: Bus,
        database: Database,
        chains: Sequence[Backend],
        tasks: TaskGroup,
    ) -> None:
        self.config = config
        self.home = config.home
        self.limits = config.limits
        self.bus = bus
        self.database = database
        self.ledger = chains[0]
        self.chains = {each.domain: each for each in chains}
        self.tasks = tasks
        self.process = urandom(8).hex()
        self.url = ""
        """Where this process listens, if `serve_hub` runs it."""
        self.metrics = CollectorRegistry()
        ProcessCollector(registry=self.metrics)
        self._names = [name_of(read_url(each)) for each in config.urls]

    def counter(self, name: str, meaning: str) -> Counter:
        return Counter(name, meaning, namespace="channelkit", registry=self.metrics)

    def gauge(self, name: str, meaning: str, read: Callable[[], float]) -> None:
        Gauge(name, meaning, namespace="channelkit", registry=self.metrics).set_function(read)

    def tally(self, name: str, meaning: str, read: Callable[[], float]) -> None:
        """A counter for a hot path, which keeps its own count."""
        self.metrics.register(_Tally(f"channelkit_{name}", meaning, read))

    def accept(self, socket: WebSocket) -> AbstractAsyncContextManager[Peer]:
        return Peer.accept(socket, self.limits.backlog_bytes)

    def sign_in(self, connection: HTTPConnection) -> SignIn:
        """The Host header is the caller's to choose, so it is not among the hub's names."""
        host, port = connection.scope.get("server") or ("", None)
        own = [host, "localhost"] if is_loopback(host) else [host]
        return SignIn([*self._names, *(authority(each, port) for each in own if port)])


@asynccontextmanager
async def start_hub(config: HubConfig) -> AsyncIterator[Hub]:
    if bool(config.redis) != bool(config.database):
        raise UsageError("the processes of one hub need both Redis and PostgreSQL, or neither")
    async with AsyncExitStack() as stack:
        bus, database = await _open_stores(config, stack)
        await database.migrate("hub", STEPS)
        chains = [await stack.enter_async_context(each) for each in _chains(config)]
        await _check_ledger(database, chains[0])
        tasks = await stack.enter_async_context(background_tasks())
        yield Hub(config, bus, database, chains, tasks)


async def _open_stores(config: HubConfig, stack: AsyncExitStack) -> tuple[Bus, Database]:
    enter = stack.enter_async_context
    if not (config.redis and config.database):
        return Bus(), await enter(SqliteDatabase.open(config.home / "hub.sqlite"))
    try:
        from channelkit.hub.postgres import PostgresDatabase
        from channelkit.hub.redis_bus import RedisBus
    except ModuleNotFoundError as error:
        raise UsageError(f"this needs {error.name}: install channelkit's `hub` extra") from None
    database = await enter(PostgresDatabase.open(config.database))
    return await enter(RedisBus.open(config.redis)), database


def _chains(config: HubConfig) -> list[AbstractAsyncContextManager[Backend]]:
    own = ledger_settings(config.ledger) if config.ledger else {"path": "ledger.sqlite"}
    chains = [load_backend("local").open(own, config.home)]
    for kind in map(load_backend, config.backends):
        if not (settings := configured_settings(data_folder(), kind.name)):
            raise UsageError(f"to rate matches on {kind.name}, configure it in config.toml")
        chains.append(kind.open(settings, data_folder()))
    return chains


async def _check_ledger(database: Database, ledger: Backend) -> None:
    network = ledger.domain.network.hex()
    await database.execute(
        "INSERT INTO facts VALUES ('ledger', $1) ON CONFLICT DO NOTHING", network
    )
    if (await database.execute("SELECT value FROM facts WHERE name = 'ledger'"))[0][0] != network:
        raise StorageError(
            "this hub's database belongs with another ledger: use the folder that holds it, "
            "or name the process that keeps it with --ledger"
        )
