"""Talking to a Starknet node, with its failures turned into ours."""

import re
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from functools import cache
from typing import Any, Final
from urllib.parse import urlsplit

import aiohttp
from marshmallow import ValidationError
from starknet_py.constants import EXPECTED_RPC_VERSION
from starknet_py.hash.selector import get_selector_from_name
from starknet_py.net.client_errors import ClientError
from starknet_py.net.client_models import Call, EmittedEvent, StarknetBlockWithTxHashes
from starknet_py.net.full_node_client import FullNodeClient
from starknet_py.net.http_client import HttpMethod, RpcHttpClient, ServerError

from channelkit.errors import BackendError, Rejected, printable
from channelkit_backends.starknet.felts import checked, short_string

# Error codes of the JSON-RPC specification.
_CONTRACT_NOT_FOUND: Final = 20
_REVERTED: Final = frozenset({40, 41})
_NONCE_TAKEN: Final = frozenset({52, 59, 64})
_TOO_POOR: Final = 54
_TRANSACTION_REFUSED: Final = range(51, 63)

_EVENTS_PER_PAGE: Final = 256
_REQUEST_SECONDS: Final = 60
_WRAPPERS: Final = ("ENTRYPOINT_FAILED", "multicall-failed")
# starknet-py indexes and parses whatever it is sent.
_MALFORMED: Final = (
    ServerError,
    ValidationError,
    LookupError,
    TypeError,
    ValueError,
    RecursionError,
)

selector = cache(get_selector_from_name)


class NodeError(BackendError):
    """The node answered with an error that says nothing about a transaction."""

    def __init__(self, message: str, code: object) -> None:
        super().__init__(message)
        self.code = code


class Reverted(Rejected):
    """A contract failed. `reason` is its own word for why."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"Starknet refused the transaction: {reason}")
        self.reason = reason


class NonceTaken(Rejected):
    """Another transaction of the account has this nonce."""


def call_to(contract: int, function: str, *calldata: int) -> Call:
    return Call(contract, selector(function), list(calldata))


class Node:
    def __init__(self, url: str, session: aiohttp.ClientSession) -> None:
        self.url = url
        self.host = urlsplit(url).hostname  # the rest of a URL may be a secret
        self.client = FullNodeClient(url, session)
        self.chain_id = 0
        self._raw = RpcHttpClient(url, session)
        # starknet-py would warn of any other patch version, and print the whole URL.
        self.client._client._is_spec_version_verified = True

    @contextmanager
    def asking(self) -> Iterator[FullNodeClient]:
        try:
            yield self.client
        except ClientError as error:
            raise self._translate(error) from None
        except (aiohttp.ClientError, TimeoutError) as error:
            why = type(error).__name__
            raise BackendError(f"cannot reach the Starknet node at {self.host} ({why})") from None
        except _MALFORMED:
            raise BackendError(f"{self.host} did not answer as a Starknet node does") from None

    async def request(self, method: str, **params: object) -> Any:
        payload = {"jsonrpc": "2.0", "id": 0, "method": method, "params": params or []}
        with self.asking():
            reply = await self._raw.request(self.url, HttpMethod.POST, payload=payload)
            if "result" not in reply:
                self._raw.handle_rpc_error(reply)
            return reply["result"]

    async def check(self, chain_name: str) -> None:
        version = str(await self.request("starknet_specVersion"))
        wanted = EXPECTED_RPC_VERSION.rpartition(".")[0]
        if not version.startswith(f"{wanted}."):
            raise BackendError(
                f"the node at {self.host} speaks JSON-RPC {version[:20]!r}, and we need {wanted}:"
                f" many nodes offer it at a URL that ends in /rpc/v{wanted.replace('.', '_')}"
            )
        with self.asking() as client:
            self.chain_id = checked(int(await client.get_chain_id(), 16))
        if (found := short_string(self.chain_id)).upper() != chain_name.upper():
            raise BackendError(f"the node at {self.host} is on {found}, not {chain_name}")

    async def latest_block(self) -> StarknetBlockWithTxHashes:
        with self.asking() as client:
            block = await client.get_block_with_tx_hashes(block_number="latest")
        assert isinstance(block, StarknetBlockWithTxHashes)
        checked(block.block_number, 64)
        checked(block.timestamp, 64)
        return block

    async def latest_number(self) -> int:
        with self.asking() as client:
            return checked(await client.get_block_number(), 64)

    async def read(self, call: Call) -> list[int]:
        with self.asking() as client:
            return [*map(checked, await client.call_contract(call, block_number="latest"))]

    async def read_u256(self, call: Call) -> int:
        halves = (await self.read(call))[:2]
        return checked(sum(half << 128 * index for index, half in enumerate(halves)), 256)

    async def class_at(self, address: int) -> int | None:
        try:
            with self.asking() as client:
                return checked(await client.get_class_hash_at(address))
        except NodeError as error:
            if error.code == _CONTRACT_NOT_FOUND:
                return None
            raise

    async def events(
        self, contract: int, name: str, keys: Sequence[int], since: int
    ) -> list[EmittedEvent]:
        """Every page of one kind of event whose keys start with these, up to the latest block."""
        with self.asking() as client:
            found = await client.get_events(
                contract,
                [[key] for key in (selector(name), *keys)],
                from_block_number=since,
                to_block_number="latest",
                follow_continuation_token=True,
                chunk_size=_EVENTS_PER_PAGE,
            )
        return found.events

    def _translate(self, error: ClientError) -> BackendError:
        code: object = error.code if isinstance(error.code, int | str) else None
        said = re.sub(r"[^ -~]+", " ", error.message)[:400]
        if isinstance(code, str):
            status = printable(code[:3])
            return NodeError(f"the node at {self.host} answered with HTTP status {status}", code)
        if code in _REVERTED:
            return Reverted(_reason(str(error.data)) or said)
        if code in _NONCE_TAKEN:
            return NonceTaken("another transaction of this account is waiting")
        if code == _TOO_POOR:
            return Rejected("the account has too little STRK for the fee")
        if code in _TRANSACTION_REFUSED:
            return Rejected(f"Starknet refused the transaction: {said}")
        return NodeError(f"the Starknet node at {self.host} answered: {said}", code)


def _reason(trace: str) -> str | None:
    """The text that a contract panicked with: the first felt in a trace that spells any."""
    for digits in re.findall(r"\b0x((?:[2-7][0-9a-f]){6,31})\b", trace):
        text = short_string(int(digits, 16))
        if not text.endswith(_WRAPPERS):
            return text
    return None


@asynccontextmanager
async def open_node(url: str, chain_name: str) -> AsyncIterator[Node]:
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(_REQUEST_SECONDS)) as session:
        node = Node(url, session)
        await node.check(chain_name)
        yield node
