from .errors import (
    BackendError,
    ChannelkitError,
    Declined,
    IllegalMove,
    LinkError,
    RulesError,
    StorageError,
    UsageError,
    Violation,
)
from .home import configured_settings, data_folder
from .play import events
from .play.dealing import Deal, WorstCase
from .play.match import Match, MatchStatus, Result
from .play.participant import Options
from .play.replay import BadTranscript, Replay
from .play.table import Table
from .plugins import load_backend, load_bot, load_game
from .protocol.record import Ending, Settlement
from .rules import Player
from .runtime.channel import Channel, ChannelStatus
from .runtime.client import Client, open_client
from .runtime.opening import ChannelOffer
from .runtime.pair import connect_pair, open_pair
from .runtime.sitting import Sitting
from .seat import Bot, Seat

__all__ = [
    "BackendError",
    "BadTranscript",
    "Bot",
    "Channel",
    "ChannelOffer",
    "ChannelStatus",
    "ChannelkitError",
    "Client",
    "Deal",
    "Declined",
    "Ending",
    "IllegalMove",
    "LinkError",
    "Match",
    "MatchStatus",
    "Options",
    "Player",
    "Replay",
    "Result",
    "RulesError",
    "Seat",
    "Settlement",
    "Sitting",
    "StorageError",
    "Table",
    "UsageError",
    "Violation",
    "WorstCase",
    "configured_settings",
    "connect_pair",
    "data_folder",
    "events",
    "load_backend",
    "load_bot",
    "load_game",
    "open_client",
    "open_pair",
]
