from .interface import Endpoint, Send, Transport
from .invitation import Invitation
from .memory import memory_transports
from .routes import reach_ledger, restore_transport
from .tcp import TcpGuest, TcpHost

__all__ = [
    "Endpoint",
    "Invitation",
    "Send",
    "TcpGuest",
    "TcpHost",
    "Transport",
    "memory_transports",
    "reach_ledger",
    "restore_transport",
]
