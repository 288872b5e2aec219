"""A pass on Chia against its cryptography: `python benchmarks/chia_passes.py`.

Both players run in this process and play whole duels, so a pass includes the rules on both sides,
the bots, framing and watching the chain. Times are CPU time, and each is the best of its rounds.
"""

import os
import tempfile
import time

import anyio
from chia_rs import AugSchemeMPL

from channelkit import open_pair

ROUNDS = 7
SIGNATURES = 200


def floor() -> float:
    """One signature and one verification, with no encoding in between."""
    key = AugSchemeMPL.key_gen(os.urandom(32))
    public, messages = key.get_g1(), [os.urandom(32) for _ in range(SIGNATURES)]
    start = time.process_time()
    for message in messages:
        assert AugSchemeMPL.verify(public, message, AugSchemeMPL.sign(key, message, public))
    return (time.process_time() - start) / SIGNATURES


async def measure(durable: bool) -> tuple[float, float]:
    passes, floors = [], []
    async with open_pair(1_000, backend="chia", settings={}, durable=durable) as (a, b):
        for _ in range(ROUNDS):
            match = await a.propose("duel", stake=1, terms={"first": "a"}, bot="still")
            proposal = await b.next_proposal()
            start = time.process_time()
            await proposal.accept("still")
            moves = (await match.result()).moves
            passes.append((time.process_time() - start) / moves)
            floors.append(floor())
    return min(passes), min(floors)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["CHANNELKIT_HOME"] = home
        for label, durable in (("in memory", False), ("stored", True)):
            each, least = anyio.run(measure, durable)
            ratio = f"{each / least:.3f} x the floor of {least * 1e6:,.0f} µs"
            print(f"{label}: {each * 1e6:,.0f} µs a pass, {ratio}")
