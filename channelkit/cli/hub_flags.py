"""The flags of `host`, `join` and `play` that concern a hub."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from channelkit.cli.attending import Console
from channelkit.errors import UsageError

if TYPE_CHECKING:
    from channelkit.cli.meeting import Visit

Name = Annotated[str | None, Option(help="What to be called on the hub.")]
Spectators = Annotated[bool, Option("--spectators", help="Let the hub's visitors watch.")]


def visit(url: str, name: str | None, ui: str, console: Console, **manner: Any) -> "Visit":
    """The hub's client is imported only by those who use one."""
    from channelkit.cli.meeting import Visit
    from channelkit.hub import Manner

    return Visit(url, name, Manner(**manner), ui, console)


def refuse_flags(reason: str, **given: object) -> None:
    """A flag that would have no effect is a mistake worth hearing of."""
    for name, value in given.items():
        if value:
            raise UsageError(f"--{name} {reason}")
