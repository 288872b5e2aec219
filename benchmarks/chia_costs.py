"""The CLVM cost and bytes of each transaction on Chia: `python benchmarks/chia_costs.py`.

It plays on the simulator and measures what is pushed, with no coin added to pay a fee.
"""

import os
import tempfile
from typing import Any

import anyio
from chia_rs import SpendBundle

from channelkit import Deal, Options, data_folder, load_game, open_pair
from channelkit_backends.chia import ChiaBackend, clvm, costs
from channelkit_backends.chia.coins import Action
from channelkit_backends.chia.translation import translate

GAMES = ("duel", "calpoker", "spacepoker", "krunk", "battleship")
Measures = dict[str, tuple[int, int]]


def name_of(bundle: SpendBundle) -> str:
    if len(bundle.coin_spends) > 1:
        return "fund"
    (spend,) = bundle.coin_spends
    remark = clvm.run(bytes(spend.puzzle_reveal), bytes(spend.solution))[1][0]
    return Action(remark[1][0]).name.lower()


async def play(game: str, options: tuple[Options, Options], terms: Any = None) -> Measures:
    """The dearest transaction of each kind."""
    dearest: Measures = {}
    async with ChiaBackend.open({}, data_folder()) as backend:
        push = backend.node.push

        async def measured_push(bundle: SpendBundle) -> None:
            name, measure = name_of(bundle), (costs.measure(bundle), len(bytes(bundle)))
            dearest[name] = max(measure, dearest.get(name, measure))
            await push(bundle)

        backend.node.push = measured_push  # type: ignore[method-assign]
        async with open_pair(1_000, backend=backend, durable=False, options=options) as (a, b):
            match = await a.propose(game, stake=100, terms=terms, bot="random")
            await (await b.next_proposal()).accept("random")
            await match.result()
            await a.close()
    return dearest


async def main() -> None:
    honest, on_chain = Options(seed=1), Options(seed=1, on_chain=True)
    short = {"first": "a", "rounds": 3}
    duel: Measures = {}
    for opponent in (honest, Options(cheat="stale"), Options(cheat="bad-move"), on_chain):
        duel |= await play("duel", (honest, opponent), short)
    print("| Duel transaction | Cost | Bytes |\n|---|--:|--:|")
    for name, (cost, size) in duel.items():
        print(f"| {name} | {cost / 1e6:.1f} million | {size:,} |")

    print("\n| Game | Bytes of CLVM | Dearest move seen | Bound |\n|---|--:|--:|--:|")
    for game in GAMES:
        program = Deal(ChiaBackend, load_game(game), 100).rules.program
        seen, _ = (await play(game, (on_chain, on_chain), short if game == "duel" else None))[
            "move"
        ]
        bound = ChiaBackend.price(program).move - costs.WALLET_SPEND
        size = len(translate(program).data)
        print(f"| {game} | {size:,} | {seen / 1e6:.1f} million | {bound / 1e6:.1f} million |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["CHANNELKIT_HOME"] = home
        anyio.run(main)
