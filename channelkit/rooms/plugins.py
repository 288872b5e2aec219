"""Finding rooms through the entry-point group `channelkit.rooms`."""

from channelkit.errors import UnknownName
from channelkit.plugins import installed
from channelkit.rooms.room import RoomClass


def load_room(name: str) -> RoomClass:
    if not (entry := installed("rooms").get(name.strip().lower())):
        raise UnknownName("room", name, installed("rooms"))
    kind: RoomClass = entry.load()
    return kind
