from .client import RoomClient, open_room
from .options import read_options
from .room import Backstage, Member, Notice, Room
from .runner import Runner, replay
from .script import javascript_of
from .service import Rooms
from .simulation import Simulation
from .table import Table

__all__ = [
    "Backstage",
    "Member",
    "Notice",
    "Room",
    "RoomClient",
    "Rooms",
    "Runner",
    "Simulation",
    "Table",
    "javascript_of",
    "open_room",
    "read_options",
    "replay",
]
