"""The embedded ledger, whose contract is the readable specification for every chain's."""

from channelkit_backends.local.backend import LocalBackend
from channelkit_backends.local.ledger import Ledger

__all__ = ["Ledger", "LocalBackend"]
