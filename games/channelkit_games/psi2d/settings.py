"""What a hub's operator may choose."""

from pathlib import Path
from typing import Annotated, Final

import msgspec

SEATS: Final = 8
MAPS: Final = Path(__file__).with_name("maps")


class Options(msgspec.Struct):
    map: str = str(MAPS / "dusk.tmx")
    seconds: Annotated[int, msgspec.Meta(ge=1, le=3600)] = 600
    fill: Annotated[int, msgspec.Meta(ge=0, le=SEATS)] = SEATS  # bots make up this many fighters
