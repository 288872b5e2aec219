"""One match in a channel of its own, from proposal to payout: what the command line plays."""

from collections.abc import Awaitable, Callable
from typing import Any

from channelkit.errors import ChannelkitError, Declined, UsageError
from channelkit.play.dealing import Deal
from channelkit.play.match import BotLike, Match, MatchStatus
from channelkit.rules import Player
from channelkit.runtime.channel import Channel


async def conduct(channel: Channel, deal: Deal, *, proposer: bool, bot: BotLike | None) -> None:
    """Start the agreed match if it has not started, and close the channel once it is over.

    It takes a resumed channel up from wherever it stopped.
    """
    try:
        match = await _agreed_match(channel, deal, proposer, bot)
        if match:
            await match.started()
    except (Declined, UsageError):
        pass  # no match was played, so closing returns the deposits
    await channel.close()


async def _agreed_match(
    channel: Channel, deal: Deal, proposer: bool, bot: BotLike | None
) -> Match | None:
    if begun := [match for match in channel.matches if match.answered]:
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
        self.channel = channel
        self.deal = deal
        self.opponent = opponent
        """What to call the other player."""
        self._reopen = reopen

    @property
    def match(self) -> Match | None:
        """None until it has started."""
        started = (each for each in self.channel.matches if each.tables)
        return next(started, None)

    @property
    def can_rematch(self) -> bool:
        return self._reopen is not None and self.channel.settlement is not None

    async def rematch(self) -> None:
        """Replace `channel` with a new one. Between machines, this waits for the opponent to ask."""
        if not self._reopen or not self.channel.settlement:
            raise UsageError("a rematch is not possible now")
        self.channel = await self._reopen()

    def report(self) -> dict[str, Any]:
        """The result as `--json` prints it. The payouts, and so the winner, are the chain's."""
        channel, match, settlement = self.channel, self.match, self.channel.settlement
        if settlement is None:
            raise ChannelkitError("the channel has not settled; `channelkit resume` carries it on")
        stakes, payouts = channel.terms.deposits, settlement.payouts
        tables = match.tables if match and match.status is MatchStatus.OVER else []
        states = [self.deal.rules.state.to_json(table.state) for table in tables]
        gained = [player for player in Player if payouts[player] > stakes[player]]
        return {
            "game": self.deal.name,
            "backend": channel.backend.name,
            "winner": gained[0].name.lower() if gained else None,
            "me": channel.me.name.lower(),
            "stakes": list(stakes),
            "payouts": list(payouts),
            "moves": sum(table.position.moves for table in tables),
            "ended": settlement.ended.value,
            "transactions": settlement.transactions,
            "state": states[0] if len(states) == 1 else states or None,
        }
