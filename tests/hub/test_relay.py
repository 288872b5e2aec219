"""The relay, by its short cut under our own server and as plain ASGI under another."""

import socket
from contextlib import asynccontextmanager, suppress
from os import urandom
from random import Random

import anyio
import pytest
import uvicorn
from websockets.exceptions import ConnectionClosed
from websockets.frames import Frame, Opcode

from channelkit.hub import HubConfig, create_app
from channelkit.hub.address import HubAddress
from channelkit.hub.link import ANSWER, DIAL, LISTEN, READY, line_of
from tests.hub.playing import running_hub
from tests.waiting import until

pytestmark = pytest.mark.anyio


@pytest.fixture(params=["spliced", "plain ASGI"])
async def url(request, tmp_path):
    if request.param == "spliced":
        async with running_hub(tmp_path) as hub:
            yield hub.url
        return
    app = create_app(HubConfig(home=tmp_path), services=[])
    config = uvicorn.Config(app, ws="websockets-sansio", log_config=None, lifespan="on")
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(server.serve, [listener])
            await until(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            server.should_exit = True


@asynccontextmanager
async def call(url):
    sockets, secret = [], urandom(16)

    async def greet(greeting):
        sockets.append(await HubAddress(url).dial("/relay"))
        await sockets[-1].send(greeting)
        return sockets[-1]

    try:
        calls = await greet(LISTEN + secret)
        assert await calls.recv() == READY
        guest = await greet(DIAL + line_of(secret))
        host = await greet(ANSWER + await calls.recv())
        assert await host.recv() == await guest.recv() == READY
        with anyio.fail_after(30):
            yield host, guest
    finally:
        for each in sockets:
            each.transport.abort()


async def test_bytes_arrive_whole_however_they_are_cut(url):
    random = Random(1)
    sizes = [1, 2, 125, 126, 127, 300, 65535, 65536, 200_000, 3]
    messages = [random.randbytes(size) for size in sizes]
    frames = [Frame(Opcode.BINARY, each) for each in messages]
    frames[2:2] = [Frame(Opcode.PING, b"ping")]
    frames += [Frame(Opcode.BINARY, b"in two", fin=False), Frame(Opcode.CONT, b" parts")]
    expected, received = b"".join(messages) + b"in two parts", b""
    async with call(url) as (host, guest):
        for frame in frames:
            wire = frame.serialize(mask=True)
            for piece in [*(wire[at : at + 1] for at in range(15)), wire[15:-1], wire[15:][-1:]]:
                guest.transport.write(piece)
                await anyio.sleep(0.001)
        guest.transport.write(b"".join(each.serialize(mask=True) for each in frames))
        while len(received) < 2 * len(expected):
            received += await host.recv()
        assert received == 2 * expected
        await guest.close()
        with pytest.raises(ConnectionClosed):
            await host.recv()


async def test_a_slow_reader_is_dropped_and_stalls_nobody(url):
    async with call(url) as (slow, sender), call(url) as (host, guest):
        slow.transport.pause_reading()
        sent = 0
        with pytest.raises(ConnectionClosed) as closed:
            while True:
                await sender.send(bytes(60_000))
                sent += 60_000
                await guest.send(b"still here")
                assert await host.recv() == b"still here"
        assert sent < 24_000_000  # the backlog, and what the kernel holds
        assert "too quickly" not in str(closed.value)


async def test_a_flood_is_cut_off(tmp_path):
    async with (
        running_hub(tmp_path, relay_bytes_per_second=100_000) as hub,
        call(hub.url) as (host, guest),
    ):
        with suppress(ConnectionClosed):
            while True:
                await guest.send(bytes(10_000))
                await host.recv()
        await guest.wait_closed()
        assert guest.close_reason == "you send too quickly"


async def test_an_oversized_frame_is_refused_from_its_header(hub):
    async with call(hub.url) as (host, guest):
        guest.transport.write(b"\x82\xff" + (2**40).to_bytes(8))
        await host.wait_closed()
        await guest.wait_closed()
