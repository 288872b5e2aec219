from typing import ClassVar

from channelkit.testing import BackendConformance
from channelkit_backends.local import LocalBackend


class TestLocal(BackendConformance):
    backend = LocalBackend
    games: ClassVar = {
        "duel": {"size": 3, "health": 2},
        "calpoker": {},
        "spacepoker": {},
        "krunk": {},
    }
