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

from channelkit.backend import (
    ChainView,
    ChannelTerms,
    Domain,
    Kind,
    Party,
    Phase,
    Seal,
    SignedState,
    digest,
)
from channelkit.backend import submissions as ask
from channelkit.errors import Rejected
from channelkit.testing.conformance.chain import A, B
from channelkit.testing.conformance.tally import PROGRAM, add
from channelkit_backends.chia import clvm, costs, funding, spends
from channelkit_backends.chia.coins import CONTRACT, Action, ChannelCoins, Locked
from contracts.chia.build import COMPILED, compile_all

pytestmark = pytest.mark.anyio


def test_the_shipped_puzzles_are_the_sources():
    assert {file.name: file.read_text() for file in COMPILED.iterdir()} == compile_all()


def test_the_contract_never_changes():
    """Open channels are locked to these. A release with others must still carry them."""
    parties = [Party(bytes([n]) * 48, bytes([n]) * 32, n, bytes([n]) * 32) for n in (1, 2)]
    terms = ChannelTerms(Domain("chia", b"", CONTRACT, b"xch"), tuple(parties), 3_600, 9_000)
    assert CONTRACT.hex() == "6cba359bf575339b2f3c65bd3bc3b274412c1df1aa94a1ed1e9bcd688ef89719"
    assert ChannelCoins(terms).launcher.coin.name().hex()[:16] == "6cd5d758b723d801"


async def pending(channel, seat, submission):
    now = await channel.chain.backend._follower.latest(channel.terms)
    return spends.build(channel.submitter(seat), submission, now)


def resolved(bundle, solution):
    (spend,) = bundle.coin_spends
    altered = CoinSpend(spend.coin, spend.puzzle_reveal, Program.from_bytes(solution))
    return SpendBundle([altered], bundle.aggregated_signature)


def swapped(bundle, old, new):
    """With one signature subtracted from its aggregate, and another added."""
    negated = bytes([old[0] ^ 0x20]) + old[1:]
    parts = [bundle.aggregated_signature, *map(G2Element.from_bytes, (negated, new))]
    return SpendBundle(bundle.coin_spends, AugSchemeMPL.aggregate(parts))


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


def paddings(items):
    """A farmer can compute a huge solution cheaply, and a node cannot report one over 2 MB."""
    huge = clvm.atom(bytes(2**19 + 1))
    yield clvm.listed(*items, huge)
    yield clvm.listed(*items)[:-1] + huge
    for index in range(len(items)):
        for other in (huge, clvm.cons(huge, huge)):
            yield clvm.listed(*items[:index], other, *items[index + 1 :])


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
    for padded in paddings(items):
        with pytest.raises(ValueError):
            effect(resolved(bundle, padded))
    cost = costs.measure(bundle)
    before = channel.view
    await channel.accepts(seat, submission)
    assert channel.view.transactions == before.transactions + 1
    return cost


async def test_an_altered_spend_is_refused_or_the_same(chain):
    price = chain.backend.price(PROGRAM)
    closing = await chain.live()
    await survives_alteration(closing, A, closing.close(B, (1_600, 100)))
    await closing.expect_payouts((1_600, 100))
    with pytest.raises(ValueError):
        clvm.run(ChannelCoins(closing.terms).launcher.puzzle, clvm.atoms(b"padding"))

    unanswered = await chain.live()
    await unanswered.accepts(A, ask.Open(0, SignedState(unanswered.terms.first_state, None)))
    await chain.skip_to(unanswered.view.deadline)
    await survives_alteration(unanswered, A, ask.Finalize())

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
    stale = await pending(channel, A, ask.Open(0, old))
    forged = SpendBundle(stale.coin_spends, bundle.aggregated_signature)
    with pytest.raises(Rejected, match="BAD_AGGREGATE_SIGNATURE"):
        await chain.backend.node.push(swapped(forged, new.seal.signature, old.seal.signature))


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


async def test_an_accusation_cannot_be_cut_in_another_place(chain):
    """The accused chose the state hash, and can swap their own signature in a pending slash.

    An accusation of half a record would leave the accuser unable to follow the channel.
    """
    channel, game = await chain.live(), chain.game()
    await channel.settle(game)
    record = replace(channel.record(game, add(1)), move=bytes(40))
    head, tail = record.encode()[:-32], record.encode()[-32:]
    blank, state_hash = Seal(urandom(32), sha256(head + tail).digest(), b""), sha256(head).digest()

    def sealed(body):
        return channel.keys[A].sign(digest(Kind.STATE, channel.terms.id, 0, body))

    body = blank.body(state_hash)
    slash = ask.Slash(0, record, state_hash, replace(blank, signature=sealed(body)))
    bundle = await pending(channel, B, slash)
    shifted = resolved(bundle, clvm.atoms(Action.SLASH, head, tail + body))
    with pytest.raises(Rejected, match="BAD_AGGREGATE_SIGNATURE"):
        await chain.backend.node.push(swapped(shifted, sealed(body), sealed(tail + body)))
    await channel.accepts(B, slash)
