"""A player's own process in the world. It holds the account's keys and the channel's."""

import math
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Final

import anyio
import msgspec

from channelkit import ChannelOffer, Deal, Declined, LinkError, Sitting, load_backend
from channelkit import Player as Seat
from channelkit.hub import HubClient, Manner, open_hub
from channelkit.ownership import load_realm
from channelkit.rooms import Member, RoomClient, Table, open_room
from channelkit_games.pixelland.arena import NOW
from channelkit_games.pixelland.estate import Estate
from channelkit_games.pixelland.marshal import MEETING_SECONDS
from channelkit_games.pixelland.messages import Action, Charter, Fight, Invitation, Onboard, Reply
from channelkit_games.pixelland.room import Pixelland
from channelkit_games.pixelland.rules import Monster, Status
from channelkit_games.pixelland.settings import arena_deal

OPENING_SECONDS: Final = 60
RETRY_SECONDS: Final = 5


class Player:
    """Made by `open_player`. Call `keep_up` after each change to the room."""

    def __init__(
        self, hub: HubClient, room: RoomClient, member: Member, estate: Estate, account: str
    ) -> None:
        self.hub = hub
        self.room = room
        self.estate = estate
        self.monsters: Table[Monster] = room.tables["monsters"]
        self.charter: Charter = room.tables["charter"][0]
        self._member = member
        self._account = account
        self._sent_out: dict[int, float] = {}  # with when to ask again for one that is missing
        self._accepted: Deal | None = None

    @property
    def member(self) -> Member:
        """Its number changes when the hub has restarted."""
        return self.room.mine.get(self._member.key, self._member)

    @property
    def mine(self) -> dict[int, Monster]:
        rows = {id: self.monsters.get(id) for id in self.estate.characters}
        return {id: row for id, row in rows.items() if row and row.member == self.member.id}

    @property
    def fight(self) -> Fight | None:
        return self.room.tables["fights"].get(NOW)

    @property
    def challenged(self) -> int | None:
        """The seat that one of our monsters is offered, until we have accepted."""
        fight, mine = self.fight, self.mine
        waiting = enumerate(zip(fight.fighters, fight.accepted, strict=True)) if fight else ()
        return next((seat for seat, (id, accepted) in waiting if id in mine and not accepted), None)

    async def send(self, action: Action) -> None:
        await self.room.send(self._member, action)

    def send_out(self, id: int) -> None:
        """It enters the world, and again after any restart, until it dies or goes home."""
        self._sent_out[id] = 0

    async def keep_up(self) -> None:
        mine, now = self.mine, anyio.current_time()
        is_open = self.room.connected and self.room.tables["charter"]
        if not self.fight:
            self._accepted = None
        for id, due in list(self._sent_out.items()):
            if id in mine and mine[id].status >= Status.DEAD:
                del self._sent_out[id]
            elif id not in mine and is_open and now >= due:
                self._sent_out[id] = now + RETRY_SECONDS
                await self.send(Onboard(id))

    async def offer(self, seat: int) -> ChannelOffer:
        """What a duel would commit us to."""
        backend = self.estate.backend
        deal = arena_deal(backend.name, self.charter.stake, self.charter.health)
        timeout = backend.limits.dispute_timeout.default
        worst = deal.worst_case(timeout)
        fees = await backend.fee(worst.work)
        return ChannelOffer(Seat(seat), deal.stakes, timeout, deal, worst, fees)

    async def reply(self, offer: ChannelOffer, accept: bool) -> None:
        self._accepted = offer.deal if accept else None
        if self.fight:
            await self.send(Reply(self.fight.fighters[offer.seat], accept))

    def take_duel(self, bot: str | None = None) -> AbstractAsyncContextManager[Sitting] | None:
        """The channel that the room has just arranged, if it has. One acceptance opens one."""
        if not self.room.notices:
            return None
        notice, deal, self._accepted = self.room.notices.popleft(), self._accepted, None
        try:
            invitation = msgspec.convert(notice, Invitation)
        except msgspec.ValidationError:
            return None
        return self._meet(invitation, deal, bot) if deal else None

    def _meet(
        self, invitation: Invitation, deal: Deal, bot: str | None
    ) -> AbstractAsyncContextManager[Sitting]:
        async def as_accepted(offer: ChannelOffer, *_: object) -> bool:
            usual = offer.dispute_timeout == deal.backend.limits.dispute_timeout.default
            theirs = offer.deal
            return bool(
                usual and theirs and theirs.backend is deal.backend and theirs.intent == deal.intent
            )

        manner = Manner(bot=bot, spectators=True, approve=as_accepted, account=self._account)
        code, patience = invitation.code, MEETING_SECONDS
        if invitation.seat == Seat.A:
            return self.hub.host(deal, manner, listed=False, code=code, patience=patience)
        return self.hub.join(code, manner, opponent=invitation.opponent, patience=patience)


@asynccontextmanager
async def open_player(
    url: str,
    name: str | None = None,
    *,
    backend: str = "local",
    account: str = "default",
    home: Path | None = None,
) -> AsyncIterator[Player]:
    """Signs in, adopts a monster if the account has none, and sends the first one out.

    A world on any other backend is refused, so that a hub cannot choose where fees are paid.
    """
    kind = load_backend(backend)
    async with (
        open_hub(url, name=name, home=home) as hub,
        open_room(url, Pixelland, patience=math.inf) as room,
    ):
        charter = await _charter_of(room)
        if (theirs := bytes(charter.backend)) != kind.name.encode():
            raise Declined(f"this world is on {repr(theirs)[1:]}; name that with --backend")
        async with hub.backend(kind.name) as chain:
            realm = await load_realm(kind).find(chain, bytes(charter.realm))
            estate = Estate(chain, realm, await chain.account(account))
            await estate.settle_in(bytes.fromhex(hub.key.public))
            player = Player(hub, room, await room.sign_in(hub.key, hub.me.name), estate, account)
            left_out = [id for id in estate.characters if id in player.monsters]
            for id in left_out or [min(estate.characters)]:
                player.send_out(id)
            await player.keep_up()
            yield player


async def _charter_of(room: RoomClient) -> Charter:
    charters: Table[Charter] = room.tables["charter"]
    with anyio.move_on_after(OPENING_SECONDS):
        await room.until(lambda: 0 in charters)
        return charters[0]
    raise LinkError("this world cannot reach its chain")
