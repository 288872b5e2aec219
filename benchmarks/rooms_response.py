"""How many frames pass in Chromium before a Psi2d fighter answers a key, over a slow link.

    python -m benchmarks.rooms_response [MILLISECONDS]

The delay is of the round trip, and 150 ms unless given.
"""

import sys
from collections import Counter
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import anyio

from channelkit_games.psi2d import Psi2d
from tests.games.psi2d.pages import RESPONSE, corridor, playing
from tests.rooms.meadow import hosting
from tests.ui.browser import open_chromium

PRESSES = 20


async def main(home, delay):
    async with (
        hosting(home, Psi2d, options=corridor(home)) as hub,
        open_chromium() as browser,
        playing(browser, hub, "Ann", delay=delay) as page,
    ):
        keys = ["KeyA", "KeyD"] * (PRESSES // 2)
        presses = [await page.evaluate(RESPONSE, key) for key in keys]
    print(f"with {delay} ms of delay, of {PRESSES} presses:")
    for frames, count in sorted(Counter(each["frames"] for each in presses).items()):
        print(f"  {count} showed in frame {frames}")
    print(f"  the hub's answer took {median(each['milliseconds'] for each in presses):.0f} ms")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        anyio.run(main, Path(folder), int(sys.argv[1]) if sys.argv[1:] else 150)
