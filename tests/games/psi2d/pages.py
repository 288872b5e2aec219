"""Psi2d's page in Chromium, over a link as slow as asked."""

from contextlib import asynccontextmanager
from pathlib import Path
from shutil import copytree

import anyio

from channelkit_games.psi2d.settings import MAPS
from tests.ui.browser import button

SMALL = {"viewport": {"width": 800, "height": 500}}

# Holds every message back in the page, in order, half of the delay each way. With `slowSnapshot`,
# frames are drawn between a new link's welcome and the binary messages that follow it.
DELAY = """
const Plain = WebSocket;
window.WebSocket = class extends Plain {
  constructor(url) { super(url); window.lastSocket = this; this.slow = window.slowSnapshot; }
  send(data) { setTimeout(() => this.readyState === 1 && super.send(data), %(half)d); }
  set onmessage(hear) {
    this.hear = hear;
    super.onmessage = (event) => {
      if (this.slow && new Uint8Array(event.data)[0] === 0) this.extra = 100;
      setTimeout(() => this.hear?.(event), %(half)d + (this.extra ?? 0));
    };
  }
};"""

# Presses a key between two frames. Counts the frames until the drawn fighter has moved, and the
# milliseconds until the hub's has.
RESPONSE = """async (code) => {
  const { pilot, room } = game;
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const told = () => room.tables.fighters.get(pilot.seat);
  do await frame(); while (told().vx || !told().standing || pilot.shown.x !== told().x);
  const [start, pressed] = [told().x, performance.now()];
  let frames = 0, moved = false;
  const count = () => {
    frames += 1;
    moved = pilot.shown.x !== start;
    if (!moved) requestAnimationFrame(count);
  };
  document.body.dispatchEvent(new KeyboardEvent("keydown", { code, bubbles: true }));
  requestAnimationFrame(count);
  while (told().x === start || !moved) await frame();
  const milliseconds = performance.now() - pressed;
  document.body.dispatchEvent(new KeyboardEvent("keyup", { code, bubbles: true }));
  const tick = room.tick;
  while (room.tick < tick + 15) await frame();
  return { frames, milliseconds };
}"""


def corridor(folder):
    """The options of a room with a flat floor, two spawn points and no bots."""
    copytree(MAPS, folder := Path(folder) / "maps")
    floor = ",".join(["0"] * 16 * 6 + ["1"] * 16)
    (folder / "flat.tmx").write_text(
        f"""<map version="1.10" tiledversion="1.10.2" orientation="orthogonal" infinite="0"
        renderorder="right-down" width="16" height="7" tilewidth="32" tileheight="32"
        nextlayerid="3" nextobjectid="3"><tileset firstgid="1" source="tiles.tsx"/>
        <layer width="16" height="7"><data encoding="csv">{floor}</data></layer>
        <objectgroup><object id="1" type="spawn" x="240" y="190"/></objectgroup></map>"""
    )
    return {"psi2d": {"map": str(folder / "flat.tmx"), "fill": "0"}}


@asynccontextmanager
async def playing(browser, hub, name, *, query="", device=SMALL, delay=0, character="fox"):
    """A page whose fighter has landed. It fails on any script error or outside load."""
    faults = []
    async with await browser.new_context(**device) as context:
        page = await context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda it: it.type == "error" and faults.append(it.text))
        page.on("request", lambda it: it.url.startswith(hub.url) or faults.append(it.url))
        await page.add_init_script(DELAY % {"half": delay // 2})
        await page.goto(f"{hub.url}/rooms/psi2d{query}")
        await page.get_by_label("Your name").fill(name)
        await page.locator(f"[data-character={character}]").click()
        await button(page, "Play").click()
        await landed(page)
        yield page
        assert not faults, faults


async def landed(page):
    await page.evaluate("import('./main.js').then(({ game }) => void (window.game = game))")
    await until(page, "game.pilot.shown?.standing")


async def until(page, expression):
    """Playwright's own waiting evaluates text in the page, which the page's policy forbids."""
    with anyio.fail_after(60):
        while not await page.evaluate(expression):
            await anyio.sleep(0.05)
