"""How long games take to compile, and what one duel move costs in each executor."""

import time
import timeit
from functools import partial

from channelkit import load_game
from channelkit.compiler import compile_game
from channelkit.kit.playout import Setup, deals_of, random_playout
from channelkit.program import interpret
from channelkit.testing.programs.generated import generated_game


def compile_times() -> None:
    games = {
        name: load_game(name) for name in ("duel", "calpoker", "spacepoker", "krunk", "battleship")
    }
    games |= {f"generated, {size} statements": generated_game(1, size) for size in (15, 150)}
    for name, game in games.items():
        start = time.process_time()
        program = compile_game(game).program
        _ = program.run
        spent = time.process_time() - start
        print(
            f"{name:28}{len(program.listing.instructions):>7,} instructions{spent * 1e3:>8,.0f} ms"
        )


def move_times() -> None:
    rules = compile_game(load_game("duel"))
    [deal] = deals_of(rules, rules.parse_terms({}), 100)
    *_, playout = random_playout(Setup(rules, deal, seed=0), most_moves=20)
    inputs = playout.history[-1].inputs
    calls = {
        "program.run": partial(rules.program.run, *inputs),
        "the plain source": partial(rules.run_source, *inputs),
        "the reference interpreter": partial(interpret, rules.program, *inputs),
        "state.decode": partial(rules.state.decode, inputs.state),
        "move.encode": partial(rules.move.encode, rules.move.decode(inputs.move)),
    }
    for name, call in calls.items():
        best = min(timeit.repeat(call, number=1000, repeat=7, timer=time.process_time))
        print(f"duel, {name:28}{best * 1e3:>8.2f} µs")


if __name__ == "__main__":
    compile_times()
    move_times()
