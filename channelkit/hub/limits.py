"""What one client may ask of a hub."""

from collections.abc import Mapping
from ipaddress import IPv6Address, ip_address
from time import monotonic
from typing import Any, Final

from pydantic import BaseModel, ConfigDict, PositiveInt

MAX_MESSAGE_BYTES: Final = 1024 * 1024 + 1024
"""Of any WebSocket message: the ledger's largest transaction, with its envelope."""


class Limits(BaseModel):
    """Connections are counted in each process; offers and matches over the whole hub."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    connections: PositiveInt = 15_000
    connections_per_address: PositiveInt = 200
    backlog_bytes: PositiveInt = 2 * 1024 * 1024
    greeting_seconds: PositiveInt = 10
    request_bytes: PositiveInt = 64 * 1024
    requests_per_second: PositiveInt = 20
    chat_lines_per_minute: PositiveInt = 30
    offers: PositiveInt = 1_000
    offers_per_player: PositiveInt = 8
    offers_per_address: PositiveInt = 50
    matches_per_player: PositiveInt = 64
    relay_bytes_per_second: PositiveInt = 16 * 1024 * 1024
    ledger_requests_per_second: PositiveInt = 200
    ledger_written_bytes_per_second: PositiveInt = 2048
    broadcast_bytes: PositiveInt = 16 * 1024 * 1024


class RateLimit:
    """A token bucket, full at first."""

    __slots__ = ("_burst", "_filled", "_per_second", "_tokens")

    def __init__(self, per_second: float, burst: float) -> None:
        self._per_second = per_second
        self._tokens = self._burst = burst
        self._filled = monotonic()

    def allow(self, cost: float = 1) -> bool:
        now = monotonic()
        tokens = min(self._burst, self._tokens + (now - self._filled) * self._per_second)
        allowed = tokens >= cost
        self._tokens, self._filled = tokens - cost * allowed, now
        return allowed


def origin_of(scope: Mapping[str, Any]) -> str:
    """What limits by address count. Empty for the hub's own machine, which they spare."""
    host, _ = scope.get("client") or ("127.0.0.1", 0)
    try:
        address = ip_address(host)
    except ValueError:
        return "unknown"
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    # One IPv6 subscriber holds a whole /64.
    return "" if address.is_loopback else address.packed[:8].hex()
