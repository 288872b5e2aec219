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
from channelkit.errors import ChannelkitError, RulesError, UsageError
from channelkit.home import data_folder
from channelkit.play.events import News
from channelkit.runtime.client import Client, open_client
from channelkit.runtime.store import ChannelBusy, StoredChannel, read_channels
from channelkit.tasks import background_tasks

_ROUND_SECONDS: Final = 1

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
    async with background_tasks() as tasks:
        while True:
            stored, damaged = read_channels(tower.home, unreported=True)
            for error in damaged:
                tower.say_once(str(error))
            tower.unsettled = [each for each in stored if not each.record.settlement]
            for each in tower.unsettled:
                if (chain := _chain_of(each)) not in tower.chains:
                    tower.chains.add(chain)
                    tasks.start_soon(tower.watch_chain, each)
            if until_settled and not tower.unsettled and not tower.defending:
                return
            await anyio.sleep(_ROUND_SECONDS)


def _chain_of(stored: StoredChannel) -> bytes:
    return json.encode((stored.setting.backend, stored.setting.settings))


class _Tower:
    def __init__(self, home: Path, say: Say, prepare: Prepare | None) -> None:
        self.home = home
        self.unsettled: list[StoredChannel] = []
        self.chains: set[bytes] = set()
        self.defending: set[int] = set()
        self._say = say
        self._prepare = prepare
        self._said: set[str] = set()

    def say_once(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._say(text)

    async def watch_chain(self, first: StoredChannel) -> None:
        chain, setting = _chain_of(first), first.setting
        try:
            async with open_client(
                setting.backend, settings=setting.settings, home=self.home
            ) as client:
                while here := [each for each in self.unsettled if _chain_of(each) == chain]:
                    for stored in here:
                        await self._check(client, stored)
                    await anyio.sleep(max(_ROUND_SECONDS, client.backend.poll_seconds))
        except ChannelkitError as error:
            self.say_once(f"Cannot reach {setting.backend}, and will keep trying: {error}")
        finally:
            self.chains.remove(chain)

    async def _check(self, client: Client, stored: StoredChannel) -> None:
        record, name = stored.record, f"Channel {stored.record.terms.id.hex()[:12]}"
        if stored.key in self.defending:
            return
        try:
            now = (await client.backend.head()).now
            phase = (await client.backend.observe(record.terms)).latest.phase
            waiting = phase is Phase.FUNDING and now < record.terms.funding_deadline
            if waiting or (phase is Phase.LIVE and not record.stopped):
                return
            with suppress(RulesError, UsageError):  # a missing Seat is no reason not to answer
                self._prepare(client, stored) if self._prepare else None
            channel = await client.resume(stored)
        except ChannelBusy:
            return  # its player is present
        except ChannelkitError as error:
            self.say_once(f"{name}: {error}")
            return

        async def report() -> None:
            try:
                with channel.events(moves=False) as happenings:
                    async for event in happenings:
                        if isinstance(event, News):
                            self._say(f"{name}: {event.text}")
            finally:
                self.defending.remove(stored.key)

        self.defending.add(stored.key)
        client.tasks.start_soon(report)
