from contextlib import suppress
from random import Random

import pytest
from msgspec.structs import replace

from channelkit.backend import MAX_AMOUNT, PROTOCOL_VERSION
from channelkit.errors import Declined, Violation
from channelkit.play.dealing import NO_CHANNEL, Deal
from channelkit.plugins import Catalog, load_game
from channelkit.protocol import messages as wire
from channelkit.protocol.handshake import agreed_terms, check_join, check_offer
from channelkit_backends.local import LocalBackend
from channelkit_backends.local.node import EmbeddedNode
from tests.protocol.fuzzing import mutations
from tests.protocol.harness import START, TIMEOUT


@pytest.fixture
def opening(new_pair):
    pair = new_pair()
    host, guest = pair.terms.parties
    offer = wire.Offer(PROTOCOL_VERSION, pair.terms.domain, 0, host, guest.deposit, TIMEOUT, None)
    join = wire.Join(guest, pair.terms.funding_deadline)
    assert agreed_terms(offer, join) == pair.terms
    return LocalBackend(EmbeddedNode(pair.ledger), bytes(32)), offer, join


def shake(backend, offer, join):
    if not (isinstance(offer, wire.Offer) and isinstance(join, wire.Join)):
        raise Violation("another kind of message")
    check_offer(offer, backend)
    check_join(join, offer, backend, START)
    return agreed_terms(offer, join)


def test_unacceptable_offers(opening):
    backend, offer, join = opening
    for reason, bad in [
        ("protocol", replace(offer, version=2)),
        ("another chain", replace(offer, domain=replace(offer.domain, asset=b"x"))),
        ("dispute timeout", replace(offer, dispute_timeout=1)),
        ("deposits", replace(offer, guest_deposit=MAX_AMOUNT)),
        ("key or address", replace(offer, party=replace(offer.party, key=bytes(33)))),
        ("key or address", replace(offer, party=replace(offer.party, payout=b"short"))),
    ]:
        with pytest.raises((Declined, Violation), match=reason):
            shake(backend, bad, join)


def test_unacceptable_replies(opening):
    backend, offer, join = opening
    for reason, bad in [
        ("changed its deposit", replace(join, party=replace(join.party, deposit=1))),
        ("must differ", replace(join, party=replace(join.party, payout=offer.party.payout))),
        ("copied our key", replace(join, party=replace(join.party, key=offer.party.key))),
        ("funding must be due", replace(join, funding_deadline=START)),
        ("funding must be due", replace(join, funding_deadline=START + 10**6)),
    ]:
        with pytest.raises((Declined, Violation), match=reason):
            shake(backend, offer, bad)


def test_damaged_openings_get_a_typed_refusal(opening):
    (backend, offer, join), random = opening, Random(5)
    for frame in mutations(wire.encode(offer), random, 1_000):
        with suppress(Declined, Violation):
            assert len(shake(backend, wire.decode(frame), join).id) == 32
    for frame in mutations(wire.encode(join), random, 1_000):
        with suppress(Declined, Violation):
            assert shake(backend, offer, wire.decode(frame)).deposits == (1_000, 1_000)


@pytest.mark.parametrize("game", ["duel", "calpoker", "spacepoker", "krunk"])
def test_a_damaged_proposal_is_declined_or_is_what_we_would_deal(game):
    intent = Deal(LocalBackend, load_game(game), 100).intent
    for frame in mutations(wire.encode(intent), Random(6), 1_000):
        try:
            propose = wire.msgpack.decode(frame, type=wire.Propose)
        except (wire.DecodeError, UnicodeDecodeError):
            continue
        with suppress(Declined):
            deal = Deal.read(LocalBackend, Catalog(), propose, NO_CHANNEL)
            assert deal.propose(NO_CHANNEL, propose.number) == propose
