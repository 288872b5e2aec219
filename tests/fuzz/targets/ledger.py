"""A transaction changes nothing or keeps the money whole. No keeper's reply can crash a guest."""

from contextlib import nullcontext
from functools import partial

from msgspec import msgpack

from channelkit.errors import Rejected
from channelkit_backends.local import Ledger
from channelkit_backends.local.node import EmbeddedNode
from channelkit_backends.local.remote import RemoteNode, answer
from channelkit_backends.local.transactions import Transaction
from tests.fuzz.decoder import Decoder, at_once, in_msgpack, no_refusal
from tests.fuzz.recording import any_signature, one_of_each, recording
from tests.fuzz.targets.peer import read_record, seated

LEDGER = Ledger()
read_transaction = msgpack.Decoder(Transaction).decode


def restored(scene):
    LEDGER._db.deserialize(scene.database)
    LEDGER._clock, LEDGER.domain = (
        lambda: scene.now,
        read_transaction(scene.transaction).terms.domain,
    )
    return LEDGER


def transaction(signing, scene, data):
    ledger = restored(scene)
    height = ledger.height()
    try:
        with signing():
            ledger.submit(data)
    except Rejected:
        assert ledger.height() == height
        raise
    terms = read_transaction(data).terms
    view = ledger.observe(terms.id).latest
    deposited = sum(
        amount * has for amount, has in zip(terms.deposits, view.deposited, strict=True)
    )
    assert view.is_whole and min(view.paid) >= 0 and sum(view.paid) <= deposited


def request(scene, data):
    with no_refusal():
        refusal, _ = msgpack.decode(at_once(answer(EmbeddedNode(restored(scene)), data)))
    if refusal:
        raise Rejected(refusal)


def requests(scene):
    terms = read_transaction(scene.transaction).terms
    payout = terms.parties[0].payout
    asked = [["network"], ["head"], ["observe", terms.id], ["balance", payout]]
    asked += [["faucet", payout, 5], ["submit", scene.transaction]]
    return [*map(msgpack.encode, asked)]


def reply(scene, data):
    """The guest goes on to act on what it is told."""

    async def ask(request):
        return data

    player, seen = seated(scene), at_once(RemoteNode(ask).observe(bytes(32)))
    with no_refusal():
        player.observe(seen, scene.now)
        player.advance()
    read_record(msgpack.encode(player.record))


def kind_of(scene):
    submission = read_transaction(scene.transaction).submission
    return type(submission), len(scene.transaction) // 500


def news_of(scene):
    latest, final = scene.seen.latest, scene.seen.final
    games = tuple((each.verdict, bool(each.accusation)) for each in latest.games)
    return latest.phase, final.phase, latest.epoch, games, bool(read_record(scene.record).games)


def decoders():
    arrivals, submitted = recording()
    scenes = one_of_each(submitted, kind_of)
    seeds = [scene.transaction for scene in scenes]
    guests = one_of_each(arrivals, news_of)
    replies = [msgpack.encode(["", scene.seen]) for scene in guests]
    return [
        Decoder("transaction", partial(transaction, nullcontext), seeds, in_msgpack, scenes),
        Decoder(
            "signed_transaction", partial(transaction, any_signature), seeds, in_msgpack, scenes
        ),
        Decoder("request", request, requests(scenes[-1]), in_msgpack, scenes[-1:]),
        Decoder("reply", reply, replies, in_msgpack, guests),
    ]
