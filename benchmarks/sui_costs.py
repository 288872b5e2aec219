"""What each action and each game costs on Sui: `python benchmarks/sui_costs.py`.

Bytes are those of the signed transaction that a network would be sent, with one gas coin. Gas is
the embedded VM's meter, which rounds up to 1,000, 5,000, 10,000, 20,000, 50,000, 200,000 or
1,000,000 and leaves out storage.
"""

from collections import defaultdict

import anyio

from channelkit import Deal, Options, load_game, open_pair
from channelkit.backend import submissions as ask
from channelkit.testing.conformance.chain import A, B, Chain
from channelkit.testing.conformance.tally import add
from channelkit_backends.sui import SuiBackend
from channelkit_backends.sui.embedded import EmbeddedChain
from channelkit_backends.sui.objects import SUI, Ownership, SuiObject, coin_of
from channelkit_backends.sui.transactions import Builder, Gas

GAMES = ("duel", "battleship", "calpoker", "spacepoker", "krunk")
TERMS = {"duel": {"size": 3, "health": 2, "rounds": 6}}
GAS = Gas([SuiObject(bytes(32), coin_of(SUI), b"", Ownership.OWNED)], 1_000, 10**9)
SIGNATURE_BYTES = 97


class MeteredChain(EmbeddedChain):
    """Keeps the most that each function has taken."""

    def __init__(self) -> None:
        super().__init__()
        self.bytes: dict[str, int] = defaultdict(int)
        self.gas: dict[str, int] = defaultdict(int)

    def transact(self, sender, call):
        effects, builder, name = super().transact(sender, call), Builder(), call.function
        builder.call(call)
        self.bytes[name] = max(self.bytes[name], len(builder.encode(sender, GAS)) + SIGNATURE_BYTES)
        self.gas[name] = max(self.gas[name], effects.gas)
        return effects


async def channel_actions() -> None:
    metered = MeteredChain()
    chain = await Chain.on(SuiBackend(metered, metered.registry))
    closed, disputed, unfunded = await chain.live(), await chain.live(), await chain.agree()
    await closed.accepts(A, closed.close(B, closed.terms.deposits))
    await disputed.accepts(A, ask.Open(0, disputed.signed(B, disputed.state(1, chain.game()))))
    await disputed.accepts(B, disputed.resume(A, disputed.state(2, chain.game())))
    await disputed.settle(chain.game())
    record = disputed.record(chain.game(), add(1))
    await disputed.accepts(B, disputed.slash(record, epoch=1))
    await disputed.accepts(A, ask.Defend(record))
    await unfunded.accepts(A, await unfunded.funding())
    await chain.skip_to(unfunded.terms.funding_deadline)
    await unfunded.accepts(A, ask.Refund())
    ghosted = await chain.live()
    await ghosted.accepts(A, ask.Open(0, ghosted.signed(B, ghosted.state(1, chain.game()))))
    await chain.skip_to(ghosted.view.deadline)
    await ghosted.accepts(A, ask.Finalize())
    await chain.skip_to(ghosted.referee().deadline)
    await ghosted.accepts(A, ask.Timeout(0))
    print("| Action | Bytes | Gas |\n|---|---|---|")
    for name, size in metered.bytes.items():
        print(f"| `{name}` | {size:,} | {metered.gas[name]:,} |")


async def game_actions(name: str) -> None:
    metered, game = MeteredChain(), load_game(name)
    backend, terms = SuiBackend(metered, metered.registry), TERMS.get(name)
    deal, options = Deal(SuiBackend, game, 100, terms), Options(seed=1, on_chain=True)
    async with open_pair(deal.stakes, backend=backend, durable=False, options=options) as (a, b):
        await a.propose(game, stake=100, terms=terms, bot="random")
        await (await b.next_proposal()).accept("random")
        await a.settled()
    size, gas, price = metered.bytes, metered.gas, SuiBackend.price(deal.rules.program)
    cells = (size["register_program"], gas["register_program"], size["open_dispute"], size["play"])
    cells += (gas["play"], price.move, price.dispute)
    print(f"| {name} | {' | '.join(f'{cell:,}' for cell in cells)} |")


if __name__ == "__main__":
    anyio.run(channel_actions)
    print("\n| Game | Register: bytes | gas | Open: bytes | Dearest move: bytes | gas", end="")
    print(" | Price: move | dispute |\n" + "|---" * 8 + "|")
    for name in GAMES:
        anyio.run(game_actions, name)
