"""Whatever events a node gives, the backend gives a whole view or a BackendError.

The seed takes a devnet to make, so it is kept: python -m tests.fuzz.targets.starknet
"""

import json
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import anyio
import msgspec

from channelkit.backend import Head, Phase, Secp256k1
from channelkit.ownership import KINDS
from channelkit_backends.starknet import StarknetBackend, felts, history
from channelkit_backends.starknet.lobby import Details, Lobby, Offer
from channelkit_backends.starknet.ownership import StarknetRealm
from tests.fuzz.decoder import Decoder, at_once, in_bytes, scratch
from tests.fuzz.disputes import long_dispute

EVENTS = Path(__file__).with_name("starknet-events.json")
FIELD = 2**251 + 17 * 2**192 + 1


class Script:
    host = "the node"

    def __init__(self, events):
        self._events = [
            SimpleNamespace(data=data, block_number=at, transaction_hash=at)
            for at, data in enumerate(events, 1)
        ]

    async def read(self, call):
        return [1, *self._events[-1].data[1:2]]

    async def events(self, *_):
        return self._events


def packed(event):
    return b"".join(felt.to_bytes(32) for felt in event)


def unpacked(data):
    return [int.from_bytes(data[at : at + 32]) % FIELD for at in range(0, len(data), 32)]


def in_felts(data, random):
    at = 32 * random.randint(0, len(data) // 32)
    felt = random.choice((*range(33), 2**64, 2**128, FIELD - 1)).to_bytes(32)
    changed = in_bytes(data[at : at + 32], random)[:32].rjust(32, b"\0")
    return data[:at] + random.choice((felt, changed, b"")) + data[at + 32 :]


def observe(events):
    return at_once(history.Histories(Script(events), 1).observe(bytes(32), len(events) - 1))


def signature(data):
    assert all(0 <= felt < 2**128 for felt in felts.signature(data))


def offer(data):
    async def head():
        return Head(b"", 0)

    async def recent(event):
        return [([0, 1], felts.Felts(unpacked(data)))] * (event == "OfferPosted")

    lobby = Lobby(SimpleNamespace(head=head, token=1, unit=1))
    lobby._recent = recent
    for listing in at_once(lobby.listings()):
        assert listing.details.game.isprintable() and listing.offer.id


def realm_reply(ask, data):
    async def read(*_):
        return felts.Felts(unpacked(data))

    at_once(ask(SimpleNamespace(_read=read)))


def decoders():
    events = [[int(felt, 16) for felt in event] for event in json.loads(EVENTS.read_text())]
    assert observe(events).latest.phase is Phase.SETTLED

    def event(position, data):
        seen = observe([*events[:position], unpacked(data), *events[position + 1 :]])
        assert seen.latest.is_whole and seen.final.is_whole

    details = msgspec.json.encode(Details("duel", b"", 100, "invitation"))
    posted = [
        *Offer(1, bytes(32), 1, 1, 100, bytes([2]) * 33, 9).felts(),
        *felts.byte_array(details),
    ]
    replies = [1] * 9, [1, 1, 0, 1, 1, KINDS, *[0] * KINDS]
    asked = (
        lambda realm: StarknetRealm.character(realm, 1),
        lambda realm: StarknetRealm.holdings(realm, b""),
    )
    return [
        Decoder("offer", offer, [packed(posted)], in_felts),
        Decoder("realm_reply", realm_reply, [*map(packed, replies)], in_felts, asked),
        Decoder("event", event, [*map(packed, events)], in_felts, range(len(events))),
        Decoder("signature", signature, [Secp256k1().signer(bytes([1]) * 32).sign(bytes(32))]),
    ]


async def record():
    async with StarknetBackend.open({}, scratch("starknet")) as backend:
        with patch.object(history, "_extend", wraps=history._extend) as extend:
            await long_dispute(backend)
    seen = {tuple(event.data): None for call in extend.call_args_list for event in call.args[1]}
    rows = (json.dumps([hex(felt) for felt in event]) for event in seen)
    EVENTS.write_text("[\n" + ",\n".join(rows) + "\n]\n")


if __name__ == "__main__":
    anyio.run(record)
