"""A player's view of a hub, and the three ways to a match: host, join and find."""

import math
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from pathlib import Path
from typing import Final, NamedTuple

import anyio

from channelkit.backend import Backend
from channelkit.errors import Declined, LinkError, UsageError, Violation
from channelkit.home import configured_settings, data_folder
from channelkit.hub import codes
from channelkit.hub.address import HubAddress
from channelkit.hub.link import ledger_settings
from channelkit.hub.meeting import Doorway, HubSitting, Manner, Meeting, TermsDeclined, ignore
from channelkit.hub.messages import MAX_AVOIDED, OFFER_SECONDS, Fetch, Post, Seek, Withdraw
from channelkit.hub.records import Offer, Wish
from channelkit.hub.session import Session
from channelkit.hub.show import Show, open_show
from channelkit.hub.signin import HubKey
from channelkit.play.dealing import Deal
from channelkit.plugins import Catalog, GameClass, load_backend
from channelkit.rules import Player
from channelkit.runtime.client import Client, open_client
from channelkit.tasks import background_tasks

_SEEK_SECONDS: Final = 1
_FELL_THROUGH: Final = (Declined, LinkError, Violation)
"""The other player's doing, before any match began."""


class Search(NamedTuple):
    """How matchmaking is getting on."""

    seconds: int
    others: int
    """People who offer this game on other terms."""
    text: str


