"""Sittings against a bot, on a ledger in memory."""

from contextlib import asynccontextmanager
from pathlib import Path

from channelkit import Options, Sitting, connect_pair, open_client
from channelkit.runtime.pair import skip_waits
from channelkit.runtime.sitting import conduct

CENTRE = Path(__file__).with_name("centre.py")


def first_choice(view, choices):
    return choices[0]


@asynccontextmanager
async def sitting_against(bot, game="duel", *, me=None, cheat=None, name=None, seat=0, **terms):
    async with open_client(durable=False) as client:
        deal = client.deal(game, stake=100, terms=terms)

        async def reopen():
            options = Options(record=True), Options(cheat=cheat, seed=1)
            order = options[::-1] if seat else options
            pair = await connect_pair(client, deal.stakes, deal=deal, options=order)
            client.tasks.start_soon(lambda: conduct(pair[seat], deal, proposer=True, bot=me))
            client.tasks.start_soon(lambda: conduct(pair[1 - seat], deal, proposer=False, bot=bot))
            client.tasks.start_soon(skip_waits, pair)
            return pair[seat]

        yield Sitting(await reopen(), deal, name or str(bot), reopen)
