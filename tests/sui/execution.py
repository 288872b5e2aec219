"""A programmable transaction, as the loopback node checks, runs and charges it."""

from os import urandom

from grpclib import GRPCError, Status
from msgspec.structs import replace
from pysui.sui.sui_bcs.bcs import TransactionData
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
    to_text,
)

STORAGE_PRICE = 7_600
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
