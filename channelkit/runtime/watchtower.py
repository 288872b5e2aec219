"""Defending stored channels while their player is away.

The watchtower reads the player's own store, so it is never behind. It takes a channel over only
when the chain calls for it, which leaves the player free to resume until then.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Final

import anyio
from msgspec import json

from channelkit.backend import Phase
from channelkit.errors import ChannelkitError, StorageError
from channelkit.home import data_folder
from channelkit.play.events import News
from channelkit.runtime.asking import asking
from channelkit.runtime.client import Client
from channelkit.runtime.reopening import open_client_for
from channelkit.runtime.store import ChannelBusy, StoredChannel, read_channels
from channelkit.tasks import background_tasks

_ROUND_SECONDS: Final = 1
_READS_AT_ONCE: Final = 8

Say = Callable[[str], None]
Prepare = Callable[[Client, StoredChannel], None]


async def watch_channels(
    say: Say = print,
    *,
    home: Path | None = None,
    prepare: Prepare | None = None,
    until_settled: bool = False,
) -> None:
    """`prepare` may add a channel's games to the client's catalog, for the fallback bot."""
    tower = _Tower(home or data_folder(), say, prepare)
    tower.read_store()
    async with background_tasks() as tasks:
        while True:
            for each in tower.unsettled:
                if (chain := _chain_of(each)) not in tower.chains:
                    tower.chains.add(chain)
                    tasks.start_soon(tower.watch_chain, each)
            if until_settled and not tower.unsettled and not tower.busy:
                return
            await anyio.sleep(_ROUND_SECONDS)
            try:
                tower.read_store()
            except StorageError as error:  # what is being defended still must be
                tower.say_once(str(error))


def _chain_of(stored: StoredChannel) -> bytes:
    setting = stored.setting
    return json.encode((stored.record.terms.domain, setting.settings, setting.account))


class _Tower:
    def __init__(self, home: Path, say: Say, prepare: Prepare | None) -> None:
        self.home = home
        self.unsettled: list[StoredChannel] = []
        self.chains: set[bytes] = set()
        self.busy: set[int] = set()
        """The channels that are being looked at or defended."""
        self._say = say
        self._prepare = prepare
        self._said: set[str] = set()

    def say_once(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._say(text)

    def read_store(self) -> None:
        stored, damaged = read_channels(self.home, unreported=True)
        for error in damaged:
            self.say_once(str(error))
        self.unsettled = [each for each in stored if not each.record.settlement]

    async def watch_chain(self, first: StoredChannel) -> None:
        chain, setting = _chain_of(first), first.setting
        try:
            async with open_client_for([first], self.home) as client:
                reads = anyio.CapacityLimiter(_READS_AT_ONCE)
                while here := [each for each in self.unsettled if _chain_of(each) == chain]:
                    for stored in [each for each in here if each.key not in self.busy]:
                        self.busy.add(stored.key)
                        client.tasks.start_soon(self._guard, client, stored, reads)
                    await anyio.sleep(max(_ROUND_SECONDS, client.backend.poll_seconds))
        except Exception as error:  # the other chains are still watched
            self.say_once(f"Cannot reach {setting.backend}, and will keep trying: {error}")
        finally:
            self.chains.remove(chain)

    async def _guard(
        self, client: Client, stored: StoredChannel, reads: anyio.CapacityLimiter
    ) -> None:
        name = f"Channel {stored.record.terms.id.hex()[:12]}"
        try:
            async with reads:
                needed = await _needs_defending(client, stored)
            if needed:
                await self._defend(client, stored, name)
        except ChannelBusy:
            pass  # its player is present
        except Exception as error:  # the other channels are still watched
            self.say_once(f"{name}: {error}")
        finally:
            self.busy.remove(stored.key)

    async def _defend(self, client: Client, stored: StoredChannel, name: str) -> None:
        if self._prepare:
            with suppress(ChannelkitError):  # a missing Seat is no reason not to answer
                self._prepare(client, stored)
        channel = await client.resume(stored)
        with channel.events(moves=False) as happenings:
            async for event in happenings:
                if isinstance(event, News):
                    self._say(f"{name}: {event.text}")
        await channel.settled()


async def _needs_defending(client: Client, stored: StoredChannel) -> bool:
    record = stored.record
    with asking(client.backend):
        now = (await client.backend.head()).now
        phase = (await client.backend.observe(record.terms)).latest.phase
    if phase is Phase.FUNDING:
        return now >= record.terms.funding_deadline
    return phase is not Phase.LIVE or record.stopped
