"""Whole matches between two bots, with all their randomness fixed."""

from random import Random

import anyio

from channelkit import Deal, Options, load_game, open_pair

TERMS = {"duel": {"size": 3, "health": 2, "rounds": 6}}
BOTS = {"battleship": "hunter"}


async def play(backend, name, *, cheat=None, on_chain=False):
    """The channel's terms, the match's result and the settlement, as seat a sees them."""
    game, terms, bot = load_game(name), TERMS.get(name), BOTS.get(name, "random")
    options = Options(seed=3, on_chain=on_chain), Options(seed=3, on_chain=on_chain, cheat=cheat)
    stakes = Deal(type(backend), game, 100, terms).stakes
    entropy = Random(5).randbytes
    with anyio.fail_after(300):
        async with open_pair(
            stakes, backend=backend, durable=False, options=options, entropy=entropy
        ) as (ours, theirs):
            match = await ours.propose(game, stake=100, terms=terms, bot=bot)
            await (await theirs.next_proposal()).accept(bot)
            return ours.terms, await match.result(), await ours.close()
