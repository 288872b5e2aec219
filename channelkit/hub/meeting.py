"""From an offer to a funded channel with its match running, on either side."""

import math
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Final

import anyio
from msgspec.structs import replace

from channelkit.backend import Backend, Settings
from channelkit.errors import Declined, LinkError, Violation
from channelkit.hub import codes
from channelkit.hub.link import HubGuest, HubHost
from channelkit.hub.publicity import publicise, take_seat
from channelkit.hub.records import Advert, Offer, Person, Wish
from channelkit.hub.session import Session
from channelkit.play.dealing import Deal
from channelkit.play.participant import Options
from channelkit.plugins import load_bot
from channelkit.protocol.messages import Join, decode
from channelkit.rules import Player
from channelkit.runtime.channel import Channel
from channelkit.runtime.client import Client
from channelkit.runtime.opening import ChannelOffer
from channelkit.runtime.plan import Plan
from channelkit.runtime.sitting import Sitting
from channelkit.transport import Endpoint, Send, Transport
from channelkit.transport.secure import Door

THINKING_SECONDS: Final = 120
"""How long a guest may hold the seat before agreeing to the terms."""
PLAY_MONEY: Final = "local"
_ANSWER_SECONDS: Final = 12
_RETURN_SECONDS: Final = 5
_PARTING_SECONDS: Final = 5

Approve = Callable[[ChannelOffer, Offer, Backend], Awaitable[bool]]


def ignore(*_: object) -> None:
    pass


class TermsDeclined(Declined):
    """By our own player."""


@dataclass(frozen=True, kw_only=True)
class Manner:
    """How we play a match that is met through a hub."""

    bot: str | None = None
    spectators: bool = False
    """Our consent. Nothing is shown without the opponent's too."""
    approve: Approve | None = None
    """Sees a host's terms before any money moves. Without it, what was advertised is accepted."""
    on_terms: Callable[[ChannelOffer, Backend], None] = ignore
    """Shown our own terms and their worst case, as `host` or `find` begins."""
    on_funding: Callable[[bool], None] = ignore
    """True once money may move: cancelling would then leave a channel undefended. False again if
    that funding falls through and the wait for an opponent goes on."""
    options: Options = field(default_factory=Options)
    account: str | None = None
    settings: Settings | None = None
    """The backend's. By default `local` is the hub's ledger, and a chain is as configured."""
    resident: bool = False
    """A bot that lives in the lobby: matchmaking tries it last, and its channels are not stored."""
    game_file: str | None = None
    record: str | None = None
    """Like `game_file`, noted for `channelkit resume`."""


class HubSitting(Sitting):
    """A match met through a hub, with its rematches."""

    client: Client
    plan: Plan


