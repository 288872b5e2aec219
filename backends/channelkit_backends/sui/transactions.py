"""A call as the programmable transaction that a Sui network takes."""

from collections.abc import Callable, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

from pysui.sui.sui_bcs import bcs as sui

from channelkit_backends.sui import bcs
from channelkit_backends.sui.calls import Argument, Call, Deposit, Keys
from channelkit_backends.sui.objects import CLOCK, SUI, Ownership, SuiObject, from_text, to_text


class Gas(NamedTuple):
    coins: Sequence[SuiObject]
    price: int
    budget: int


class Builder:
    """Inputs and commands. Its methods return pysui's `Argument`s."""

    def __init__(self, deposit_coins: Sequence[SuiObject] = ()) -> None:
        self._deposit_coins = deposit_coins
        self._inputs: list[Any] = []
        self._commands: list[Any] = []

    def call(self, call: Call) -> Any:
        arguments = [self._argument(call, argument) for argument in call.arguments]
        types = [call.coin_type] if call.coin_type else []
        return self._move_call(call.package, call.module, call.function, types, arguments)

    def publish(self, modules: Sequence[bytes], sender: bytes) -> None:
        """The sender is given the package's `UpgradeCap`."""
        framework = [_address(from_text("0x1")), _address(from_text("0x2"))]
        cap = self._command("Publish", sui.Publish([list(each) for each in modules], framework))
        self._command("TransferObjects", sui.TransferObjects([cap], self._pure(sender)))

    def encode(self, sender: bytes, gas: Gas) -> bytes:
        commands = sui.ProgrammableTransaction(self._inputs, self._commands)
        payment = [_reference(coin) for coin in gas.coins]
        data = sui.TransactionDataV1(
            sui.TransactionKind("ProgrammableTransaction", commands),
            _address(sender),
            sui.GasData(payment, _address(sender), gas.price, gas.budget),
            sui.TransactionExpiration("None"),
        )
        return bytes(sui.TransactionData("V1", data).serialize())

    def _argument(self, call: Call, argument: Argument) -> Any:
        match argument:
            case bytes():
                return self._pure(argument)
            case SuiObject():
                return self._object(argument)
            case Keys(keys):
                prepared = [
                    self._move_call(call.package, "proofs", "prepared", [], [self._object(key)])
                    for key in keys
                ]
                return self._vector(f"{to_text(call.package)}::proofs::Prepared", prepared)
            case Deposit(0):
                return self._move_call(from_text("0x2"), "coin", "zero", [call.coin_type], [])
            case Deposit(amount):
                source = sui.Argument("GasCoin") if call.coin_type == SUI else self._merged_coins()
                split = sui.SplitCoin(source, [self._pure(bcs.number(amount, 8))])
                return self._command("SplitCoin", split)

    def _merged_coins(self) -> Any:
        first, *rest = map(self._object, self._deposit_coins)
        if rest:
            self._command("MergeCoins", sui.MergeCoins(first, rest))
        return first

    def _move_call(
        self, package: bytes, module: str, function: str, types: list[Any], arguments: list[Any]
    ) -> Any:
        tags = [sui.TypeTag.type_tag_from(each) for each in types]
        call = sui.ProgrammableMoveCall(_address(package), module, function, tags, arguments)
        return self._command("MoveCall", call)

    def _vector(self, item_type: str, items: list[Any]) -> Any:
        tag = sui.OptionalTypeTag(sui.TypeTag.type_tag_from(item_type))
        return self._command("MakeMoveVec", sui.MakeMoveVec(tag, items))

    def _object(self, used: SuiObject) -> Any:
        if used.ownership is not Ownership.SHARED:
            return self._input("Object", sui.ObjectArg("ImmOrOwnedObject", _reference(used)))
        shared = sui.SharedObjectReference(_address(used.id), used.shared_at, used.id != CLOCK.id)
        return self._input("Object", sui.ObjectArg("SharedObject", shared))

    def _pure(self, value: bytes) -> Any:
        return self._input("Pure", list(value))

    def _input(self, kind: str, value: Any) -> Any:
        self._inputs.append(sui.CallArg(kind, value))
        return sui.Argument("Input", len(self._inputs) - 1)

    def _command(self, kind: str, value: Any) -> Any:
        self._commands.append(sui.Command(kind, value))
        return sui.Argument("Result", len(self._commands) - 1)


Build = Callable[[Builder], object]


def transaction_digest(encoded: bytes) -> bytes:
    return blake2b(b"TransactionData::" + encoded, digest_size=32).digest()


def _address(address: bytes) -> Any:
    return sui.Address(list(address))


def _reference(used: SuiObject) -> Any:
    return sui.ObjectReference(_address(used.id), used.version, sui.Digest(list(used.digest)))
