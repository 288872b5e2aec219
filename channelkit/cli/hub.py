"""`channelkit hub`: lobby, relay, spectators, leaderboard and whatever plugins add."""

import logging
import signal
import sys
from contextlib import suppress
from typing import Annotated

import anyio
from pydantic import ValidationError
from typer import Option

from channelkit.errors import UnknownName, UsageError
from channelkit.hub import HubConfig, Limits, serve_hub
from channelkit.hub.bots import lobby_bots

Repeated = list[str] | None


def hub(
    listen: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8470,
    url: Annotated[Repeated, Option(help="A public URL of this hub; may be repeated.")] = None,
    bot: Annotated[Repeated, Option(metavar="GAME.BOT", help="Seat a bot in the lobby.")] = None,
    backend: Annotated[Repeated, Option(help="Also rate matches on this chain.")] = None,
    redis: Annotated[
        str | None, Option(metavar="URL", envvar="CHANNELKIT_HUB_REDIS", help="Redis or Valkey.")
    ] = None,
    database: Annotated[
        str | None, Option(metavar="URL", envvar="CHANNELKIT_HUB_DATABASE", help="PostgreSQL.")
    ] = None,
    ledger: Annotated[
        str | None, Option(metavar="URL", help="The process that keeps the ledger.")
    ] = None,
    limit: Annotated[Repeated, Option(metavar="NAME=N", help="Change a limit.")] = None,
    option: Annotated[Repeated, Option(metavar="KEY=VALUE", help="For a plugin.")] = None,
) -> None:
    """Run a hub, where players meet. Its URL is the first line of output."""
    config = HubConfig(
        listen=listen,
        port=port,
        urls=tuple(url or ()),
        backends=tuple(backend or ()),
        redis=redis,
        database=database,
        ledger=ledger,
        limits=_read_limits(limit or []),
        options=_read_pairs(option or []),
    )
    logging.basicConfig(format="%(asctime)s %(message)s")
    if sys.platform != "win32":
        _allow_many_sockets()
    anyio.run(_run, config, bot or [], backend_options={"use_uvloop": sys.platform != "win32"})


async def _run(config: HubConfig, bots: list[str]) -> None:
    async with serve_hub(config) as running, lobby_bots(running.url, config.home, bots):
        print(running.url, flush=True)
        if sys.platform == "win32":
            await anyio.sleep_forever()
        with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
            await anext(signals)


def _read_pairs(typed: list[str]) -> dict[str, str]:
    for each in typed:
        if "=" not in each:
            raise UsageError(f"a setting is written KEY=VALUE, not {each!r}")
    pairs = (each.partition("=") for each in typed)
    return {name.strip().lower(): value.strip() for name, _, value in pairs}


def _read_limits(typed: list[str]) -> Limits:
    values = {name.replace("-", "_"): value for name, value in _read_pairs(typed).items()}
    for name in values.keys() - Limits.model_fields:
        raise UnknownName("limit", name, Limits.model_fields)
    try:
        return Limits.model_validate(values)
    except ValidationError as error:
        raise UsageError(f"{error.errors()[0]['loc'][0]} must be a whole number above 0") from None


def _allow_many_sockets() -> None:
    import resource

    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # macOS reports no maximum, and then refuses that
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
