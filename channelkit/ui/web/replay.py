"""Stepping through a recorded match in the browser."""

from typing import Any

import anyio
from msgspec import Struct
from msgspec.structs import replace

from channelkit.backend import GameState
from channelkit.play.passes import ReplayedGame
from channelkit.play.replay import Replay
from channelkit.ui.plain import plain
from channelkit.ui.web.boards import RECENT_MOVES, WebBoard
from channelkit.ui.web.match import Index, Leave
from channelkit.ui.web.server import Announce, open_site, say, until_left
from channelkit.ui.web.site import Scene, Site


class Seek(Struct, tag="seek"):
    game: Index
    moves: Index


class ReplayScene(Scene):
    script = "/static/replay.js"
    commands = Seek | Leave

    def __init__(self, site: Site, replay: Replay) -> None:
        self.left = anyio.Event()
        self._replay = replay
        self._games = list(replay.games.values())
        played = {each.deal.name: each.deal.rules for each in self._games}
        self._boards = {name: WebBoard(site, rules) for name, rules in played.items()}
        self._at = Seek(0, 0)

    def handle(self, command: Seek | Leave) -> None:
        if isinstance(command, Leave):
            self.left.set()
        elif command.game < len(self._games):
            self._at = Seek(command.game, min(command.moves, len(self._games[command.game].moves)))

    def snapshot(self) -> dict[str, Any]:
        terms, settlement = self._replay.terms, self._replay.settlement
        return {
            "backend": terms.domain.backend,
            "channel": terms.id.hex(),
            "deposits": plain(terms.deposits),
            "settlement": plain(settlement),
            "games": [{"name": each.deal.name, "length": len(each.moves)} for each in self._games],
            "game": self._at.game,
            "table": self._table(self._games[self._at.game]) if self._games else None,
        }

    def _table(self, game: ReplayedGame) -> dict[str, Any]:
        count = self._at.moves
        played = game.moves[max(0, count - RECENT_MOVES) : count]
        recent = [(each.mover, each.move, each.state) for each in played]
        table = self._boards[game.deal.name].table(_position(game, count), recent)
        on_chain = bool(played) and played[-1].on_chain
        return table | {"id": str(game.first.setup.number), "onChain": on_chain}


def _position(game: ReplayedGame, count: int) -> GameState:
    if count == len(game.moves):
        return game.last
    if count == 0:
        return game.first
    state = game.deal.rules.state.encode(game.moves[count - 1].state)
    return replace(game.first, moves=count, turn=int(game.moves[count].mover), state=state)


async def run_web_replay(replay: Replay, announce: Announce = say) -> None:
    """Serve a verified transcript until the person leaves or closes the page."""
    async with open_site(announce) as site:
        scene = ReplayScene(site, replay)
        site.show(scene)
        await until_left(site, scene.left)
