"""The data folder, and the configuration in it."""

import os
import tomllib
from pathlib import Path

from channelkit.backend import Settings
from channelkit.errors import UsageError


def data_folder() -> Path:
    """Where channels, keys and the embedded ledger live. `CHANNELKIT_HOME` overrides it."""
    if chosen := os.environ.get("CHANNELKIT_HOME"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("channelkit")


def configured_settings(home: Path, backend: str) -> Settings:
    """The backend's table in `config.toml`; empty if there is none."""
    path = home / "config.toml"
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, RecursionError) as error:
        raise UsageError(f"cannot read {path}: {error}") from None
    settings = {name.lower(): table for name, table in tables.items()}.get(backend, {})
    if not isinstance(settings, dict):
        raise UsageError(f"in {path}, {backend} must be a table: [{backend}]")
    return settings
