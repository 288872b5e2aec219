"""Whatever JSON-RPC a node answers with, the backend goes on or gives a BackendError."""

import json
from contextlib import nullcontext, suppress
from functools import cache, partial
from types import SimpleNamespace

import anyio
import msgspec
from starknet_py.constants import EXPECTED_RPC_VERSION

from channelkit.errors import BackendError
from channelkit_backends.starknet import felts
from channelkit_backends.starknet.connection import Connection
from channelkit_backends.starknet.faucet import Faucet
from channelkit_backends.starknet.lobby import Details, Lobby, Offer
from channelkit_backends.starknet.node import Node, Reverted, call_to
from channelkit_backends.starknet.settings import NetworkSettings
from channelkit_backends.starknet.stark_key import StarkKey
from channelkit_backends.starknet.wallet import Wallet
from tests.fuzz.decoder import Decoder, in_json, scratch

URL = "http://localhost:1"  # never dialled
SETTINGS = NetworkSettings(url=URL, contract="0x1", token="0x1", unit=1)
KEY = StarkKey(1)
CALL = call_to(1, "history")
GAS = ("l1_gas", "l2_gas", "l1_data_gas")
ODD_FELTS = ("-0x1", "0x0", "0x2", "0x3", *(hex(2**bits - 1) for bits in (64, 128, 252, 256, 300)))


class Script:
    """In place of an HTTP session: answers by method, first with what it is given."""

    def __init__(self, given):
        self.given = given

    def request(self, **request):
        method = request["json"]["method"]
        body = self.given.pop(method) if method in self.given else replies()[method]

        async def read(**_):
            return json.loads(body.decode())

        return nullcontext(SimpleNamespace(status=200, json=read))


def in_felt(data, random):
    parts = data.split(b'"')
    fields = [at for at, part in enumerate(parts) if part.startswith(b"0x")]
    if not fields or random.random() < 0.6:
        return in_json(data, random)
    parts[random.choice(fields)] = random.choice(ODD_FELTS).encode()
    return b'"'.join(parts)


def envelope(**fields):
    return json.dumps({"jsonrpc": "2.0", "id": 0, **fields}).encode()


@cache
def replies():
    committed = ("event", "transaction", "receipt", "state_diff")
    block = {
        **dict.fromkeys(("block_hash", "parent_hash", "new_root", "sequencer_address"), "0x1"),
        **dict.fromkeys(("block_number", "timestamp", "event_count", "transaction_count"), 1),
        **{f"{each}_commitment": "0x1" for each in committed},
        **{f"{each}_price": {"price_in_fri": "0x1", "price_in_wei": "0x1"} for each in GAS},
        "state_diff_length": 1,
        "l1_da_mode": "BLOB",
        "starknet_version": "0.14.1",
        "status": "ACCEPTED_ON_L2",
        "transactions": ["0x1"],
    }
    offer = Offer(1, bytes(32), 1, 1, 100, bytes([2]) * 33, 9).felts()
    offer += felts.byte_array(msgspec.json.encode(Details("duel", b"", 100, "invitation")))
    event = {
        **dict.fromkeys(("from_address", "transaction_hash", "block_hash"), "0x1"),
        **dict.fromkeys(("transaction_index", "event_index", "block_number"), 1),
        "keys": ["0x1", "0x2"],
        "data": [*map(hex, offer)],
    }
    fee = {f"{each}_{what}": "0x10" for each in GAS for what in ("consumed", "price")}
    status = {"finality_status": "ACCEPTED_ON_L2", "execution_status": "SUCCEEDED"}
    results = {
        "starknet_specVersion": EXPECTED_RPC_VERSION,
        "starknet_chainId": f"0x{b'SN_SEPOLIA'.hex()}",
        "devnet_getConfig": {"account_contract_class_hash": "0x1"},
        "starknet_getBlockWithTxHashes": block,
        "starknet_blockNumber": 9,
        "starknet_getClassHashAt": "0x1",
        "starknet_call": ["0x1", "0x0"],
        "starknet_getEvents": {"events": [event]},
        "starknet_getNonce": "0x1",
        "starknet_estimateFee": [fee | {"overall_fee": "0x300", "unit": "FRI"}],
        "starknet_addInvokeTransaction": {"transaction_hash": "0x1"},
        "starknet_getTransactionStatus": status,
    }
    return {method: envelope(result=result) for method, result in results.items()}


def is_word(number, bits):
    return type(number) is int and 0 <= number < 2**bits


async def connect(node):
    await node.check("SN_SEPOLIA")
    faucet = await Faucet.find(node, None)
    assert not faucet or is_word(faucet._account_class, 252)
    assert is_word(await node.class_at(1) or 0, 252)


async def look(node):
    connection = Connection(node, SETTINGS, None, scratch("starknet"))
    assert is_word((await connection.head()).now, 64)
    assert is_word(await connection.final_block(), 64)
    assert is_word(await connection.balance(1, 1), 256)
    assert all(is_word(each, 252) for each in await node.read(CALL))
    await Lobby(connection).listings()


async def send(node):
    wallet = Wallet(node, 1, KEY)
    with suppress(Reverted):
        await wallet._is_accepted(await wallet.send([CALL]))


async def reply(scene, data):
    use, method = scene
    try:
        await use(Node(URL, Script({method: data})))
    except BackendError as error:
        assert str(error).isprintable()
        raise


def decoders():
    uses = [connect] * 3 + [look] * 2 + [connect] + [look] * 2 + [send] * 4
    scenes, seeds = [*zip(uses, replies(), strict=True)], [*replies().values()]
    errors = {
        (connect, "devnet_getConfig"): -32601,
        (connect, "starknet_getClassHashAt"): 20,
        (send, "starknet_estimateFee"): 41,
        (send, "starknet_addInvokeTransaction"): 52,
        (send, "starknet_getTransactionStatus"): 29,
    }
    trace = {"execution_error": f"0x{b'no such game'.hex()}"}
    for scene, code in errors.items():
        scenes.append(scene)
        seeds.append(envelope(error={"code": code, "message": "No", "data": trace}))
    return [Decoder("starknet_reply", partial(anyio.run, reply), seeds, in_felt, scenes)]
