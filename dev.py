"""Sets up a virtual environment in .venv, then plays the duel or runs the tests.

python3 dev.py play [FLAGS]   a quick duel against a bot
python3 dev.py test [FLAGS]   the tests that need nothing but pip
python3 dev.py test --all     also those that need Rust, Node, Chromium and database servers
"""

import os
import subprocess
import sys
import venv
from hashlib import sha256
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")


def set_up(extras: str) -> None:
    """Installs again only when the project's declared dependencies have changed."""
    if not (3, 11) <= sys.version_info < (3, 14):
        sys.exit("channelkit needs Python 3.11, 3.12 or 3.13")
    declared = sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = VENV / f"installed-{extras or 'base'}"
    if stamp.exists() and stamp.read_text() == declared:
        return
    print(f"Installing into {VENV}; this happens once.", file=sys.stderr)
    if not BIN.exists():
        venv.create(VENV, with_pip=True)
    run(BIN / "python", "-m", "pip", "install", "--quiet", "-e", f".[{extras}]" if extras else ".")
    stamp.write_text(declared)


def run(*command: str | Path, cwd: Path | None = ROOT) -> None:
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    if status := subprocess.run(command, cwd=cwd, env={**os.environ, "PATH": path}).returncode:
        sys.exit(status)


def main() -> None:
    command, *flags = sys.argv[1:] or [""]
    if command == "play":
        set_up("")
        run(BIN / "channelkit", "play", "duel", "--preset", "quick", *flags, cwd=None)
    elif command == "test" and "--all" in flags:
        flags.remove("--all")
        set_up("dev,chia-node")
        run(BIN / "python", "scripts/toolchains.py")
        run(BIN / "pytest", "-n", "auto", *flags)
    elif command == "test":
        set_up("dev")
        run(BIN / "pytest", "-n", "auto", "-m", "not toolchain", *flags)
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main()
