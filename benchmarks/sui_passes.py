"""A pass on Sui against one on the embedded ledger: `python benchmarks/sui_passes.py`.

Both players run in this process and play whole duels, on each backend in turn. Times are CPU time,
and each is the best of its rounds.
"""

import time

import anyio

from channelkit import Channel, open_pair

ROUNDS = 9


async def time_a_pass(a: Channel, b: Channel) -> float:
    match = await a.propose("duel", stake=1, terms={"first": "a"}, bot="still")
    proposal = await b.next_proposal()
    start = time.process_time()
    await proposal.accept("still")
    moves = (await match.result()).moves
    return (time.process_time() - start) / moves


async def main() -> None:
    async with (
        open_pair(1_000, backend="local", settings={}, durable=False) as on_local,
        open_pair(1_000, backend="sui", settings={}, durable=False) as on_sui,
    ):
        rounds = [(await time_a_pass(*on_local), await time_a_pass(*on_sui)) for _ in range(ROUNDS)]
    local, sui = map(min, zip(*rounds, strict=True))
    print(f"a pass: local {local * 1e6:.0f} µs, sui {sui * 1e6:.0f} µs, {sui / local:.2f} x local")


if __name__ == "__main__":
    anyio.run(main)
