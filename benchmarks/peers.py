"""channelkit beside go-perun and boardgame.io, taking turns in one run. Needs Go and Node."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median

from platformdirs import user_cache_path

ROUNDS = 5


def output(*command: str | Path, cwd: Path | None = None) -> str:
    environment = {**os.environ, "NODE_ENV": "production"}
    done = subprocess.run(command, cwd=cwd, env=environment, check=True, stdout=subprocess.PIPE)
    return done.stdout.decode()


def built(peer: str, *commands: str) -> Path:
    """Built in the cache, so that no dependency or lock file lands in the checkout."""
    folder = user_cache_path("channelkit") / "peers" / peer
    shutil.copytree(Path(__file__).parent / peer, folder, dirs_exist_ok=True)
    for command in commands:
        output(*command.split(), cwd=folder)
    return folder


def compare(benchmark: str, peer: str, *command: str | Path) -> None:
    ours, theirs = [], []
    for _ in range(ROUNDS):
        figures = json.loads(
            output(sys.executable, "-m", "channelkit", "bench", benchmark, "--json")
        )
        ours.append(figures[benchmark]["moves_per_second"])
        theirs.append(int(output(*command).splitlines()[-1]))
    ratio = median(mine / other for mine, other in zip(ours, theirs, strict=True))
    print(f"{benchmark}: channelkit {median(ours)}/s, {peer} {median(theirs)}/s, ratio {ratio:.2f}")


if __name__ == "__main__":
    perun = built("perun", "go mod tidy", "go build -o driver .")
    boardgameio = built("boardgameio", "npm install --silent --no-audit --no-fund")
    compare("move", "go-perun", perun / "driver")
    compare("socket", "boardgame.io", "node", boardgameio / "main.cjs")
