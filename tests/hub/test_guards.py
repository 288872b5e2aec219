"""Sign-in, limits and bad input."""

import json
import sqlite3
from contextlib import AsyncExitStack, closing

import anyio
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.frames import Frame, Opcode

from channelkit.errors import Declined, StorageError, UsageError
from channelkit.hub import HubKey, Proof, SignIn, SignInError, open_hub
from channelkit.hub.address import name_of, read_url
from channelkit.hub.signin import sign_in_text
from channelkit.tasks import background_tasks
from tests.hub.playing import STILL, ann_and_bo, duel, get, running_hub, settle, visitor
from tests.waiting import until

pytestmark = pytest.mark.anyio


def dial(hub, path="/lobby", **more):
    return connect(f"ws{hub.url[4:]}{path}", proxy=None, **more)


async def hello(socket, hub_name, key, name="Ann"):
    proof = key.prove(hub_name, json.loads(await socket.recv())["challenge"])
    message = json.dumps({"type": "hello", "proof": proof.model_dump(), "name": name})
    await socket.send(message)
    return message


async def reason(socket):
    with anyio.fail_after(10), pytest.raises(ConnectionClosed) as closed:
        while True:
            await socket.recv()
    return closed.value.rcvd.reason


def test_one_connection_signs_in_with_keys_of_both_kinds():
    gate, ours, browsers = SignIn(["hub.example"]), HubKey(), Ed25519PrivateKey.generate()
    public = browsers.public_key().public_bytes_raw().hex()
    signature = browsers.sign(sign_in_text("hub.example", gate.challenge)).hex()
    gate.admit(ours.prove("hub.example", gate.challenge))
    gate.admit(Proof(key=public, hub="hub.example", signature=signature))
    assert gate.keys == {ours.public, public}
    for key in ("00" * 33, "11" * 32, HubKey().public):
        with pytest.raises(SignInError):
            gate.admit(Proof(key=key, hub="hub.example", signature=signature))


def test_the_stored_key_lasts_and_is_private(tmp_path):
    assert HubKey.stored(tmp_path).public == HubKey.stored(tmp_path).public
    assert (tmp_path / "hub-key.sqlite").stat().st_mode & 0o077 == 0


async def test_a_sign_in_works_only_where_it_was_made(hub):
    async with dial(hub) as first, dial(hub) as second, dial(hub) as third:
        message = await hello(first, name_of(hub.url), HubKey())
        assert json.loads(await first.recv())["type"] == "changes"
        await second.send(message)
        assert "does not answer this connection's challenge" in await reason(second)
        await hello(third, "another-hub.example", HubKey())
        assert "does not go by that name" in await reason(third)


@pytest.mark.parametrize(
    ("message", "complaint"),
    [
        ("not json", "malformed"),
        ("[" * 50_000, "malformed"),
        ('{"type": "say", "text": "\\ud800"}', "malformed"),
        ('{"type": "fetch", "id": "\' OR 1=1"}', "malformed"),
        (b"\xff\xfe", "malformed"),
        ("x" * 70_000, "at most 65536 bytes"),
    ],
    ids=lambda value: str(value)[:12],
)
async def test_a_bad_request_is_refused_with_its_reason(hub, message, complaint):
    async with dial(hub) as socket:
        await hello(socket, name_of(hub.url), HubKey())
        await socket.send(message)
        assert complaint in await reason(socket)
    assert json.loads(await get(hub.url, "/health"))["status"] == "ok"


async def test_names_and_chat_stay_text(hub, tmp_path):
    async with open_hub(hub.url, name=" <b>Zoe\u0308\x1b[2J ", home=tmp_path) as zoe:
        await zoe.say("'); DROP TABLE offers;--\r\n\u202e<script>\x00")
        [line] = await until(lambda: zoe.chat)
        assert (line.sender.name, line.text) == ("<b>Zoë [2J", "'); DROP TABLE offers;-- <script>")
        for text in (" ", "x" * 501, "\u0958" * 500):
            with pytest.raises(UsageError, match="bad text"):
                await zoe.say(text)
        with pytest.raises(Declined, match="too quickly"):
            for _ in range(7):
                await zoe.say("again")
    for name in ("", "x" * 25, "Ann#3fa2c1"):
        with pytest.raises(UsageError, match="bad name"):
            async with open_hub(hub.url, name=name, home=tmp_path):
                pass


