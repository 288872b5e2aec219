from .app import create_app
from .bus import Bus
from .client import HubClient, Search, open_hub
from .codes import new_code
from .config import HubConfig
from .core import Hub, Service
from .database import Database
from .limits import Limits, RateLimit
from .link import ledger_settings
from .meeting import HubSitting, Manner
from .peer import Peer
from .records import ChatLine, Listing, Offer, Person, Standing
from .server import serve_hub
from .show import Show
from .signin import HubKey, Proof, SignIn, SignInError

__all__ = [
    "Bus",
    "ChatLine",
    "Database",
    "Hub",
    "HubClient",
    "HubConfig",
    "HubKey",
    "HubSitting",
    "Limits",
    "Listing",
    "Manner",
    "Offer",
    "Peer",
    "Person",
    "Proof",
    "RateLimit",
    "Search",
    "Service",
    "Show",
    "SignIn",
    "SignInError",
    "Standing",
    "create_app",
    "ledger_settings",
    "new_code",
    "open_hub",
    "serve_hub",
]
