"""Who is in a room: connections, and the members that they hold."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from channelkit.hub import RateLimit
from channelkit.rooms.messages import Closed, Presence
from channelkit.rooms.room import Member


def _chat_limit() -> RateLimit:
    return RateLimit(0.5, 5)


@dataclass(eq=False, slots=True)
class Visitor:
    """One connection, to this process or through another. Neither callback may block."""

    send: Callable[[bytes], None]
    hang_up: Callable[[], None]
    watching: bool = False  # it does not mean to sign in
    arrived: float = 0
    heard: float = 0
    seats: "dict[int, Seat]" = field(default_factory=dict)
    chat: RateLimit = field(default_factory=_chat_limit)  # a new seat must not be a way round it

    def dismiss(self, reason: str, *, retry: bool = False) -> None:
        self.send(Closed(reason, retry).encode())
        self.hang_up()


@dataclass(eq=False, slots=True)
class Seat:
    member: Member
    waiting: deque[tuple[int, int, Any]] = field(default_factory=deque)  # arrival, sequence, input
    visitor: Visitor | None = None
    away_since: float = 0
    chat: RateLimit = field(default_factory=_chat_limit)
    warnings: RateLimit = field(default_factory=lambda: RateLimit(1, 1))

    def presence(self) -> Presence:
        return Presence(self.member, away=self.visitor is None)
