"""One match in a channel of its own, from proposal to payout: what the command line plays."""

from collections.abc import Awaitable, Callable
from typing import Any

from channelkit.errors import BackendError, Declined, UsageError
from channelkit.play.dealing import Deal
from channelkit.play.match import BotLike, Match
from channelkit.play.report import match_report
from channelkit.runtime.channel import Channel


async def conduct(channel: Channel, deal: Deal, *, proposer: bool, bot: BotLike | None) -> None:
    """Start the agreed match if it has not started, and close the channel once it is over.

    It takes a resumed channel up from wherever it stopped.
    """
    try:
        if match := await _agreed_match(channel, deal, proposer, bot):
            await match.started()
    except (BackendError, Declined, UsageError) as error:
        # No match was played, so closing returns the deposits.
        channel.driver.trouble(f"There will be no match: {error}.")
    await channel.close()


async def _agreed_match(
    channel: Channel, deal: Deal, proposer: bool, bot: BotLike | None
) -> Match | None:
    if begun := [match for match in channel.matches if match.answered]:
        begun[0].set_bot(bot)
        return begun[0]
    if proposer:
        game, timeout = deal.rules.game, deal.move_timeout
        return await channel.propose(
            game, stake=deal.stake, terms=deal.terms, move_timeout=timeout, bot=bot
        )
    match = await channel.next_proposal(patience=deal.move_timeout)
    if match.deal.intent != deal.intent:
        match.decline("this is not the match that was agreed")
        return None
    await match.accept(bot)
    return match


class Sitting:
    """What a user interface shows: our side of a funded channel whose match runs by itself.

    The interface only watches `channel.events()` and makes choices at `match.tables`. The channel
    closes when the match ends.
    """

    def __init__(
        self,
        channel: Channel,
        deal: Deal,
        opponent: str,
        reopen: Callable[[], Awaitable[Channel]] | None = None,
    ) -> None:
        self.channels = [channel]
        """One for each match played, the newest last."""
        self.deal = deal
        self.opponent = opponent
        """What to call the other player."""
        self._reopen = reopen

    @property
    def channel(self) -> Channel:
        return self.channels[-1]

    @property
    def match(self) -> Match | None:
        """None until it has started."""
        started = (each for each in self.channel.matches if each.tables)
        return next(started, None)

    @property
    def can_rematch(self) -> bool:
        return self._reopen is not None and self.channel.settlement is not None

    async def rematch(self) -> None:
        """Open a new `channel`. Between machines, this waits for the opponent to ask too."""
        if not self._reopen or not self.channel.settlement:
            raise UsageError("a rematch is not possible now")
        self.channels.append(await self._reopen())

    def report(self, channel: Channel | None = None) -> dict[str, Any]:
        """The result as `--json` prints it, by default of the newest channel."""
        channel = channel or self.channel
        ends = [(self.deal, table.position) for match in channel.matches for table in match.tables]
        return match_report(self.deal.name, channel.terms, channel.me, channel.settlement, ends)
