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
from pysui.sui.sui_bcs.bcs import TransactionData
from pysui.sui.sui_grpc.suimsgs.google import rpc as google
from pysui.sui.sui_grpc.suimsgs.sui.rpc import v2 as rpc

from channelkit.errors import Rejected
from channelkit_backends.sui import bcs, vm
from channelkit_backends.sui.bytecode import module_name, relocate
from channelkit_backends.sui.limits import (
    MAX_ARGUMENT_BYTES,
    MAX_GAS_BUDGET,
    MAX_TRANSACTION_BYTES,
)
from channelkit_backends.sui.objects import (
    CLOCK,
    SUI,
    UPGRADE_CAP,
    Ownership,
    SuiObject,
    canonical,
    coin_of,
    coin_value,
    from_text,
    to_text,
)

TESTNET = b58decode("69WiPg3DAQiwdxfncX6wYQ2siKwAe6L9BZthQea3JNMD")
STORAGE_PRICE = 7_600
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
Failure = rpc.ExecutionErrorExecutionErrorKind


def valid(condition, message):
    if not condition:
        raise GRPCError(Status.INVALID_ARGUMENT, message)


def coin(kind, value, object_id=None):
    object_id = object_id or urandom(32)
    return SuiObject(object_id, kind, object_id + bcs.number(value, 8), Ownership.OWNED)


class Failed(Exception):
    def __init__(self, kind, **details):
        self.error = rpc.ExecutionError(description=kind.name, kind=kind, **details)


class FullNode:
    def __init__(self):
        self.objects = {}
        self.modules = {}
        self.executed = {}
        self.sent = []
        """The bytes of every ExecuteTransaction request."""
        self.reference_price = 1_000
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
        return rpc.SimulateTransactionResponse(rpc.ExecutedTransaction(effects=effects))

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


