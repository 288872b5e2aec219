"""The duel: two players step and shoot on a grid, each one move ahead of what the other knows."""

from channelkit_games.duel import cheats
from channelkit_games.duel.rules import Action, Duel
from channelkit_games.duel.seat import DuelSeat, View

__all__ = ["Action", "Duel", "DuelSeat", "View", "cheats"]
