"""Sui's limits, and ours within them."""

from typing import Final

from channelkit.backend import Limits, Seconds

MAX_ARGUMENT_BYTES: Final = 16 * 1024 - 1
MAX_TRANSACTION_BYTES: Final = 128 * 1024
MAX_OBJECT_BYTES: Final = 250 * 1024
MAX_COMPUTATION: Final = 5_000_000
"""Gas units in one transaction."""
MAX_GAS_COINS: Final = 255
MAX_GAS_BUDGET: Final = 50 * 10**9

MAX_PROGRAM_BYTES: Final = 64_000
"""Decoding this much takes most of one transaction's gas."""
MAX_KEYS: Final = 4
"""Each is registered in a transaction of its own, while a move's clock runs."""

# A state is one argument. A referee's object holds a game, an accusation (three arguments) and the
# 32 recent moves: about 200 KB at most. An account sends one transaction at a time, and the least
# timeouts leave room to register a program and then move in every game.
LIMITS: Final = Limits(
    dispute_timeout=Seconds(least=120, default=600, most=7 * 86_400),
    move_timeout=Seconds(least=120, default=600, most=7 * 86_400),
    funding_timeout=Seconds(least=60, default=300, most=86_400),
    finality_seconds=10,
    retry_seconds=5,
    max_games=32,
    max_moves_per_pass=64,
    max_state_bytes=16_000,
    max_move_bytes=4096,
)
