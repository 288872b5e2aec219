"""Calpoker: eight open cards each, of which four go to the opponent."""

from channelkit_games.calpoker import cheats
from channelkit_games.calpoker.rules import Calpoker
from channelkit_games.calpoker.seat import CalpokerSeat, View

__all__ = ["Calpoker", "CalpokerSeat", "View", "cheats"]
