from typing import ClassVar

from channelkit.testing import BackendConformance
from channelkit_backends.chia import ChiaBackend


class TestChia(BackendConformance):
    backend = ChiaBackend
    games: ClassVar = {
        "duel": {"size": 3, "health": 2},
        "battleship": {},
        "calpoker": {},
        "spacepoker": {},
        "krunk": {},
    }
