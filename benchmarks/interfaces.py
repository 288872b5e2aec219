"""Each game on each backend: a move through the SDK, and a whole match through the command line."""

import json
import os
import subprocess
import sys
from tempfile import TemporaryDirectory
from time import perf_counter

GAMES = ["duel", "battleship", "calpoker", "spacepoker", "krunk"]
BACKENDS = ["local", "chia", "starknet", "sui"]


def channelkit(*words: str) -> tuple[dict, float]:
    with TemporaryDirectory() as home:
        start = perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", "channelkit", *words, "--json"],
            env={**os.environ, "CHANNELKIT_HOME": home},
            capture_output=True,
            check=True,
        )
        return json.loads(done.stdout), perf_counter() - start


if __name__ == "__main__":
    print("game        backend   SDK µs a move  floors  command line, seconds  moves")
    for game in GAMES:
        for backend in sys.argv[1:] or BACKENDS:
            figures = channelkit("bench", "move", "--game", game, "--backend", backend)[0]["move"]
            played, seconds = channelkit("play", game, "--backend", backend, "--seed", "1")
            print(
                f"{game:12}{backend:10}{figures['move_us']:13.0f}{figures['floors_per_move']:8.2f}"
                f"{seconds:23.1f}{played['moves']:7}",
                flush=True,
            )
