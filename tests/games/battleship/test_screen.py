from contextlib import asynccontextmanager

import pytest
from rich.console import Console

from channelkit import IllegalMove
from channelkit_games.battleship import Ship, Tile
from channelkit_games.battleship.rules import Stage
from channelkit_games.battleship.screen import BattleshipScreen
from tests.ui.sittings import sitting_against
from tests.waiting import until

pytestmark = pytest.mark.anyio


@asynccontextmanager
async def screen_against(name):
    async with sitting_against("hunter", "battleship") as sitting:
        await until(lambda: sitting.match and sitting.match.table.my_turn)
        yield BattleshipScreen(sitting.match.table, name)


def picture(screen):
    console = Console(width=80, color_system=None)
    with console.capture() as capture:
        console.print(screen.draw(80, 17))
    assert len(capture.get().splitlines()) <= 17
    return capture.get()


async def test_placing_by_key_and_mouse_then_firing():
    async with screen_against("[red]Bo") as screen:
        assert "Place your carrier" in picture(screen)
        screen.click((9, 0))
        with pytest.raises(IllegalMove, match="the battleship overlaps the carrier at G1"):
            screen.press("enter")
        for key in ("down", "t", "enter", "left", " ", "left", "enter", "left", "enter"):
            screen.press(key)
        assert "Ready" in picture(screen)
        screen.click("backspace")
        screen.click((0, 9))
        screen.click("enter")
        await until(lambda: screen.can_choose)
        fleet = (Ship(5, 0, 0), Ship(9, 1, 1), Ship(8, 1, 1), Ship(7, 1, 1), Ship(0, 8, 1))
        assert screen.table.view.fleet == fleet

        screen.click((2, 3))
        await until(lambda: screen.can_choose)
        theirs = screen.table.view.theirs
        assert theirs.hits + theirs.misses == (Tile(2, 3),)
        assert all(text in picture(screen) for text in ("[red]Bo", "They ", "Fire at C4"))
        with pytest.raises(IllegalMove, match="already shot C4"):
            screen.press("enter")


async def test_resigning_makes_the_winner_open():
    async with screen_against("Bo") as screen:
        for key in ("s", "enter"):
            screen.press(key)
        await until(lambda: screen.can_choose)
        screen.press("enter")
        await until(lambda: screen.can_choose)
        screen.table.resign()
        assert screen.table.state.stage == Stage.OPENING
        await until(lambda: screen.table.over)
        assert screen.table.position.shares == (0, 200)
