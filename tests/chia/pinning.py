"""An opponent who keeps our spend out of the mempool, on either simulator."""

from contextlib import suppress

from chia_rs import SpendBundle

from channelkit.backend import Verdict
from channelkit.backend import submissions as ask
from channelkit.errors import Rejected
from channelkit.testing.conformance.chain import A, B
from channelkit.testing.conformance.tally import add
from channelkit_backends.chia import costs, spends
from channelkit_backends.chia.wallets import Output


async def pin(channel, submission, fee=0):
    """Seat b sends it tied to a coin of their own. Returns the channel's coin that it spends."""
    backend, wallet = channel.chain.backend, channel.chain.payers[B]._wallet
    now = await backend._follower.latest(channel.terms)
    spend = spends.build(channel.submitter(B), submission, now)
    (target,), coin = spend.removals(), max(await wallet.coins(), key=lambda each: each.amount)
    tie = await wallet.spend(coin, [Output(wallet.puzzle_hash, coin.amount - fee)], target)
    await backend.node.push(SpendBundle.aggregate([spend, tie]))
    return target


async def fees_while_trying(channel, target, submission, attempts):
    """What the coin's one pending spend pays, for each unit of cost, after each try by seat a."""
    rates = []
    for attempt in attempts:
        with suppress(Rejected):
            await channel.chain.payers[A].submit(channel.submitter(A), submission, attempt)
        (pending,) = await channel.chain.backend.node.pending(target)
        rates.append(pending.fee / costs.measure(pending.bundle()))
    return rates


async def is_paid_for(channel, target, submission):
    """A real node's estimate, where the rates start, depends on what it has seen paid."""
    for attempt in range(5):
        wanted = await channel.chain.backend._fees.rate(attempt)
        (rate,) = await fees_while_trying(channel, target, submission, [attempt])
        assert wanted <= rate <= 1.2 * wanted, (attempt, wanted, rate)
    assert rate >= 40
    (pending,) = await channel.chain.backend.node.pending(target)
    assert len(pending.coins) <= 4  # a raise takes no new coin until the first is used up
    await channel.chain.backend.head()
    channel.view = (await channel.observe()).latest


async def pins_are_paid_for(chain):
    channel, game = await chain.live(), chain.game()
    newest = channel.state(6, game)
    await channel.accepts(B, ask.Open(0, channel.signed(A, channel.state(3))))
    target = await pin(channel, channel.resume(A, newest))
    await is_paid_for(channel, target, ask.Answer(0, channel.signed(B, newest)))
    assert (channel.view.epoch, channel.view.state) == (1, newest)

    await channel.settle(game)
    honest = channel.record(game, add(1))
    target = await pin(channel, channel.slash(honest, epoch=1))
    await is_paid_for(channel, target, ask.Move(1, game, add(1)))
    await channel.accepts(A, ask.Defend(honest))
    assert (channel.referee().verdict, channel.referee().game.share_a) == (Verdict.SLASH, 100)
