"""`channelkit rooms`: the installed rooms, and their logs."""

import json
from pathlib import Path
from typing import Annotated

import typer

from channelkit.errors import StorageError
from channelkit.plugins import installed
from channelkit.rooms import runner
from channelkit.rooms.plugins import load_room

app = typer.Typer(help="Real-time rooms, which `channelkit hub` hosts.", no_args_is_help=True)


@app.command("list")
def list_rooms() -> None:
    """List the installed rooms."""
    for kind in map(load_room, installed("rooms")):
        print(f"{kind.name}: {kind.max_members:,} members, tick rate {kind.tick_rate:g}")


@app.command()
def replay(
    room: Annotated[str, typer.Argument(help="An installed room.")],
    log: Annotated[Path, typer.Argument(help="An input log that a hub wrote.")],
) -> None:
    """Run a room's input log again, check its results, and print the last state as JSON."""
    try:
        with log.open("rb") as lines:
            replayed = runner.replay(load_room(room), lines).room
    except OSError as error:
        raise StorageError(f"cannot read {log}: {error.strerror}") from None
    tables = {
        name: {key: table.codec.to_json(row) for key, row in table.items()}
        for name, table in replayed.tables.items()
    }
    print(json.dumps({"ticks": replayed.ticks, "tables": tables}))
