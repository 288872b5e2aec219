import pytest
from playwright.async_api import expect

from channelkit_games.psi2d import Psi2d
from channelkit_games.psi2d.room import Clock
from tests.games.psi2d.pages import RESPONSE, corridor, landed, playing, until
from tests.rooms.meadow import hosting
from tests.ui.browser import PHONE, button, open_chromium

pytestmark = [pytest.mark.anyio, pytest.mark.toolchain]

TOLD = "game.room.tables.fighters.get({})"
ANN, BOB = TOLD.format(0), TOLD.format(1)


async def touch(screen, kind, *points):
    touches = [{"x": x, "y": y} for x, y in points]
    await screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})


async def test_a_desktop_on_a_slow_link_and_a_phone_play_a_match(tmp_path):
    async with (
        hosting(tmp_path, Psi2d, options=corridor(tmp_path)) as hub,
        open_chromium() as browser,
        playing(browser, hub, "<i>Ann</i>", query="?private", delay=150) as ann,
    ):
        response = await ann.evaluate(RESPONSE, "KeyA")
        assert response["frames"] == 1 and response["milliseconds"] >= 150
        query = f"?code={await ann.locator('.code').inner_text()}"
        async with playing(browser, hub, "Bob", query=query, device=PHONE, character="frog") as bob:
            screen = await bob.context.new_cdp_session(bob)
            await touch(screen, "touchStart", (150, 640))
            await touch(screen, "touchMove", (230, 580))
            await until(ann, f"{BOB}.x > 300 && !{BOB}.standing")
            await touch(screen, "touchEnd")
            await bob.touchscreen.tap(200, 150)
            await until(ann, f"{BOB}.shots > 0 && {BOB}.standing && {BOB}.character === 'frog'")

            await ann.keyboard.down("w")
            await until(bob, f"!{ANN}.standing")
            await ann.keyboard.up("w")
            await ann.keyboard.press("Enter")
            await ann.keyboard.type("<b>ready?</b>\n")
            await expect(bob.get_by_role("log")).to_have_text("<i>Ann</i> <b>ready?</b>")

            await ann.evaluate("lastSocket.close(), window.slowSnapshot = true")
            await until(ann, "game.room.status === 'connected' && lastSocket.readyState === 1")
            await until(ann, f"{ANN}.standing && {BOB}.standing")
            await ann.mouse.move(790, await ann.evaluate("game.stage.gunOnScreen.y"))
            await ann.mouse.down()
            await expect(ann.locator(".board .mine")).to_have_text("<i>Ann</i>10")
            await ann.mouse.up()

            await bob.reload()
            await landed(bob)
            await until(bob, f"game.pilot.seat === 1 && {BOB}.health === 10")
            [venue] = hub.rooms.registry.venues.values()
            venue.host.room.clock[0] = Clock(True, 0)
            await expect(bob.get_by_role("heading")).to_have_text("<i>Ann</i> wins")
            await expect(bob.locator(".board .mine")).to_have_text("Bob01")

            await bob.goto(f"{hub.url}/rooms/psi2d/?code=NOSUCH")
            await expect(bob.get_by_role("alert")).to_contain_text("no open room has this code")
            await bob.get_by_role("link").click()
            await expect(button(bob, "Watch")).to_be_visible()
