"""How a hub process is set up."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from channelkit.home import data_folder
from channelkit.hub.limits import Limits


class HubConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    home: Path = Field(default_factory=lambda: data_folder() / "hub")
    """Holds the ledger and, unless there is a `database`, everything else."""
    listen: str = "127.0.0.1"
    port: int = Field(default=8470, ge=0, le=65535)
    urls: tuple[str, ...] = ()
    """The public addresses of this hub. A sign-in made for any other name is refused."""
    redis: str | None = Field(default=None, repr=False)
    database: str | None = Field(default=None, repr=False)
    ledger: str | None = None
    """The URL of the process that keeps the ledger, if its file is on another machine."""
    backends: tuple[str, ...] = ()
    """Other chains to read results from, as configured in `config.toml`."""
    limits: Limits = Limits()
    options: dict[str, str] = {}
    """For plugins, each under its own prefix."""
