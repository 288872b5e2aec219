"""`channelkit lobby`: a hub's lobby, in the browser."""

from typing import Annotated

import anyio
from typer import Option

from channelkit.cli import flags
from channelkit.plugins import installed, load_backend, load_game


def lobby(
    hub: Annotated[str, Option(metavar="URL", help="The hub to meet on.")],
    name: Annotated[str | None, Option(help="What others see you as.")] = None,
    backend: flags.BackendName = "local",
    game: Annotated[str | None, Option(help="Play only this game: a name or a .py file.")] = None,
    account: flags.Account = None,
) -> None:
    """Find opponents, chat and watch matches on a hub, in the browser."""
    from channelkit.hub import Manner, open_hub
    from channelkit.ui import run_lobby

    kind = load_backend(backend)
    games = [load_game(each) for each in ([game] if game else installed("games"))]

    async def run() -> None:
        async with open_hub(hub, name=name, games=games) as client:
            await run_lobby(client, kind, games, Manner(account=account, game_file=game))

    anyio.run(run)
