"""Space Poker: heads-up hold'em with no suits and an endless deck."""

from channelkit_games.spacepoker import cheats
from channelkit_games.spacepoker.rules import SpacePoker
from channelkit_games.spacepoker.seat import Choice, SpacePokerSeat, View

__all__ = ["Choice", "SpacePoker", "SpacePokerSeat", "View", "cheats"]
