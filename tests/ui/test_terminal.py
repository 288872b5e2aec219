from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from channelkit import Ending, load_game
from channelkit.ui import Screen
from channelkit.ui.presenter import presenting
from channelkit.ui.screen import TARGET, screen_of
from channelkit.ui.terminal.app import MatchApp
from channelkit_games.duel.screen import DuelScreen
from tests.ui.sittings import CENTRE, first_choice, sitting_against
from tests.waiting import until

pytestmark = pytest.mark.anyio


class Terminal:
    def __init__(self, pilot):
        self.pilot, self.app, self.sitting = pilot, pilot.app, pilot.app.presenter.sitting

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def shows(self, text):
        try:
            await until(lambda: text in self.text, 15)
        except TimeoutError:
            pytest.fail(f"{text!r} is not in\n{self.text}")

    async def click(self, target):
        width, height = self.app.size
        cells = ((x, y) for y in range(height) for x in range(width))
        at = next(
            at for at in cells if self.app.screen.get_style_at(*at).meta.get(TARGET) == target
        )
        await self.pilot.click(offset=at)


@asynccontextmanager
async def terminal(*arguments, **options):
    async with (
        sitting_against(*arguments, **options) as sitting,
        presenting(sitting) as presenter,
        MatchApp(presenter).run_test(size=(80, 24)) as pilot,
    ):
        yield Terminal(pilot)


async def test_a_duel_by_keyboard_is_paid_and_offers_a_rematch():
    async with terminal("still", health=2, first="a") as screen:
        await screen.shows("1/2")
        await screen.pilot.press("up", "enter", "enter")
        await screen.shows("will hit")
        await screen.pilot.press("s", "s")
        await screen.shows("You won 100. Paid 200.")
        first = screen.sitting.channel
        await screen.pilot.press("r")
        await screen.shows("Your move.")
        assert screen.sitting.channel.id != first.id


@pytest.mark.parametrize("size", [3, 30, 255])
async def test_clicks_snap_to_legal_tiles_on_any_grid(size):
    async with terminal("still", size=size, first="a") as screen:
        await screen.shows("1/2  Step")
        table = screen.sitting.match.table
        (x, y), (far_x, far_y) = table.view.position, table.view.opponent
        await screen.click((far_x, far_y))
        await screen.shows("2/2  Shoot")
        await screen.click((0, 0))
        assert table.view.pending.step == (x + 1, y)
        assert table.view.pending.shot == (far_x, far_y)


async def test_leaving_asks_first_and_can_resign():
    async with terminal("still", first="a") as screen:
        await screen.shows("Your move.")
        await screen.pilot.press("ctrl+c")
        await screen.shows("Your money is still in the channel")
        await screen.pilot.press("right", "enter")
        await until(screen.app.presenter.left.is_set)
        assert screen.sitting.channel.settlement.payouts == (0, 200)


async def test_a_dispute_is_told_in_plain_words():
    async with terminal("still", me="still", cheat="bad-health", first="a") as screen:
        await screen.shows("You won 100. Paid 200 after a slash.")
        assert screen.sitting.channel.settlement.ended is Ending.SLASH
        assert any("broke the rules" in line.text for line in screen.app.presenter.news)


async def test_any_game_is_playable_by_typing_and_clicking():
    async with terminal(first_choice, CENTRE, name="[red]\x1b[2J") as screen:
        await screen.shows("Choice 1 of 9")
        assert "[red] [2J holds" in screen.text
        await screen.pilot.press("9", "enter")
        await screen.shows("'9' is not one of the choices")
        await screen.pilot.press("backspace", "8", "enter")
        await screen.shows("Choice 1 of 7")
        await screen.click(3)
        await screen.shows("You won 100.")


async def test_a_failing_screen_gives_way_to_the_generic_one(monkeypatch):
    monkeypatch.setattr(DuelScreen, "draw", lambda *_: 1 / 0)
    async with terminal("still", size=255, first="a") as screen:
        await screen.shows("Choice 1 of 585,225")
        await screen.shows("ZeroDivisionError")


@pytest.mark.parametrize("game", ["battleship", "calpoker", "krunk", "spacepoker"])
async def test_every_bundled_game_draws_and_resigns(game):
    async with terminal("random", game) as screen:
        await screen.shows(game.upper())
        await until(lambda: screen.app.table)
        await screen.pilot.press("tab", "ctrl+r")
        await screen.pilot.press("right", "enter")
        await screen.shows("Paid")
        assert not any("failed" in line.text for line in screen.app.presenter.news)


def test_a_game_in_one_file_brings_its_screen(tmp_path: Path):
    path = tmp_path / "centre.py"
    own = "from channelkit.ui import Screen\nclass Own(Screen):\n    game: Centre\n"
    path.write_text(CENTRE.read_text() + own)
    assert screen_of(load_game(path)).__bases__ == (Screen,)
    assert screen_of(load_game(CENTRE)) is None
