"""Real Chromium, on pages that this process serves."""

import shutil
from contextlib import asynccontextmanager

import anyio
from playwright.async_api import async_playwright, expect

from channelkit.tasks import background_tasks
from tests.waiting import until

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 740}, "has_touch": True, "is_mobile": True}


@asynccontextmanager
async def open_chromium():
    path = shutil.which("chromium")
    assert path, "Chromium is not on PATH: run scripts/chromium.sh"
    expect.set_options(timeout=20_000)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield browser
        await browser.close()


@asynccontextmanager
async def visiting(browser, run, *arguments, device=DESKTOP):
    """The page of `run(*arguments, announce)`. It fails on any script error or outside load."""
    said, faults, returned = [], [], anyio.Event()

    async def serve():
        await run(*arguments, said.append)
        returned.set()

    async with background_tasks() as tasks, await browser.new_context(**device) as context:
        tasks.start_soon(serve)
        await until(lambda: said)
        url = said[0].split()[-1]
        origin = url.partition("#")[0]
        page = await context.new_page()
        page.returned = returned
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on(
            "console", lambda it: _is_fault(it) and not returned.is_set() and faults.append(it.text)
        )
        page.on("request", lambda it: it.url.startswith(origin) or faults.append(it.url))
        await page.goto(url)
        try:
            yield page
        finally:
            assert not faults, faults


def _is_fault(message):
    """A page whose process has stopped keeps dialling it, and Chromium logs each failure."""
    return message.type == "error" and not message.text.startswith("WebSocket connection to")


def button(page, name):
    return page.get_by_role("button", name=name, exact=isinstance(name, str))


async def says(page, text):
    await expect(page.locator("#headline")).to_contain_text(text)


async def duel_turn(page, step=(0, 0), shot=(0, 0), *, tap=False):
    """Two clicks, each so many tiles from a duellist."""
    for phase, side, (dx, dy) in (("step", "mine", step), ("shoot", "theirs", shot)):
        await page.locator(f"[data-phase={phase}]").wait_for()
        x, y = await page.evaluate(_TILE_AT_REST, [side, dx, dy])
        await (page.touchscreen.tap(x, y) if tap else page.mouse.click(x, y))


# A new board learns its size in its first frame, and is then drawn afresh.
_TILE_AT_REST = """async ([side, dx, dy]) => {
    const painted = () => new Promise((go) => requestAnimationFrame(() => setTimeout(go)));
    const moving = (each) => each.effect.target.matches(".world, .fighter");
    do await painted(); while (document.getAnimations().some(moving));
    const toScreen = document.querySelector(`.fighter.${side}`).getScreenCTM();
    const { x, y } = new DOMPoint(dx, dy).matrixTransform(toScreen);
    return [x, y];
}"""
