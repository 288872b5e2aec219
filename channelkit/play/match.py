"""A group of games from proposal to result. Most groups hold one game."""

from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from channelkit.errors import Declined, UsageError
from channelkit.play.dealing import Deal, WorstCase
from channelkit.play.table import Chooser, Table
from channelkit.protocol.messages import MAX_REASON_LENGTH, Accept, Cancel, Propose
from channelkit.rules import Player
from channelkit.seat import Bot

if TYPE_CHECKING:
    from channelkit.play.participant import Participant

BotLike = str | type[Bot] | Chooser
"""An installed bot's name, a Bot class, or a function of `(view, choices)`."""


class MatchStatus(Enum):
    PROPOSED = "proposed"
    PLAYING = "playing"
    OVER = "over"
    CANCELLED = "cancelled"


class Result(Struct, frozen=True):
    """Pairs are in seat order, and summed over the match's games."""

    winner: Player | None
    stakes: tuple[int, int]
    payouts: tuple[int, int]
    moves: int
    states: tuple[Any, ...]
    """Each game's final public state."""


class Match:
    def __init__(self, participant: "Participant", propose: Propose, deal: Deal) -> None:
        self.deal = deal
        self.number = propose.number
        self.ours = propose.number % 2 == participant.me
        """Whether we proposed it."""
        self.status = MatchStatus.PROPOSED
        self.tables: list[Table] = []
        self.reason = ""
        """Why it was cancelled."""
        self.bot: type[Bot] | Chooser | None = None
        self.propose = propose
        self.answered = self.ours
        self._participant = participant

    @property
    def table(self) -> Table:
        """The table of a match of one game."""
        if len(self.tables) != 1:
            raise UsageError(f"this match has {len(self.tables)} tables")
        return self.tables[0]

    @cached_property
    def worst_case(self) -> WorstCase:
        return self.deal.worst_case(self._participant.record.terms.dispute_timeout)

    @property
    def outcome(self) -> Result | None:
        if self.status is not MatchStatus.OVER:
            return None
        ends, stakes = [table.position for table in self.tables], self.deal.stakes
        payouts = (sum(end.shares[0] for end in ends), sum(end.shares[1] for end in ends))
        winner = None if payouts == stakes else Player(payouts[1] > stakes[1])
        states = tuple(table.state for table in self.tables)
        return Result(winner, stakes, payouts, sum(end.moves for end in ends), states)

    async def accept(self, bot: BotLike | None = None) -> None:
        """Checks first that the account could pay for the worst case."""
        participant = self._participant
        await participant.driver.check_reserve(self.worst_case)
        self.accept_unchecked(bot)
        participant.driver.step()

    def accept_unchecked(self, bot: BotLike | None = None) -> None:
        if self.status is MatchStatus.CANCELLED:
            raise Declined(self.reason)
        if self.answered:
            raise UsageError("this proposal is ours, or has been answered")
        self._participant.commit_to(self, bot, Accept(self.number))
        self.answered = True

    def set_bot(self, bot: BotLike | None) -> None:
        """Hand the match to a bot, or with None take it back."""
        self._participant.assign_bot(self, bot)
        self._participant.driver.step()

    def decline(self, reason: str = "declined") -> None:
        """Turn down the opponent's proposal, or withdraw ours if they have not yet accepted."""
        if self.status is MatchStatus.PROPOSED:
            self.answered = True
            self._participant.session.request(Cancel(self.number, reason[:MAX_REASON_LENGTH]))
            self._participant.driver.step()

    async def started(self) -> None:
        """Raises Declined if the match is cancelled instead."""
        await self._participant.driver.until(lambda: self.status is not MatchStatus.PROPOSED)
        if self.status is MatchStatus.CANCELLED:
            raise Declined(self.reason)

    async def result(self) -> Result:
        """Wait for the end. Raises what a Seat or a bot raised, rather than wait for a timeout."""
        await self.started()
        await self._participant.driver.until(self._is_decided)
        if outcome := self.outcome:
            return outcome
        raise next(table.error for table in self.tables if table.error)

    def _is_decided(self) -> bool:
        if self.status is MatchStatus.OVER:
            return True
        return self._participant.faulted and any(table.error for table in self.tables)
