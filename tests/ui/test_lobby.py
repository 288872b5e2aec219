"""Strangers meet on a hub: each is a `channelkit lobby` process and a page in Chromium."""

import os
import re
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import anyio
import pytest
from anyio.streams.buffered import BufferedByteReceiveStream
from playwright.async_api import expect

from channelkit import load_backend
from channelkit.hub import Manner, open_hub
from channelkit.ui import run_lobby
from channelkit_games.duel import Duel
from tests.ui.browser import DESKTOP, PHONE, button, duel_turn, says, visiting
from tests.waiting import until

pytestmark = [pytest.mark.anyio, pytest.mark.toolchain]

CHANNELKIT = Path(sys.executable).with_name("channelkit")


def as_process(hub, name, home):
    async def run(announce):
        command = [CHANNELKIT, "lobby", "--hub", hub.url, "--name", name]
        environment = os.environ | {"CHANNELKIT_HOME": str(home)}
        async with await anyio.open_process(command, stderr=None, env=environment) as process:
            line = await BufferedByteReceiveStream(process.stdout).receive_until(b"\n", 200)
            announce(line.decode())
            assert await process.wait() == 0

    return run


def in_this_process(hub, name, home):
    async def run(announce):
        async with open_hub(hub.url, name=name, home=home) as client:
            await run_lobby(client, load_backend("local"), [Duel], Manner(), announce)

    return run


@asynccontextmanager
async def lobbies(browser, hub, folder, start, **devices):
    async with AsyncExitStack() as stack:
        visits = (
            visiting(browser, start(hub, name, folder / name), device=device)
            for name, device in devices.items()
        )
        yield [await stack.enter_async_context(visit) for visit in visits]


async def set_terms(page, **terms):
    await page.get_by_text("Terms", exact=True).click()
    for name, value in terms.items():
        await page.get_by_label(name, exact=True).fill(value)


async def test_two_pages_match_play_and_are_paid_while_a_third_watches(browser, hub, tmp_path):
    people = {"Ann": DESKTOP, "Bob": DESKTOP, "Cat": DESKTOP}
    async with lobbies(browser, hub, tmp_path, as_process, **people) as (ann, bob, cat):
        await expect(cat.locator(".leaders")).to_contain_text("No verified results yet.")
        for page in (ann, bob):
            await set_terms(page, health="2", first="a")
            await page.get_by_label("Let others watch").check()
            await button(page, "Find an opponent").click()
            if page is ann:
                await expect(ann.locator(".errand")).to_contain_text("Waiting for a player")
                await expect(cat.locator(".offers")).to_contain_text("duel for 100 with Ann#")

        await button(cat, "Watch").click()
        await says(cat, re.compile("Ann#.* is to move"))
        for _ in range(2):  # both stand still, and only Ann aims true
            await duel_turn(ann)
            await duel_turn(bob, shot=(0, 1))
        await says(ann, "You won 100. Paid 200.")
        await says(bob, "You lost 100. Paid 0.")
        await expect(cat.locator(".health b")).to_have_text(["2", "0"])
        await says(cat, re.compile(r"paid Ann#\w+ 200 and Bob#\w+ 0"))

        for page in (ann, bob, cat):
            await button(page, "Lobby").click()
        standings = [re.compile(r"Ann#\w{6}duel\d+10$"), re.compile(r"Bob#\w{6}duel\d+01$")]
        await expect(cat.locator(".leaders tbody tr")).to_have_text(standings)
        await button(cat, "Quit").click()
        await until(cat.returned.is_set)


async def test_a_code_leads_to_the_terms_and_a_match_cannot_be_abandoned(browser, hub, tmp_path):
    people = {"Ann": DESKTOP, "Bob": PHONE}
    async with lobbies(browser, hub, tmp_path, in_this_process, **people) as (ann, bob):
        await ann.get_by_label("Say something").fill("<b>hello</b>")
        await button(ann, "Send").click()
        await expect(bob.locator(".chat li")).to_contain_text("<b>hello</b>")

        await set_terms(ann, size="2", first="b")
        await button(ann, "Post an offer").click()
        await expect(ann.locator("#toast")).to_contain_text("from 3 to 255")
        await ann.get_by_label("size").fill("9")
        await button(ann, "Post an offer").click()
        await expect(button(bob, "Join")).to_be_enabled()
        await button(ann, "Cancel").click()
        await expect(bob.locator(".offers")).to_contain_text("Nobody is waiting.")

        await button(ann, "Invite by code").click()
        await expect(ann.locator(".errand")).to_contain_text("Worst case")
        code = await ann.locator(".errand code").inner_text()
        for typed, shown in (("a" * 16, "no offer has this code"), (code.upper(), "size=9")):
            await bob.get_by_label("An invitation's code").fill(typed)
            await button(bob, "Join by code").click()
            await expect(bob.locator(".start")).to_contain_text(shown)
        assert await bob.evaluate("document.documentElement.scrollWidth") <= 390
        await button(bob, "Accept and pay").click()

        await says(bob, "Your move.")
        await button(bob, "Lobby").click()
        await expect(bob.locator("dialog button")).to_have_text(["Stay", "Resign, then leave"])
        await button(bob, "Resign, then leave").click()
        await expect(bob.locator(".note")).to_have_text("You lost 100. Paid 0.")
        await says(ann, "You won 100.")
