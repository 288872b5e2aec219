"""The page server's guards, and the commands that a page may send."""

import json
from contextlib import AsyncExitStack, asynccontextmanager

import anyio
import httpx
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus

from channelkit.ui import open_site, until_left
from channelkit.ui.presenter import presenting
from channelkit.ui.web import server
from channelkit.ui.web.match import MatchScene
from channelkit.ui.web.site import REFUSED
from tests.ui.sittings import sitting_against

pytestmark = pytest.mark.anyio


@pytest.fixture
async def site():
    async with (
        sitting_against("still", first="a") as sitting,
        presenting(sitting) as presenter,
        open_site(lambda text: None) as site,
    ):
        site.show(MatchScene(site, presenter))
        yield site


def ticket_of(site):
    return site.url.partition("#")[2]


@asynccontextmanager
async def link(site, greeting, **options):
    address = site.origin.replace("http", "ws") + "/link"
    async with connect(address, proxy=None, **{"origin": site.origin} | options) as socket:
        await socket.send(greeting if isinstance(greeting, str | bytes) else json.dumps(greeting))
        yield socket


async def next_where(socket, wanted):
    with anyio.fail_after(10):
        while not wanted(message := json.loads(await socket.recv())):
            pass
    return message


async def our_turn(socket):
    def due(message):
        return any(table["canChoose"] for table in message.get("data", {}).get("tables", []))

    return (await next_where(socket, due))["data"]["tables"][0]


async def refusal_of(socket, number, command):
    await socket.send(json.dumps({"id": number, "command": command}))
    message = await next_where(socket, lambda it: (it.get("answer") or {}).get("id") == number)
    return message["answer"]["refusal"]


async def test_http_serves_only_listed_files_and_only_by_address(site):
    assert site.origin.startswith("http://127.0.0.1:")
    async with httpx.AsyncClient(base_url=site.origin, trust_env=False) as client:
        page = await client.get("/")
        assert "default-src 'self'" in page.headers["content-security-policy"]
        assert ticket_of(site) not in page.text
        assert "set-cookie" not in page.headers
        assert (await client.get("/", headers={"host": "rebound.invalid"})).status_code == 400
        for path in ("/static/%2e%2e/site.py", "/static/", "/files/0/rules.py"):
            assert (await client.get(path)).status_code == 404


@pytest.mark.parametrize("origin", [None, "null", "http://other.invalid", "http://127.0.0.1"])
async def test_another_site_is_refused_even_with_the_link(site, origin):
    with pytest.raises(InvalidStatus):
        async with link(site, {"ticket": ticket_of(site)}, origin=origin):
            pass


@pytest.mark.parametrize("greeting", [{}, {"ticket": "é"}, {"key": "x"}, {"key": 1}, "[", b"{}"])
async def test_a_page_without_the_link_learns_nothing(site, greeting):
    async with link(site, greeting) as socket:
        with pytest.raises(ConnectionClosed):
            await socket.recv()
        assert socket.close_code == REFUSED


async def test_a_link_works_once_and_its_key_lasts(site):
    ticket = ticket_of(site)
    async with link(site, {"ticket": ticket}) as socket:
        key = json.loads(await socket.recv())["key"]
    async with link(site, {"ticket": ticket}) as socket:
        with pytest.raises(ConnectionClosed):
            await socket.recv()
    for greeting in ({"key": key}, {"ticket": ticket_of(site)}):
        async with link(site, greeting) as socket:
            assert await our_turn(socket)


async def test_bad_and_repeated_choices_change_nothing(site):
    async with link(site, {"ticket": ticket_of(site)}) as socket:
        choose = {"type": "choose", "table": (await our_turn(socket))["id"], "moves": 0}
        good = choose | {"choice": "10,14 20,15"}
        answers = [
            (choose | {"choice": "0,0 20,15"}, "a step is one tile at most"),
            (choose | {"choice": 10**9}, "no such choice"),
            (choose | {"choice": -1}, ">= 0"),
            (good | {"table": "another"}, "that game is over"),
            ({"type": "withdraw"}, "Invalid value"),
        ]
        for number, (command, expected) in enumerate(answers):
            assert expected in await refusal_of(socket, number, command)
        assert await refusal_of(socket, 10, good) is None
        assert "moved on" in await refusal_of(socket, 11, good)
        assert site.scene.presenter.tables[0].view.pending.step == (10, 14)


@pytest.mark.parametrize("message", ["x" * 20_000, '{"id":1,"command":' + "[" * 15_000])
async def test_an_outsize_message_ends_only_that_link(site, message):
    async with link(site, {"ticket": ticket_of(site)}) as socket:
        await socket.send(message)
        with anyio.fail_after(10):
            await socket.wait_closed()
    async with link(site, {"ticket": ticket_of(site)}) as socket:
        assert await our_turn(socket)


async def test_closing_the_page_is_leaving_only_when_nothing_is_at_stake(site, monkeypatch):
    monkeypatch.setattr(server, "RELOAD_SECONDS", 0.1)
    async with link(site, {"ticket": ticket_of(site)}) as socket:
        await our_turn(socket)
    with anyio.move_on_after(0.4) as waiting:
        await until_left(site, anyio.Event(), needed=lambda: True)
    assert waiting.cancelled_caught
    with anyio.fail_after(10):
        await until_left(site, anyio.Event())


async def test_idle_strangers_make_way_and_an_open_page_stays(site):
    port = int(site.origin.rpartition(":")[2])
    async with link(site, {"ticket": ticket_of(site)}) as page, AsyncExitStack() as stack:
        await our_turn(page)
        idle = [
            await stack.enter_async_context(await anyio.connect_tcp("127.0.0.1", port))
            for _ in range(server.MAX_STRANGERS + 8)
        ]
        for stranger in idle[:8]:
            with (
                anyio.fail_after(10),
                pytest.raises((anyio.EndOfStream, anyio.BrokenResourceError)),
            ):
                await stranger.receive()
        async with link(site, {"ticket": ticket_of(site)}) as another:
            await our_turn(another)
        assert await refusal_of(page, 1, {"type": "resign"}) is None
