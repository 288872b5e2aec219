"""No player can crash a room or put its copy out of step. No hub or log can crash its reader."""

from random import Random
from types import SimpleNamespace

import anyio
from msgspec import msgpack

from channelkit.errors import LinkError, Violation
from channelkit.hub import HubKey, SignIn
from channelkit.ownership import Character
from channelkit.rooms import frames, messages
from channelkit.rooms.connection import Connection
from channelkit.rooms.host import Host
from channelkit.rooms.replica import Replica
from channelkit.rooms.room import input_codec
from channelkit.rooms.runner import Runner, replay
from channelkit.rules import codec_of
from channelkit_games.pixelland import messages as pixel
from channelkit_games.pixelland.room import Pixelland
from channelkit_games.pixelland.rules import Tile
from channelkit_games.psi2d import Psi2d
from channelkit_games.psi2d.room import Choose
from channelkit_games.psi2d.rules import Character as Fighter
from tests.fuzz.decoder import Decoder, in_bytes, in_json, in_lines, no_refusal

KEY = HubKey(bytes([1]) * 32)
MOST_MESSAGES = 40


def split(data):
    try:
        return msgpack.decode(data, type=list[bytes])[:MOST_MESSAGES]
    except (ValueError, RecursionError):
        raise Violation from None


def in_one_message(data, random):
    try:
        parts = split(data) or [b""]
    except Violation:
        return in_bytes(data, random)
    at = random.randrange(len(parts))
    damaged = (in_json if parts[at].startswith(b"{") else in_bytes)(parts[at], random)
    parts[at : at + 1] = random.choice(([damaged], [damaged], [damaged, parts[at]], []))
    return msgpack.encode(parts)


def stand_in_for_the_chain(runner):
    while runner.room.jobs:
        job = runner.room.jobs.popleft()
        if isinstance(job, pixel.Inquiry):
            runner.signal(pixel.Answered(job.member, job.action.monster, "", Character(b"", 0)))


def visit(scene, data):
    """One connection, with a tick after each message. Gives the room, what it sent and its log."""
    (kind, setup), sent, log = scene, [], []
    host = Host(Runner(kind, setup, log=log.append), "code")
    if kind is Pixelland:
        host.runner.signal(pixel.Chartered("local", bytes(20), 100, 3))
    gate = SignIn(["localhost"])
    gate.challenge = "challenge"
    peer = SimpleNamespace(send=sent.append, close=list, socket=SimpleNamespace(scope={}))
    connection = Connection(peer, gate, kind, watching=False)
    connection._place = host
    host.attach(connection.visitor)
    for message in split(data):
        connection._receive(message)
        host.tick()
        stand_in_for_the_chain(host.runner)
    host.tick()
    host.runner.terminate()
    return host.room, sent, log


def copy_of(kind, sent):
    replica = Replica(kind)
    for message in sent:
        replica.absorb(message)
    return {name: dict(table) for name, table in replica.tables.items()}


def player(scene, data):
    split(data)
    with no_refusal():
        room, sent, _ = visit(scene, data)
        copy = copy_of(scene[0], sent)
    assert copy == {name: dict(table) for name, table in room.tables.items()}


def from_hub(scene, data):
    try:
        copy_of(scene[0], split(data))
    except ConnectionError as error:
        raise LinkError from error


def input_log(scene, data):
    replay(scene[0], data.splitlines())


def script(first_inputs, kind):
    codec, random = input_codec(kind), Random(0)
    proof = KEY.prove("localhost", "challenge").model_dump()
    said = [messages.SignIn(proof, "Ann"), messages.Say(1, "hello"), messages.Ping(1)]
    inputs = [*first_inputs, *(codec.random(random) for _ in range(4))]
    framed = [frames.encode_input(1, at, codec.encode(each)) for at, each in enumerate(inputs)]
    return msgpack.encode([*(each.encode() for each in said), *framed, messages.Leave(1).encode()])


def decoders():
    scenes = [(Psi2d, anyio.run(Psi2d.prepare, {"fill": "2"})), (Pixelland, None)]
    here = codec_of(Tile).decode(bytes(codec_of(Tile).max_size))
    walks = [pixel.Onboard(1), pixel.Walk(1, here), pixel.Shoot(1, here)]
    scripts = [script([Choose(Fighter(0))], Psi2d), script(walks, Pixelland)]
    visits = [*map(visit, scenes, scripts)]
    streams = [msgpack.encode(sent) for _, sent, _ in visits]
    logs = [b"".join(log) for _, _, log in visits]
    return [
        Decoder("player", player, scripts, in_one_message, scenes),
        Decoder("from_hub", from_hub, streams, in_one_message, scenes),
        Decoder("input_log", input_log, logs, in_lines(in_json), scenes),
    ]
