"""Whatever a node or a wallet replies, the backend goes on or gives a BackendError.

The replies that make up a channel's history are in the `chia` target.
"""

import json
from functools import cache, partial

import anyio
import httpx
from chia_rs import Coin, G2Element, SpendBundle

from channelkit.errors import BackendError
from channelkit_backends.chia import ChiaBackend, addresses, clvm
from channelkit_backends.chia.account import ChiaAccount
from channelkit_backends.chia.clvm import Condition
from channelkit_backends.chia.coins import Action, Locked
from channelkit_backends.chia.fees import Fees
from channelkit_backends.chia.node import Network, Node
from channelkit_backends.chia.rpc import Rpc
from channelkit_backends.chia.wallets import KeyWallet, RpcWallet
from tests.fuzz.decoder import Decoder
from tests.fuzz.targets.chia import in_hex

HASH = bytes([7]) * 32
NETWORK = Network("testnet11", "txch")
ECHO = b"\x01"  # a puzzle whose solution is its conditions
TARGET, THEIRS = (Locked.child_of(bytes([parent]) * 32, ECHO, 10**12) for parent in (1, 2))
MOVE = TARGET.spend(clvm.listed(clvm.atoms(Condition.REMARK, Action.MOVE)))


class Script:
    """In place of an HTTP client: answers by method."""

    def __init__(self, replies):
        self.replies, self.asked = replies, []

    async def post(self, method, json):
        self.asked.append(method)
        return httpx.Response(200, content=self.replies[method])


def key_wallet(node):
    return KeyWallet(node, HASH, HASH, count=1)


def bundle(*spends):
    return SpendBundle([*spends], G2Element())


@cache
def replies():
    own = key_wallet(None).puzzle_hash
    coin = Coin(HASH, own, 10**13).to_json_dict()
    records = [{"coin": coin, "spent_block_index": 0}]
    block = {"height": 9, "header_hash": HASH.hex(), "prev_transaction_block_height": 8}
    pin = bundle(MOVE, THEIRS.spend(clvm.NIL)).to_json_dict()
    tie = clvm.listed(clvm.atoms(Condition.ASSERT_CONCURRENT_SPEND, TARGET.coin.name()))
    signed = {"spend_bundle": bundle(THEIRS.spend(tie)).to_json_dict()}
    fields = {
        "get_network_info": {"network_name": "testnet11", "network_prefix": "txch"},
        "get_aggsig_additional_data": {"additional_data": HASH.hex()},
        "get_blockchain_state": {"blockchain_state": {"peak": block, "sync": {"synced": True}}},
        "get_block_record_by_height": {"block_record": block | {"timestamp": 1}},
        "get_coin_records_by_puzzle_hashes": {"coin_records": records},
        "get_fee_estimate": {"estimates": [5_000_000]},
        "get_mempool_items_by_coin_name": {
            "mempool_items": [{"fee": 1, "cost": 0, "spend_bundle": pin}]
        },
        "push_tx": {"status": "SUCCESS", "error": None},
        "get_logged_in_fingerprint": {"fingerprint": 1},
        "get_next_address": {"address": addresses.encode(own, "txch")},
        "get_spendable_coins": {"confirmed_records": records},
        "create_signed_transaction": {"signed_tx": signed},
    }
    return {name: json.dumps({"success": True} | each).encode() for name, each in fields.items()}


async def connect(script):
    node = Node(Rpc(script, "the node"))
    backend = ChiaBackend(node, await node.network(), await node.signing_data(), 1, 100)
    assert backend.address(HASH).isprintable()
    assert 0 <= (await backend.head()).now < 2**64
    assert await backend.fee(1) > 0
    await node.header_hash(1)


async def answer(by_rpc, script):
    """An urgent spend that another has pinned. It must go out, with a fee or with none."""
    rpc = Rpc(script, "the service")
    node = Node(rpc)
    wallet = RpcWallet(rpc, NETWORK, 1) if by_rpc else key_wallet(node)
    account, pending = ChiaAccount(wallet, node, None, Fees(node, 100), None), node.pending

    async def pending_of_target(coin):
        return await pending(coin) if coin == TARGET.coin else []

    node.pending = pending_of_target
    try:
        await account._send(bundle(MOVE), 10**7, 5, urgent=True)
    except BackendError:
        assert "push_tx" in script.asked
        raise


async def reply(scene, data):
    use, method = scene
    try:
        await use(Script(replies() | {method: data}))
    except BackendError as error:
        assert str(error).isprintable()
        raise


def decoders():
    scenes = []
    for use in (connect, partial(answer, False), partial(answer, True)):
        anyio.run(use, script := Script(replies()))
        scenes += [(use, method) for method in dict.fromkeys(script.asked)]
    assert {method for _, method in scenes} == replies().keys()
    seeds = [replies()[method] for _, method in scenes]
    return [Decoder("chia_reply", partial(anyio.run, reply), seeds, in_hex, scenes)]