class HubClient(Session):
    """Made by `open_hub`. Each way to a match gives a running sitting, once its channel is funded.

    The channel is defended for as long as that block lasts.
    """

    def __init__(
        self, url: str, key: HubKey, name: str, home: Path | None, games: Sequence[GameClass]
    ) -> None:
        super().__init__(HubAddress(url), key, name)
        self._home = home
        self._games = games

    @asynccontextmanager
    async def host(
        self,
        deal: Deal,
        manner: Manner,
        *,
        listed: bool = True,
        code: str | None = None,
        seat: Player = Player.A,
        dispute_timeout: int | None = None,
        announce: Callable[[str], None] = ignore,
        on_guest: Callable[[], None] | None = None,
        patience: float = math.inf,
    ) -> AsyncIterator[HubSitting]:
        """Keep an offer open until a guest has joined. `announce` is given its code.

        Raises Declined if nobody has joined within `patience` seconds. With `on_guest`, only the
        first guest is entertained, and Declined follows if they leave.
        """
        wish, secret = _wish(deal, dispute_timeout), codes.read_code(code or codes.new_code())
        announced, deadline = False, anyio.current_time() + patience

        async def advertise(offer: Offer) -> float:
            nonlocal announced
            with suppress(*_FELL_THROUGH if announced else ()):
                await self.ask(Post(offer=offer))
            if not announced:
                announced = True
                announce(secret)
            return OFFER_SECONDS / 5

        async with self._meeting(wish.backend, manner, deal) as meeting:
            await meeting.preview(deal, seat, wish.dispute_timeout)
            while anyio.current_time() < deadline:
                async with meeting.door(wish, seat, secret, listed, deadline) as (door, offer):
                    hosted = await self._await_guest(
                        meeting, door, offer, deal, advertise, on_guest
                    )
                    if hosted:
                        async with meeting.seated(hosted):
                            yield hosted
                        return
                if on_guest and door.arrived.is_set():
                    raise Declined("the guest has left")
        raise Declined("nobody joined in time")

    @asynccontextmanager
    async def join(
        self,
        wanted: Offer | str,
        manner: Manner,
        *,
        opponent: str | None = None,
        patience: float = 0,
    ) -> AsyncIterator[HubSitting]:
        """Take an offer, or the one with this code. `opponent` is the key its host must have."""
        code = codes.read_code(wanted if isinstance(wanted, str) else wanted.code or "")
        offer = await self.look_up(code, patience) if isinstance(wanted, str) else wanted
        if opponent not in (None, offer.host.key):
            raise Declined("this offer is not the expected opponent's")
        async with (
            self._meeting(offer.backend, manner) as meeting,
            meeting.seated(await meeting.join(offer, code)) as sitting,
        ):
            yield sitting

    @asynccontextmanager
    async def find(
        self,
        deal: Deal,
        manner: Manner,
        *,
        dispute_timeout: int | None = None,
        progress: Callable[[Search], None] = ignore,
        bot_after: float | None = 15,
    ) -> AsyncIterator[HubSitting]:
        """Play whoever wants exactly this match; after `bot_after` seconds, a lobby bot will do."""
        wish, start = _wish(deal, dispute_timeout), anyio.current_time()
        tried: list[str] = []
        found: list[Offer] = []

        def report(text: str) -> None:
            people = (each for each in self.offers.values() if not each.bot)
            others = sum(each.game == wish.game and each.wish != wish.wish for each in people)
            progress(Search(int(anyio.current_time() - start), others, text))

        async def seek(offer: Offer) -> float:
            bots = bot_after is not None and anyio.current_time() - start >= bot_after
            try:
                reply = await self.ask(Seek(offer=offer, bots=bots, avoid=tried[-MAX_AVOIDED:]))
            except LinkError:
                report("The hub does not answer; still trying.")
                return _SEEK_SECONDS
            if reply.offer and reply.offer.wish == wish.wish and not door.arrived.is_set():
                found.append(reply.offer)
                door.patience.cancel()
            else:
                report(f"Waiting for {'a player or a bot' if bots else 'a player'} on these terms.")
            return _SEEK_SECONDS

        async with self._meeting(wish.backend, manner, deal) as meeting:
            await meeting.preview(deal, Player.A, wish.dispute_timeout)
            while True:
                async with meeting.door(wish, Player.A, codes.new_code(), True) as (door, offer):
                    sitting = await self._await_guest(meeting, door, offer, deal, seek)
                    if found and not sitting:
                        theirs = found.pop()
                        tried.append(theirs.id)
                        report(f"Found {theirs.host.label}; opening a channel.")
                        sitting = await _try_to_join(meeting, theirs)
                    if sitting:
                        async with meeting.seated(sitting):
                            yield sitting
                        return

    def watch(self, match: str) -> AbstractAsyncContextManager[Show]:
        return open_show(self.address, match, Catalog(*self._games))

    async def look_up(self, code: str, patience: float = 0) -> Offer:
        code, deadline = codes.read_code(code), anyio.current_time() + patience
        while not (offer := (await self.ask(Fetch(id=codes.offer_id(code)))).offer):
            if anyio.current_time() >= deadline:
                raise Declined("no offer has this code: it is mistyped, taken or withdrawn")
            await anyio.sleep(0.25)
        offer.check(code)
        return offer

    @asynccontextmanager
    async def backend(self, name: str = "local") -> AsyncIterator[Backend]:
        """The chain that matches through this hub are played on: for `local`, the hub's ledger."""
        async with self._client(name, Manner()) as client:
            yield client.backend

    @asynccontextmanager
    async def _meeting(
        self, backend: str, manner: Manner, deal: Deal | None = None
    ) -> AsyncIterator[Meeting]:
        async with self._client(backend, manner, deal) as client:
            yield Meeting(self, client, manner)

    @asynccontextmanager
    async def _client(
        self, backend: str, manner: Manner, deal: Deal | None = None
    ) -> AsyncIterator[Client]:
        settings, kind = manner.settings, load_backend(backend)
        if settings is None and kind.name == "local":
            settings = ledger_settings(str(self.address))
        if not (settings or configured_settings(self._home or data_folder(), kind.name)):
            raise UsageError(f"to play on {kind.name} through a hub, configure it in config.toml")
        games = [*self._games, *([deal.rules.game] if deal else [])]
        async with open_client(
            backend, settings=settings, durable=not manner.resident, home=self._home, games=games
        ) as client:
            yield client

    async def _await_guest(
        self,
        meeting: Meeting,
        door: Doorway,
        offer: Offer,
        deal: Deal,
        advertise: Callable[[Offer], Awaitable[float]],
        on_guest: Callable[[], None] | None = None,
    ) -> HubSitting | None:
        """`advertise` is called until a guest arrives, and says how soon to call it again."""

        async def keep_advertising() -> None:
            with advertising:
                while True:
                    await anyio.sleep(await advertise(offer))

        async def withdraw_on_arrival() -> None:
            try:
                await door.arrived.wait()
            finally:
                # From here on, nothing that the hub says may end this task group.
                advertising.cancel()
                if on_guest and door.arrived.is_set():
                    on_guest()
                with anyio.move_on_after(1, shield=True), suppress(*_FELL_THROUGH):
                    await self.ask(Withdraw(id=offer.id))

        advertising = anyio.CancelScope()
        async with background_tasks() as tasks:
            tasks.start_soon(keep_advertising)
            tasks.start_soon(withdraw_on_arrival)
            try:
                with door.patience:
                    return await meeting.host(door, offer, deal)
            except _FELL_THROUGH as error:
                meeting.check_retry_is_free(error)
        return None


async def _try_to_join(meeting: Meeting, offer: Offer) -> HubSitting | None:
    try:
        return await meeting.join(offer, offer.code) if offer.code else None
    except TermsDeclined:
        raise
    except _FELL_THROUGH as error:
        meeting.check_retry_is_free(error)
        await anyio.sleep(_SEEK_SECONDS)
        return None


def _wish(deal: Deal, dispute_timeout: int | None) -> Wish:
    limits = deal.backend.limits
    return Wish.of(deal, limits.dispute_timeout.check("the dispute timeout", dispute_timeout))


@asynccontextmanager
async def open_hub(
    url: str,
    *,
    name: str | None = None,
    home: Path | None = None,
    key: HubKey | None = None,
    games: Sequence[GameClass] = (),
) -> AsyncIterator[HubClient]:
    """Sign in, by default with the data folder's key, and stay signed in through any outage."""
    hub = HubClient(
        url, key or HubKey.stored(home), "player" if name is None else name, home, games
    )
    await hub.sign_in()
    async with background_tasks() as tasks:
        tasks.start_soon(hub.stay_signed_in)
        yield hub
