"""No greeting opens a door without its ticket, or raises an error in a host, a guest or a relay.

TLS's records are OpenSSL's to read, so these links are in the clear.
"""

from contextlib import nullcontext, suppress
from functools import cache, partial
from types import SimpleNamespace
from unittest.mock import patch

import anyio
from anyio.lowlevel import checkpoint
from msgspec import msgpack
from starlette.websockets import WebSocket
from websockets.exceptions import WebSocketException
from websockets.frames import Frame, Opcode
from websockets.streams import StreamReader

from channelkit.errors import Declined, LinkError
from channelkit.hub import Limits, Peer
from channelkit.hub.bus import Bus
from channelkit.hub.limits import MAX_MESSAGE_BYTES
from channelkit.hub.link import ANSWER, DIAL, LISTEN, READY, TOKEN_BYTES
from channelkit.hub.relay import _Relay
from channelkit.hub.splice import SplicingProtocol
from channelkit.transport.frames import framed
from channelkit.transport.link import Link
from channelkit.transport.secure import Door, Guest, Welcome
from channelkit.transport.tls import Identity
from tests.fuzz.decoder import Decoder, in_msgpack
from tests.fuzz.targets.rooms import in_one_message, split

TICKET, SECRET, FINGERPRINT = b"a ticket", b"the guest's word", bytes(16)
BINARY = (Opcode.BINARY, Opcode.CONT)
identity = cache(Identity)


def clear():
    ends = {"decrypt": lambda data: (data, b""), "encrypt": bytes}
    return SimpleNamespace(ready=True, closed=False, peer_fingerprint=lambda: FINGERPRINT, **ends)


def say(link, frame):
    """Gives a list that gathers what the link sends."""
    sent = []
    wire = {"is_closing": bool, "get_write_buffer_size": int, "abort": list}
    link.connection_made(SimpleNamespace(write=sent.append, **wire))
    link.data_received(framed(frame))
    return sent


async def hello(guest, data):
    secrets = {"ticket": TICKET.hex(), "guest": guest.hex()}
    door = Door("local", {"identity": identity().pem, "expires": 2**32 - 1, **secrets})
    door._seat = lambda _: checkpoint()
    sent = say(link := Link(clear()), data)
    await door.admit(link)
    if not sent or msgpack.decode(sent[0][4:], type=Welcome).refusal:
        assert door._guest == guest and not door.guest_left.is_set()
        raise Declined
    assert TICKET in data and guest in data


async def welcome(data):
    def dial(link):
        say(link, data)
        return nullcontext()

    try:
        with patch("channelkit.transport.secure.guest_tls", clear):
            async with Guest(dial, FINGERPRINT, TICKET).connection("look") as (_, said):
                assert said.backend.isprintable()
    except OSError as error:
        raise LinkError from error
    except Declined as refusal:
        assert str(refusal).isprintable()
        raise


async def relay(data):
    """After the greeting, each message comes from the client and on all of its bus topics."""
    bus, limits, reasons = Bus(), Limits(), []
    accept = partial(Peer.accept, max_backlog=limits.backlog_bytes)
    service = _Relay(SimpleNamespace(bus=bus, limits=limits, accept=accept))
    events = [{"type": "websocket.receive", "bytes": each} for each in split(data)]
    events = [{"type": "websocket.connect"}, *events, {"type": "websocket.disconnect"}]

    async def receive():
        for topic in sorted(bus._listeners):
            if not topic.startswith("line:"):  # which would hang up every call
                bus.publish(topic, events[0].get("bytes", b""))
        await checkpoint()
        return events.pop(0)

    async def send(event):
        reasons.append(event.get("reason"))

    await service.serve(WebSocket({"type": "websocket"}, receive, send))
    assert not service.calls and not bus._listeners
    if any(reasons):
        raise Declined


def spliced(piece_size, data):
    """Each binary frame's content, None for each other frame, and whether it hung up."""
    protocol, found, aborts = object.__new__(SplicingProtocol), [], []
    protocol.transport = SimpleNamespace(abort=lambda: aborts.append(True))
    protocol._sink, protocol._leave_to_uvicorn = found.append, lambda _: found.append(None)
    for at in range(0, len(data), piece_size):
        if not aborts:
            protocol.data_received(data[at : at + piece_size])
    return found, bool(aborts)


def socket_frames(piece_size, data):
    """However the stream is cut up, the short cut reads what the library would."""
    found, hung_up = spliced(piece_size, data)
    at_once, hung_up_at_once = spliced(len(data) or 1, data)
    assert found == at_once
    assert hung_up <= hung_up_at_once  # a length that comes in pieces may be judged later
    reader, expected = StreamReader(), []
    reader.feed_data(data)
    reader.feed_eof()
    with suppress(EOFError, WebSocketException):
        while True:
            try:
                next(Frame.parse(reader.read_exact, mask=True, max_size=MAX_MESSAGE_BYTES))
            except StopIteration as parsed:
                expected.append(parsed.value.data if parsed.value.opcode in BINARY else None)
    assert found[: len(expected)] == expected
    if hung_up:
        raise LinkError


def decoders():
    purposes = ("play", "look", "ledger", "bye")
    hellos = [msgpack.encode([each, TICKET, SECRET]) for each in purposes]
    guests = [b"", b"", SECRET, SECRET]
    roles = (LISTEN, DIAL, ANSWER)
    calls = [msgpack.encode([each + bytes(TOKEN_BYTES), READY, b"data"]) for each in roles]
    frames = [(Opcode.BINARY, b"one", False), (Opcode.PING, b""), (Opcode.CONT, bytes(300))]
    with patch("secrets.token_bytes", lambda _: b"mask"):
        stream = b"".join(Frame(*each).serialize(mask=True) for each in frames)
    return [
        Decoder("hello", partial(anyio.run, hello), hellos, in_msgpack, guests),
        Decoder("welcome", partial(anyio.run, welcome), [msgpack.encode(Welcome())], in_msgpack),
        Decoder("relay", partial(anyio.run, relay), calls, in_one_message),
        Decoder("socket_frames", socket_frames, [stream] * 3, scenes=(1, 7, 200)),
    ]
