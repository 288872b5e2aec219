"""Whole matches, with the payouts read back from each chain."""

import anyio
import pytest

from channelkit import Options, open_pair
from channelkit_games.battleship import Battleship, BattleshipSeat, Ship

pytestmark = pytest.mark.anyio

BACKENDS = ["local", "chia", "sui", pytest.param("starknet", marks=pytest.mark.toolchain)]
FLEET = [Ship(0, 0, 0), Ship(5, 0, 0), Ship(0, 1, 0), Ship(3, 1, 0), Ship(6, 1, 0)]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CHANNELKIT_HOME", str(tmp_path))


def brisk(view, choices):
    """Two of these finish in 39 moves, and A wins."""
    return FLEET if view.fleet is None else choices[0]


async def settle(backend, options, game=Battleship):
    async with open_pair(100, backend=backend, durable=False, options=options) as (a, b):
        with anyio.fail_after(300):
            match = await a.propose(game, stake=100, bot=brisk)
            await (await b.next_proposal()).accept(brisk)
            await match.result()
            async with anyio.create_task_group() as closing:
                closing.start_soon(b.close)
                await a.close()
        return match, a.settlement


@pytest.mark.parametrize("on_chain", [False, True])
@pytest.mark.parametrize("backend", BACKENDS)
async def test_the_winner_opens_and_is_paid(backend, on_chain):
    match, settlement = await settle(backend, Options(on_chain=on_chain))
    assert (match.outcome.moves, settlement.payouts) == (39, (200, 0))
    assert settlement.ended.value == ("onchain" if on_chain else "cooperative")


@pytest.mark.parametrize("cheat", BattleshipSeat.cheats)
@pytest.mark.parametrize("backend", BACKENDS)
async def test_each_cheat_loses_the_pot(backend, cheat):
    game = BattleshipSeat.cheats[cheat].game_to_play(Battleship)
    _, settlement = await settle(backend, (Options(), Options(cheat=cheat)), game)
    assert (settlement.payouts, settlement.ended.value) == ((200, 0), "slash")
