"""Bots that sit in the lobby. They are ordinary clients, with keys and channels of their own."""

import logging
import subprocess
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Final

import anyio

from channelkit.errors import ChannelkitError, Declined, UsageError
from channelkit.hub.client import HubClient, open_hub
from channelkit.hub.meeting import Manner
from channelkit.hub.records import MAX_NAME_LENGTH
from channelkit.play.dealing import Deal
from channelkit.plugins import load_backend, load_bot, load_game
from channelkit.tasks import background_tasks

MAX_MATCHES: Final = 64
"""Of one bot at a time."""
_REMATCH_SECONDS: Final = 60
_RESTART_SECONDS: Final = 5

log = logging.getLogger("channelkit.hub")


def read_bot(typed: str) -> tuple[str, Deal]:
    """`GAME.BOT`, and then any terms and the stake, as in `duel.bob stake=50 first=a`."""
    name, *settings = typed.split() or [""]
    game, _, bot = name.lower().rpartition(".")
    if not game or not all("=" in each for each in settings):
        raise UsageError(f"a lobby bot is written 'GAME.BOT [KEY=VALUE ...]', not {typed!r}")
    terms = {key.lower(): value for key, _, value in (each.partition("=") for each in settings)}
    stake, rules = terms.pop("stake", "100"), load_game(game)
    if not stake.isdecimal():
        raise UsageError(f"the stake must be a whole number, not {stake!r}")
    load_bot(rules, bot)
    return bot, Deal(load_backend("local"), rules, int(stake), terms)


async def sit_in_lobby(url: str, home: Path, bot: str, deal: Deal) -> None:
    """Keep one offer open, and play whoever takes it, until cancelled."""
    home, free = home / "bots" / f"{deal.name}.{bot}", anyio.Semaphore(MAX_MATCHES)

    async def entertain(hub: HubClient, taken: anyio.Event) -> None:
        try:
            with suppress(Declined):
                await _play(hub, bot, deal, taken)
        except ChannelkitError as error:
            log.warning("The bot %s: %s", bot, error)
        finally:
            free.release()
        await anyio.sleep(1)
        taken.set()

    async with (
        open_hub(url, name=bot[:MAX_NAME_LENGTH], home=home) as hub,
        background_tasks() as tasks,
    ):
        while True:
            await free.acquire()
            tasks.start_soon(entertain, hub, taken := anyio.Event())
            await taken.wait()


async def _play(hub: HubClient, bot: str, deal: Deal, taken: anyio.Event) -> None:
    manner = Manner(bot=bot, spectators=True, resident=True)
    async with hub.host(deal, manner, on_guest=taken.set) as sitting:
        while not sitting.channel.settlement:
            await sitting.channel.settled()
            with anyio.move_on_after(_REMATCH_SECONDS):
                await sitting.rematch()


@asynccontextmanager
async def lobby_bots(url: str, home: Path, bots: Sequence[str]) -> AsyncIterator[None]:
    """In a process of their own, so that a bot that thinks hard never holds up the relay."""
    if not bots:
        yield
        return
    for each in bots:
        read_bot(each)
    command = [sys.executable, "-m", __name__, url, str(home), *bots]
    async with background_tasks() as tasks:
        tasks.start_soon(_keep_running, command)
        yield


async def _keep_running(command: list[str]) -> None:
    while True:
        # It ends when its standard input does, which is so even if this process is killed.
        async with await anyio.open_process(
            command, stdout=subprocess.DEVNULL, stderr=None, start_new_session=True
        ) as process:
            log.warning("The bots' process ended with status %s", await process.wait())
        await anyio.sleep(_RESTART_SECONDS)


async def _main(url: str, home: str, bots: list[str]) -> None:
    async with background_tasks() as tasks:
        for each in bots:
            tasks.start_soon(sit_in_lobby, url, Path(home), *read_bot(each))
        await anyio.to_thread.run_sync(sys.stdin.read, abandon_on_cancel=True)


if __name__ == "__main__":
    anyio.run(_main, sys.argv[1], sys.argv[2], sys.argv[3:])
