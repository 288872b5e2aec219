from random import Random

import pytest

from channelkit.compiler import compile_game
from channelkit.program import Program
from channelkit.testing.programs.generated import generated_game
from tests.rules.harness import agreed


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
