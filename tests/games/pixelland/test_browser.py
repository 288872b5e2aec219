import re
import sys

import anyio
import pytest
from playwright.async_api import expect

from channelkit.rooms import Room
from channelkit.tasks import background_tasks
from channelkit.ui import open_site
from channelkit_games.pixelland.player import open_player
from channelkit_games.pixelland.room import Pixelland
from channelkit_games.pixelland.rules import DUEL_POINTS, Item, Status
from channelkit_games.pixelland.scene import show_world
from tests.games.pixelland.online import nearest_loot, open_world
from tests.ui.browser import DESKTOP, PHONE, button, duel_turn, open_chromium, visiting
from tests.waiting import room_shows, until

pytestmark = [pytest.mark.toolchain, pytest.mark.anyio]

_POINT = """async ([x, y]) => {
    const canvas = document.querySelector(".land");
    canvas.scrollIntoView({ block: "nearest" });
    let seen;
    while (seen !== (seen = canvas.dataset.camera)) await new Promise((go) => setTimeout(go, 150));
    const [atX, atY] = seen.split(",");
    const box = canvas.getBoundingClientRect();
    const scale = box.width < 700 ? 32 : 48;
    return [box.x + box.width / 2 + (x - atX) * scale, box.y + box.height / 2 + (y - atY) * scale];
}"""
_NEXT_FRAME = """async (key) => {
    const card = document.querySelector(".pet");
    const before = card.dataset.tile;
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    await new Promise(requestAnimationFrame);
    return [before, card.dataset.tile];
}"""


@pytest.fixture(scope="module")
async def browser(anyio_backend):
    async with open_chromium() as chromium:
        yield chromium


@pytest.fixture
def same_start(monkeypatch):
    """Everybody starts in the first land, among the same loot, and stays until told."""
    monkeypatch.setattr("channelkit_games.pixelland.estate.INNER_LANDS", 1)
    monkeypatch.setattr("channelkit_games.pixelland.world.LOITERING_TICKS", 1000)
    monkeypatch.setattr(Pixelland, "__init__", lambda room, _: Room.__init__(room, seed=1))


async def play(player, announce):
    async with open_site(announce) as site:
        await show_world(site, player)


async def point_at(page, tile, tap=False):
    x, y = await page.evaluate(_POINT, tile)
    await (page.touchscreen.tap(x, y) if tap else page.mouse.click(x, y))


def monster_of(player):
    return next(iter(player.mine.values()))


async def test_two_players_shoot_loot_and_duel_while_a_third_watches(browser, tmp_path, same_start):
    async with (
        open_world(tmp_path / "hub", health="1") as hub,
        open_player(hub.url, "<b>Ann</b>", home=tmp_path / "ann") as ann,
        open_player(hub.url, "Bob", home=tmp_path / "bob") as bob,
        visiting(browser, play, ann) as anns,
        visiting(browser, play, bob, device=PHONE) as bobs,
        await browser.new_context(**DESKTOP) as public,
    ):
        watcher = await public.new_page()
        await watcher.goto(f"{hub.url}/rooms/pixelland/")
        await expect(watcher.locator(".ranking")).to_contain_text("<b>Ann</b>")

        # Her own move shows before the server has heard of it. Bob is queueing behind her.
        await expect(anns.locator(".doing")).to_have_text("Roaming")
        x, y = monster_of(ann).tile
        assert await anns.evaluate(_NEXT_FRAME, "ArrowRight") == [f"{x},{y}", f"{x + 1},{y}"]
        await room_shows(ann.room, lambda: monster_of(ann).tile == (x + 1, y))
        await expect(bobs.locator(".doing")).to_have_text("Roaming")
        await anns.keyboard.press("Space")
        await expect(bobs.locator(".facts")).to_contain_text("4/5 ♥")
        await point_at(bobs, monster_of(ann).tile, tap=True)
        await room_shows(ann.room, lambda: monster_of(ann).wounds)
        await point_at(bobs, (45, 46), tap=True)

        await point_at(anns, nearest_loot(ann.room, monster_of(ann).tile))
        await button(anns, re.compile("^Wear")).first.click()
        await room_shows(ann.room, lambda: monster_of(ann).equipment[0] != Item.NONE)
        await expect(button(anns, re.compile("^Take off"))).to_be_visible()

        await room_shows(bob.room, lambda: monster_of(bob).status == Status.REGISTERED)
        await expect(watcher.locator("aside")).to_contain_text("Bob is waiting for a rival")
        await anns.keyboard.press("g")
        for page in (anns, bobs):
            await expect(page.locator(".question")).to_contain_text("you 100, the opponent 100")
            await button(page, "Fight").click()
        await expect(watcher.locator(".fighters")).to_contain_text("1 ♥")

        # Both stand still and shoot straight, so the coin flip decides.
        async def fight(page, tap):
            while True:
                await duel_turn(page, tap=tap)

        pages = {ann: anns, bob: bobs}
        scores = {each: monster_of(each).score for each in pages}
        async with background_tasks() as fighters:
            fighters.start_soon(fight, anns, False)
            fighters.start_soon(fight, bobs, True)
            await room_shows(ann.room, lambda: not ann.fight)
        paid = {await each.estate.account.balance(): each for each in pages}
        assert sorted(paid) == [0, 200]

        winner = paid[200]
        score = scores[winner] + DUEL_POINTS
        await button(pages[winner], "Back to the world").click()
        await expect(pages[winner].locator(".doing")).to_have_text("Roaming")
        best = watcher.locator(".ranking li").first
        await expect(best).to_have_text(f"{winner.member.name}{score}")

        async def written_back():
            return (await winner.estate.realm.character(min(winner.mine))).score == score

        await until(written_back, pause=0.1)


async def test_one_command_gives_a_newcomer_a_monster_and_company(browser):
    command = [sys.executable, "-m", "channelkit", "pixelland", "--port", "0"]
    async with await anyio.open_process(command, stderr=None) as process:
        try:
            said = ""
            while not (link := re.search(r"Open (\S+)\n", said)):
                said += (await process.stdout.receive()).decode()
            page = await browser.new_page(**DESKTOP)
            await page.goto(link[1])
            await expect(page.locator(".doing")).to_have_text("Roaming")
            await expect(page.locator(".ranking")).to_contain_text("Moss (bot)")
            await button(page, "Leave").click()
            with anyio.fail_after(15):
                assert await process.wait() == 0
        finally:
            if process.returncode is None:
                process.kill()
