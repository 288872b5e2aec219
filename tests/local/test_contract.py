"""What the conformance suite cannot ask of every backend: raw bytes, and terms no client makes."""

from random import Random

import pytest
from cryptography.hazmat.primitives.asymmetric.utils import (
    decode_dss_signature,
    encode_dss_signature,
)
from msgspec import msgpack
from msgspec.structs import replace

from channelkit.backend import MAX_AMOUNT, SignedState
from channelkit.backend import submissions as ask
from channelkit.errors import Rejected
from channelkit.testing.conformance.chain import A, B
from channelkit.testing.conformance.tally import add, constant_program
from channelkit_backends.local.checks import LIMITS, SCHEME
from channelkit_backends.local.ledger import MAX_TRANSACTION_BYTES
from channelkit_backends.local.transactions import Transaction, make_transaction
from tests.protocol.fuzzing import mutations

pytestmark = pytest.mark.anyio

ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141


def encoded(channel, seat, submission):
    account = SCHEME.signer(bytes([1]) * 32)
    return msgpack.encode(make_transaction(channel.submitter(seat), submission, account))


async def test_terms_that_no_client_would_agree_to_are_not_funded(chain):
    channel = await chain.agree()
    a, b = channel.terms.parties
    for what, changes in {
        "one key twice": {"parties": (a, replace(b, key=a.key))},
        "one address twice": {"parties": (a, replace(b, payout=a.payout))},
        "an address that cannot be paid": {"parties": (a, replace(b, payout=bytes(32)))},
        "a total above 64 bits": {"parties": (a, replace(b, deposit=MAX_AMOUNT))},
        "another network": {"domain": replace(channel.terms.domain, network=b"other")},
    }.items():
        await channel.with_terms(**changes).refuses(what, A, ask.Fund((b"", b"")))
    assert await chain.payers[A].balance() == a.deposit


async def test_an_empty_account_cannot_deposit(chain, ledger):
    channel = await chain.agree()
    with pytest.raises(Rejected, match="too little"):
        ledger.submit(encoded(channel, A, await channel.funding()))
    assert not any(ledger.observe(channel.terms.id).latest.deposited)


async def test_nobody_deposits_from_another_account(chain, ledger):
    channel = await chain.agree()
    victim = chain.payers[A].signer.public
    theft = msgpack.decode(encoded(channel, A, await channel.funding()), type=Transaction)
    with pytest.raises(Rejected, match="bad signature"):
        ledger.submit(msgpack.encode(replace(theft, payer=victim)))


async def test_the_largest_amounts_are_paid_exactly(chain):
    channel = await chain.live((2**63, 2**63 - 1))
    await channel.accepts(A, channel.close(B, (MAX_AMOUNT, 0)))
    await channel.expect_payouts((MAX_AMOUNT, 0))


async def test_a_high_s_signature_is_refused(chain):
    channel = await chain.live()
    signed = channel.signed(B, channel.state(1))
    r, s = decode_dss_signature(signed.seal.signature)
    seal = replace(signed.seal, signature=encode_dss_signature(r, ORDER - s))
    await channel.refuses("a high S", A, ask.Open(0, SignedState(signed.state, seal)))
    await channel.accepts(A, ask.Open(0, signed))


async def test_states_past_the_limits_are_refused(chain):
    channel = await chain.live()
    many = [chain.game(number, (0, 0)) for number in range(LIMITS.max_games + 1)]
    large = [replace(game, state=bytes(60_000)) for game in many[:5]]
    for what, games in {"too many games": many, "too many bytes": large}.items():
        await channel.refuses(what, A, ask.Open(0, channel.signed(B, channel.state(1, *games))))


@pytest.mark.parametrize(("turn", "moves"), [(3, 0), (0, 2**32 - 1)])
async def test_a_result_that_no_state_could_hold_is_refused(chain, turn, moves):
    program, game = constant_program(turn, 1), chain.game()
    game = replace(game, setup=replace(game.setup, program=program.id), moves=moves)
    channel = await chain.live()
    await channel.settle(game)
    mover = replace(channel.submitter(A), programs={program.id: program})
    await channel.refuses("a bad result", mover, ask.Move(0, game, add(1)))


async def test_junk_is_refused(ledger):
    for junk in (b"", b"\xc1", b"\x91" * 100_000, bytes(MAX_TRANSACTION_BYTES + 1)):
        with pytest.raises(Rejected):
            ledger.submit(junk)
    assert ledger.height() == 0


async def test_a_damaged_transaction_is_refused_or_does_the_same(chain, ledger):
    random, channel, game = Random(1), await chain.live(), chain.game()
    record = channel.record(game, add(1))
    story = [
        (A, ask.Open(0, channel.signed(B, channel.state(1, game)))),
        (B, channel.resume(A, channel.state(2, game))),
        (B, ask.Open(1, SignedState(channel.state(2, game), None))),
        (A, ask.Answer(1, channel.signed(B, channel.state(3, game), epoch=1))),
        (A, ask.Move(1, game, add(1))),
        (B, channel.slash(record, epoch=1)),
        (A, ask.Defend(record)),
    ]
    for seat, submission in story:
        good, height = encoded(channel, seat, submission), ledger.height()
        before = ledger.observe(channel.terms.id).latest
        ledger.submit(good)
        after = ledger.observe(channel.terms.id).latest
        ledger.reorganise(height)
        for damaged in (good + b"\0", *mutations(good, random, 400)):
            try:
                ledger.submit(damaged)
            except Rejected:
                assert ledger.observe(channel.terms.id).latest == before
            else:
                assert ledger.observe(channel.terms.id).latest == after
                ledger.reorganise(height)
        ledger.submit(good)
