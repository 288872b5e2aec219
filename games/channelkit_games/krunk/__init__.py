"""Krunk: guess the opponent's five-letter word, for money."""

from channelkit_games.krunk import cheats
from channelkit_games.krunk.rules import Krunk
from channelkit_games.krunk.seat import KrunkSeat, View
from channelkit_games.krunk.words import add_list

__all__ = ["Krunk", "KrunkSeat", "View", "add_list", "cheats"]
