"""Sees the arena's duel through. It is only a spectator: it holds no key to the channel."""

import logging
from collections.abc import Callable
from typing import Final

import anyio

from channelkit import ChannelkitError, Deal
from channelkit.hub import Hub, HubClient, HubKey, Show, new_code, open_hub
from channelkit.rules import OVER
from channelkit_games.pixelland.messages import Ended, Invited, Pairing, Sighted, Signal

MEETING_SECONDS: Final = 30
LONGEST_DUEL_SECONDS: Final = 30 * 60
"""After this the arena opens again, while the channel plays on."""

log = logging.getLogger(__name__)


class Marshal:
    def __init__(self, hub: Hub, deal: Deal, signal: Callable[[Signal], object]) -> None:
        self._hub = hub
        self._deal = deal
        self._signal = signal

    async def attend(self, pairing: Pairing) -> None:
        url, winner = self._hub.url or next(iter(self._hub.config.urls), ""), None
        try:
            with anyio.move_on_after(LONGEST_DUEL_SECONDS):
                async with open_hub(url, name="Marshal", key=HubKey()) as hub:
                    if match := await self._introduce(hub, pairing):
                        async with hub.watch(match) as show:
                            winner = await self._follow(show, pairing.number)
        except ChannelkitError as error:
            log.warning("Pixelland lost sight of a duel: %s", error)
        self._signal(Ended(pairing.number, winner))

    async def _introduce(self, hub: HubClient, pairing: Pairing) -> str | None:
        """The id of the match that the two open, if they do."""
        earlier = set(hub.matches)
        self._signal(Invited(pairing.number, new_code()))
        funding = 2 * self._deal.backend.limits.finality_seconds
        with anyio.move_on_after(MEETING_SECONDS + funding):
            while True:
                for id, match in hub.matches.items():
                    keys = tuple(each.key for each in match.players)
                    if keys == pairing.keys and id not in earlier and match.rated:
                        return id
                await hub.changed()
        return None

    async def _follow(self, show: Show, duel: int) -> int | None:
        """A duel that a dispute decided has no last signed position, only its payouts."""
        deal, shares = self._deal, None
        async for _ in show:
            if not (game := next(iter(show.games.values()), None)):
                continue
            if game.deal.intent != deal.intent:
                return None
            state = deal.rules.state.decode(game.last.state)
            self._signal(Sighted(duel, state.health, state.positions))
            shares = game.last.shares if game.last.turn == OVER else None
        paid = show.payouts or shares
        return None if not paid or paid[0] == paid[1] else int(paid[1] > paid[0])
