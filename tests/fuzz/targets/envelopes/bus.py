"""Nothing on the bus can end a hub's process or a room, or spoil what clients are sent."""

from types import SimpleNamespace

from msgspec import msgpack

from channelkit.hub import messages as ask
from channelkit.hub.directory import Directory
from channelkit.hub.records import ChatLine
from channelkit.rooms import frames, messages, tunnels
from channelkit.rooms.host import Host
from channelkit.rooms.room import input_codec
from channelkit.rooms.runner import Runner
from channelkit.rooms.seats import Visitor
from channelkit_games.pixelland import messages as pixel
from channelkit_games.pixelland.room import Pixelland
from tests.fuzz.decoder import Decoder, in_json, in_msgpack, no_refusal
from tests.fuzz.targets.hub import ANN, as_json
from tests.fuzz.targets.rooms import stand_in_for_the_chain

NAME = ("process", 0)
PARCELS = [
    tunnels._Attach(*NAME, Pixelland.name, "code", False),
    tunnels._Enter(*NAME, ANN.key, ANN.name),
    tunnels._Inward(*NAME, messages.Say(1, "hello").encode()),
    tunnels._Inward(
        *NAME, frames.encode_input(1, 1, input_codec(Pixelland).encode(pixel.Onboard(1)))
    ),
    tunnels._Outward(*NAME, b"data"),
    tunnels._Detach(*NAME),
]


def chat(data):
    directory = Directory(None)
    directory.hear_chat(data)
    with no_refusal():
        told = ask.read(ask.NOTICES, ask.Changes(chat=[*directory._unsent]).model_dump_json())
    assert all(line.text.isprintable() for line in told.chat)


def decoders():
    parcels = [*map(msgpack.encode, PARCELS)]

    def parcel(position, data):
        """A host stands for its venue, which would hide an error by ending the room."""
        host = Host(Runner(Pixelland), "code")
        host.runner.signal(pixel.Chartered("local", bytes(20), 100, 3))
        hub = SimpleNamespace(bus=SimpleNamespace(publish=lambda *_: None))
        ends = tunnels.Tunnels(hub, lambda _, code: host if code == host.code else None)
        ends.outgoing[0] = Visitor(len, list)
        for each in [*parcels[:position], data, *parcels[position + 1 :]]:
            ends.deliver(each)
            host.tick()
            stand_in_for_the_chain(host.runner)

    return [
        Decoder("chat", chat, [as_json(ChatLine(sender=ANN, text="hi", time=1))], in_json),
        Decoder("parcel", parcel, parcels, in_msgpack, range(len(parcels))),
    ]
