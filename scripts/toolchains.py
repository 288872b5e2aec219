"""Provides everything that the `toolchain` tests need. Each step is quick once it is cached."""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent

STEPS = [
    [sys.executable, HERE / "cairo_toolchain.py"],
    [sys.executable, HERE / "build_sui.py", "--install"],
    ["sh", HERE / "snarkjs.sh"],
    ["sh", HERE / "chromium.sh"],
    ["sh", HERE / "hub_servers.sh"],
]

if __name__ == "__main__":
    for step in STEPS:
        if subprocess.run(step).returncode:
            sys.exit(f"{step[1]} could not provide its toolchain")
