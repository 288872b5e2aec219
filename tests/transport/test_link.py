import asyncio
import socket
from contextlib import asynccontextmanager, suppress
from ssl import SSLWantReadError

import anyio
import pytest
import uvloop

from channelkit import Declined, LinkError, load_backend
from channelkit.tasks import background_tasks
from channelkit.transport import TcpGuest, TcpHost
from channelkit.transport.frames import framed
from channelkit.transport.link import MAX_BACKLOG_BYTES
from tests.transport.ends import End
from tests.waiting import until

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


async def test_a_frame_that_comes_with_the_close_of_tls_is_delivered(home):
    near = End()
    async with hosting(home) as (host, tasks):
        tasks.start_soon(host.serve, near)
        async with TcpGuest(host.invitation)._guest.connection("play") as (link, _):
            await until(lambda: near.send)
            last = link._tls.encrypt(framed(b"last"))
            with suppress(SSLWantReadError):
                link._tls._session.unwrap()
            link._wire.write(last + link._tls._outgoing.read())
            await until(lambda: near.drops)
    assert near.frames == [b"last"]


async def test_a_peer_may_stop_sending_before_it_has_read_everything(home):
    near, errors = End(), []
    asyncio.get_running_loop().set_exception_handler(lambda _, context: errors.append(context))
    async with hosting(home) as (host, tasks):
        tasks.start_soon(host.serve, near)
        async with TcpGuest(host.invitation)._guest.connection("play") as (link, _):
            await until(lambda: near.send)
            link._wire.write_eof()
            for _ in range(7):
                near.send(MEBIBYTE)
            await until(lambda: near.drops)
    assert not errors


async def test_a_burst_of_ledger_requests_lets_other_tasks_run(home):
    turns = []

    async def answer(request):
        turns.append("ledger")
        asyncio.get_running_loop().call_soon(turns.append, "other")
        return b""

    async with hosting(home) as (host, _):
        host._door.ledger = answer
        async with TcpGuest(host.invitation)._guest.connection("ledger") as (link, _):
            link._wire.write(link._tls.encrypt(framed(b"?") * 100))
            await until(lambda: len(turns) == 200)
    assert turns[:4] == ["ledger", "other"] * 2


def name_for(monkeypatch, *addresses):
    real = socket.getaddrinfo

    def resolve(host, *how, **options):
        hosts = addresses if host in ("localhost", b"localhost") else [host]
        return [found for each in hosts for found in real(each, *how, **options)]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)


async def test_every_address_of_a_name_listens_on_the_invitations_port(home, monkeypatch):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6")
    name_for(monkeypatch, "::1", "127.0.0.1", "127.0.0.1")
    async with hosting(home, listen="localhost") as (host, _):
        for address in ("::1", "127.0.0.1", "localhost"):
            await TcpGuest(host.invitation.model_copy(update={"host": address})).look()


async def test_an_address_that_this_machine_lacks_is_passed_over(home, monkeypatch):
    name_for(monkeypatch, "2001:db8::1", "127.0.0.1")
    async with hosting(home, listen="localhost", advertise="127.0.0.1") as (host, _):
        await TcpGuest(host.invitation).look()
    with pytest.raises(LinkError, match="cannot listen"):
        async with hosting(home, listen="2001:db8::1"):
            pass


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run])
def test_a_refusal_is_sent_before_the_host_hangs_up(run, home):
    async def main():
        async with hosting(home) as (host, _):
            with pytest.raises(Declined, match="not the host's"):
                await TcpGuest(host.invitation.model_copy(update={"ticket": bytes(8)})).look()

    run(main())
