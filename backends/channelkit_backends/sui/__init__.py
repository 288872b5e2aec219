"""Settlement on Sui: a network over gRPC, or by default the Move VM in this process."""

from channelkit_backends.sui.backend import SuiBackend

__all__ = ["SuiBackend"]
