"""What a channel tells its user. Each is reported only once it is on disk."""

from typing import TYPE_CHECKING, Any

from msgspec import Struct

from channelkit.errors import Violation
from channelkit.protocol.record import Settlement
from channelkit.rules import Player

if TYPE_CHECKING:
    from channelkit.play.match import Match
    from channelkit.play.table import Table


class Event(Struct, frozen=True):
    pass


class Connected(Event, frozen=True):
    pass


class Disconnected(Event, frozen=True):
    pass


class Proposed(Event, frozen=True):
    """The opponent proposes a match that we are able to play: accept or decline it."""

    match: "Match"


class Cancelled(Event, frozen=True):
    match: "Match"
    reason: str


class Started(Event, frozen=True):
    match: "Match"


class Moved(Event, frozen=True):
    table: "Table"
    mover: Player
    move: Any
    state: Any
    """The public state after the move. The table may be further on by now."""


class YourTurn(Event, frozen=True):
    """A table with no bot awaits a choice."""

    table: "Table"


class Advised(Event, frozen=True):
    """The opponent sent something early, so the table's view may have changed."""

    table: "Table"


class Warned(Event, frozen=True):
    """Our Seat has something to tell its player."""

    table: "Table"
    text: str


class Faulted(Event, frozen=True):
    """A Seat or a bot raised. The channel is still defended, and the table awaits a choice."""

    table: "Table"
    error: Exception


class GameEnded(Event, frozen=True):
    table: "Table"


class MatchEnded(Event, frozen=True):
    match: "Match"


class Violated(Event, frozen=True):
    """The opponent broke the protocol. Its message changed nothing, and we go to the chain."""

    violation: Violation


class News(Event, frozen=True):
    """One step of funding, closing or a dispute, in plain words."""

    text: str


class Settled(Event, frozen=True):
    settlement: Settlement
