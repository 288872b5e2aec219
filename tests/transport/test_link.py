import asyncio
from contextlib import asynccontextmanager

import anyio
import pytest
import uvloop

from channelkit import LinkError, load_backend
from channelkit.tasks import background_tasks
from channelkit.transport import TcpGuest, TcpHost
from channelkit.transport.link import MAX_BACKLOG_BYTES
from tests.transport.ends import End, until

pytestmark = pytest.mark.anyio

MEBIBYTE = bytes(2**20)


@asynccontextmanager
async def hosting(home, **where):
    async with (
        load_backend("local").open({}, home) as backend,
        TcpHost.open(backend, **where) as host,
        background_tasks() as tasks,
    ):
        yield host, tasks


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run])
def test_an_endpoint_may_use_anyio_on_a_loop_that_anyio_did_not_start(run, home):
    class Timing(End):
        def receive(self, frame):
            self.frames.append(anyio.current_time())

    async def main():
        near, far = Timing(), End()
        async with hosting(home) as (host, tasks):
            tasks.start_soon(host.serve, near)
            tasks.start_soon(TcpGuest(host.invitation).serve, far)
            await until(lambda: far.send and near.send)
            far.send(b"now")
            await until(lambda: near.frames)
            assert near.drops == 0

    run(main())


async def test_an_endpoints_error_reaches_the_task_that_serves_it(home):
    class Broken(End):
        def receive(self, frame):
            raise ZeroDivisionError

    class Eager(End):
        def connected(self, send):
            send(b"hello")

    async with hosting(home) as (host, tasks):
        tasks.start_soon(TcpGuest(host.invitation).serve, Eager())
        with pytest.raises(ZeroDivisionError):
            await host.serve(Broken())


async def test_both_ends_may_send_large_frames_at_once(home):
    near, far = End(), End()
    frames = [bytes([index]) * size for index, size in enumerate([2**20, 1, 16_380, 2**20, 16_381])]
    async with hosting(home) as (host, tasks):
        tasks.start_soon(host.serve, near)
        tasks.start_soon(TcpGuest(host.invitation).serve, far)
        await until(lambda: far.send and near.send)
        for frame in frames:
            near.send(frame)
            far.send(frame)
        await until(lambda: len(near.frames) == len(far.frames) == len(frames))
    assert near.frames == far.frames == frames


async def test_a_peer_that_does_not_read_is_dropped(home):
    near = End()
    async with hosting(home) as (host, tasks):
        tasks.start_soon(host.serve, near)
        async with TcpGuest(host.invitation)._guest.connection("play"):
            await until(lambda: near.send)
            for _ in range(4 * MAX_BACKLOG_BYTES // len(MEBIBYTE)):
                near.send(MEBIBYTE)
            await anyio.wait_all_tasks_blocked()
            assert near.drops == 1


async def test_frames_that_nobody_takes_do_not_pile_up(home):
    async with (
        hosting(home) as (host, _),
        TcpGuest(host.invitation)._guest.connection("play") as (link, _),
    ):
        for _ in range(MAX_BACKLOG_BYTES // len(MEBIBYTE) + 1):
            link.send(MEBIBYTE)
            await anyio.sleep(0.05)
        with anyio.fail_after(20), pytest.raises(ConnectionError):
            await link.receive()


async def test_a_port_in_use_is_named(home):
    async with hosting(home) as (host, _):
        with pytest.raises(LinkError, match=f"port {host.invitation.port}"):
            async with hosting(home, port=host.invitation.port):
                pass
