from collections import defaultdict
from pathlib import Path
from random import Random

import anyio
import pytest
from pettingzoo.test import api_test, seed_test

from channelkit import load_game, open_pair
from channelkit.kit.zoo import GameEnv

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
GAMES = {path.stem: path for path in EXAMPLES.glob("*.py")}
GAMES |= {name: name for name in ("duel", "calpoker", "spacepoker", "krunk")}


@pytest.mark.filterwarnings("ignore::UserWarning")  # api_test's advice on dict observations
@pytest.mark.parametrize("name", sorted(GAMES))
def test_pettingzoos_own_tests(name):
    terms = {"size": 5, "health": 2} if name == "duel" else None
    api_test(GameEnv(GAMES[name], terms), num_cycles=30)
    seed_test(lambda: GameEnv(GAMES[name], terms), num_cycles=10)


def test_an_observation_does_not_show_the_opponents_secret():
    env, seen = GameEnv(GAMES["duel"], {"first": "a", "size": 3}), set()
    for action in range(5):
        env.reset(seed=action)
        env.step(action)
        seen.add(env.observe("player_1")["observation"].tobytes())
    assert len(seen) == 1


def test_an_illegal_action_is_a_timeout():
    env = GameEnv(GAMES["tictactoe"])
    env.reset()
    env.step(4)
    assert list(env.observe("player_1")["action_mask"]) == [1, 1, 1, 1, 0, 1, 1, 1, 1]
    env.step(4)
    assert env.rewards == {"player_0": 1, "player_1": -1}


def test_a_trained_policy_wins_in_a_real_channel():
    game = load_game(GAMES["draw_offer"])
    env, random, worth = GameEnv(game), Random(0), defaultdict(float)

    def legal(observation):
        key = observation["observation"].tobytes()
        return [(key, action) for action in observation["action_mask"].nonzero()[0]]

    def policy(observation):
        return max(legal(observation), key=worth.__getitem__)[1]

    for _ in range(400):  # Q-learning by self-play
        env.reset()
        while not env.terminations[mover := env.agent_selection]:
            taken = random.choice(legal(env.observe(mover)))
            env.step(taken[1])
            replies = legal(env.observe(env.agent_selection))
            worth[taken] = -max(map(worth.__getitem__, replies)) if replies else env.rewards[mover]

    async def play():
        async with open_pair(100, durable=False) as (a, b):
            for _ in range(10):
                match = await a.propose(game, stake=10, bot=env.bot(policy))
                await (await b.next_proposal()).accept(lambda view, choices: random.choice(choices))
                assert (await match.result()).payouts == (20, 0)

    anyio.run(play)
