"""`channelkit bench`."""

import json
from collections.abc import Awaitable, Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import anyio
from typer import Argument, Option

from channelkit.bench import suite
from channelkit.cli import flags
from channelkit.errors import UsageError
from channelkit.home import data_folder
from channelkit.plugins import load_game

_NAMES = ["move", "durable", "socket", "flat", "channels"]
_ANY_GAME = ["move", "socket"]


def bench(
    names: Annotated[
        list[str] | None, Argument(help=f"Any of {', '.join(_NAMES)}.", show_default="all")
    ] = None,
    game: Annotated[str, Option(help="The game that `move` and `socket` play.")] = "duel",
    bot: Annotated[str | None, Option(help="The bot that they use.")] = None,
    backend: flags.BackendName = "local",
    as_json: flags.Json = False,
) -> None:
    """Time moves against the floor: one coincurve signature plus one verification."""
    default = _NAMES if (game, backend) == ("duel", "local") else ["move"]
    chosen = [flags.one_of("benchmark", name, _NAMES) for name in names or default]
    for name in chosen:
        if (backend != "local" and name != "move") or (game != "duel" and name not in _ANY_GAME):
            raise UsageError(f"the {name} benchmark does not run {game} on {backend}; move does")
    load_game(game)
    player = bot or suite.default_bot(game)
    results = {}
    # In the data folder, so that commits are timed on the disk that would hold real channels.
    data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(dir=data_folder()) as folder:
        runs: dict[str, Callable[[], Awaitable[suite.Figures]]] = {
            "move": lambda: suite.move(game, player, backend),
            "durable": lambda: suite.durable(Path(folder)),
            "socket": lambda: suite.socket(Path(folder), game, player),
            "flat": suite.flat,
            "channels": suite.channels,
        }
        for name in chosen:
            results[name] = anyio.run(runs[name])
            if not as_json:
                print(f"{name:9}{_in_words(results[name])}", flush=True)
    if as_json:
        print(json.dumps(results))


def _in_words(figures: suite.Figures) -> str:
    return ", ".join(
        f"{key.replace('_', ' ')} "
        + (f"({_in_words(each)})" if isinstance(each, dict) else str(each))
        for key, each in figures.items()
    )
