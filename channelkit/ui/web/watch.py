"""Watching somebody else's match, on the board that its players use."""

from contextlib import AbstractAsyncContextManager
from typing import Any

import anyio

from channelkit.backend import OVER
from channelkit.errors import ChannelkitError
from channelkit.hub import Show
from channelkit.tasks import background_tasks
from channelkit.ui.plain import plain
from channelkit.ui.presenter import Line
from channelkit.ui.web.boards import RECENT_MOVES, WebBoard
from channelkit.ui.web.match import Leave
from channelkit.ui.web.site import Scene, Site

VERIFIED = Line("Each move shown was signed by its player and checked here. No secret is shared.")


class WatchScene(Scene):
    script = "/static/watch.js"
    commands = Leave

    def __init__(self, site: Site, show: Show) -> None:
        self.left = anyio.Event()
        self._trouble: str | None = None
        self._site = site
        self._show = show
        self._boards: dict[str, WebBoard] = {}

    def handle(self, command: Leave) -> None:
        self.left.set()

    async def follow(self) -> None:
        try:
            async for _ in self._show:
                self._site.changed()
        except ChannelkitError as error:
            self._trouble = f"The broadcast has stopped: {error}."
        self._site.changed()

    def snapshot(self) -> dict[str, Any]:
        show, games = self._show, list(self._show.games.values())
        names = [player.label for player in show.players]
        tables = []
        for game in games:
            if game.deal.name not in self._boards:
                self._boards[game.deal.name] = WebBoard(self._site, game.deal.rules)
            recent = [(each.mover, each.move, each.state) for each in game.moves[-RECENT_MOVES:]]
            table = self._boards[game.deal.name].table(game.last, recent)
            tables.append(table | {"id": f"{show.terms.id.hex()}-{game.first.setup.number}"})
        return {
            "game": games[0].deal.name if games else "match",
            "names": names,
            "pot": plain(sum(show.terms.deposits)),
            "headline": plain(self._headline(names)),
            "detail": f"{show.terms.domain.backend} · {show.terms.id.hex()[:12]}",
            "news": plain([VERIFIED]),
            "tables": tables,
        }

    def _headline(self, names: list[str]) -> Line:
        show = self._show
        if self._trouble:
            return Line(self._trouble, "bad")
        if show.payouts:
            paid = " and ".join(f"{n} {p:,}" for n, p in zip(names, show.payouts, strict=True))
            return Line(f"The hub says that the match paid {paid}.", "good")
        live = [game.last for game in show.games.values() if game.last.turn != OVER]
        if live:
            return Line(f"{names[live[0].turn]} is to move.")
        return Line("The match is over." if show.games else "The match is about to start.")


async def show_watching(site: Site, watching: AbstractAsyncContextManager[Show]) -> None:
    async with watching as show, background_tasks() as tasks:
        scene = WatchScene(site, show)
        tasks.start_soon(scene.follow)
        site.show(scene)
        await scene.left.wait()
