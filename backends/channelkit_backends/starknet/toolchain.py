"""Finding the Cairo compilers and starknet-devnet, none of which pip can install."""

import shutil
import subprocess
from pathlib import Path
from typing import Final

from platformdirs import user_cache_path

from channelkit.errors import BackendError

DEVNET: Final = "starknet-devnet"
COMPILER: Final = "starknet-compile"
SIERRA_COMPILER: Final = "starknet-sierra-compile"
# A node compiles Sierra again and refuses another result, so the last must be devnet's own version.
VERSIONS: Final = {DEVNET: "0.8.0", COMPILER: "2.16.1", SIERRA_COMPILER: "2.17.0"}


def cache() -> Path:
    return user_cache_path("channelkit") / "cairo"


def locate(name: str) -> Path | None:
    """The pinned version of a program, from PATH or else from the cache."""
    for found in (shutil.which(name), shutil.which(name, path=cache() / "bin")):
        if found:
            shown = subprocess.run([found, "--version"], capture_output=True, text=True).stdout
            if VERSIONS[name] in shown.split():
                return Path(found)
    return None


def require(name: str) -> Path:
    if found := locate(name):
        return found
    raise BackendError(
        f"{name} {VERSIONS[name]} is not installed. Put its release binary on PATH, or build it"
        f" with Rust: cargo install --locked --root {cache()} {name}@{VERSIONS[name]}"
    )