async def test_floods_and_silence_end_a_connection(tmp_path):
    async with (
        running_hub(tmp_path, requests_per_second=2, greeting_seconds=1) as hub,
        dial(hub) as silent,
        dial(hub, "/relay") as mute,
        dial(hub) as flooding,
    ):
        await hello(flooding, name_of(hub.url), HubKey())
        for _ in range(20):
            await flooding.send(json.dumps({"type": "fetch", "id": "0" * 32}))
        assert await reason(flooding) == "too many requests"
        assert await reason(silent) == await reason(mute) == "no greeting came in time"


async def test_connections_are_capped(tmp_path):
    def through_a_proxy(address):
        return dial(hub, additional_headers={"X-Forwarded-For": address})

    async with (
        running_hub(tmp_path, connections=3, connections_per_address=1) as hub,
        AsyncExitStack() as stack,
    ):
        await stack.enter_async_context(through_a_proxy("2001:db8::1"))
        with pytest.raises(InvalidStatus):
            await through_a_proxy("2001:db8::2")
        await stack.enter_async_context(through_a_proxy("192.0.2.1"))
        await stack.enter_async_context(dial(hub))
        with pytest.raises(InvalidStatus):
            await dial(hub)
        assert "channelkit_refused_total 2.0" in await get(hub.url, "/metrics")


async def test_offers_are_capped_and_codes_are_not_shared(tmp_path):
    async with (
        running_hub(tmp_path, offers_per_player=1) as hub,
        ann_and_bo(hub.url, tmp_path) as (ann, bo),
        background_tasks() as tasks,
    ):
        tasks.start_soon(settle, ann.host(duel(), STILL))
        [offer] = (await until(lambda: bo.offers)).values()
        with pytest.raises(Declined, match="at most 1 open offers"):
            await settle(ann.host(duel(), STILL))
        with pytest.raises(Declined, match="code is in use"):
            await settle(bo.host(duel(), STILL, code=offer.code))


async def test_the_database_outlasts_the_hub_and_a_newer_one_is_refused(tmp_path):
    for _ in range(2):
        async with running_hub(tmp_path) as hub, visitor(hub.url, tmp_path, "Ann"):
            await hub.database.migrate("plugin", ["CREATE TABLE notes (note TEXT)"])
            await hub.database.execute("INSERT INTO notes VALUES ($1)", "kept")
            with pytest.raises(StorageError):
                async with hub.database.transaction() as run:
                    await run("DELETE FROM notes")
                    await run("SELECT nonsense")
            notes = await hub.database.execute("SELECT * FROM notes")
    assert notes == [("kept",), ("kept",)]
    with closing(sqlite3.connect(tmp_path / "hub" / "hub.sqlite")) as db, db:
        db.execute("UPDATE versions SET version = 99 WHERE part = 'hub'")
    with pytest.raises(StorageError, match="format 99"):
        async with running_hub(tmp_path):
            pass


def test_urls_as_people_type_them():
    for typed in ("HTTPS://Hub.Example/", " wss://hub.example\r\n", "'https://hub.example'"):
        assert read_url(typed) == "https://hub.example"
    assert read_url("[::1]:8470") == "http://[::1]:8470"
    for typed in ("", "ftp://hub.example", "http://hub:port", "http://a..b", "http://a b"):
        with pytest.raises(UsageError, match="not a hub's URL"):
            read_url(typed)


async def test_endless_empty_fragments_end_a_connection(hub):
    async with dial(hub) as socket:
        start, more = (Frame(kind, b"", fin=False) for kind in (Opcode.TEXT, Opcode.CONT))
        socket.transport.write(start.serialize(mask=True) + more.serialize(mask=True) * 5000)
        with anyio.fail_after(5):
            await socket.wait_closed()
