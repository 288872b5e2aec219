"""What a chain says of a channel. Times are seconds on the chain's own clock."""

from enum import Enum
from typing import Final

from msgspec import Struct

from channelkit.backend.signed import MAX_AMOUNT, ChannelState, GameState, MoveRecord

RECENT_MOVES: Final = 32


class Phase(Enum):
    FUNDING = "funding"
    """Unknown to the chain, or not yet funded in full."""
    LIVE = "live"
    DISPUTED = "disputed"
    SETTLED = "settled"
    """A disputed state stands: its balances are due and its games are with the referee."""
    CLOSED = "closed"
    REFUNDED = "refunded"


class Verdict(Enum):
    PLAYED = "played"
    TIMEOUT = "timeout"
    SLASH = "slash"


class RefereeView(Struct, frozen=True):
    game: GameState
    """Once there is a verdict, `turn` is `OVER` and `share_a` is what seat a was awarded."""
    deadline: int
    recent_moves: tuple[bytes, ...] = ()
    """The last `RECENT_MOVES` moves that the referee ran, oldest first."""
    accusation: MoveRecord | None = None
    verdict: Verdict | None = None


class ChainView(Struct, frozen=True):
    phase: Phase = Phase.FUNDING
    deposited: tuple[bool, bool] = (False, False)
    epoch: int = 0
    state: ChannelState | None = None
    """The epoch's first state while live; then the opened state; then the one that stands."""
    opener: int | None = None
    deadline: int = 0
    """While disputed: when `Finalize` becomes possible."""
    games: tuple[RefereeView, ...] = ()
    """Once settled: every game of the standing state, decided or not, in the same order."""
    owed: tuple[int, int] = (0, 0)
    """Waiting for a `Withdraw`. Always zero on a chain that pays at once."""
    paid: tuple[int, int] = (0, 0)
    """Sent to the payout addresses so far, before fees."""
    transactions: int = 0

    @property
    def is_whole(self) -> bool:
        """Whether a contract could have given this view; for checking an untrusted source."""
        has_state = self.state is not None or self.phase not in (Phase.DISPUTED, Phase.SETTLED)
        games = [each.game for each in self.games]
        counts = (*self.paid, *self.owed, self.epoch, self.deadline, self.transactions)
        return (
            has_state
            and self.opener in (None, 0, 1)
            and min(counts) >= 0
            and sum(self.paid) + sum(self.owed) <= MAX_AMOUNT
            and all(game.share_a <= game.setup.pot <= MAX_AMOUNT for game in games)
        )


class Observation(Struct, frozen=True):
    latest: ChainView
    """At the newest block, which a reorganisation may still undo."""
    final: ChainView


class Head(Struct, frozen=True):
    marker: bytes
    """Changes whenever any channel's observation may have changed."""
    now: int
    """A deadline at or before this time has passed for the next transaction."""
