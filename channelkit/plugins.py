"""Finding games, bots and backends through their entry points."""

import importlib.util
import inspect
import sys
from functools import cache
from hashlib import sha256
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from channelkit.backend import Backend
from channelkit.errors import BackendError, ChannelkitError, RulesError, UnknownName, UsageError
from channelkit.rules import Game
from channelkit.seat import Bot

GameClass = type[Game[Any, Any]]


@cache
def installed(kind: str) -> dict[str, EntryPoint]:
    """The plugins of one kind (`games`, `bots`, `backends`, ...) by name, none imported yet."""
    found = entry_points(group=f"channelkit.{kind}")
    return {each.name.lower(): each for each in sorted(found, key=lambda each: each.name)}


def load_game(name: str | Path) -> GameClass:
    """An installed game, the one defined in a `.py` file, or `module:Class`."""
    text = str(name).strip()
    if text.lower().endswith(".py"):
        return _game_in_file(Path(text).expanduser().resolve())
    if ":" in text:
        return _game_in_module(text)
    if text.lower() not in installed("games"):
        raise UnknownName("game", text, installed("games"))
    game: GameClass = installed("games")[text.lower()].load()
    return game


def _game_in_module(place: str) -> GameClass:
    try:
        game = resolve_name(place)
    except (ImportError, AttributeError, ValueError) as error:
        raise UsageError(f"cannot load {place}: {error}") from None
    if not (inspect.isclass(game) and issubclass(game, Game)):
        raise UsageError(f"{place} is not a Game")
    return game


@cache
def _game_in_file(path: Path) -> GameClass:
    if not path.is_file():
        raise UsageError(f"there is no file {path}")
    name = f"channelkit_game_{sha256(bytes(path)).hexdigest()[:12]}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except ChannelkitError:
        raise
    except Exception as error:
        raise RulesError(f"{path}:{_line_of(error, path)}: {error!r}") from error
    classes = [each for each in vars(module).values() if inspect.isclass(each)]
    games = {each for each in classes if issubclass(each, Game) and each.__module__ == name}
    if len(games) != 1:
        raise UsageError(f"{path} must define exactly one Game, and defines {len(games)}")
    return games.pop()


def _line_of(error: Exception, path: Path) -> int | None:
    if isinstance(error, SyntaxError):
        return error.lineno
    assert error.__traceback__
    frames = inspect.getinnerframes(error.__traceback__, context=0)
    return next((each.lineno for each in reversed(frames) if each.filename == str(path)), None)


def _bots(game: GameClass) -> dict[str, EntryPoint]:
    """A bot's entry point is named `GAME.BOT`. A game also has the bots of its base classes."""
    names = (vars(base).get("name") for base in reversed(game.__mro__))
    prefixes = [f"{name}." for name in names if name]
    return {
        name.removeprefix(prefix): entry
        for prefix in prefixes
        for name, entry in installed("bots").items()
        if name.startswith(prefix)
    }


def bot_names(game: GameClass) -> list[str]:
    return sorted({"random", *_bots(game)})


@cache
def load_bot(game: GameClass, name: str) -> type[Bot]:
    wanted = name.strip().lower()
    if entry := _bots(game).get(wanted):
        bot: type[Bot] = entry.load()
        return bot
    if wanted != "random":
        raise UnknownName(f"{game.name} bot", name, bot_names(game))
    return Bot


def load_backend(name: str) -> type[Backend]:
    wanted = name.strip().lower()
    if wanted not in installed("backends"):
        raise UnknownName("backend", name, installed("backends"))
    try:
        backend: type[Backend] = installed("backends")[wanted].load()
    except ModuleNotFoundError as error:
        raise BackendError(
            f"the {wanted} backend needs {error.name}: install channelkit with its "
            f"`{wanted}` extra, as in pip install '.[{wanted}]'"
        ) from error
    return backend


class Catalog:
    """The games that a player will play: the installed ones, and any that the program adds."""

    def __init__(self, *games: GameClass) -> None:
        self._added = {game.name: game for game in games}

    def add(self, game: GameClass | str | Path) -> GameClass:
        found = game if isinstance(game, type) else self.find(str(game)) or load_game(game)
        self._added[found.name] = found
        return found

    def find(self, name: str) -> GameClass | None:
        """The name may come from a peer, so it is never taken for a path."""
        if name in self._added:
            return self._added[name]
        entry = installed("games").get(name)
        return entry.load() if entry else None
