"""Settlement on Chia: a channel coin, an unroll coin, and a referee coin for each live game."""

from channelkit_backends.chia.backend import ChiaBackend

__all__ = ["ChiaBackend"]
