"""The commands with `--ui web`, as a person runs them: a process each, and a page in Chromium."""

import os
import signal
import sys
from contextlib import asynccontextmanager
from pathlib import Path
from subprocess import STDOUT

import anyio
import pytest
from anyio.streams.text import TextReceiveStream
from playwright.async_api import expect

from channelkit.tasks import background_tasks
from tests.ui.browser import DESKTOP, PHONE, button, duel_turn, says
from tests.waiting import until

pytestmark = [pytest.mark.anyio, pytest.mark.toolchain]

CHANNELKIT = Path(sys.executable).with_name("channelkit")
SHORT = ("--term", "health=1", "--term", "first=a")


class Terminal:
    def __init__(self, process):
        self.process, self.text = process, ""

    async def read(self):
        async for text in TextReceiveStream(self.process.stdout):
            self.text += text

    async def word_after(self, start):
        await until(lambda: "\n" in self.text.partition(start)[2], 90)
        return self.text.partition(start)[2].split()[0]

    async def exit_code(self):
        await until(lambda: self.process.returncode is not None)
        return self.process.returncode


@asynccontextmanager
async def running(home, *arguments):
    command = [CHANNELKIT, *arguments, "--ui", "web"]
    environment = os.environ | {"CHANNELKIT_HOME": str(home)}
    process = await anyio.open_process(command, stderr=STDOUT, env=environment)
    async with process, background_tasks() as tasks:
        terminal = Terminal(process)
        tasks.start_soon(terminal.read)
        try:
            yield terminal
        finally:
            print(terminal.text)
            if process.returncode is None:
                process.kill()


@asynccontextmanager
async def page_of(browser, terminal, device=DESKTOP):
    async with await browser.new_context(**device) as context:
        page = await context.new_page()
        await page.goto(await terminal.word_after("Open "))
        yield page


async def test_host_and_join_play_a_rematch(browser, tmp_path):
    async with running(tmp_path / "ann", "host", "duel", *SHORT) as host:
        await until(lambda: "\n" in host.text, 90)
        async with (
            running(tmp_path / "bob", "join", host.text.split()[0], "--yes") as guest,
            page_of(browser, host) as ann,
            page_of(browser, guest, PHONE) as bob,
        ):
            for rematch in (True, False):
                await duel_turn(ann)
                await duel_turn(bob, shot=(0, 1), tap=True)
                await says(ann, "You won 100. Paid 200.")
                await says(bob, "You lost 100. Paid 0.")
                for page in (bob, ann):
                    await button(page, "Rematch" if rematch else "Leave").click()
            assert (await host.exit_code(), await guest.exit_code()) == (0, 0)
    assert (host.text.count("You win"), guest.text.count("You lose")) == (2, 2)


async def test_a_dispute_on_chia_is_told_in_the_page(browser, tmp_path):
    match = ("play", "duel", "--backend", "chia", "--vs", "still", "--cheat", "bad-health")
    async with (
        running(tmp_path, *match, "--term", "first=a", "--preset", "quick") as terminal,
        page_of(browser, terminal) as page,
    ):
        await duel_turn(page)
        await says(page, "after a slash.")
        await expect(page.locator(".story")).to_contain_text("broke the rules")
        await button(page, "Leave").click()
        assert await terminal.exit_code() == 0


async def test_interrupting_says_how_to_resume(browser, tmp_path):
    async with (
        running(tmp_path, "play", "duel", *SHORT) as terminal,
        page_of(browser, terminal) as page,
    ):
        await says(page, "Your move.")
        terminal.process.send_signal(signal.SIGINT)
        assert await terminal.exit_code() == 130
        await expect(page.locator("#notice")).to_contain_text("channelkit has stopped")
    assert "`channelkit resume`" in terminal.text
    assert "Traceback" not in terminal.text
