"""Starknet: one Cairo contract holds every channel and referees every game."""

from channelkit_backends.starknet.backend import StarknetBackend

__all__ = ["StarknetBackend"]
