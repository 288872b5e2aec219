"""The full node's methods that the backend uses."""

from collections.abc import Iterable
from typing import Annotated, Final

from chia_rs import Coin, G2Element, SpendBundle
from chia_rs.sized_bytes import bytes32
from msgspec import Meta, Struct

from channelkit.errors import BackendError, Rejected
from channelkit_backends.chia.coins import Locked
from channelkit_backends.chia.rpc import Hex, Refusal, Rpc

_SAMPLE_COST: Final = 1_000_000

_Height = Annotated[int, Meta(ge=0, lt=2**32)]
_Amount = Annotated[int, Meta(ge=0)]


class Block(Struct, frozen=True):
    height: _Height
    header_hash: bytes32
    prev_transaction_block_height: _Height
    timestamp: int | None = None

    @property
    def clock_height(self) -> int:
        """Time locks are checked against the newest transaction block, which has a timestamp."""
        return self.prev_transaction_block_height if self.timestamp is None else self.height


class CoinRecord(Struct, frozen=True):
    coin: Coin
    spent_block_index: int
    """0 while unspent."""


class Spend(Struct, frozen=True):
    coin: Coin
    puzzle_reveal: Hex
    solution: Hex


class _Bundle(Struct, frozen=True):
    coin_spends: list[Spend]
    aggregated_signature: Hex


class Pending(Struct, frozen=True):
    """A transaction in the mempool."""

    fee: _Amount
    spend_bundle: _Bundle
    cost: _Amount = 0
    """The embedded simulator leaves it out."""

    @property
    def coins(self) -> set[Coin]:
        return {spend.coin for spend in self.spend_bundle.coin_spends}

    def bundle(self) -> SpendBundle:
        try:
            spends = [
                Locked(each.coin, bytes(each.puzzle_reveal)).spend(bytes(each.solution))
                for each in self.spend_bundle.coin_spends
            ]
            signature = G2Element.from_bytes(bytes(self.spend_bundle.aggregated_signature))
        except ValueError:
            raise BackendError("the node gave a malformed pending transaction") from None
        return SpendBundle(spends, signature)


class Network(Struct, frozen=True):
    network_name: str
    network_prefix: Annotated[str, Meta(pattern=r"\A[a-z0-9]{1,31}\Z")]


class _Sync(Struct):
    synced: bool


class _State(Struct):
    peak: Block | None
    sync: _Sync


class _StateReply(Struct):
    blockchain_state: _State


class _SigningReply(Struct):
    additional_data: bytes32


class _BlockReply(Struct):
    block_record: Block | None


class _CoinsReply(Struct):
    coin_records: list[CoinRecord]


class _SpendReply(Struct):
    coin_solution: Spend


class _PendingReply(Struct):
    mempool_items: list[Pending]


class _FeeReply(Struct):
    estimates: tuple[_Amount]


class Node:
    def __init__(self, rpc: Rpc, *, estimates_fees: bool = True) -> None:
        self._estimates_fees = estimates_fees
        self._call = rpc.call
        self.name = rpc.name

    async def network(self) -> Network:
        return await self._call("get_network_info", Network)

    async def signing_data(self) -> bytes:
        """What ties a coin's signature to one network."""
        return bytes(
            (await self._call("get_aggsig_additional_data", _SigningReply)).additional_data
        )

    async def peak(self) -> Block:
        state = (await self._call("get_blockchain_state", _StateReply)).blockchain_state
        if not (state.peak and state.sync.synced):
            raise BackendError(f"{self.name} is not synced")
        return state.peak

    async def header_hash(self, height: int) -> bytes | None:
        reply = await self._call("get_block_record_by_height", _BlockReply, height=height)
        return reply.block_record.header_hash if reply.block_record else None

    async def records(self, coin_ids: Iterable[bytes]) -> list[CoinRecord]:
        """Coins that do not exist are left out."""
        names = [coin_id.hex() for coin_id in coin_ids]
        if not names:
            return []
        method = "get_coin_records_by_names"
        reply = await self._call(method, _CoinsReply, names=names, include_spent_coins=True)
        found = [record.coin.name().hex() for record in reply.coin_records]
        if len(set(found).intersection(names)) < len(found):
            raise BackendError(f"{self.name} gave a coin that was not asked for")
        return reply.coin_records

    async def unspent(self, puzzle_hashes: Iterable[bytes]) -> list[Coin]:
        wanted = [each.hex() for each in puzzle_hashes]
        reply = await self._call(
            "get_coin_records_by_puzzle_hashes",
            _CoinsReply,
            puzzle_hashes=wanted,
            include_spent_coins=False,
        )
        coins = [record.coin for record in reply.coin_records]
        if not {coin.puzzle_hash.hex() for coin in coins}.issubset(wanted):
            raise BackendError(f"{self.name} gave a coin that was not asked for")
        return coins

    async def solution(self, record: CoinRecord) -> bytes:
        coin_id, height = record.coin.name().hex(), record.spent_block_index
        method = "get_puzzle_and_solution"
        reply = await self._call(method, _SpendReply, coin_id=coin_id, height=height)
        return bytes(reply.coin_solution.solution)

    async def pending(self, coin: Coin) -> list[Pending]:
        method = "get_mempool_items_by_coin_name"
        return (await self._call(method, _PendingReply, coin_name=coin.name().hex())).mempool_items

    async def fee_rate(self, seconds: int) -> int:
        """Mojos for each unit of cost, to be in a block by then. 0 if the node has no estimate."""
        if not self._estimates_fees:
            return 0
        try:
            method = "get_fee_estimate"
            reply = await self._call(method, _FeeReply, cost=_SAMPLE_COST, target_times=[seconds])
        except Refusal:
            return 0
        return -(-reply.estimates[0] // _SAMPLE_COST)

    async def push(self, bundle: SpendBundle) -> None:
        """A node may keep a spend that is early or in conflict, and say nothing against it."""
        try:
            await self._call("push_tx", Struct, spend_bundle=bundle.to_json_dict())
        except Refusal as refusal:
            raise Rejected(str(refusal)) from None
