"""No frame may raise, fault a Seat, make or lose money, or leave a record that cannot be read."""

from contextlib import suppress
from hashlib import sha256

from msgspec import msgpack
from msgspec.structs import replace

from channelkit.errors import Violation
from channelkit.play.participant import Options, Participant
from channelkit.protocol import messages as wire
from channelkit.protocol.batch import Batch
from channelkit.protocol.handshake import agreed_terms, check_join, check_offer
from channelkit.protocol.record import ChannelRecord
from channelkit_backends.local import Ledger, LocalBackend
from channelkit_backends.local.node import EmbeddedNode
from tests.fuzz.decoder import Decoder, in_msgpack, no_refusal
from tests.fuzz.recording import any_signature, one_of_each, recording

read_record = msgpack.Decoder(ChannelRecord).decode


def seated(scene):
    player = Participant(
        read_record(scene.record),
        LocalBackend,
        None,
        programs=dict(scene.programs),
        options=Options(seed=0),
        entropy=bytes,
    )
    player.observe(scene.seen, scene.now)
    player.session.context.peer = scene.peer
    return player


def deliver(player, frame):
    record = player.record
    with no_refusal():
        player.session.receive(frame)
        player.advance()
    assert not player.faulted, player.events
    assert record.top.total == sum(record.terms.deposits)
    assert read_record(msgpack.encode(record)) == record
    if record.violated:
        raise Violation


def as_it_comes(scene, frame):
    deliver(seated(scene), frame)


def signed_again(scene, frame):
    message = wire.decode(frame)
    with any_signature():
        player = seated(scene)
    if isinstance(message, wire.Pass):
        record, context = player.record, player.session.context
        batch = Batch(record.top, record.book, 1 - record.me)
        with suppress(Exception):  # if it is a fault, the player will meet it too
            batch._replay(message.actions, context.programs, context.limits)
            state_hash = sha256(batch.state().encode()).digest()
            frame = wire.encode(replace(message, state_hash=state_hash))
    deliver(player, frame)


def kind_of(scene):
    message, record = wire.decode(scene.frame), read_record(scene.record)
    actions = getattr(message, "actions", ())
    kinds = frozenset((type(each), len(getattr(each, "move", ""))) for each in actions)
    return type(message), kinds, record.stopped


def handshake(terms):
    backend = LocalBackend(EmbeddedNode(Ledger(network=terms.domain.network)), bytes(32))
    host, guest = terms.parties
    offer = wire.Offer(1, terms.domain, 0, host, guest.deposit, terms.dispute_timeout, None)
    join = wire.Join(guest, 120)

    def read(frame):
        message = wire.decode(frame)
        if isinstance(message, wire.Offer):
            check_offer(message, backend)
            agreed_terms(message, join).encode()
        elif isinstance(message, wire.Join):
            check_join(message, offer, backend, 0)
            agreed_terms(offer, message).encode()

    return Decoder("handshake", read, [wire.encode(offer), wire.encode(join)], in_msgpack)


def decoders():
    scenes = one_of_each((each for each in recording()[0] if each.frame), kind_of)
    frames = [scene.frame for scene in scenes]
    return [
        Decoder("frame", as_it_comes, frames, in_msgpack, scenes),
        Decoder("signed_frame", signed_again, frames, in_msgpack, scenes),
        handshake(read_record(scenes[0].record).terms),
    ]
