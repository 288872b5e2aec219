"""Psi2d, a platform shooter for up to eight, played in a hub's room."""

from channelkit_games.psi2d.room import Psi2d

__all__ = ["Psi2d"]
