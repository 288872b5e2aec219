"""Characters and items on the embedded ledger: any call, and any row that a keeper gives."""

from types import SimpleNamespace

from msgspec import msgpack

from channelkit.errors import Rejected
from channelkit.ownership import JOURNAL_BYTES, Collected, Offboarded, Onboarded, Progressed
from channelkit_backends.local import Ledger, realms
from channelkit_backends.local.ledger import address_of
from channelkit_backends.local.node import EmbeddedNode
from channelkit_backends.local.ownership import LocalRealm
from tests.fuzz.decoder import Decoder, at_once, in_msgpack, no_refusal
from tests.fuzz.recording import any_signature

ADMIN = bytes([2]) * 33
REALM = address_of(ADMIN)
DEEDS = (Onboarded(1), Collected(1, 1), Progressed(1, 2, 3, 4), Offboarded(1, 1))
ACTIONS = (
    realms.NameKey(ADMIN),
    realms.Adopt(0),
    realms.WriteBack(bytes(JOURNAL_BYTES), 0, DEEDS),
    realms.Equip(1, 0, 1),
)


def decoders():
    ledger = Ledger()
    node = EmbeddedNode(ledger)
    calls = [msgpack.encode(realms.Call(REALM, ADMIN, *each)) for each in enumerate(ACTIONS)]
    databases = []
    for each in calls:
        databases.append(ledger._db.serialize())
        with any_signature():
            ledger.call_realm(each)
    places = realms.entry(REALM, "characters", 1), realms.entry(REALM, "holdings", REALM)
    rows = [ledger.read_realm(place, False) for place in places]

    def call(database, data):
        """What is accepted can be read back."""
        ledger._db.deserialize(database)
        height = ledger.height()
        try:
            with any_signature():
                ledger.call_realm(data)
        except Rejected:
            assert ledger.height() == height
            raise
        realm = LocalRealm(node, REALM)
        with no_refusal():
            at_once(realm.character(1))
            at_once(realm.holdings(REALM))

    def row(read, data):
        async def read_realm(entry, final):
            return data

        at_once(
            read(LocalRealm(SimpleNamespace(domain=ledger.domain, read_realm=read_realm), REALM))
        )

    readers = (lambda realm: realm.character(1), lambda realm: realm.holdings(REALM))
    return [
        Decoder("realm_call", call, calls, in_msgpack, databases),
        Decoder("realm_row", row, rows, in_msgpack, readers),
    ]
