"""Battleship, with every answer proved in zero knowledge."""

from channelkit_games.battleship import cheats
from channelkit_games.battleship.fleet import Ship, Tile
from channelkit_games.battleship.rules import Battleship, Concede
from channelkit_games.battleship.seat import BattleshipSeat, View

__all__ = ["Battleship", "BattleshipSeat", "Concede", "Ship", "Tile", "View", "cheats"]
