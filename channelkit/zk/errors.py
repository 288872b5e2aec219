"""What can go wrong with circuits, keys and proofs."""

from channelkit.errors import ChannelkitError


class Malformed(ChannelkitError):
    """A key, proof, transcript or circuit file cannot be used. The message says why."""


class Unsatisfied(ChannelkitError):
    """The values given to a circuit break one of its constraints, so no proof exists."""
