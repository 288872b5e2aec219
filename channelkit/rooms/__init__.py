"""Real-time rooms, where many play at once and a hub keeps the clock. See docs/rooms.md."""

from channelkit.rooms.room import Backstage, Member, Notice, Room
from channelkit.rooms.runner import Runner, replay
from channelkit.rooms.simulation import Simulation
from channelkit.rooms.table import Table

__all__ = ["Backstage", "Member", "Notice", "Room", "Runner", "Simulation", "Table", "replay"]
