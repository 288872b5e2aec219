"""`host`, `join` and `play` when the players meet through a hub."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import replace

from channelkit.backend import Backend
from channelkit.cli import flags
from channelkit.cli.attending import Console, attend
from channelkit.cli.network import warning_of_deposit
from channelkit.cli.terms import describe_offer
from channelkit.errors import Declined, UnknownName
from channelkit.hub import HubClient, HubSitting, Manner, Offer, Search, open_hub
from channelkit.hub.records import Wish
from channelkit.play.dealing import Deal
from channelkit.plugins import Catalog, load_backend, load_game
from channelkit.rules import Player
from channelkit.runtime.opening import ChannelOffer


class Visit:
    def __init__(
        self, url: str, name: str | None, manner: Manner, ui: str, console: Console
    ) -> None:
        self.url = url
        self.name = name
        self.manner = replace(manner, on_funding=self._note_funding)
        self.ui = ui
        self.console = console
        self._funding = False

    def _note_funding(self, funding: bool) -> None:
        self._funding = funding

    async def host(self, deal: Deal, seat: Player, timeout: int, listed: bool) -> None:
        notes = ["Give the line above to your opponent, for `channelkit join`."]
        manner = replace(self.manner, on_terms=lambda *terms: notes.append(describe_offer(*terms)))

        def announce(code: str) -> None:
            print(f"{hub.address}/{code}", flush=True)
            self.console.say("\n".join(notes))

        async with open_hub(self.url, name=self.name) as hub:
            await self._attend(
                hub.host(
                    deal,
                    manner,
                    listed=listed,
                    seat=seat,
                    dispute_timeout=timeout,
                    announce=announce,
                )
            )

    async def join(
        self, code: str, backend: str | None, me: str | None, agree: Callable[[], Awaitable[bool]]
    ) -> None:
        games = [load_game(self.manner.game_file)] if self.manner.game_file else []

        async def approve(shown: ChannelOffer, offer: Offer, chain: Backend) -> bool:
            self.console.say(f"Host:       {offer.host.label}\n{describe_offer(shown, chain)}")
            return await agree()

        async with open_hub(self.url, name=self.name, games=games) as hub:
            offer = await hub.look_up(code)
            if backend and load_backend(backend).name != offer.backend:
                raise Declined(f"the host plays on {offer.backend}, not {backend}")
            if not (rules := Catalog(*games).find(offer.game)):
                raise Declined(f"the game {offer.game} is not installed here")
            bot = flags.read_player(rules, me, self.ui)
            manner = replace(self.manner, bot=bot, approve=approve)
            await self._attend(hub.join(code, manner))

    async def find(self, deal: Deal, timeout: int, bot: str | None) -> None:
        last = ""

        def show(terms: ChannelOffer, chain: Backend) -> None:
            self.console.say(describe_offer(terms, chain))

        async def show_and_agree(terms: ChannelOffer, offer: Offer, chain: Backend) -> bool:
            show(terms, chain)
            return True

        def progress(search: Search) -> None:
            nonlocal last
            others = f" {search.others} offer this game on other terms." if search.others else ""
            if search.text + others != last:
                last = search.text + others
                self.console.say(last)

        async with open_hub(self.url, name=self.name) as hub:
            if bot:
                offer = _lobby_bot(hub, Wish.of(deal, timeout), bot)
                way = hub.join(offer, replace(self.manner, approve=show_and_agree))
            else:
                manner = replace(self.manner, on_terms=show)
                way = hub.find(deal, manner, dispute_timeout=timeout, progress=progress)
            await self._attend(way)

    async def _attend(self, way: AbstractAsyncContextManager[HubSitting]) -> None:
        async with AsyncExitStack() as stack:
            with warning_of_deposit(lambda: self._funding):
                sitting = await stack.enter_async_context(way)
            seat = sitting.channel.me.name.lower()
            self.console.say(f"The channel is funded. You play {sitting.opponent}, in seat {seat}.")
            await attend(sitting.client, sitting, sitting.plan, self.ui, self.console)


def _lobby_bot(hub: HubClient, wish: Wish, name: str) -> Offer:
    offers = (each for each in hub.offers.values() if each.bot and each.wish == wish.wish)
    bots = {each.host.name.lower(): each for each in offers}
    if name.strip().lower() not in bots:
        raise UnknownName("lobby bot on these terms", name, bots)
    return bots[name.strip().lower()]
