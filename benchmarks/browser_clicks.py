"""How long a click on each game's web board takes to show, in headless Chromium.

python benchmarks/browser_clicks.py
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

# The clock starts at the browser's own stamp on the input. A message posted from an animation
# frame arrives once that frame has been laid out and painted.
PROBE = """(input) => {
  window.samples = [];
  let changed;
  const everything = { subtree: true, childList: true, attributes: true, characterData: true };
  const board = document.querySelector(".stage");
  new MutationObserver(() => (changed = true)).observe(board, everything);
  let handled;
  addEventListener(input, () => (handled = performance.now()));
  board.addEventListener(input, (event) => {
    changed = false;
    requestAnimationFrame(() => {
      const seen = { shown: changed, waited: performance.now() - handled };
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => samples.push({ ...seen, ms: performance.now() - event.timeStamp });
      port2.postMessage(null);
    });
  }, true);
}"""


def duel(page: Page) -> Iterator[None]:
    for click in range(120):
        page.locator(f"[data-phase={('step', 'shoot')[click % 2]}]").wait_for()
        yield page.mouse.click(200 + click * 97 % 600, 300 + click * 53 % 350)


def calpoker(page: Page) -> Iterator[None]:
    for click in range(60):
        yield page.locator("button.card").nth(click // 2 % 8).click()


def spacepoker(page: Page) -> Iterator[None]:
    call, again = page.locator(".controls .primary"), page.get_by_role("button", name="Rematch")
    for _ in range(60):
        call.or_(again).first.wait_for()
        while again.is_visible():
            again.click()
            page.wait_for_timeout(300)
            call.or_(again).first.wait_for()
        yield call.click()


def krunk(page: Page) -> Iterator[None]:
    for key in ("q", "w", "Backspace", "Backspace") * 15:
        yield page.locator(f".keyboard:visible [aria-label={key}]:enabled").click()


def battleship(page: Page) -> Iterator[None]:
    for name in ("Random", "Set sail"):
        yield page.get_by_role("button", name=name).click()
    for tile in range(40):
        page.locator(".sight").wait_for()
        yield page.locator(".theirs [data-tile]").nth(tile).click()


@contextmanager
def playing(browser: Browser, game: str) -> Iterator[Page]:
    command = [sys.executable, "-m", "channelkit", "play", game, "--vs", "random", "--ui", "web"]
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"CHANNELKIT_HOME": home}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as play:
            try:
                url = next(line.split()[-1] for line in play.stdout if line.startswith("Open "))
                with browser.new_page(viewport={"width": 1280, "height": 800}) as page:
                    page.goto(url)
                    page.locator(f".{game}").first.wait_for(state="attached")
                    yield page
            finally:
                play.terminate()


def main() -> None:
    print("game        clicks  in the next frame  painted: median ms  95th percentile  waiting")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for clicks in (duel, calpoker, spacepoker, krunk, battleship):
            with playing(browser, clicks.__name__) as page:
                page.evaluate(PROBE, "pointerdown" if clicks is duel else "click")
                for done, _ in enumerate(clicks(page)):
                    page.wait_for_function("(count) => samples.length > count", arg=done)
                samples = page.evaluate("samples")
            shown = sum(each["shown"] for each in samples)
            cuts = statistics.quantiles([each["ms"] for each in samples], n=20)
            waited = statistics.median(each["waited"] for each in samples)
            print(
                f"{clicks.__name__:12}{len(samples):6}{shown:19}"
                f"{cuts[9]:20.1f}{cuts[18]:17.1f}{waited:9.1f}"
            )


if __name__ == "__main__":
    main()
