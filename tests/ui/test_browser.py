"""Every board, played in Chromium."""

import re

import anyio
import pytest
from playwright.async_api import expect

from channelkit import Replay
from channelkit.ui import run_web, run_web_replay
from tests.ui.browser import PHONE, button, duel_turn, says, visiting
from tests.ui.sittings import CENTRE, first_choice, sitting_against
from tests.waiting import until

pytestmark = [pytest.mark.anyio, pytest.mark.toolchain]


async def test_a_duel_by_mouse_survives_a_reload_and_offers_a_rematch(browser):
    async with (
        sitting_against("still", health=2, first="a") as sitting,
        visiting(browser, run_web, sitting) as page,
    ):
        await duel_turn(page, step=(0, -3), shot=(0, 0))
        await until(lambda: sitting.match.table.position.moves == 2)
        assert sitting.match.table.view.pending.step == (10, 14)
        await page.reload()
        await duel_turn(page)
        await says(page, "You won 100. Paid 200.")
        await expect(page.locator(".player.mine")).to_contain_text("balance 200")
        await button(page, "Rematch").click()
        await says(page, "Your move.")
        await button(page, "Leave").click()
        await button(page, "Resign, then leave").click()
        await until(page.returned.is_set)
        assert sitting.channel.settlement.payouts == (0, 200)


@pytest.mark.parametrize("size", [3, 30, 255])
async def test_a_duel_by_touch_fits_a_phone(browser, size):
    async with (
        sitting_against("still", size=size, first="b", seat=1) as sitting,
        visiting(browser, run_web, sitting, device=PHONE) as page,
    ):
        await says(page, "Your move.")
        table = sitting.match.table
        (x, y), target = table.view.position, table.view.opponent
        await duel_turn(page, step=(-1, 1), tap=True)
        await until(lambda: table.view.pending)
        assert (table.view.pending.step, table.view.pending.shot) == ((x - 1, y + 1), target)
        assert await page.evaluate("document.documentElement.scrollWidth") <= 390
        for always in ("#status", ".player.mine .balance", ".player.theirs .balance", ".story"):
            await expect(page.locator(always)).to_be_in_viewport()


async def test_a_click_is_drawn_before_its_handler_returns(browser):
    async with (
        sitting_against("still", first="a") as sitting,
        visiting(browser, run_web, sitting) as page,
    ):
        await page.locator("[data-phase=step]").wait_for()
        phases = await page.evaluate("""[1, 2].map(() => {
            document.querySelector(".arena").dispatchEvent(new PointerEvent("pointerdown"));
            return document.querySelector(".duel").dataset.phase;
        })""")
        assert phases == ["shoot", "wait"]


async def test_a_dispute_is_told_and_names_stay_text(browser):
    name = "<img src=/x>"
    async with (
        sitting_against("still", cheat="bad-health", name=name, first="a") as sitting,
        visiting(browser, run_web, sitting) as page,
    ):
        await expect(page.locator(".player.theirs strong")).to_have_text(name)
        await page.locator("[data-phase=step]").wait_for()
        for key in ("ArrowUp", "Enter", "s"):
            await page.keyboard.press(key)
        await until(lambda: sitting.match.table.position.moves)
        sitting.match.set_bot("still")
        await says(page, "You won 100. Paid 200 after a slash.")
        await expect(page.locator(".story")).to_contain_text(f"{name} broke the rules")
        await expect(page.locator(".story")).to_contain_text("The slash is decided.")


async def test_calpoker(browser):
    async with (
        sitting_against("sensible", "calpoker") as sitting,
        visiting(browser, run_web, sitting) as page,
    ):
        for place in (0, 2, 4, 7):
            await page.locator("button.card").nth(place).click()
        await page.keyboard.press("Enter")
        await says(page, "Paid")
        view = sitting.match.table.view
        assert view.given == tuple(view.mine[place] for place in (0, 2, 4, 7))
        await expect(page.locator(".card:not(.spare)")).to_have_count(10)


def check_or_call(view, choices):
    return next(choice for choice in choices if choice.verb in ("check", "call"))


async def test_spacepoker(browser):
    async with (
        sitting_against(check_or_call, "spacepoker") as sitting,
        visiting(browser, run_web, sitting) as page,
    ):
        await page.get_by_label("Units to bet").fill("9")
        await button(page, re.compile("(bet|raise) 90")).click()
        await says(page, "Paid")
        assert sitting.match.table.state.matched == 100
        await expect(page.locator(".card:not(.back, .empty)")).to_have_count(9)


