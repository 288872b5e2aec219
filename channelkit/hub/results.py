"""From two claims to a rating. The result is read from the chain, never taken from a player.

A match is `claimed` by one player, `playing` once the other has claimed it too, `over` when the
chain has decided it, and `archived` when its passes are thrown away.
"""

from typing import Final

import anyio

from channelkit.backend import ChainView, ChannelTerms, Phase
from channelkit.errors import BackendError, Declined, StorageError
from channelkit.hub.core import Hub
from channelkit.hub.database import Run, now
from channelkit.hub.directory import CHANGED, LISTED_MILLISECONDS
from channelkit.hub.messages import CLAIM_SECONDS, Ended, pack_terms, unpack_terms
from channelkit.hub.peer import log
from channelkit.hub.ratings import count_win
from channelkit.hub.records import Claim, Listing
from channelkit.plugins import installed

_MINUTE: Final = 60_000
_KEPT_FOR_SPECTATORS: Final = 60 * _MINUTE
_GIVEN_UP: Final = 30 * 24 * 60 * _MINUTE
_CHAIN_SECONDS: Final = 10

_CLAIM: Final = (
    "INSERT INTO matches VALUES ($1, 'claimed', $2, $3, $4, NULL, NULL, NULL, $5, $6, NULL)"
)
_PAIR: Final = """
    UPDATE matches SET stage = 'playing', second_player = $2, second_claim = $3, listing = $4
    WHERE id = $1
"""
_IN_PLAY: Final = """
    SELECT count(*) FROM matches
    WHERE stage = 'playing' AND (first_player = $1 OR second_player = $1) AND began > $2
"""
# Looks at a match grow rarer as it ages. Moving `due` on keeps the other processes off it.
_TAKE_DUE: Final = """
    UPDATE matches SET due = $1 + 2000 + ($1 - began) / 20 WHERE id IN
        (SELECT id FROM matches WHERE stage = 'playing' AND due <= $1 ORDER BY due LIMIT 100)
    RETURNING id, terms, began
"""
_END: Final = """
    UPDATE matches SET stage = 'over', ending = $2, due = $3 WHERE id = $1 AND stage = 'playing'
    RETURNING listing
"""


def topic(match: str) -> str:
    return f"match:{match}"


def payouts_of(view: ChainView) -> tuple[int, int] | None:
    """None while anything is undecided."""
    decided = view.phase is Phase.SETTLED and all(game.verdict for game in view.games)
    if view.phase is not Phase.CLOSED and not decided:
        return None
    return view.paid[0] + view.owed[0], view.paid[1] + view.owed[1]


