"""Calls that no client makes: the right signatures with the wrong objects or amounts."""

import pytest
from msgspec.structs import replace

from channelkit.backend import GameSetup, GameState, Phase
from channelkit.backend import submissions as ask
from channelkit.errors import BackendError, Rejected
from channelkit.testing.conformance.chain import A, B, Chain
from channelkit.testing.conformance.tally import LAX_PROGRAM, add
from channelkit.testing.programs.assembled import proof_check
from channelkit.testing.proof_vectors import proof_vectors
from channelkit_backends.sui import bcs
from channelkit_backends.sui.actions import make_call
from channelkit_backends.sui.calls import Deposit, Keys
from channelkit_backends.sui.views import find

pytestmark = pytest.mark.anyio
FUND = ask.Fund((b"", b""))


@pytest.fixture
async def chain(embedded):
    return await Chain.on(embedded)


async def send(channel, submission, changes=None, by=None):
    """As seat a, with some of the call's arguments replaced."""
    payer = channel.chain.payers[A]
    call = await make_call(payer.registry, payer.wallet, by or channel.submitter(A), submission)
    arguments = dict(enumerate(call.arguments)) | (changes or {})
    return await payer.wallet.send(replace(call, arguments=tuple(arguments.values())))


async def objects_of(channel):
    return await find(channel.chain.backend.registry, channel.terms)


async def test_another_channels_object_is_refused_even_with_the_same_keys(chain):
    channel = await chain.live()
    twin = channel.with_terms(dispute_timeout=channel.terms.dispute_timeout + 1)
    await chain.agree()
    await twin.fund()
    with pytest.raises(Rejected, match="bad signature"):
        await send(channel, channel.close(B, (1_700, 0)), {0: (await objects_of(twin)).channel})

    for each in (channel, twin):
        await each.settle(chain.game(0), chain.game(1))
    move = ask.Move(0, chain.game(0), add(1))
    for referee in ((await objects_of(twin)).referees[0], (await objects_of(channel)).referees[1]):
        with pytest.raises(Rejected, match="bad signature"):
            await send(channel, move, {0: referee})


async def test_another_programs_object_is_refused(chain):
    channel = await chain.live()
    await channel.settle(chain.game())
    lax, _ = await chain.backend.registry.program(LAX_PROGRAM, chain.payers[A].wallet)
    with pytest.raises(Rejected, match="another game's program"):
        await send(channel, ask.Move(0, chain.game(), add(1)), {1: lax})


async def test_a_true_proof_is_refused_with_another_key_or_none(chain):
    true = {case.key: case for case in proof_vectors() if case.expected}
    ours, other, *_ = true.values()
    program = proof_check(ours.key, len(ours.inputs))
    game = GameState(GameSetup(0, program.id, (1, 1), 600, b""), 0, 0, 0, b"")
    channel = await chain.live()
    await channel.settle(game)
    by = replace(channel.submitter(A), programs={program.id: program})
    move = ask.Move(0, game, ours.proof + b"".join(ours.inputs))
    _, other_keys = await chain.backend.registry.program(
        proof_check(other.key, len(other.inputs)), chain.payers[A].wallet
    )
    for keys in (other_keys, Keys(())):
        with pytest.raises(Rejected, match="another program's verifying key"):
            await send(channel, move, {2: keys}, by)
    await send(channel, move, by=by)
    assert (await channel.observe()).final.games[0].game.moves == 1


@pytest.mark.parametrize("amount", [1, 1_001])
async def test_a_deposit_must_be_exactly_as_agreed(chain, amount):
    channel = await chain.agree()
    with pytest.raises(Rejected, match="not the agreed deposit"):
        await send(channel, FUND, {3: Deposit(amount)})
    assert (await channel.observe()).latest.deposited == (False, False)


async def test_terms_for_another_registry_are_refused_by_the_contract(chain):
    channel = await chain.agree()
    domain = replace(channel.terms.domain, contract=bytes(32))
    elsewhere = replace(channel.terms, domain=domain).encode()
    with pytest.raises(Rejected, match="another registry"):
        await send(channel, FUND, {1: bcs.blob(elsewhere)})
    with pytest.raises(Rejected, match="left over"):
        await send(channel, FUND, {1: bcs.blob(channel.terms.encode() + b"\0")})


async def test_there_is_no_third_seat(chain):
    channel = await chain.agree()
    with pytest.raises(Rejected):
        await send(channel, FUND, {2: b"\2"})
    await channel.fund()
    with pytest.raises(Rejected):
        await send(channel, ask.Open(0, channel.signed(B, channel.state(1))), {1: b"\2"})
    assert (await channel.observe()).latest.phase is Phase.LIVE


async def test_bytes_cannot_slide_between_the_fields_of_a_seal(chain):
    """Else a record's hash, or any 32 bytes that the opponent signed, could pass for a state's."""
    channel = await chain.live()
    real, forged = channel.state(1), channel.state(9, gain_a=700)
    seal = channel.seal(B, real)
    slid = replace(seal, link=seal.link + real.hash())
    with pytest.raises(Rejected, match="wrong length"):
        await send(channel, ask.Open(0, replace(channel.signed(B, forged), seal=slid)))


async def test_a_note_that_could_make_the_terms_too_large_is_refused(chain):
    terms = (await chain.agree()).terms
    noted = (terms.parties[A], replace(terms.parties[B], note=b"x"))
    with pytest.raises(BackendError, match="funding note"):
        await chain.payers[A].endorse(replace(terms, parties=noted), A)


async def test_registering_twice_changes_nothing(chain):
    registry, wallet = chain.backend.registry, chain.payers[A].wallet
    first = await registry.program(LAX_PROGRAM, wallet)

    reads = []

    async def stale_once(ids):
        reads.append(ids)
        return [None] if len(reads) == 1 else await registry.read(ids)

    assert await replace(registry, read=stale_once).program(LAX_PROGRAM, wallet) == first


async def test_actions_and_payments_are_announced(chain):
    channel = await chain.live()
    effects = await send(channel, channel.close(B, (0, 1_700)))
    named, stored = bcs.blob(channel.terms.id), (await objects_of(channel)).channel
    assert effects.events == [
        ("Acted", named + bcs.blob(b"close") + stored.id),
        ("Paid", named + chain.payees[B].payout + bcs.number(1_700, 8)),
    ]
