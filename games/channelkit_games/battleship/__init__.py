"""Battleship, with every answer proved in zero knowledge."""
