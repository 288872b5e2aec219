"""Plays the bundled games on a devnet, and reports each action's gas and the speed off chain.

python benchmarks/starknet.py [GAME ...]
"""

import sys
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import anyio
from starknet_py.net.client_models import InvokeTransactionV3

from channelkit import Deal, Options, load_game, open_pair
from channelkit.backend import Backend
from channelkit.backend import submissions as ask
from channelkit.testing.conformance.chain import A, B, Chain
from channelkit.testing.conformance.tally import add
from channelkit_backends.starknet import StarknetBackend
from channelkit_backends.starknet.lobby import Details, Lobby
from channelkit_backends.starknet.maker import Maker
from channelkit_backends.starknet.node import selector

GAMES = {
    "duel": {"size": "3", "health": "2"},
    "battleship": {},
    "calpoker": {},
    "spacepoker": {},
    "krunk": {},
}
STAKE = 100
ACTIONS = (
    "fund refund close open answer resume finalize withdraw register move timeout slash defend"
    " post_offer take_offer withdraw_offer claim_trophy"
)
NAMES = {selector(name): name for name in ACTIONS.split()}
HONEST = Options(seed=1)
WAYS = {
    "off chain": (HONEST, HONEST),
    "on chain": (Options(seed=1, on_chain=True),) * 2,
    **{cheat: (HONEST, Options(seed=1, cheat=cheat)) for cheat in ("ghost", "stale", "bad-move")},
}


class Meter:
    """Reads what the transactions in new blocks called, and what devnet charged for them."""

    def __init__(self, backend: StarknetBackend) -> None:
        self._client = backend.connection.node.client
        self._next_block = 0

    async def read(self) -> dict[str, list[int]]:
        gas = defaultdict(list)
        first, self._next_block = self._next_block, await self._client.get_block_number() + 1
        for number in range(first, self._next_block):
            for each in (
                await self._client.get_block_with_receipts(block_number=number)
            ).transactions:
                if isinstance(each.transaction, InvokeTransactionV3):
                    called = [NAMES[felt] for felt in each.transaction.calldata if felt in NAMES]
                    gas["+".join(called)].append(each.receipt.execution_resources.l2_gas)
        gas.pop("", None)
        return gas


async def play(
    backend: Backend | str, deal: Deal, options: tuple[Options, Options], bot: str = "random"
) -> tuple[str, float]:
    """How the match ended, and the seconds that its moves took."""
    async with open_pair(deal.stakes, backend=backend, options=options, durable=False) as (a, b):
        match = await a.propose(deal.rules.game, stake=deal.stake, terms=deal.terms, bot=bot)
        proposal = await b.next_proposal()
        start = time.perf_counter()
        await proposal.accept(bot)
        moves = (await match.result()).moves
        seconds = time.perf_counter() - start
        settlement = await a.close()
        if not options[1].cheat:
            await b.settled()
    return f"{moves} moves, {settlement.ended.value}, paid {settlement.payouts}", seconds


def in_millions(gas: dict[str, list[int]]) -> str:
    return ", ".join(f"{name} {max(each) / 1e6:.0f}" for name, each in gas.items())


async def report_gas(backend: StarknetBackend, games: list[str]) -> None:
    print("The dearest transaction of each kind, in millions of L2 gas")
    meter = Meter(backend)
    for name in games:
        deal = Deal(StarknetBackend, load_game(name), STAKE, GAMES.get(name))
        print(f"\n{name}: a move is priced at {backend.price(deal.rules.program).move / 1e6:.0f}")
        for way, options in WAYS.items():
            ending, _ = await play(backend, deal, options)
            print(f"  {way:10} {ending}: {in_millions(await meter.read())}", flush=True)


async def report_other_actions(backend: StarknetBackend) -> None:
    """Those that no match above sends, with the conformance suite's one-byte game."""
    meter, chain, lobby = Meter(backend), await Chain.on(backend), Lobby(backend.connection)
    await meter.read()
    lone = await chain.agree()
    await lone.accepts(A, await lone.funding())
    await chain.skip_to(lone.terms.funding_deadline)
    await lone.accepts(A, ask.Refund())

    channel, game = await chain.live(), chain.game()
    await channel.accepts(A, ask.Open(0, channel.signed(B, channel.state(1, game))))
    await channel.accepts(A, channel.resume(B, channel.state(1, game)))
    await channel.settle(game)
    await channel.accepts(B, channel.slash(record := channel.record(game, add(1)), epoch=1))
    await channel.accepts(A, ask.Defend(record))
    await lobby.claim_trophy(await backend.account("payee-a"), chain.commitment)

    owner, taker = [(await backend.account(name)).playing(chain.commitment) for name in "ab"]
    expires = await chain.now() + 1_000
    taken, withdrawn = (Maker(owner, chain.commitment, STAKE, expires) for _ in range(2))
    for maker in (taken, withdrawn):
        await maker.post(Details("tally", b"", STAKE, "x" * 64))
    await lobby.withdraw(owner, withdrawn.offer.id)
    offered = await Chain(backend, [taken, taker], [taken, taker]).agree((STAKE, STAKE))
    await offered.accepts(B, await offered.funding())
    print(f"\nOther actions: {in_millions(await meter.read())}")


async def report_speed(backend: StarknetBackend) -> None:
    """Two players who never hit each other make 4,002 moves."""
    deal = Deal(StarknetBackend, load_game("duel"), STAKE, {"first": "a", "health": "65535"})
    best: dict[str, float] = {}
    for _ in range(3):
        for name, chain in (("local", "local"), ("starknet", backend)):
            _, seconds = await play(chain, deal, WAYS["off chain"], "still")
            best[name] = min(seconds, best.get(name, seconds))
    print(f"\nOff chain, starknet takes {best['starknet'] / best['local']:.2f} times local's time")
    deal = Deal(StarknetBackend, load_game("duel"), STAKE, {"first": "a"})
    ending, seconds = await play(backend, deal, WAYS["on chain"], "still")
    print(f"A duel forced on chain ({ending}) takes {seconds:.1f} s")


async def main(games: list[str]) -> None:
    start = time.perf_counter()
    with TemporaryDirectory() as home:
        async with StarknetBackend.open({}, Path(home)) as backend:
            print(f"Devnet and the contract are ready in {time.perf_counter() - start:.1f} s\n")
            await report_gas(backend, games or list(GAMES))
            await report_other_actions(backend)
            if not games:
                await report_speed(backend)


if __name__ == "__main__":
    anyio.run(main, sys.argv[1:])
