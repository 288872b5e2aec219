"""Runs schedules across the games: python -m tests.simulation.schedules --count 100000"""

import argparse
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial

from channelkit.plugins import load_game
from channelkit.testing import Simulator
from channelkit_backends.local import Ledger, LocalBackend
from tests.simulation.guess import Guess

GAMES = {
    "guess": (Guess, {}),
    "guess twice": (Guess, {"games": 2}),
    "duel": ("duel", {"size": 3, "health": 2, "rounds": 4}),
    "calpoker": ("calpoker", {}),
    "spacepoker": ("spacepoker", {}),
    "krunk": ("krunk", {}),
    "battleship": ("battleship", {}),
}
# The cheap games come round most often. A seed alone names a schedule, its game included.
ROTA = [*["guess", "guess twice", "guess twice", "duel"] * 5, "calpoker", "spacepoker", "krunk"]
CHUNK = 100


@cache
def simulator(name):
    game, terms = GAMES[name]
    game = load_game(game) if isinstance(game, str) else game
    return Simulator(game, LocalBackend, Ledger, terms=terms)


def run(seed, log=None, game=None):
    return simulator(game or ROTA[seed % len(ROTA)]).run(seed, log)


def survey(seeds, game=None):
    """In how many schedules each thing happened, and what went wrong."""
    seen, failures = Counter(), []
    for seed in seeds:
        try:
            report = run(seed, game=game)
        except Exception as error:
            failures.append(f"schedule {seed}: {error!r}")
        else:
            seen.update([f"{report.cast}, ended {report.ended}", *report.happened])
    return seen, failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1_000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--jobs", type=int, help="by default, one for each core")
    parser.add_argument("--show", type=int, metavar="SEED", help="narrate one schedule")
    parser.add_argument("--game", choices=GAMES, help="this one alone, in place of the rota")
    options = parser.parse_args()
    if options.show is not None:
        print(run(options.show, print, options.game))
        return
    seeds = range(options.first, options.first + options.count)
    chunks = [seeds[at : at + CHUNK] for at in range(0, len(seeds), CHUNK)]
    seen, failed, began = Counter(), 0, time.monotonic()
    with ProcessPoolExecutor(options.jobs) as pool:
        surveys = pool.map(partial(survey, game=options.game), chunks)
        for chunk, (happened, failures) in zip(chunks, surveys, strict=True):
            seen += happened
            failed += len(failures)
            print(*failures, f"up to {chunk[-1]}: {failed} failed", sep="\n", flush=True)
    for what, count in sorted(seen.items()):
        print(f"{count:>9,}  {what}")
    print(f"{len(seeds):,} schedules in {time.monotonic() - began:.0f} s, {failed} failed")
    raise SystemExit(bool(failed))


if __name__ == "__main__":
    main()
