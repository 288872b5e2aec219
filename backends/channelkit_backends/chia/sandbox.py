"""chia-wallet-sdk's simulator, reached over the same RPC as a real node."""

import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from os import urandom
from typing import TYPE_CHECKING, Final

from chia_rs import Coin
from chia_rs.sized_bytes import bytes32
from chia_rs.sized_ints import uint64
from msgspec.structs import replace

from channelkit.backend import MAX_AMOUNT, Domain, GameState, Head, Reader, Sandbox
from channelkit.program import Program
from channelkit_backends.chia import clvm, spends
from channelkit_backends.chia.account import ChiaAccount
from channelkit_backends.chia.coins import BLOCK_SECONDS, Action, blocks, referee_puzzle
from channelkit_backends.chia.fees import Fees
from channelkit_backends.chia.follower import Follower
from channelkit_backends.chia.limits import MOST_COINS
from channelkit_backends.chia.node import Node
from channelkit_backends.chia.translation import translate
from channelkit_backends.chia.wallets import KeyWallet

if TYPE_CHECKING:
    from chia_wallet_sdk import FullNodeSimulator

CONFIRMATIONS: Final = 1
PLAY_MONEY: Final = 10**15
_TERMS_BYTES: Final = 300


@asynccontextmanager
async def open_simulator() -> AsyncIterator[tuple["FullNodeSimulator", str]]:
    """The simulator and its URL, which is on loopback."""
    from chia_wallet_sdk import FullNodeSimulator

    simulator = FullNodeSimulator()
    server = await simulator.start_server()
    try:
        yield simulator, server.url
    finally:
        server.close()


class ChiaSandbox(Sandbox):
    def __init__(self, simulator: "FullNodeSimulator", follower: Follower) -> None:
        self.simulator = simulator
        self._follower = follower
        self._last_tick = time.monotonic()
        self._busy_until = 0

    def farm(self) -> Head:
        """Keep up with the wall clock, and add a block while any transaction is not final."""
        state = self.simulator.get_blockchain_state().blockchain_state
        assert state
        if state.mempool_size:
            self._busy_until = self.simulator.height() + 1 + CONFIRMATIONS
        ticks = int(time.monotonic() - self._last_tick) // BLOCK_SECONDS
        self._last_tick += ticks * BLOCK_SECONDS
        self._add_blocks(max(ticks, self.simulator.height() < self._busy_until))
        # Watchers look again only when the head changes, and a player at a sandbox should not have
        # to wait a whole block for that.
        marker = self.simulator.header_hash() + int(time.monotonic()).to_bytes(8)
        return Head(marker, self.simulator.height() * BLOCK_SECONDS)

    def mint(self, payout: bytes, amount: int) -> Coin:
        new = self.simulator.new_coin(payout, min(amount, MAX_AMOUNT))
        return Coin(bytes32(new.parent_coin_info), bytes32(payout), uint64(new.amount))

    async def skip(self, seconds: int) -> None:
        self.farm()
        self._add_blocks(blocks(seconds))

    async def checkpoint(self) -> object:
        self._follower.final_limit = self.simulator.height()
        return self._follower.final_limit

    async def reorganise(self, checkpoint: object) -> None:
        assert isinstance(checkpoint, int)
        self._add_blocks(1)  # so that what is pending is undone too
        self.simulator.reorg_blocks(self.simulator.height() - checkpoint, 1)
        self._follower.final_limit = None

    async def execute(
        self, program: Program, channel: bytes, before: GameState, move: bytes
    ) -> GameState | None:
        known = replace(before, setup=replace(before.setup, program=translate(program).hash))
        puzzle = referee_puzzle(channel.ljust(_TERMS_BYTES, b"\0"), 0, known)
        try:
            _, (remark, *_) = clvm.run(puzzle, spends.running(Action.MOVE, program, move))
        except ValueError:
            return None
        return Reader(remark[-1]).position(before.setup)

    def _add_blocks(self, count: int) -> None:
        if count:
            self.simulator.farm_block(int(count))
            self.simulator.drain_events()


class PlayAccount(ChiaAccount):
    """Money is free here: the simulator makes up any shortfall."""

    def __init__(
        self, sandbox: ChiaSandbox, node: Node, follower: Follower, fees: Fees, domain: Domain
    ) -> None:
        wallet = KeyWallet(node, domain.network, urandom(32), count=1)
        super().__init__(wallet, node, follower, fees, domain)
        self._sandbox = sandbox
        sandbox.mint(self.payout, PLAY_MONEY)

    async def check_funds(self, deposit: int, fees: int) -> None:
        while (shortfall := deposit + fees - await self.balance()) > 0:
            self._sandbox.mint(self.payout, shortfall)

    async def _choose(
        self, owned: Sequence[Coin], amount: int, most: int = MOST_COINS
    ) -> list[Coin]:
        """Any number of channels can open at once, each with a coin of its own."""
        chosen = await super()._choose(owned, amount, most)
        if sum(int(coin.amount) for coin in chosen) >= amount and self._promised.isdisjoint(chosen):
            return chosen
        return [self._sandbox.mint(self.payout, amount + PLAY_MONEY)]
