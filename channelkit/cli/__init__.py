"""The command line."""

import os
import sys
from pkgutil import resolve_name
from typing import Final

import typer

from channelkit.errors import ChannelkitError

_COMMANDS: Final = {
    "play": "play:play",
    "host": "network:host",
    "join": "network:join",
    "resume": "stored:resume",
    "status": "stored:status",
    "watch": "stored:watch",
    "replay": "replay:replay",
    "new": "new:new",
    "check": "check:check",
    "games": "listing:games",
    "backends": "listing:backends",
    "hub": "hub:hub",
    "lobby": "lobby:lobby",
    "bench": "bench:bench",
}


def main() -> None:
    try:
        _app(sys.argv[1] if len(sys.argv) > 1 else "")(prog_name="channelkit")
    except ChannelkitError as error:
        print(f"channelkit: {error}", file=sys.stderr)
        sys.exit(1)
    except BrokenPipeError:
        os._exit(1)  # a normal exit would try the closed pipe again


def _app(wanted: str) -> typer.Typer:
    """Imports only the command that is asked for, so that each starts quickly."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback(help="Two-player games in state channels.")(lambda: None)
    commands = {name: f"channelkit.cli.{place}" for name, place in _COMMANDS.items()}
    if wanted not in commands:
        from channelkit.plugins import installed

        commands |= {name: entry.value for name, entry in installed("commands").items()}
    for name in [wanted] if wanted in commands else commands:
        try:
            command = resolve_name(commands[name])
        except ModuleNotFoundError as error:
            if name == wanted:
                raise ChannelkitError(f"{name} needs an extra: {error}") from None
            continue
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app
