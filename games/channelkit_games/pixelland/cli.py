"""`channelkit pixelland`. `--help` imports this, so the rest is imported only when it runs."""

from typing import Annotated, Final

import anyio
from typer import Option

from channelkit import UsageError, data_folder
from channelkit.commands import flags

COMPANIONS: Final = ("Moss", "Pebble", "Fern")


def pixelland(
    hub: Annotated[
        str | None, Option(metavar="URL", help="By default, a world of your own.")
    ] = None,
    name: Annotated[str | None, Option(help="What the others see.")] = None,
    backend: flags.BackendName = "local",
    account: flags.Account = None,
    port: Annotated[int, Option(min=0, max=65535, help="Of your own world's hub.")] = 8470,
) -> None:
    """Adopt a monster and walk it through Pixelland, in the browser."""
    if not hub and backend.strip().lower() != "local":
        raise UsageError("a world of your own is on local; for another backend, name a --hub")
    if hub:
        anyio.run(_visit, hub, name, backend, account or "default")
    else:
        anyio.run(_host, port, name, account or "default")


async def _visit(url: str, name: str | None, backend: str, account: str) -> None:
    from channelkit.ui import open_site
    from channelkit_games.pixelland.player import open_player
    from channelkit_games.pixelland.scene import show_world

    async with (
        open_player(url, name, backend=backend, account=account) as player,
        open_site() as site,
    ):
        await show_world(site, player)


async def _host(port: int, name: str | None, account: str) -> None:
    from channelkit.hub import HubConfig, serve_hub
    from channelkit.rooms import Rooms
    from channelkit.tasks import background_tasks
    from channelkit_games.pixelland.room import Pixelland

    serving = serve_hub(HubConfig(port=port), [lambda hub: Rooms(hub, [Pixelland], {})])
    async with serving as hub, background_tasks() as tasks:
        print(f"Your world is at {hub.url}/rooms/pixelland/", flush=True)
        for companion in COMPANIONS:
            tasks.start_soon(_accompany, hub.url, companion)
        await _visit(hub.url, name, "local", account)


async def _accompany(url: str, name: str) -> None:
    from channelkit_games.pixelland.bots import roam
    from channelkit_games.pixelland.player import open_player

    home = data_folder() / "pixelland" / name.lower()
    async with open_player(url, f"{name} (bot)", home=home) as player:
        await roam(player)
