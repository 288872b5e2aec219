"""The card and word games' terminal screens, on real tables."""

import anyio
import pytest
from rich.text import Text

from channelkit import IllegalMove
from channelkit_games.calpoker.screen import CalpokerScreen
from channelkit_games.krunk.screen import KrunkScreen
from channelkit_games.spacepoker.screen import SpacePokerScreen
from tests.hidden.matches import seeded_pair, start

pytestmark = [pytest.mark.anyio, pytest.mark.timeout(60)]

NAME = "[red]eve"


def picture(screen):
    text: Text = screen.draw(80, 17)
    lines = text.split()
    assert len(lines) <= 17
    assert max(line.cell_len for line in lines) <= 80
    return text.plain


async def press(screen, *keys):
    for key in keys:
        screen.press(key)
        await anyio.wait_all_tasks_blocked()
        picture(screen)


async def test_calpoker_passes_the_picked_cards():
    async with seeded_pair() as (a, b):
        match, _ = await start(a, b, "calpoker", (None, "random"))
        screen = CalpokerScreen(match.table, NAME)
        await match.table.turn()
        await press(screen, "1", "2", "9", "x", "3")
        assert "Pass 3 of 4" in picture(screen)
        assert NAME in picture(screen)
        with pytest.raises(IllegalMove, match="four cards"):
            screen.press("enter")
        await press(screen, "2", "left", "left", " ", "5", "6", "enter")
        view = match.table.view
        assert view.given == tuple(view.mine[place] for place in (0, 2, 4, 7))
        assert picture(screen).count("new") == 8


async def test_space_poker_bets_the_selected_amount_and_hides_the_other_hole():
    def caller(view, choices):
        return choices[0 if view.bet is None else 1]

    async with seeded_pair() as (a, b):
        match, _ = await start(a, b, "spacepoker", (None, caller))
        screen = SpacePokerScreen(match.table, NAME)
        await match.table.turn()
        assert picture(screen).count("░░░░░") == 3 * 7
        await press(screen, "left", "up", "left", "left", "b")
        assert "Flop · 50 in from each" in picture(screen)
        while await match.table.turn():
            await press(screen, "c")
        assert "Showdown" in picture(screen)
        assert "░" not in picture(screen)


async def test_krunk_takes_a_word_in_any_case_and_shows_the_clues():
    async with seeded_pair() as (a, b):
        match, _ = await start(a, b, "krunk", (None, lambda view, choices: "abbey"))
        picking, guessing = (KrunkScreen(table, NAME) for table in match.tables)
        await guessing.table.turn()
        await press(guessing, *"BoBbx1z")
        with pytest.raises(IllegalMove, match="not in the list"):
            guessing.press("enter")
        await press(guessing, "backspace", "y", "enter")
        assert "(B)  O  [B]  B  [Y]" in picture(guessing)
        assert " ?   ?   ?   ?   ? " in picture(guessing)
        await press(picking, *"crane", "enter")
        assert " C   R   A   N   E " in picture(picking)
        await press(guessing, *"abbey", "enter")
        assert "[A] [B] [B] [E] [Y]" in picture(guessing)
        assert (await match.result()).payouts == (200, 0)
