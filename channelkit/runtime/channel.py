"""One player's handle on a channel."""

import math
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import Any

import anyio

from channelkit.backend import Backend, ChannelTerms, Kind, digest
from channelkit.errors import Declined, UsageError
from channelkit.play.dealing import Deal
from channelkit.play.events import Event
from channelkit.play.match import BotLike, Match, MatchStatus
from channelkit.play.transcript import Passed, decode_line, write_transcript
from channelkit.plugins import GameClass
from channelkit.protocol.messages import Pass
from channelkit.protocol.record import ChannelRecord, Settlement
from channelkit.rules import Player
from channelkit.runtime.driver import ChannelDriver


class ChannelStatus(Enum):
    FUNDING = "funding"
    OPEN = "open"
    CLOSING = "closing"
    DISPUTED = "disputed"
    ON_CHAIN = "on chain"
    SETTLED = "settled"


def status_of(record: ChannelRecord) -> ChannelStatus:
    if record.settlement:
        return ChannelStatus.SETTLED
    if not record.funded:
        return ChannelStatus.FUNDING
    if record.refereed:
        return ChannelStatus.ON_CHAIN
    if record.our_close and not record.no_resume:
        return ChannelStatus.CLOSING
    return ChannelStatus.DISPUTED if record.stopped else ChannelStatus.OPEN


class Channel:
    """Made by `Client.host`, `Client.join`, `Client.resume` or `open_pair`."""

    def __init__(self, driver: ChannelDriver) -> None:
        self.terms: ChannelTerms = driver.record.terms
        self.id = self.terms.id
        self.me = Player(driver.record.me)
        self.backend: Backend = driver.client.backend
        self.driver = driver
        """For the runtime's own use."""
        self._participant = driver.participant
        self._record = driver.record
        self._handed_out: set[int] = set()

    @property
    def status(self) -> ChannelStatus:
        return status_of(self._record)

    @property
    def connected(self) -> bool:
        return self.driver.send is not None

    @property
    def balances(self) -> tuple[int, int]:
        """What each seat holds outside the pots of live games; at the end, the payouts."""
        settlement = self._record.settlement
        return settlement.payouts if settlement else self._record.top.balances

    @property
    def matches(self) -> list[Match]:
        """Those on offer or in play, and the last one to have ended."""
        return list(self._participant.matches.values())

    @property
    def settlement(self) -> Settlement | None:
        return self._record.settlement

    async def propose(
        self,
        game: GameClass | str | Path,
        *,
        stake: int,
        terms: Any = None,
        move_timeout: int | None = None,
        bot: BotLike | None = None,
    ) -> Match:
        """Offer a match. It holds no money until the opponent accepts."""
        found = self._participant.catalog.add(game)
        deal = Deal.of(type(self.backend), found, stake, terms, move_timeout)
        await self.driver.check_reserve(deal.worst_case(self.terms.dispute_timeout))
        match = self._participant.propose(deal, bot)
        self.driver.step()
        return match

    async def next_proposal(self, patience: float | None = None) -> Match:
        """Wait for a proposal that this method has not yet returned.

        Raises Declined after `patience` seconds, or if the channel ends first.
        """
        with anyio.move_on_after(patience):
            await self.driver.until(lambda: bool(self._new_proposals()))
        if not self._new_proposals():
            raise Declined("the opponent proposed nothing")
        match = self._new_proposals()[0]
        self._handed_out = {*self._handed_out & self._participant.matches.keys(), match.number}
        return match

    def _new_proposals(self) -> list[Match]:
        waiting = (each for each in self.matches if each.status is MatchStatus.PROPOSED)
        return [
            each for each in waiting if not each.answered and each.number not in self._handed_out
        ]

    @contextmanager
    def events(self, *, moves: bool = True) -> Iterator[AsyncIterator[Event]]:
        """Every event from now until the channel has settled.

        Decoding each move for `Moved` takes time, which `moves=False` saves if nobody else asks.
        """
        send, receive = anyio.create_memory_object_stream[Event](math.inf)
        subscribers = self.driver.subscribers
        with send, receive:
            if self.driver.finished.is_set():
                send.close()
            else:
                subscribers.append(send)
            self._participant.listening += moves
            try:
                yield receive
            finally:
                subscribers[:] = [each for each in subscribers if each is not send]
                self._participant.listening -= moves

    async def close(self) -> Settlement:
        """Let live games finish, then pay out: together if the peer agrees, and alone if not."""
        if not self._record.settlement:
            self.driver.session.close()
            self.driver.step()
        return await self.settled()

    def dispute(self) -> None:
        """Go to the chain for good. Live games carry on there, move by move."""
        if not self._record.settlement:
            self.driver.session.dispute()
            self.driver.step()

    async def settled(self) -> Settlement:
        record = self._record
        await self.driver.until(lambda: record.settlement is not None)
        assert record.settlement is not None
        return record.settlement

    def transcript(self) -> bytes:
        """The signed record of play so far, for `channelkit replay`."""
        entries = [line for _, line in self._recorded(after=0)]
        return write_transcript(self._record, entries, self.driver.session.context.signer)

    def passes(self, cursor: int = 0) -> tuple[list[Pass], int]:
        """The recorded passes, and a cursor with which the next call gives only newer ones."""
        rows = self._recorded(after=cursor)
        entries = (decode_line(line) for _, line in rows)
        passes = [each.message for each in entries if isinstance(each, Passed)]
        return passes, rows[-1][0] if rows else cursor

    def _recorded(self, after: int) -> list[tuple[int, bytes]]:
        if not self._participant.options.record:
            raise UsageError("this channel keeps no transcript: open it with Options(record=True)")
        return self.driver.client.store.transcript(self.driver.stored.key, after)

    def vouch(self, statement: bytes) -> bytes:
        """Sign as this seat, in a form that no contract takes for anything else."""
        return self.driver.session.context.signer.sign(digest(Kind.VOUCH, self.id, 0, statement))
