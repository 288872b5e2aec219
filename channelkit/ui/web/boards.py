"""Finding a game's web board, and the data that every board is drawn from."""

import glob
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from sys import modules
from typing import Any, Final

from channelkit.backend import OVER, GameState
from channelkit.compiler import Rules
from channelkit.rules import Player
from channelkit.ui.plain import plain
from channelkit.ui.web.site import MEDIA_TYPES, Site

RECENT_MOVES: Final = 6
GENERIC: Final = "/static/generic.js"

PastMove = tuple[Player, Any, Any]
"""The mover, the move, and the public state after it."""


class WebBoard:
    """`board.js` in a game's package, or `NAME.js` beside a game in the one file `NAME.py`."""

    def __init__(self, site: Site, rules: Rules[Any, Any]) -> None:
        self.rules = rules
        self.script = GENERIC
        self.style: str | None = None
        self._details: Callable[[Any, Any], Any] = lambda state, view: None
        for base in rules.game.__mro__:
            module = modules[base.__module__]
            if not (source := getattr(module, "__file__", None)):
                continue
            script = Path(source).with_name("board.js" if module.__package__ else Path(source).name)
            if (script := script.with_suffix(".js")).is_file():
                self._adopt(site, script, module.__package__)
                break

    def _adopt(self, site: Site, script: Path, package: str | None) -> None:
        self.script = site.publish(script)
        for part in script.parent.glob(f"{glob.escape(script.stem)}-*"):
            if part.suffix in MEDIA_TYPES:
                site.publish(part)
        if (style := script.with_suffix(".css")).is_file():
            self.style = site.publish(style)
        if package and script.with_suffix(".py").is_file():
            self._details = import_module(f"{package}.board").details

    def table(
        self, position: GameState, recent: Iterable[PastMove], view: Any = None
    ) -> dict[str, Any]:
        """Without a view, it is all public: what a spectator and a replay show."""
        setup, over = position.setup, position.turn == OVER
        state = self.rules.state.decode(position.state)
        return {
            "script": self.script,
            "style": self.style,
            "terms": plain(self.rules.terms.decode(setup.terms)),
            "stakes": plain(setup.stakes),
            "moves": position.moves,
            "mover": None if over else int(position.turn),
            "shares": plain(position.shares) if over else None,
            "state": plain(state),
            "view": plain(view),
            "details": plain(self._details(state, view)),
            "recent": [
                {
                    "mover": int(mover),
                    "kind": type(move).__name__,
                    "move": plain(move),
                    "state": plain(after),
                }
                for mover, move, after in recent
            ],
        }
