"""Running starknet-devnet on loopback."""

import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

import anyio

from channelkit.errors import BackendError
from channelkit_backends.starknet import toolchain

_START_SECONDS: Final = 60
_READY: Final = "Starknet Devnet listening on "
# Devnet ends when our end of its input closes, so it cannot outlive a process that is killed.
_TETHER: Final = 'exec 3<&0; (read -r _ <&3; kill -KILL 0) & exec "$@"'
# Devnet takes any option from the environment, a network to fork included, so it gets none of ours.
_ENVIRONMENT: Final = {"RUST_LOG": "error,starknet_devnet=info,starknet_devnet_=error"}


@asynccontextmanager
async def open_devnet(port: int = 0) -> AsyncIterator[str]:
    """Yields the URL of a new, empty devnet. Port 0 is any free one."""
    options = ["--host", "127.0.0.1", "--port", str(port), "--accounts", "0"]
    options += ["--state-archive-capacity", "full"]  # which undoing blocks needs
    command = ["/bin/sh", "-c", _TETHER, "sh", str(toolchain.require(toolchain.DEVNET)), *options]
    with TemporaryDirectory() as scratch:
        log = Path(scratch, "log")
        with log.open("w") as output:
            process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                env=_ENVIRONMENT,
                start_new_session=True,  # its own group, for the tether to end and Ctrl-C to miss
            )
        with process:
            yield f"http://{await _address(process, log)}/rpc"


async def _address(process: "subprocess.Popen[bytes]", log: Path) -> str:
    with anyio.move_on_after(_START_SECONDS):
        while process.poll() is None:
            address, whole_line, _ = log.read_text().partition(_READY)[2].partition("\n")
            if whole_line:
                return address
            await anyio.sleep(0.02)
    raise BackendError(f"starknet-devnet did not start: {log.read_text()[-500:].strip()}")
