from typing import ClassVar

from channelkit.testing import BackendConformance
from channelkit_backends.sui import SuiBackend


class TestSui(BackendConformance):
    backend = SuiBackend
    games: ClassVar = {
        "duel": {"size": 3, "health": 2},
        "battleship": {},
        "calpoker": {},
        "spacepoker": {},
        "krunk": {},
    }
