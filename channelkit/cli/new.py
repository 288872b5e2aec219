"""`channelkit new`: start a game package."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from channelkit.kit import scaffold


def new(name: Annotated[str, Argument(help="The game's name, which its folder gets too.")]) -> None:
    """Start a game package, with rules, a bot and tests."""
    package = scaffold(name, Path()).name
    print(
        f"Made {package}/. Its rules are in {package}/{package}/rules.py. Next:\n"
        f"  pip install -e ./{package}\n"
        f"  channelkit play {package} --vs sensible\n"
        f"  channelkit check {package}"
    )
