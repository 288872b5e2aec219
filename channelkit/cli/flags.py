"""The flags that several commands share, and reading them as people type them."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from channelkit.backend import Backend
from channelkit.errors import UnknownName, UsageError
from channelkit.play.dealing import Deal
from channelkit.plugins import GameClass, bot_names
from channelkit.rules import Player
from channelkit.seat import check_choices, seat_of

Game = Annotated[str, Argument(help="An installed game, or the path of a .py file.")]
GameFile = Annotated[
    str | None, Option("--game", help="The game's .py file, if it is not installed.")
]
BackendName = Annotated[str, Option("--backend", help="Where the money is.")]
Me = Annotated[str | None, Option(help="'human' or a bot.", show_default="human, at a terminal")]
Seat = Annotated[str, Option(help="a or b.")]
Stake = Annotated[int, Option(help="What each player puts in.")]
Terms = Annotated[list[str] | None, Option("--term", metavar="KEY=VALUE", help="May be repeated.")]
Preset = Annotated[str | None, Option(help="A named set of terms, such as 'quick'.")]
Ui = Annotated[str, Option(help="terminal or web.")]
Seed = Annotated[int | None, Option(help="For bots' choices only, never keys or salts.")]
Record = Annotated[Path | None, Option(help="Write a signed transcript here.", dir_okay=False)]
OnChain = Annotated[bool, Option("--on-chain", help="Put every move through the referee.")]
MoveTimeout = Annotated[int | None, Option(help="Seconds for each move.")]
DisputeTimeout = Annotated[int | None, Option(help="Seconds in which to answer a dispute.")]
Account = Annotated[str | None, Option(help="An account named in config.toml.")]
Hub = Annotated[str | None, Option(metavar="URL", help="Meet through this hub.")]
Yes = Annotated[bool, Option("--yes", help="Accept the terms unasked.")]
Json = Annotated[bool, Option("--json", help="End with one line of JSON.")]


def one_of(kind: str, typed: str, valid: list[str]) -> str:
    name = typed.strip().lower()
    if name not in valid:
        raise UnknownName(kind, typed, valid)
    return name


def read_seat(typed: str) -> Player:
    return Player[one_of("seat", typed, ["a", "b"]).upper()]


def read_ui(typed: str) -> str:
    return one_of("interface", typed, ["terminal", "web"])


def read_bot(game: GameClass, typed: str | None) -> str:
    name = seat_of(game).fallback if typed is None else typed
    return one_of(f"{game.name} bot", name, bot_names(game))


def read_player(game: GameClass, typed: str | None, ui: str) -> str | None:
    """A bot's name, or None for a person."""
    can_show = ui == "web" or at_terminal()
    if typed is None:
        return None if can_show else read_bot(game, None)
    name = one_of(f"{game.name} player", typed, ["human", *bot_names(game)])
    if name == "human" and not can_show:
        raise UsageError("a human needs a terminal, or --ui web")
    return None if name == "human" else name


def at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def read_deal(
    backend: type[Backend],
    game: GameClass,
    stake: int,
    preset: str | None,
    terms: list[str] | None,
    move_timeout: int | None,
) -> Deal:
    deal = Deal(backend, game, stake, read_terms(game, preset, terms), move_timeout)
    check_choices(deal.rules)
    return deal


def read_terms(game: GameClass, preset: str | None, terms: list[str] | None) -> dict[str, object]:
    typed: dict[str, str] = {}
    for term in terms or []:
        key, equals, value = term.partition("=")
        if not equals:
            raise UsageError(f"a term is written KEY=VALUE, not {term!r}")
        if typed.setdefault(key.strip().lower(), value) != value:
            raise UsageError(f"the term {key.strip()} is given twice, with different values")
    base = game.presets[one_of("preset", preset, list(game.presets))] if preset else {}
    return {**base, **typed}


def read_record(path: Path | None) -> str | None:
    """Checked before the match, so that a mistyped folder does not cost its transcript."""
    if path is None:
        return None
    path = path.expanduser().absolute()
    if not path.parent.is_dir():
        raise UsageError(f"cannot record to {path}: there is no folder {path.parent}")
    return str(path)