class Results:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._database = hub.database
        self._rated = hub.counter("rated_matches", "Results read from a chain and rated")

    async def sit(self, terms: ChannelTerms, claim: Claim) -> Claim | None:
        """Gives the opponent's claim, or None once ours has lapsed.

        An honest client plays only after this, so nobody can wait to see who wins before claiming.
        """
        claim.check(terms, claim.seat)
        view = await self._observe(terms, final=False)
        if view and view.phase is not Phase.LIVE:
            raise Declined("this channel is not open on its chain")
        async with self._hub.bus.bell(topic(claim.channel)) as bell:
            async with self._database.transaction() as run:
                await self._enter(run, terms, claim)
            if not (opponent := await self._opponent(claim)):
                await bell.wait(CLAIM_SECONDS)
                return await self._opponent(claim)
        self._announce(claim.channel)
        return opponent

    async def finish(self, match: str, player: str) -> None:
        rows = await self._database.execute(
            "SELECT terms FROM matches "
            "WHERE id = $1 AND stage = 'playing' AND (first_player = $2 OR second_player = $2)",
            match,
            player,
        )
        if rows:
            await self._look(unpack_terms(rows[0][0]), presumed_over=True)

    async def run(self) -> None:
        """So that a match is rated even if both players have left."""
        while True:
            await anyio.sleep(1)
            try:
                await self._round()
            except StorageError as error:
                log.warning("%s", error)

    async def _round(self) -> None:
        async with self._database.transaction() as run:
            due = await run(_TAKE_DUE, now())
            await run("DELETE FROM matches WHERE stage = 'claimed' AND due < $1", now())
            old = "UPDATE matches SET stage = 'archived' WHERE stage = 'over' AND due < $1"
            for (match,) in await run(f"{old} RETURNING id", now()):
                await run("DELETE FROM passes WHERE channel = $1", match)
        for match, terms, began in due:
            if now() - began > _GIVEN_UP:
                await self._end(match, None)
                continue
            try:
                await self._look(unpack_terms(terms), now() - began > LISTED_MILLISECONDS)
            except BackendError as error:
                log.warning("%s", error)

    async def _enter(self, run: Run, terms: ChannelTerms, claim: Claim) -> None:
        match, key, time, most = claim.channel, claim.player.key, now(), self._hub.limits
        if (await run(_IN_PLAY, key, time - LISTED_MILLISECONDS))[0][0] >= most.matches_per_player:
            raise Declined(f"a player may have at most {most.matches_per_player} matches in play")
        await run(
            "DELETE FROM matches WHERE id = $1 AND stage = 'claimed' AND due < $2", match, time
        )
        rows = await run("SELECT stage, first_claim FROM matches WHERE id = $1", match)
        if not rows:
            due = time + 1000 * CLAIM_SECONDS
            await run(_CLAIM, match, pack_terms(terms), key, claim.model_dump_json(), time, due)
            return
        first = Claim.model_validate_json(rows[0][1])
        if rows[0][0] != "claimed" or first.seat == claim.seat:
            raise Declined("this seat has been claimed")
        if first.game != claim.game:
            raise Declined("the two players name different games")
        listing = self._listing(terms, *((claim, first) if first.seat else (first, claim)))
        await run(_PAIR, match, key, claim.model_dump_json(), listing.model_dump_json())

    def _listing(self, terms: ChannelTerms, a: Claim, b: Claim) -> Listing:
        known = a.game in installed("games")
        return Listing(
            id=a.channel,
            game=a.game,
            backend=terms.domain.backend,
            players=(a.player, b.player),
            stakes=terms.deposits,
            watchable=known and a.spectators and b.spectators,
            rated=known and terms.domain in self._hub.chains and a.player.key != b.player.key,
        )

    async def _opponent(self, claim: Claim) -> Claim | None:
        query = "SELECT first_claim, second_claim FROM matches WHERE id = $1 AND stage <> 'claimed'"
        rows = await self._database.execute(query, claim.channel)
        claims = (Claim.model_validate_json(each) for row in rows for each in row)
        return next((each for each in claims if each.seat != claim.seat), None)

    async def _observe(self, terms: ChannelTerms, *, final: bool) -> ChainView | None:
        """None for a chain that this hub does not read."""
        if terms.domain not in self._hub.chains:
            return None
        chain = self._hub.chains[terms.domain]
        with anyio.move_on_after(_CHAIN_SECONDS):
            await chain.head()
            seen = await chain.observe(terms)
            return seen.final if final else seen.latest
        raise BackendError(f"{chain.name} does not answer")

    async def _look(self, terms: ChannelTerms, presumed_over: bool) -> None:
        view = await self._observe(terms, final=True)
        if view and (payouts := payouts_of(view)):
            await self._end(terms.id.hex(), payouts)
        elif view is None and presumed_over:
            await self._end(terms.id.hex(), None)

    async def _end(self, match: str, payouts: tuple[int, int] | None) -> None:
        """The stage changes once, in the transaction that rates, so nothing is counted twice."""
        ending = Ended(payouts=payouts).model_dump_json()
        async with self._database.transaction() as run:
            for (body,) in await run(_END, match, ending, now() + _KEPT_FOR_SPECTATORS):
                listing = Listing.model_validate_json(body)
                # Level payouts are also what a channel with no match in it gives.
                if listing.rated and payouts and payouts != listing.stakes:
                    winner = int(payouts[1] > listing.stakes[1])
                    players = listing.players
                    await count_win(run, listing.game, players[winner], players[1 - winner])
                    self._rated.inc()
        self._announce(match)

    def _announce(self, match: str) -> None:
        self._hub.bus.publish(topic(match))
        self._hub.bus.publish(CHANGED)
