"""The compiled puzzles, and what a farmer or an opponent can make of a pending spend."""

from hashlib import sha256
from os import urandom

import pytest
from chia_rs import (
    AugSchemeMPL,
    CoinSpend,
    G2Element,
    Program,
    SpendBundle,
    run_chia_program,
    tree_hash,
)
from msgspec.structs import replace

from channelkit.backend import ChainView, Kind, Phase, Seal, SignedState, digest
from channelkit.backend import submissions as ask
from channelkit.errors import Rejected
from channelkit.testing.conformance.chain import A, B
from channelkit.testing.conformance.tally import PROGRAM, add
from channelkit_backends.chia import clvm, costs, funding, spends
from channelkit_backends.chia.coins import Action, Locked
from contracts.chia.build import COMPILED, compile_all

pytestmark = pytest.mark.anyio


def test_the_shipped_puzzles_are_the_sources():
    assert {file.name: file.read_text() for file in COMPILED.iterdir()} == compile_all()


async def pending(channel, seat, submission):
    now = await channel.chain.backend._follower.latest(channel.terms)
    return spends.build(channel.submitter(seat), submission, now)


def resolved(bundle, solution):
    (spend,) = bundle.coin_spends
    altered = CoinSpend(spend.coin, spend.puzzle_reveal, Program.from_bytes(solution))
    return SpendBundle([altered], bundle.aggregated_signature)


def items_of(solution):
    """Each serialised."""
    data, items = bytes(solution), []
    while data != clvm.NIL:
        item, size = Program.parse_rust(data[1:])
        items.append(bytes(item))
        data = data[1 + size :]
    return items


def alterations(item):
    yield from (clvm.NIL, clvm.atom(1), clvm.atom(b"\0"), clvm.cons(item, clvm.NIL))
    yield from map(clvm.atom, Action)
    if value := atom_of(item):
        yield from map(clvm.atom, (b"\0" + value, value + b"\0", value[:-1]))
        for at in range(len(value)):
            yield clvm.atom(value[:at] + bytes([value[at] ^ 1]) + value[at + 1 :])


def atom_of(item):
    return run_chia_program(b"\x01", item, 1_000, 0)[1].atom


def effect(bundle):
    (spend,) = bundle.coin_spends
    return clvm.run(bytes(spend.puzzle_reveal), bytes(spend.solution))[1]


async def survives_alteration(channel, seat, submission):
    """Whatever is changed, the spend is refused or does just what it did."""
    bundle, node = await pending(channel, seat, submission), channel.chain.backend.node
    items = items_of(bundle.coin_spends[0].solution)
    for index, item in enumerate(items):
        for other in alterations(item):
            altered = resolved(bundle, clvm.listed(*items[:index], other, *items[index + 1 :]))
            try:
                if effect(altered) == effect(bundle):
                    continue
            except ValueError:
                continue
            with pytest.raises(Rejected):
                await node.push(altered)
    cost = costs.measure(bundle)
    await node.push(resolved(bundle, clvm.listed(*items, clvm.atom(b"extra"))))
    before = channel.view
    await channel.accepts(seat, submission)
    assert channel.view.transactions == before.transactions + 1
    return cost


async def test_an_altered_spend_is_refused_or_the_same(chain):
    price = chain.backend.price(PROGRAM)
    closing = await chain.live()
    await survives_alteration(closing, A, closing.close(B, (1_600, 100)))
    await closing.expect_payouts((1_600, 100))

    channel, games = await chain.live(), (chain.game(0), chain.game(1))
    state = channel.state(5, *games)
    costs_paid = [
        await survives_alteration(channel, A, ask.Open(0, channel.signed(B, state))),
        await survives_alteration(channel, A, channel.resume(B, state)),
        await survives_alteration(channel, B, ask.Open(1, SignedState(state, None))),
    ]
    answer = ask.Answer(1, channel.signed(B, channel.state(6, *games), epoch=1))
    costs_paid.append(await survives_alteration(channel, A, answer))
    move = await survives_alteration(channel, A, ask.Move(1, games[0], add(1)))
    record = channel.record(games[1], add(2))
    costs_paid.append(await survives_alteration(channel, B, channel.slash(record, epoch=1)))
    costs_paid.append(await survives_alteration(channel, A, ask.Defend(record)))
    await chain.skip_to(channel.referee(0).deadline)
    costs_paid.append(await survives_alteration(channel, A, ask.Timeout(0)))
    await channel.expect_payouts((880 + 100 + 90, 620 + 10))
    assert move + costs.WALLET_SPEND <= price.move
    assert sum(costs_paid) <= price.dispute


async def test_a_signature_taken_from_a_pending_spend_opens_nothing_else(chain):
    """B signed both states, so B can subtract a seal from A's spend and is left with A's part."""
    channel = await chain.live()
    old, new = channel.signed(B, channel.state(1)), channel.signed(B, channel.state(2))
    bundle = await pending(channel, A, ask.Open(0, new))
    negated = bytearray(new.seal.signature)
    negated[0] ^= 0x20
    parts = (bytes(negated), old.seal.signature)
    swapped = AugSchemeMPL.aggregate(
        [bundle.aggregated_signature, *map(G2Element.from_bytes, parts)]
    )
    stale = await pending(channel, A, ask.Open(0, old))
    with pytest.raises(Rejected, match="BAD_AGGREGATE_SIGNATURE"):
        await chain.backend.node.push(SpendBundle(stale.coin_spends, swapped))


async def test_a_record_must_be_among_the_record_hashes(chain):
    """The link is opaque, so a cheat might choose it to be a record's hash."""
    channel, game = await chain.live(), chain.game()
    await channel.settle(game)
    record = replace(channel.record(game, add(1)), move=add(9))
    link, state_hash = sha256(record.encode()).digest(), urandom(32)
    signed = digest(Kind.STATE, channel.terms.id, 0, link + state_hash)
    seal = Seal(link, b"", channel.keys[A].sign(signed))
    await channel.refuses("a record named by the link", B, ask.Slash(0, record, state_hash, seal))


async def test_an_endorsement_is_good_for_nothing_but_the_whole_funding(chain):
    channel = await chain.agree()
    (ours, theirs), node = (await channel.funding()).endorsements, chain.backend.node
    thief = clvm.atoms(clvm.Condition.CREATE_COIN, bytes(32), 700)
    coin = chain.backend.sandbox.mint(tree_hash(b"\x01"), 0)
    theft = SpendBundle([Locked(coin, b"\x01").spend(clvm.listed(thief))], G2Element())
    other_terms = channel.with_terms(dispute_timeout=channel.terms.dispute_timeout + 1).terms
    for bundle in (
        SpendBundle.from_bytes(ours),
        SpendBundle.aggregate([SpendBundle.from_bytes(theirs), theft]),
        SpendBundle.aggregate([*map(SpendBundle.from_bytes, (ours, theirs)), theft]),
        SpendBundle.aggregate([funding.complete(channel.terms, (ours, theirs)), theft]),
        funding.complete(channel.terms, [ours]),
        funding.complete(channel.terms, [theirs]),
        funding.complete(other_terms, (ours, theirs)),
    ):
        with pytest.raises(Rejected):
            await node.push(bundle)
    assert (await channel.observe()).latest == ChainView()
    await channel.fund()
    assert channel.view.phase is Phase.LIVE
