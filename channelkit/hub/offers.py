"""Open offers and matchmaking, in the database so that every process sees one lobby."""

from os import urandom
from typing import Final

from channelkit.errors import Declined
from channelkit.hub.core import Hub
from channelkit.hub.database import Run, now
from channelkit.hub.directory import CHANGED
from channelkit.hub.messages import OFFER_SECONDS, Seek
from channelkit.hub.records import Offer, Person

_RESERVED_SECONDS: Final = 8
_MAX_OFFER_BYTES: Final = 4096  # so that a whole lobby always fits one message

_POST: Final = """
    INSERT INTO offers VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, 0)
    ON CONFLICT (id) DO UPDATE SET
        session = excluded.session, wish = excluded.wish, listed = excluded.listed,
        bot = excluded.bot, body = excluded.body, expires = excluded.expires,
        reserved = CASE WHEN offers.body = excluded.body THEN offers.reserved ELSE 0 END
"""
_CANDIDATES: Final = """
    SELECT id, body FROM offers
    WHERE wish = $1 AND listed = 1 AND bot <= $2 AND expires > $3 AND reserved < $3 AND id <> $4
    ORDER BY bot, posted LIMIT $5
"""


class Offers:
    """Those of one connection."""

    def __init__(self, hub: Hub, player: Person, origin: str) -> None:
        self._hub = hub
        self._player = player
        self._origin = origin
        self._session = ""

    async def post(self, offer: Offer) -> None:
        self._check(offer)
        async with self._hub.database.transaction() as run:
            await self._post(run, offer)
        self._hub.bus.publish(CHANGED)

    async def seek(self, seek: Seek) -> Offer | None:
        """One transaction looks and posts, so that two seekers never both end up waiting."""
        self._check(seek.offer)
        async with self._hub.database.transaction() as run:
            found = await self._reserve(run, seek)
            if found is None:
                await self._post(run, seek.offer)
        self._hub.bus.publish(CHANGED)
        return found

    async def fetch(self, offer: str) -> Offer | None:
        query = "SELECT body FROM offers WHERE id = $1 AND expires > $2"
        rows = await self._hub.database.execute(query, offer, now())
        return Offer.model_validate_json(rows[0][0]) if rows else None

    async def withdraw(self, offer: str) -> None:
        query = "DELETE FROM offers WHERE id = $1 AND player = $2"
        await self._hub.database.execute(query, offer, self._player.key)
        self._hub.bus.publish(CHANGED)

    async def withdraw_all(self) -> None:
        if self._session:
            await self._hub.database.execute("DELETE FROM offers WHERE session = $1", self._session)
            self._hub.bus.publish(CHANGED)

    def _check(self, offer: Offer) -> None:
        if offer.host != self._player:
            raise Declined("this offer is somebody else's")
        if len(offer.model_dump_json().encode()) > _MAX_OFFER_BYTES:
            raise Declined(f"an offer may be at most {_MAX_OFFER_BYTES} bytes")
        offer.check(offer.code)

    async def _reserve(self, run: Run, seek: Seek) -> Offer | None:
        own, time = seek.offer, now()
        if await run("SELECT 1 FROM offers WHERE id = $1 AND reserved >= $2", own.id, time):
            return None  # a guest is on the way
        rows = await run(_CANDIDATES, own.wish, int(seek.bots), time, own.id, len(seek.avoid) + 1)
        for found, body in rows:
            if found not in seek.avoid:
                until = time + 1000 * _RESERVED_SECONDS
                await run("UPDATE offers SET reserved = $1 WHERE id = $2", until, found)
                await run("DELETE FROM offers WHERE id = $1 AND player = $2", own.id, own.host.key)
                return Offer.model_validate_json(body)
        return None

    async def _post(self, run: Run, offer: Offer) -> None:
        key, time = self._player.key, now()
        await run("DELETE FROM offers WHERE expires <= $1", time)
        if owner := await run("SELECT player FROM offers WHERE id = $1", offer.id):
            if owner[0][0] != key:
                raise Declined("this code is in use")
        else:
            await self._check_room(run)
        self._session = self._session or urandom(8).hex()
        who = (offer.id, key, self._origin, self._session)
        what = (offer.wish, int(offer.code is not None), int(offer.bot), offer.model_dump_json())
        await run(_POST, *who, *what, time, time + 1000 * OFFER_SECONDS)

    async def _check_room(self, run: Run) -> None:
        limits = self._hub.limits
        [(total, own, nearby)] = await run(
            "SELECT count(*), count(*) FILTER (WHERE player = $1), "
            "count(*) FILTER (WHERE address = $2 AND address <> '') FROM offers",
            self._player.key,
            self._origin,
        )
        if own >= limits.offers_per_player:
            raise Declined(f"a player may have at most {limits.offers_per_player} open offers")
        if nearby >= limits.offers_per_address:
            raise Declined(f"an address may have at most {limits.offers_per_address} open offers")
        if total >= limits.offers:
            raise Declined("the lobby is full; try again later")
