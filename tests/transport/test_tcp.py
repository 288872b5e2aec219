import time

import anyio
import pytest
from anyio.abc import SocketAttribute
from hypothesis import given, settings
from hypothesis import strategies as st

from channelkit import Declined, LinkError, UsageError, load_backend
from channelkit.tasks import background_tasks
from channelkit.transport import Invitation, TcpGuest, TcpHost, link, secure
from tests.transport.ends import End
from tests.waiting import until

pytestmark = pytest.mark.anyio

SAMPLE = Invitation(host="::1", port=7, fingerprint=bytes(range(16)), ticket=b"12345678", expires=9)


@pytest.fixture
async def host(home):
    async with load_backend("local").open({}, home) as backend, TcpHost.open(backend) as listening:
        yield listening


def test_an_invitation_is_read_as_people_type_it():
    text = str(SAMPLE)
    address, code = text.split("/")
    misread = f"{address}/{code.replace('o', '0').replace('i', '1')}"
    for typed in (text, text.upper(), f' "{text[:20]}\r\n {text[20:]}" ', misread):
        assert Invitation.parse(typed) == SAMPLE


def test_any_one_slip_is_called_mistyped():
    text = str(SAMPLE)
    for index, letter in enumerate(text):
        for typed in (text[:index] + "72"[letter == "7"] + text[index + 1 :], text[:index]):
            with pytest.raises(UsageError, match="mistyped"):
                Invitation.parse(typed)


@settings(derandomize=True, database=None)
@given(st.text())
def test_any_text_is_refused_in_words(text):
    with pytest.raises(UsageError):
        Invitation.parse(text)


async def test_an_expired_invitation_says_so(host, monkeypatch):
    later = time.time() + 3_700
    monkeypatch.setattr(time, "time", lambda: later)
    with pytest.raises(Declined, match="expired"):
        await TcpGuest(host.invitation).look()


async def test_another_key_is_not_told_the_ticket(host):
    with pytest.raises(LinkError, match="not the host"):
        await TcpGuest(host.invitation.model_copy(update={"fingerprint": bytes(16)})).look()


async def test_a_wrong_ticket_does_not_take_the_seat_and_the_right_one_gets_it_back(host):
    near, far, guest = End(), End(), TcpGuest(host.invitation)
    async with background_tasks() as tasks:
        tasks.start_soon(host.serve, near)
        async with background_tasks() as first:
            first.start_soon(guest.serve, far)
            await until(lambda: near.connections == 1)
        with pytest.raises(Declined, match="not the host's"):
            await TcpGuest(host.invitation.model_copy(update={"ticket": bytes(8)})).look()
        with pytest.raises(LinkError, match="has been used"):
            await TcpGuest(host.invitation).serve(End())
        async with TcpGuest.restore(guest.route, None) as returning:
            tasks.start_soon(returning.serve, far)
            await until(lambda: near.connections == far.connections == 2)
            far.send(b"back")
            await until(lambda: near.frames == [b"back"])


async def test_a_wiretap_reads_nothing(host):
    tapped, near, far = bytearray(), End(), End()

    async def tap(incoming):
        async def copy(source, sink):
            async for data in source:
                tapped.extend(data)
                await sink.send(data)

        onward = await anyio.connect_tcp("127.0.0.1", host.invitation.port)
        async with incoming, onward, anyio.create_task_group() as both:
            both.start_soon(copy, incoming, onward)
            both.start_soon(copy, onward, incoming)

    listener = await anyio.create_tcp_listener(local_host="127.0.0.1")
    detour = host.invitation.model_copy(update={"port": listener.extra(SocketAttribute.local_port)})
    async with listener, background_tasks() as tasks:
        tasks.start_soon(listener.serve, tap)
        tasks.start_soon(host.serve, near)
        tasks.start_soon(TcpGuest(detour).serve, far)
        await until(lambda: far.send)
        far.send(b"a marker in plain words")
        await until(lambda: near.frames)
    assert tapped
    assert b"marker" not in tapped
    assert host.invitation.ticket not in tapped


async def test_a_frame_over_the_limit_drops_the_link_unread(host):
    near, far = End(), End()
    async with background_tasks() as tasks:
        tasks.start_soon(host.serve, near)
        tasks.start_soon(TcpGuest(host.invitation).serve, far)
        await until(lambda: far.send)
        far.send(bytes(2**20))
        far.send(bytes(2**20 + 1))
        await until(lambda: near.drops)
    assert [len(frame) for frame in near.frames] == [2**20]


async def test_a_silent_link_is_dropped_and_junk_is_shrugged_off(host, monkeypatch):
    monkeypatch.setattr(link, "HEARTBEAT_SECONDS", 0.01)
    near = End()
    async with await anyio.connect_tcp("127.0.0.1", host.invitation.port) as junk:
        await junk.send(b"GET / HTTP/1.1\r\n\r\n")
    async with background_tasks() as tasks:
        tasks.start_soon(host.serve, near)
        async with TcpGuest(host.invitation)._guest.connection("play"):
            await until(lambda: near.drops)
    assert near.connections == 1


async def test_idle_strangers_cannot_keep_the_guest_out(host):
    port = host.invitation.port
    idle = [await anyio.connect_tcp("127.0.0.1", port) for _ in range(secure.MAX_CONNECTIONS + 5)]
    assert (await TcpGuest(host.invitation).look()).backend == "local"
    for each in idle:
        await each.aclose()


async def test_a_wildcard_address_cannot_be_advertised():
    with pytest.raises(UsageError, match="advertise"):
        async with TcpHost.open(None, advertise="0.0.0.0"):
            pass
