"""The operator's options, and the duel that they describe."""

from collections.abc import Mapping
from typing import Annotated, Final

from pydantic import BaseModel, Field, StringConstraints

from channelkit import Deal, load_backend
from channelkit.backend import parse_settings
from channelkit.ownership import load_realm
from channelkit_games.duel.rules import Duel, Terms
from channelkit_games.pixelland.geography import ARENA_RADIUS

DUEL_GRID: Final = 2 * ARENA_RADIUS + 1  # so that the duel can be shown on the arena's floor
DUEL_ROUNDS: Final = 100


class Settings(BaseModel, extra="forbid", frozen=True, str_strip_whitespace=True):
    backend: Annotated[str, StringConstraints(to_lower=True)] = "local"
    admin: str = "pixelland"
    """The account that writes back."""
    daily_fees: Annotated[int, Field(ge=0, lt=2**63)] = 10_000
    """The most real money that it spends on that in a day, in the backend's unit for fees."""
    stake: Annotated[int, Field(ge=1, lt=2**63)] = 100
    health: Annotated[int, Field(ge=1, le=255)] = 3


def read_settings(options: Mapping[str, str]) -> Settings:
    settings = parse_settings(Settings, options, "pixelland")
    load_realm(load_backend(settings.backend))
    return settings


def arena_deal(backend: str, stake: int, health: int) -> Deal:
    terms = Terms(size=DUEL_GRID, health=health, rounds=DUEL_ROUNDS)
    return Deal(load_backend(backend), Duel, stake, terms)
