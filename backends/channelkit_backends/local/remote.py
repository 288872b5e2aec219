"""A ledger on another machine. Its keeper is trusted, and its money is play money."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Final, Literal, TypeVar

from msgspec import DecodeError, Meta, Raw, Struct, msgpack

from channelkit.backend import Domain, Head, Observation
from channelkit.errors import BackendError, LinkError, Rejected, StorageError, printable
from channelkit_backends.local.ledger import ADDRESS_BYTES
from channelkit_backends.local.node import Node
from channelkit_backends.local.realms import ENTRY_BYTES

Reply = TypeVar("Reply")
Method = Literal[
    "network", "head", "observe", "balance", "faucet", "submit", "read_realm", "call_realm"
]

_MALFORMED: Final = (DecodeError, UnicodeDecodeError, RecursionError)


class _Request(Struct, array_like=True):
    method: Method
    data: bytes = b""
    amount: Annotated[int, Meta(ge=0)] = 0


class _Reply(Struct, array_like=True):
    refusal: Annotated[str, Meta(max_length=300)]
    value: Raw


async def answer(node: Node, encoded: bytes) -> bytes:
    """The keeper's side of one request."""
    refusal, value = "", None
    try:
        value = await _perform(node, msgpack.decode(encoded, type=_Request))
    except (Rejected, *_MALFORMED) as error:
        refusal = str(error)[:300]
    except StorageError:
        refusal = "the ledger's disk has failed"
    return msgpack.encode(_Reply(refusal, Raw(msgpack.encode(value))))


async def _perform(node: Node, request: _Request) -> object:
    match request:
        case _Request("network"):
            return node.domain.network
        case _Request("head"):
            return await node.head()
        case _Request("observe", channel) if len(channel) == 32:
            return await node.observe(channel)
        case _Request("balance", address) if len(address) == ADDRESS_BYTES:
            return (await node.balance(address)).to_bytes(16)
        case _Request("faucet", address, amount):
            await node.faucet(address, amount)
        case _Request("submit", transaction):
            await node.submit(transaction)
        case _Request("read_realm", entry, final) if len(entry) == ENTRY_BYTES:
            return await node.read_realm(entry, bool(final))
        case _Request("call_realm", call):
            await node.call_realm(call)
        case _:
            raise Rejected("malformed request")
    return None


class RemoteNode:
    domain: Domain

    def __init__(self, ask: Callable[[bytes], Awaitable[bytes]]) -> None:
        self._ask = ask

    async def identify(self, network: bytes | None) -> None:
        """A stored channel knows its ledger, so it can be resumed while the keeper is away."""
        self.domain = Domain("local", network or await self._call(bytes, "network"), b"", b"")

    async def head(self) -> Head:
        return await self._call(Head, "head")

    async def observe(self, channel: bytes) -> Observation:
        seen = await self._call(Observation, "observe", channel)
        if not (seen.latest.is_whole and seen.final.is_whole):
            raise BackendError("the ledger's keeper gave an impossible view of the channel")
        return seen

    async def balance(self, address: bytes) -> int:
        return int.from_bytes(await self._call(bytes, "balance", address))

    async def faucet(self, address: bytes, amount: int) -> None:
        await self._call(type(None), "faucet", address, amount)

    async def submit(self, transaction: bytes) -> None:
        await self._call(type(None), "submit", transaction)

    async def read_realm(self, entry: bytes, final: bool) -> bytes:
        return await self._call(bytes, "read_realm", entry, int(final))

    async def call_realm(self, call: bytes) -> None:
        await self._call(type(None), "call_realm", call)

    async def _call(
        self, kind: type[Reply], method: Method, data: bytes = b"", amount: int = 0
    ) -> Reply:
        try:
            encoded = await self._ask(msgpack.encode(_Request(method, data, amount)))
            reply = msgpack.decode(encoded, type=_Reply)
            if reply.refusal:
                raise Rejected(printable(reply.refusal))
            return msgpack.decode(reply.value, type=kind)
        except LinkError as error:
            raise BackendError(str(error)) from None
        except _MALFORMED:
            raise BackendError("the ledger's keeper gave a malformed reply") from None
