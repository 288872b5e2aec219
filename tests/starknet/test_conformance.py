from typing import ClassVar

import pytest

from channelkit.testing import BackendConformance
from channelkit_backends.starknet import StarknetBackend


@pytest.mark.toolchain
class TestStarknet(BackendConformance):
    backend = StarknetBackend
    games: ClassVar = {
        "duel": {"size": 3, "health": 2},
        "battleship": {},
        "calpoker": {},
        "spacepoker": {},
        "krunk": {},
    }
