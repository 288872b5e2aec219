"""What the backend allows, and why."""

from typing import Final

from channelkit.backend import Limits, Seconds

MOST_CONFIRMATIONS: Final = 16
MOST_COINS: Final = 32
"""How many of one player's coins a transaction may spend."""

_WEEK: Final = 7 * 86_400

LIMITS: Final = Limits(
    dispute_timeout=Seconds(least=1_800, default=3_600, most=_WEEK),
    move_timeout=Seconds(least=1_200, default=1_800, most=_WEEK),
    funding_timeout=Seconds(least=1_200, default=1_800, most=4 * 3_600),
    # Two waits for a transaction block (52 s on average), and then the most confirmations.
    finality_seconds=420,
    retry_seconds=120,
    # The next two are in state.clib too. The largest slash then takes under half of the cost
    # that a transaction may have.
    max_games=64,
    max_state_bytes=64 * 1024,
    max_moves_per_pass=64,
    max_move_bytes=16 * 1024,
)
