"""Links between players."""

from channelkit.transport.interface import Endpoint, Send, Transport
from channelkit.transport.memory import memory_transports

__all__ = ["Endpoint", "Send", "Transport", "memory_transports"]
