"""`channelkit games` and `backends`: what is installed."""

import json
from collections.abc import Callable
from typing import Any

from channelkit.cli import flags
from channelkit.cli.tables import print_table
from channelkit.compiler import compile_game
from channelkit.play.cheater import cheat_kinds
from channelkit.plugins import bot_names, installed, load_backend, load_game


def games(as_json: flags.Json = False) -> None:
    """List the installed games, with their terms, bots and cheats."""
    rows = _rows("games", _game)
    if as_json:
        print(json.dumps(rows))
        return
    for row in rows:
        print(f"{row.pop('name')}: {row.pop('summary')}")
        for field, value in row.items():
            items = [f"{key}={each}" for key, each in value.items()] if field == "terms" else value
            if items:
                print(f"  {field + ':':9}{', '.join(items)}")


def backends(as_json: flags.Json = False) -> None:
    """List the installed settlement backends."""
    rows = _rows("backends", lambda name: {"summary": load_backend(name).summary})
    if as_json:
        print(json.dumps(rows))
    else:
        print_table(rows)


def _rows(kind: str, describe: Callable[[str], dict[str, Any]]) -> list[dict[str, Any]]:
    rows = []
    for name in installed(kind):
        try:
            rows.append({"name": name, **describe(name)})
        except Exception as error:  # one broken plugin must not hide the rest
            rows.append({"name": name, "summary": f"unavailable: {error}"})
    return rows


def _game(name: str) -> dict[str, Any]:
    game = load_game(name)
    rules = compile_game(game)
    return {
        "summary": (game.__doc__ or "").strip().partition("\n")[0],
        "terms": rules.terms.to_json(rules.parse_terms({})),
        "presets": list(game.presets),
        "bots": bot_names(game),
        "cheats": cheat_kinds(game),
    }