async def test_krunk(browser):
    async with (
        sitting_against(lambda view, choices: "abbey", "krunk") as sitting,
        visiting(browser, run_web, sitting) as page,
    ):
        await button(page, re.compile("Game 1")).click()
        for key in (*"zzzzz", "Enter"):
            await button(page, key).click()
        await expect(page.locator("#toast")).to_have_text("that word is not in the list")
        for key in ("Backspace",) * 5 + (*"crane", "Enter"):
            await page.keyboard.press(key)
        await says(page, "Your move in game 2")
        await button(page, re.compile("Game 2")).click()
        await page.keyboard.type("bobby\n")
        clue = page.locator(".guesses:visible .word").first.locator(".letter")
        marks = ("yellow", "grey", "green", "grey", "green")
        await expect(clue).to_have_class([re.compile(mark) for mark in marks])
        await page.keyboard.type("abbey\n")
        await says(page, "You won 100. Paid 200.")


async def test_battleship(browser):
    async with (
        sitting_against("hunter", "battleship") as sitting,
        visiting(browser, run_web, sitting) as page,
    ):
        for tile in ("J1", "A3", "B3", "A5", "A7"):  # J1 is pushed back, and B3 is taken
            await page.locator(f"[data-tile={tile}]").click()
        await button(page, "Rotate").click()
        await page.locator("[data-tile=J10]").click()
        await button(page, "Set sail").click()
        for tile in ("B2", "C7"):
            await page.locator(f".theirs [data-tile={tile}]").click()
        await expect(page.locator(".theirs :is(.hit, .miss)")).to_have_count(2)
        table = sitting.match.table
        placed = "F1 right, A3 right, A5 right, A7 right, J9 down"
        assert table.seat.describe(table.view.fleet) == placed
        await button(page, "Resign").click()
        await button(page.locator("dialog"), "Resign").click()
        await says(page, "You lost 100.")
        await expect(page.locator(".theirs .ship")).to_have_count(5)


async def test_any_game_has_the_generic_board(browser):
    async with (
        sitting_against(first_choice, CENTRE) as sitting,
        visiting(browser, run_web, sitting) as page,
    ):
        await button(page, "8").click()
        await expect(page.locator(".square")).to_have_text("o·······x")
        await page.get_by_label("Move").fill(" 4 ")
        await page.keyboard.press("Enter")
        await says(page, "You won 100.")


async def test_a_game_in_one_file_brings_its_board(browser, tmp_path):
    (tmp_path / "own.py").write_text(CENTRE.read_text())
    (tmp_path / "own.js").write_text("""
        import { h, render } from "/static/dom.js";
        export default (root, { choose }) => (table) =>
          render(root, table.canChoose && h("button", { onclick: () => choose("4") }, "Centre"));
    """)
    async with (
        sitting_against(first_choice, tmp_path / "own.py") as sitting,
        visiting(browser, run_web, sitting) as page,
    ):
        await button(page, "Centre").click()
        await says(page, "You won 100.")


async def recorded(game, bot, **terms):
    async with sitting_against(bot, game, me=bot, **terms) as sitting:
        with anyio.fail_after(30):
            await sitting.channel.settled()
        return Replay(sitting.channel.transcript())


async def test_a_recorded_duel_is_stepped_through(browser):
    replay = await recorded("duel", "still", health=5, first="a")
    async with visiting(browser, run_web_replay, replay) as page:
        health = page.locator(".health b")
        await says(page, "Move 0 of 11")
        await page.keyboard.press("End")
        await expect(health).to_have_text(["1", "0"])
        await button(page, "Previous move").click()
        await says(page, "Move 10 of 11")
        await page.reload()
        await expect(health).to_have_text(["1", "1"])
        await button(page, "Leave").click()
        await until(page.returned.is_set)


@pytest.mark.parametrize("game", ["calpoker", "krunk", "spacepoker"])
async def test_every_position_of_a_recording_is_drawn_without_a_view(browser, game):
    replay = await recorded(game, "sensible")
    async with visiting(browser, run_web_replay, replay) as page:
        await page.locator(f".{game}").wait_for()
        for moves in range(len(next(iter(replay.games.values())).moves)):
            await says(page, f"Move {moves} of")
            await page.keyboard.press("ArrowRight")
        await says(page, "The pot splits")
