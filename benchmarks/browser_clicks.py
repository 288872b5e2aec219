"""How long a click in the duel's web board takes to show, in headless Chromium.

python benchmarks/browser_clicks.py
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

TURNS = 60
PLAY = ["play", "duel", "--vs", "random", "--ui", "web"]

# The clock starts at the browser's own stamp on the input. A message posted from an animation
# frame arrives once that frame has been laid out and painted.
PROBE = """
window.samples = [];
const phase = () => document.querySelector(".duel").dataset.phase;
let before, started;
addEventListener("pointerdown", () => { before = phase(); started = performance.now(); }, true);
addEventListener("pointerdown", (event) => {
  const sample = { handler: performance.now() - started };
  requestAnimationFrame(() => {
    sample.shown = phase() !== before;
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      samples.push({ ...sample, painted: performance.now() - event.timeStamp });
    };
    port2.postMessage(null);
  });
});
"""


def measure(page: Page) -> dict[str, object]:
    page.locator("[data-phase=step]").wait_for()
    page.evaluate(f"() => {{ {PROBE} }}")
    browser = page.context.new_cdp_session(page)
    browser.send("Performance.enable", {"timeDomain": "threadTicks"})
    for click in range(2 * TURNS):
        page.locator(f"[data-phase={('step', 'shoot')[click % 2]}]").wait_for()
        page.mouse.click(200 + click * 97 % 600, 300 + click * 53 % 350)
        page.wait_for_function("(count) => samples.length > count", arg=click)
    metrics = browser.send("Performance.getMetrics")["metrics"]
    busy = next(each["value"] for each in metrics if each["name"] == "TaskDuration")
    samples = page.evaluate("samples")
    report: dict[str, object] = {
        "clicks": len(samples),
        "shown_in_the_next_frame": sum(each["shown"] for each in samples),
        # All of the main thread's work, with the opponent's replies and the animations.
        "cpu_ms_per_click": round(1000 * busy / len(samples), 1),
    }
    for name in ("handler", "painted"):
        cuts = statistics.quantiles([each[name] for each in samples], n=20)
        report[f"{name}_ms"] = {"median": round(cuts[9], 1), "p95": round(cuts[18], 1)}
    return report


def main() -> None:
    command = [str(Path(sys.executable).with_name("channelkit")), *PLAY]
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        environment = os.environ | {"CHANNELKIT_HOME": home}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as game:
            try:
                assert game.stdout
                url = next(line.split()[-1] for line in game.stdout if line.startswith("Open "))
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1280, "height": 800})
                page.goto(url)
                print(json.dumps(measure(page)))
            finally:
                game.terminate()


if __name__ == "__main__":
    main()
