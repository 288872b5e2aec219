"""`channelkit krunk`: word lists."""

from pathlib import Path
from typing import Annotated

import typer

from channelkit_games.krunk.words import add_list, find_list

app = typer.Typer(help="Keep Krunk's word lists.", no_args_is_help=True)


@app.command()
def add(file: Annotated[Path, typer.Argument(help="Five-letter words, one a line.")]) -> None:
    """Add a word list to this machine, so that you can join a game that uses it."""
    root = add_list(file)
    print(f"Added {len(find_list(root).words):,} words as list {root.hex()}")
