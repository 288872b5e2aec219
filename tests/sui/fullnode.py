"""A stand-in for a Sui full node: Sui's gRPC messages on loopback, over the real Move VM.

It keeps what Sui's documentation says of gas coins, object versions, paging, read masks and errors.
Move calls run on the VM; the other commands, and the price of storage, are imitated here.
"""

import socket
import time
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from hashlib import blake2b
from os import urandom

from base58 import b58decode, b58encode
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from grpclib import GRPCError, Status
from grpclib.const import Cardinality, Handler
from grpclib.server import Server
from msgspec.structs import replace
from pysui.sui.sui_grpc.suimsgs.google import rpc as google
from pysui.sui.sui_grpc.suimsgs.sui.rpc import v2 as rpc

from channelkit_backends.sui import bcs, vm
from channelkit_backends.sui.objects import (
    SUI,
    Ownership,
    SuiObject,
    canonical,
    coin_of,
    from_text,
    to_text,
)
from tests.sui.execution import Execution, coin, valid

TESTNET = b58decode("69WiPg3DAQiwdxfncX6wYQ2siKwAe6L9BZthQea3JNMD")
ROUTES = {
    "LedgerService": ("GetServiceInfo", "GetEpoch", "BatchGetObjects", "GetTransaction"),
    "StateService": ("ListOwnedObjects", "GetCoinInfo"),
    "TransactionExecutionService": ("SimulateTransaction", "ExecuteTransaction"),
}
OWNER_KINDS = {
    Ownership.OWNED: rpc.OwnerOwnerKind.ADDRESS,
    Ownership.SHARED: rpc.OwnerOwnerKind.SHARED,
    Ownership.FROZEN: rpc.OwnerOwnerKind.IMMUTABLE,
    Ownership.FIELD: rpc.OwnerOwnerKind.OBJECT,
}


class FullNode:
    def __init__(self):
        self.objects = {}
        self.modules = {}
        self.executed = {}
        self.sent = []
        """The bytes of every ExecuteTransaction request."""
        self.reference_price = 1_000
        self.suggested_price = None
        self.page_size = 1_000
        self.skipped = 0
        self.regulated = set()
        self.index_delay = 0
        """How many times GetTransaction fails to find a new transaction."""
        self.before = {}
        self.after = {}
        """By method name: what to call, once, around the next request."""

    def now(self):
        return time.time() + self.skipped

    def mint(self, owner, value, coin_type=SUI):
        minted = replace(coin(coin_of(coin_type), value), digest=urandom(32))
        self.objects[minted.id] = vm.Written(minted, owner)

    @asynccontextmanager
    async def serving(self):
        server = Server([self])
        listener = socket.create_server(("127.0.0.1", 0))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        await server.start(sock=listener)
        try:
            yield self
        finally:
            server.close()
            await server.wait_closed()

    def __mapping__(self):
        return {
            f"/sui.rpc.v2.{service}/{method}": self._handler(method)
            for service, methods in ROUTES.items()
            for method in methods
        }

    def _handler(self, method):
        async def handle(stream):
            request = await stream.recv_message()
            self.before.pop(method, lambda: None)()
            reply = getattr(self, method)(request)
            self.after.pop(method, lambda: None)()
            await stream.send_message(reply)

        types = getattr(rpc, f"{method}Request"), getattr(rpc, f"{method}Response")
        return Handler(handle, Cardinality.UNARY_UNARY, *types)

    def GetServiceInfo(self, request):  # noqa: N802
        return rpc.GetServiceInfoResponse(
            chain_id=b58encode(TESTNET).decode(),
            checkpoint_height=len(self.executed),
            timestamp=datetime.fromtimestamp(self.now(), UTC),
        )

    def GetEpoch(self, request):  # noqa: N802
        assert request.read_mask.paths == ["reference_gas_price"]
        return rpc.GetEpochResponse(rpc.Epoch(reference_gas_price=self.reference_price))

    def GetCoinInfo(self, request):  # noqa: N802
        states = rpc.RegulatedCoinMetadataCoinRegulatedState
        state = states.REGULATED if request.coin_type in self.regulated else states.UNREGULATED
        metadata = rpc.RegulatedCoinMetadata(coin_regulated_state=state)
        return rpc.GetCoinInfoResponse(regulated_metadata=metadata)

    def BatchGetObjects(self, request):  # noqa: N802
        ids = [from_text(each.object_id) for each in request.requests]
        return rpc.BatchGetObjectsResponse([self._result(each, request.read_mask) for each in ids])

    def ListOwnedObjects(self, request):  # noqa: N802
        owned = [
            each
            for each, (stored, owner) in self.objects.items()
            if (owner, stored.type) == (from_text(request.owner), canonical(request.object_type))
        ]
        start = int(request.page_token or 0)
        end = start + min(request.page_size or 50, self.page_size)
        page = [self._result(each, request.read_mask).object for each in owned[start:end]]
        return rpc.ListOwnedObjectsResponse(page, b"%d" % end if end < len(owned) else None)

    def GetTransaction(self, request):  # noqa: N802
        self.index_delay -= 1
        if b58decode(request.digest) not in self.executed or self.index_delay >= 0:
            raise GRPCError(Status.NOT_FOUND, "no such transaction")
        return rpc.GetTransactionResponse(rpc.ExecutedTransaction(checkpoint=len(self.executed)))

    def SimulateTransaction(self, request):  # noqa: N802
        effects, _ = Execution(self, request.transaction.bcs.value).run()
        return rpc.SimulateTransactionResponse(
            rpc.ExecutedTransaction(effects=effects), suggested_gas_price=self.suggested_price
        )

    def ExecuteTransaction(self, request):  # noqa: N802
        encoded, signature = request.transaction.bcs.value, request.signatures[0].bcs.value
        self.sent.append(encoded)
        scheme, signed, public = signature[:1], signature[1:65], signature[65:]
        intent = blake2b(bytes(3) + encoded, digest_size=32).digest()
        Ed25519PublicKey.from_public_bytes(public).verify(signed, intent)
        digest = blake2b(b"TransactionData::" + encoded, digest_size=32).digest()
        if digest not in self.executed:
            execution = Execution(self, encoded)
            valid(blake2b(scheme + public, digest_size=32).digest() == execution.sender, "signer")
            self.executed[digest], self.objects = execution.run()
            self.modules = execution.modules or self.modules
        return rpc.ExecuteTransactionResponse(
            rpc.ExecutedTransaction(effects=self.executed[digest])
        )

    def _result(self, object_id, mask):
        if object_id == vm.PACKAGE and self.modules:
            table = [bcs.blob(name.encode()) + bcs.blob(x) for name, x in self.modules.items()]
            encoded = b"\x01" + object_id + bcs.number(1, 8) + bcs.vector(table) + bytes(44)
            stored, owner = SuiObject(object_id, "package", encoded, Ownership.FROZEN), bytes(32)
        elif object_id in self.objects:
            stored, owner = self.objects[object_id]
        else:
            return rpc.GetObjectResult(error=google.Status(Status.NOT_FOUND.value, "not found"))
        shared_at = stored.shared_at if stored.ownership is Ownership.SHARED else None
        fields = {
            "object_id": to_text(stored.id),
            "version": stored.version,
            "digest": b58encode(stored.digest).decode(),
            "owner": rpc.Owner(OWNER_KINDS[stored.ownership], to_text(owner), shared_at),
            "object_type": stored.type,
            "bcs" if stored.type == "package" else "contents": rpc.Bcs(value=stored.contents),
        }
        return rpc.GetObjectResult(rpc.Object(**{k: fields[k] for k in fields if k in mask.paths}))