class Execution:
    """One transaction, on a copy of the node's objects."""

    def __init__(self, node, encoded):
        valid(len(encoded) <= MAX_TRANSACTION_BYTES, "the transaction is too large")
        data = TransactionData.deserialize(encoded).value
        self.node, self.sender, self.gas = node, bytes(data.Sender.Address), data.GasData
        self.program = data.TransactionKind.value
        self.used, self.written, self.modules = {}, {}, None
        self.results, self.work = [], 0
        self.inputs = [self._input(each) for each in self.program.Inputs]
        coins = [self._owned(each) for each in self.gas.Payment]
        valid(0 < len(coins) <= 256 and {x.type for x in coins} == {coin_of(SUI)}, "bad gas")
        valid(self.gas.Price >= node.reference_price, "the gas price is under the reference")
        valid(1_000 * self.gas.Price <= self.gas.Budget <= MAX_GAS_BUDGET, "bad gas budget")
        self.gas_id, self.gas_total = coins[0].id, sum(map(coin_value, coins))
        self.spent = {each.id for each in coins[1:]}
        valid(self.gas_total >= self.gas.Budget, "the gas coins do not cover the budget")
        self.gas_left = self.gas_total - self.gas.Budget

    def run(self):
        status, smashed = rpc.ExecutionStatus(True), set(self.spent)
        try:
            for command in self.program.Command:
                self.results.append(getattr(self, command.enum_name)(command.value))
            computation = max(1_000, self.work) * self.gas.Price
            size = sum(len(each.object.contents) + 100 for each in self.written.values())
            if computation + size * STORAGE_PRICE > self.gas.Budget:
                raise Failed(Failure.INSUFFICIENT_GAS)
        except Failed as failure:
            status, computation, size = (
                rpc.ExecutionStatus(False, failure.error),
                self.gas.Budget,
                0,
            )
            self.written, self.spent, self.gas_left = {}, smashed, self.gas_total - computation
        left = self.gas_left + self.gas.Budget - computation - size * STORAGE_PRICE
        self._write(coin(coin_of(SUI), left, self.gas_id), self.sender)
        created = [
            rpc.ChangedObject(to_text(each), id_operation=rpc.ChangedObjectIdOperation.CREATED)
            for each in self.written.keys() - self.node.objects.keys()
        ]
        used = rpc.GasCostSummary(computation, size * STORAGE_PRICE)
        effects = rpc.TransactionEffects(status=status, gas_used=used, changed_objects=created)
        kept = {k: v for k, v in self.node.objects.items() if k not in self.spent}
        return effects, kept | self.written

    def MoveCall(self, call):  # noqa: N802
        types = [canonical(each.value.to_type_str()) for each in call.Type_Arguments]
        if (call.Module, call.Function) == ("coin", "zero"):
            return coin(coin_of(types[0]), 0).contents
        valid(bytes(call.Package.Address) == vm.PACKAGE and self.node.modules, "no such package")
        arguments = [self._value(each) for each in call.Arguments]
        if call.Function == "prepared":
            return vm.evaluate(call.Module, call.Function, arguments)[0]
        fields = [x for x in self.node.objects.values() if x.object.ownership is Ownership.FIELD]
        try:
            effects = vm.transact(call.Function, arguments, types[0] if types else None, fields)
        except vm.Aborted as abort:
            where = rpc.MoveLocation(to_text(vm.PACKAGE), abort.module)
            raise Failed(Failure.MOVE_ABORT, abort=rpc.MoveAbort(abort.code, where)) from None
        except Rejected:
            raise Failed(Failure.MOVE_PRIMITIVE_RUNTIME_ERROR) from None
        self.work += effects.gas
        for stored in self.used.values():
            if stored.ownership is Ownership.SHARED:
                self._write(stored, bytes(32))
        for stored, owner in effects.written:
            self._write(stored, owner)
        return None

    def SplitCoin(self, split):  # noqa: N802
        amount = int.from_bytes(self._value(split.Amount[0]), "little")
        if split.FromCoin.enum_name == "GasCoin":
            self.gas_left -= amount
            kind, left = coin_of(SUI), self.gas_left
        else:
            source = self._coin(split.FromCoin)
            kind, left = source.type, coin_value(source) - amount
            self._write(coin(kind, max(left, 0), source.id), self.sender)
        if left < 0:
            raise Failed(Failure.INSUFFICIENT_COIN_BALANCE)
        return coin(kind, amount).contents

    def MergeCoins(self, merge):  # noqa: N802
        first, *rest = map(self._coin, (merge.ToCoin, *merge.FromCoins))
        self.spent |= {each.id for each in rest}
        self._write(coin(first.type, sum(map(coin_value, (first, *rest))), first.id), self.sender)

    def MakeMoveVec(self, make):  # noqa: N802
        valid(make.TypeTag.value, "a vector of values needs a type")
        return bcs.vector([self._value(each) for each in make.Vector])

    def Publish(self, publish):  # noqa: N802
        valid([bytes(x.Address)[-1] for x in publish.Dependents] == [1, 2], "dependencies")
        modules = [relocate(bytes(each), vm.PACKAGE) for each in publish.Modules]
        self.modules = {module_name(each): each for each in modules}
        cap = urandom(32)
        contents = cap + vm.PACKAGE + bcs.number(1, 8) + b"\0"
        return SuiObject(cap, UPGRADE_CAP, contents, Ownership.OWNED)

    def TransferObjects(self, transfer):  # noqa: N802
        for each in transfer.Objects:
            self._write(self.results[each.value], self._value(transfer.Address))

    def _write(self, stored, owner):
        """Everything written gets one version, above that of every input."""
        version = 1 + max(each.version for each in self.used.values())
        earlier = self.node.objects.get(stored.id)
        shared_at = earlier.object.shared_at if earlier else version
        stored = replace(stored, version=version, shared_at=shared_at, digest=urandom(32))
        self.written[stored.id] = vm.Written(stored, owner)

    def _input(self, given):
        if given.enum_name == "Pure":
            valid(len(given.value) <= MAX_ARGUMENT_BYTES, "an argument is too large")
            return bytes(given.value)
        reference = given.value.value
        if given.value.enum_name != "SharedObject":
            return self._owned(reference)
        if bytes(reference.ObjectID.Address) == CLOCK.id:
            valid((reference.SequenceNumber, reference.Mutable) == (1, False), "the clock")
            return CLOCK.id + bcs.number(int(self.node.now() * 1000), 8)
        stored, _ = self._use(reference)
        valid(stored.ownership is Ownership.SHARED and reference.Mutable, "not shared")
        valid(reference.SequenceNumber == stored.shared_at, "not its initial shared version")
        return stored

    def _owned(self, reference):
        stored, owner = self._use(reference)
        named = (reference.SequenceNumber, bytes(reference.ObjectDigest.Digest))
        valid(named == (stored.version, stored.digest), "that version is unavailable")
        valid(stored.ownership is Ownership.FROZEN or owner == self.sender, "not the sender's")
        return stored

    def _use(self, reference):
        object_id = bytes(reference.ObjectID.Address)
        valid(object_id in self.node.objects and object_id not in self.used, "a bad object")
        self.used[object_id] = self.node.objects[object_id].object
        return self.node.objects[object_id]

    def _coin(self, argument):
        stored = self.inputs[argument.value]
        return self.written[stored.id].object if stored.id in self.written else stored

    def _value(self, argument):
        value = (self.inputs if argument.enum_name == "Input" else self.results)[argument.value]
        return value.contents if isinstance(value, SuiObject) else value