class Doorway:
    """A host's link, which gives up on a guest who takes the seat and then does not join."""

    def __init__(self, link: HubHost, deadline: float, on_join: Callable[[], None]) -> None:
        self.link = link
        self.arrived = anyio.Event()
        self.patience = anyio.CancelScope(deadline=deadline)
        self._deadline = deadline
        self._on_join = on_join
        self._joined = False

    @property
    def route(self) -> Mapping[str, Any]:
        return self.link.route

    async def serve(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        await self.link.serve(self)

    async def part(self) -> None:
        await self.link.part()

    def connected(self, send: Send) -> None:
        self.arrived.set()
        self._deadline = min(self._deadline, anyio.current_time() + THINKING_SECONDS)
        self._wait_until(self._deadline)
        self._endpoint.connected(send)

    def receive(self, frame: bytes) -> None:
        if not self._joined:
            if self.patience.cancel_called:
                return
            with suppress(Violation):
                if isinstance(decode(frame), Join):  # from here on, money may move
                    self._wait_until(math.inf)
                    self._joined = True
                    self._on_join()
        self._endpoint.receive(frame)

    def disconnected(self) -> None:
        self._wait_until(min(self._deadline, anyio.current_time() + _RETURN_SECONDS))
        self._endpoint.disconnected()

    def _wait_until(self, deadline: float) -> None:
        if not self._joined:
            self.patience.deadline = deadline


class Meeting:
    def __init__(self, hub: Session, client: Client, manner: Manner) -> None:
        self._hub = hub
        self._client = client
        self._manner = manner
        self._options = replace(manner.options, record=manner.options.record or manner.spectators)
        self._opponent: Person | None = None
        self._funding = False
        self._reported: list[anyio.Event] = []

    async def preview(self, deal: Deal, seat: Player, dispute_timeout: int) -> None:
        backend, worst = self._client.backend, deal.worst_case(dispute_timeout)
        fees = await backend.fee(worst.work)
        terms = ChannelOffer(seat, deal.stakes, dispute_timeout, deal, worst, fees)
        self._manner.on_terms(terms, backend)

    @asynccontextmanager
    async def door(
        self, wish: Wish, seat: Player, code: str, listed: bool, deadline: float = math.inf
    ) -> AsyncIterator[tuple[Doorway, Offer]]:
        """A line for one guest, and the offer that leads to it."""
        self._set_funding(False)
        hub, door = self._hub, Door(wish.backend)
        door.ticket = codes.ticket(code)
        async with HubHost.open(hub.address, door) as link:
            advert = Advert(
                **dict(wish),
                id=codes.offer_id(code),
                host=hub.me,
                seat=seat,
                bot=self._manner.resident,
                spectators=self._manner.spectators,
                line=link.line.hex(),
                fingerprint=door.identity.fingerprint.hex(),
                code=code if listed else None,
            )
            yield (
                Doorway(link, deadline, lambda: self._set_funding(True)),
                Offer.signed(advert, code, hub.key),
            )

    async def host(self, doorway: Doorway, offer: Offer, deal: Deal) -> HubSitting:
        plan = self._plan(deal, proposer=True)

        async def open_channel(link: Transport) -> Channel:
            channel = await self._client.host(
                link,
                deal=deal,
                seat=offer.seat,
                dispute_timeout=offer.dispute_timeout,
                account=self._manner.account or "default",
                options=self._options,
                notes=plan.notes,
            )
            return await self._begin(channel, deal, plan)

        channel = await open_channel(doorway)
        return self._sitting(channel, deal, plan, lambda: open_channel(doorway.link))

    async def join(self, offer: Offer, code: str) -> HubSitting:
        offer.check(code)
        client, manner, self._opponent = self._client, self._manner, offer.host
        tokens = (bytes.fromhex(offer.line), bytes.fromhex(offer.fingerprint), codes.ticket(code))
        link = HubGuest(self._hub.address, *tokens)
        # Two players on one machine share a wallet, and their payout addresses must differ.
        account = manner.account or ("guest" if offer.backend == "local" else "default")
        agreed: list[tuple[Deal, Plan]] = []
        notes: dict[str, Any] = {}

        async def approve(shown: ChannelOffer) -> bool:
            patience.deadline = math.inf
            deal = _as_advertised(shown, offer)
            if not agreed:  # a rematch needs no asking
                plan = self._plan(deal, proposer=False)
                if manner.approve and not await manner.approve(shown, offer, client.backend):
                    raise TermsDeclined("the terms were declined")
                agreed.append((deal, plan))
                notes.update(plan.notes)
                self._set_funding(True)
            return True

        async def open_channel() -> Channel:
            how: dict[str, Any] = {"account": account, "options": self._options, "notes": notes}
            return await self._begin(await client.join(link, approve=approve, **how), *agreed[0])

        with anyio.move_on_after(_ANSWER_SECONDS) as patience:
            channel = await open_channel()
            return self._sitting(channel, *agreed[0], open_channel)
        raise LinkError("the host does not answer")

    @asynccontextmanager
    async def seated(self, sitting: HubSitting) -> AsyncIterator[HubSitting]:
        yield sitting
        settled = [each for each in sitting.channels if each.settlement]
        for channel in settled:
            self._client.store.mark_reported(channel.id, channel.me)
        with anyio.move_on_after(_PARTING_SECONDS):
            for reported in self._reported[: len(settled)]:
                await reported.wait()

    def check_retry_is_free(self, error: Exception) -> None:
        """Each funding that falls through may cost fees and lock the stake for a while.

        Strangers could do that to us without end, so only play money is offered again unasked.
        """
        if self._funding and self._client.backend.name != PLAY_MONEY:
            raise Declined(f"{error}. Trying again may cost fees, so it is left to you")

    def _set_funding(self, funding: bool) -> None:
        if funding != self._funding:
            self._funding = funding
            self._manner.on_funding(funding)

    def _plan(self, deal: Deal, *, proposer: bool) -> Plan:
        manner = self._manner
        if manner.bot:
            load_bot(deal.rules.game, manner.bot)  # a mistyped name must fail before funding
        known = {"opponent": self._opponent.label} if self._opponent and not proposer else {}
        how = {"proposer": proposer, "bot": manner.bot, "record": manner.record}
        return Plan.of(deal, manner.game_file, **how, **known)

    async def _begin(self, channel: Channel, deal: Deal, plan: Plan) -> Channel:
        consent, reported = self._manner.spectators, anyio.Event()
        self._reported.append(reported)
        if claim := await take_seat(self._hub, channel, deal.name, consent):
            self._opponent, shown = claim.player, consent and claim.spectators
            self._client.tasks.start_soon(publicise, self._hub, channel, shown, reported)
        else:
            reported.set()
        return plan.start(self._client, channel, deal)

    def _sitting(
        self, channel: Channel, deal: Deal, plan: Plan, reopen: Callable[[], Awaitable[Channel]]
    ) -> HubSitting:
        opponent = self._opponent.label if self._opponent else plan.opponent
        sitting = HubSitting(channel, deal, opponent, reopen)
        sitting.client, sitting.plan = self._client, plan
        return sitting


def _as_advertised(shown: ChannelOffer, offer: Offer) -> Deal:
    deal = shown.deal
    if (
        deal is None
        or (shown.seat, shown.deposits) != (offer.seat.other, deal.stakes)
        or Wish.of(deal, shown.dispute_timeout).wish != offer.wish
    ):
        raise Declined("the host offers another match than the one advertised")
    return deal
