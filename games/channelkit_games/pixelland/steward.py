"""All of the world's dealings with its chain and its hub, beside the ticks."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import closing
from hashlib import sha256
from typing import Final, TypeVar

import anyio

from channelkit import BackendError, UsageError
from channelkit.backend import Backend
from channelkit.hub import Hub
from channelkit.ownership import load_realm
from channelkit.rooms import Backstage
from channelkit.tasks import background_tasks
from channelkit_games.pixelland.budget import Budget
from channelkit_games.pixelland.clerk import Clerk
from channelkit_games.pixelland.journal import Journal
from channelkit_games.pixelland.marshal import Marshal
from channelkit_games.pixelland.messages import Chartered, Inquiry
from channelkit_games.pixelland.scribe import RETRY_SECONDS, Scribe
from channelkit_games.pixelland.settings import arena_deal, read_settings
from channelkit_games.pixelland.world import World

T = TypeVar("T")

log: Final = logging.getLogger(__name__)


async def serve(backstage: Backstage, world: World) -> None:
    """Until its chain answers, the world can be watched but not entered."""
    hub, settings = backstage.hub, read_settings(backstage.options)
    try:
        backend = _chain(hub, settings.backend)
        admin = await _patiently(lambda: backend.account(settings.admin))
    except UsageError as error:
        log.error("Pixelland stays shut: %s", error)
        return
    kind = load_realm(type(backend))
    realm = await _patiently(lambda: kind.found(backend, admin))
    name = sha256(realm.origin + realm.id).hexdigest()[:16]
    with (
        closing(Journal(hub.home / f"pixelland-{name}.sqlite")) as journal,
        closing(Budget(hub.home / f"fees-pixelland-{name}.sqlite", settings.daily_fees)) as budget,
    ):
        scribe = Scribe(realm, admin, journal, budget, backend.poll_seconds)
        await _patiently(scribe.offboard_strays)
        clerk = Clerk(backend, realm, journal, budget, world, backstage.signal)
        deal = arena_deal(backend.name, settings.stake, settings.health)
        marshal = Marshal(hub, deal, backstage.signal)
        backstage.before_publishing(lambda: scribe.record(world.take_deeds()))
        backstage.signal(Chartered(backend.name, realm.id, settings.stake, settings.health))
        async with background_tasks() as tasks:
            tasks.start_soon(scribe.run)
            while True:
                job = await backstage.next_job()
                tasks.start_soon(clerk.answer if isinstance(job, Inquiry) else marshal.attend, job)


def _chain(hub: Hub, name: str) -> Backend:
    for chain in hub.chains.values():
        if chain.name == name:
            return chain
    raise UsageError(f"start the hub with --backend {name}")


async def _patiently(ask: Callable[[], Awaitable[T]]) -> T:
    while True:
        try:
            return await ask()
        except BackendError as error:
            log.warning("Pixelland cannot open its realm, and will try again: %s", error)
            await anyio.sleep(RETRY_SECONDS)
