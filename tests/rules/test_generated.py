from random import Random

import pytest

from channelkit.compiler import compile_game
from channelkit.program import Program
from channelkit.testing.programs.generated import generated_game
from tests.rules.harness import agreed, rules_for


@pytest.mark.parametrize("batch", range(10))
def test_random_games_run_alike_everywhere(batch):
    legal = illegal = 0
    for seed in range(20 * batch, 20 * batch + 20):
        rules, random = compile_game(generated_game(seed)), Random(seed)
        assert Program.decode(rules.program.code).functions == rules.program.functions
        state = bytes(rules.state.max_size)
        for attempt in range(16):
            move = bytearray(rules.move.encode(rules.move.random(random)))
            if attempt % 4 == 3:
                move[random.randrange(len(move))] = random.choice([0, 1, 5, 128, 255])
            result = agreed(rules, state, bytes(move), interpreted=attempt < 4)
            legal, illegal = legal + (result is not None), illegal + (result is None)
    assert legal > 160
    assert illegal > 10


def counting_loops(random, depth=0):
    """Totals that rise, fall, reset and feed one another, whose ranges are found by leaping."""
    for _ in range(random.randint(1, 3)):
        x, y = random.sample("pqr", 2)
        step = random.choice(["1", "3", "a", "b", "i", "(a < b)", f"{y} % 3"])
        change = random.choice(
            [f"{x} += {step}", f"{x} -= {step}"] * 3
            + [f"{x} = {step}", f"{x} = {y} + 1", f"{x} = max({x} - 2, {y})", f"{x} = 5 - {x}"]
            + ["break", "continue"] * bool(depth)
        )
        test = random.choice(["a", "not a", "b != 1", f"{x} < 7", "i % 5 == b", "i != 3"])
        if depth < 2 and random.random() < 0.7 / (1 + depth):
            yield f"for i in range({random.choice([7, 9, 13, '8 + b'])}):"
            yield from (f" {line}" for line in counting_loops(random, depth + 1))
        else:
            yield f"if {test}: {change}" if random.random() < 0.6 else change


def test_running_totals_stay_within_the_ranges_worked_out_for_them():
    for seed in range(60):
        body = ["p, q, r, i = 0, a, -4, 0", *counting_loops(Random(seed)), "return p, q, r"]
        result = "tuple[Int64, Int64, Int64]"
        rules = rules_for("a: Int(-2, 1); b: Int(0, 2)", "\n".join(body), result)
        for at, move in enumerate(rules.move.values()):
            assert agreed(rules, bytes(25), rules.move.encode(move), interpreted=at == 0), seed
