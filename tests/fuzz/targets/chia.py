"""Whatever a node or a peer says, the backend gives a whole view or a BackendError."""

import anyio
import httpx
from msgspec import msgpack

from channelkit.backend import ChannelTerms
from channelkit.errors import Violation
from channelkit_backends.chia import ChiaBackend, funding
from channelkit_backends.chia.coins import ChannelCoins
from channelkit_backends.chia.follower import Follower
from channelkit_backends.chia.node import Node
from channelkit_backends.chia.rpc import Rpc
from channelkit_backends.chia.wallets import read_seed
from tests.fuzz.decoder import (
    Decoder,
    as_file,
    at_once,
    in_bytes,
    in_json,
    in_msgpack,
    in_text,
    scratch,
)
from tests.fuzz.disputes import long_dispute


class Script:
    """In place of an HTTP client: gives its replies in order, whatever is asked."""

    def __init__(self, replies):
        self.replies = iter(replies)

    async def post(self, method, json):
        return httpx.Response(200, content=next(self.replies, b""))


def in_hex(data, random):
    """Keeps the JSON and the hexadecimal valid, to reach the CLVM inside."""
    parts = data.split(b'"')
    fields = [at for at, part in enumerate(parts) if part.startswith(b"0xff")]
    if not fields or random.random() < 0.3:
        return in_json(data, random)
    at = random.choice(fields)
    try:
        parts[at] = b"0x" + in_bytes(bytes.fromhex(parts[at][2:].decode()), random).hex().encode()
    except ValueError:
        return in_json(data, random)
    return b'"'.join(parts)


async def recorded():
    async with ChiaBackend.open({}, scratch("chia")) as backend:
        channel, replies = await long_dispute(backend), []
        rpc = backend.node._call.__self__

        async def note(response):
            replies.append(await response.aread())

        rpc._client.event_hooks["response"].append(note)
        await Follower(backend.node, backend.domain, 1).observe(channel.terms)
        return channel.terms, replies, (await channel.funding()).endorsements


def key_file(data):
    assert len(read_seed(as_file("chia.key", data))) == 64


def decoders():
    terms, replies, endorsements = anyio.run(recorded)

    def reply(position, data):
        script = Script([*replies[:position], data, *replies[position + 1 :]])
        follower = Follower(Node(Rpc(script, "the node")), terms.domain, 1)
        seen = at_once(follower.observe(terms))
        assert seen.latest.is_whole and seen.final.is_whole

    def peers_terms(data):
        try:
            given = msgpack.decode(data, type=ChannelTerms)
        except (ValueError, RecursionError):
            raise Violation from None
        funding.check_terms(given, terms.domain)
        ChannelCoins(given).launcher.coin.name()

    def endorsement(data):
        bytes(funding.complete(terms, [endorsements[0], data]))

    return [
        Decoder("node_reply", reply, replies, in_hex, range(len(replies))),
        Decoder("peers_terms", peers_terms, [msgpack.encode(terms)], in_msgpack),
        Decoder("endorsement", endorsement, [endorsements[1]]),
        Decoder("key_file", key_file, [b"abandon " * 23 + b"art"], in_text),
    ]
