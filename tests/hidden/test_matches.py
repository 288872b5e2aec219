"""The bundled games that keep secrets, played in real channels."""

import anyio
import pytest

from channelkit import Ending, Player, kit, load_game
from channelkit.compiler import compile_game
from channelkit.runtime.driver import ChannelDriver
from channelkit.seat import seat_of
from tests.hidden.matches import seeded_pair, start

pytestmark = [pytest.mark.anyio, pytest.mark.timeout(60)]

GAMES = {
    "duel": ("predictor", {"health": 2, "size": 5}),
    "calpoker": ("sensible", {}),
    "spacepoker": ("sensible", {}),
    "krunk": ("sensible", {}),
}
CHEATS = [
    (game, cheat)
    for game in GAMES
    for cheat in sorted({"ghost", "bad-move", *seat_of(load_game(game)).cheats})
]


async def play(a, b, game):
    bot, terms = GAMES[game]
    return await start(a, b, game, (bot, bot), **terms)


@pytest.mark.parametrize("game", GAMES)
async def test_on_chain_a_match_ends_as_it_does_off_chain(game):
    ends = []
    for on_chain in False, True:
        async with seeded_pair(on_chain=on_chain) as (a, b):
            ours, theirs = await play(a, b, game)
            result = await ours.result()
            assert result == await theirs.result()
            settlement = await a.close()
            assert settlement.ended == (Ending.ONCHAIN if on_chain else Ending.COOPERATIVE)
            assert settlement.payouts == result.payouts
            ends.append((result.payouts, result.moves))
    assert ends[0] == ends[1]


@pytest.mark.parametrize("honest", Player)
@pytest.mark.parametrize(("game", "cheat"), CHEATS)
async def test_a_cheater_loses(game, cheat, honest):
    async with seeded_pair(cheats=[None if me == honest else cheat for me in Player]) as pair:
        await start(*pair, game, **GAMES[game][1])
        settlement = await pair[honest].settled()
    if cheat == "ghost":
        owed = 110 if game == "spacepoker" else 200  # timing out there is folding
        assert (settlement.ended, settlement.payouts[honest]) == (Ending.TIMEOUT, owed)
    else:
        assert (settlement.ended, settlement.payouts[honest]) == (Ending.SLASH, 200)


@pytest.mark.parametrize("on_chain", [False, True])
async def test_many_hands_of_different_games_share_a_channel(on_chain):
    async with seeded_pair(2_000) as (a, b):
        gain = 0
        for last in False, True:
            games = ["calpoker", "spacepoker", "krunk", "calpoker", "spacepoker"]
            matches = [await start(a, b, game, (None, None)) for game in games]
            assert sum(a.balances) == 4_000 - 200 * len(games)
            if last and on_chain:
                a.dispute()
            for ours, theirs in matches:
                ours.set_bot("sensible")
                theirs.set_bot("random")
            for ours, theirs in matches:
                result = await ours.result()
                assert result == await theirs.result()
                gain += result.payouts[0] - 100
            assert on_chain or a.balances == b.balances == (2_000 + gain, 2_000 - gain)
        assert (await a.close()).payouts == (2_000 + gain, 2_000 - gain)


async def test_advice_shows_both_players_the_cards_while_one_thinks():
    async with seeded_pair() as (a, b):
        ours, theirs = await start(a, b, "calpoker", (None, None))
        await ours.table.turn()
        await anyio.wait_all_tasks_blocked()
        assert theirs.table.state.hands is None
        assert theirs.table.view.theirs == ours.table.view.mine != ()


async def test_a_secret_is_in_no_frame_and_no_log_before_its_reveal(monkeypatch, caplog):
    frames, receive = [], ChannelDriver.receive

    def tapped(driver, frame):
        frames.append(bytes(frame))
        return receive(driver, frame)

    monkeypatch.setattr(ChannelDriver, "receive", tapped)
    caplog.set_level("DEBUG")
    async with seeded_pair() as (a, b):
        ours, theirs = await start(a, b, "krunk", (None, None))
        picker, guesser = ours.tables[0], theirs.tables[0]
        await picker.turn()
        picker.choose("fuzzy")
        [secret] = picker.seat.secrets.values()
        for guess in "crane", "moist", "abbey", "zebra", "fluid":
            await guesser.turn()
            seen = b"".join(frames) + caplog.text.encode()
            assert b"fuzzy" not in seen
            assert secret[:16] not in seen
            guesser.choose(guess)
        assert not await guesser.turn()
        assert secret in b"".join(frames)


@pytest.mark.parametrize("game", GAMES)
def test_check_finds_no_fault(game):
    report = kit.check(load_game(game), terms=GAMES[game][1], matches=15)
    assert report.passed, report


@pytest.mark.parametrize("game", GAMES)
def test_the_dearest_move_fits_starknet(game):
    program = compile_game(load_game(game)).program
    assert program.worst_case() < 3_500
    assert program.worst_case(program.sha256_blocks) < 20
