"""Whole matches through the public API, on the embedded ledger."""

from random import Random

from channelkit import Options, open_pair


async def start(a, b, game, bots=("random", "random"), stake=100, **terms):
    """Both players' sides of a new match."""
    ours = await a.propose(game, stake=stake, terms=terms, bot=bots[0])
    theirs = await b.next_proposal()
    await theirs.accept(bots[1])
    await ours.started()
    await theirs.started()
    return ours, theirs


def seeded_pair(deposit=100, seed=0, cheats=(None, None), on_chain=False):
    options = tuple(Options(seed=seed, cheat=cheat, on_chain=on_chain) for cheat in cheats)
    return open_pair(deposit, durable=False, options=options, entropy=Random(seed).randbytes)
