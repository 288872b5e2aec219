"""Sending from an account on a network: choosing coins, setting the gas, and seeing it through."""

from collections.abc import Sequence
from pathlib import Path
from typing import Final

import anyio
from filelock import AsyncFileLock, Timeout
from grpclib import Status
from pysui.sui.sui_grpc.suimsgs.sui.rpc import v2 as rpc

from channelkit.errors import BackendError, Rejected, StorageError
from channelkit_backends.sui.bytecode import abort_reason
from channelkit_backends.sui.calls import Call, Wallet
from channelkit_backends.sui.keyfile import AccountKey
from channelkit_backends.sui.limits import MAX_GAS_BUDGET, MAX_GAS_COINS
from channelkit_backends.sui.node import REQUEST_SECONDS, Node, NodeError, given
from channelkit_backends.sui.objects import SUI, SuiObject, coin_value, to_text
from channelkit_backends.sui.transactions import Build, Builder, Gas, transaction_digest

_LEAST_GAS: Final = 2_000
"""In gas units: Sui's smallest charge, and as much again for storage."""
_HEADROOM: Final = 20_000
"""In gas units. A deposit simulated as the first may run as the second, which costs more."""
_MAX_PRICE_FACTOR: Final = 5
_MAX_CROWDED_FACTOR: Final = 100
_NEVER_EXECUTES: Final = (Status.INVALID_ARGUMENT, Status.FAILED_PRECONDITION)
_OUT_OF_FUNDS: Final = (
    rpc.ExecutionErrorExecutionErrorKind.INSUFFICIENT_GAS,
    rpc.ExecutionErrorExecutionErrorKind.INSUFFICIENT_COIN_BALANCE,
)


class NetworkWallet(Wallet):
    """Two different transactions on one version of a coin can lock it until the epoch ends.

    So an address sends one at a time, across processes. Each is kept on disk until its outcome is
    known, and is sent again, unchanged, before any other is built.
    """

    def __init__(self, node: Node, key: AccountKey, folder: Path) -> None:
        self.address = key.address
        self._node = node
        self._key = key
        self._pending = folder / f"{key.address.hex()}.pending"
        self._turn = anyio.Lock()

    async def balance(self, coin_type: str) -> int:
        return _total(await self._coins(coin_type))

    async def check_funds(self, coin_type: str, deposit: int, fees: int) -> None:
        fees = max(fees, (_LEAST_GAS + _HEADROOM) * await self._node.gas_price())
        needs = {SUI: deposit + fees} if coin_type == SUI else {coin_type: deposit, SUI: fees}
        for kind, needed in needs.items():
            if (held := await self.balance(kind)) < needed:
                raise self._shortfall(kind, held, needed)

    async def send(self, call: Call, attempt: int = 0) -> rpc.TransactionEffects:
        deposit = (call.coin_type or SUI, call.deposit or 0)
        return await self.transact(lambda builder: builder.call(call), deposit, attempt)

    async def transact(
        self, build: Build, deposit: tuple[str, int] = (SUI, 0), attempt: int = 0
    ) -> rpc.TransactionEffects:
        # Without an executor, releasing never waits, so a cancelled task releases too.
        lock = AsyncFileLock(f"{self._pending}.lock", 4 * REQUEST_SECONDS, run_in_executor=False)
        try:
            self._pending.parent.mkdir(parents=True, exist_ok=True)
            async with self._turn, lock:
                await self._finish_pending()
                transaction = await self._prepare(build, *deposit, attempt)
                signature = self._key.sign(transaction)
                self._remember(transaction, signature)
                effects = await self._execute(transaction, signature)
        except Timeout:
            raise BackendError(f"another process is sending from {to_text(self.address)}") from None
        except OSError as error:
            raise StorageError(f"cannot use {self._pending}: {error.strerror}") from None
        _check(effects)
        return effects

    async def _prepare(self, build: Build, coin_type: str, deposit: int, attempt: int) -> bytes:
        """Simulating first prices the transaction, and makes a refusal cost nothing."""
        reference = await self._node.gas_price()
        gas_coins = await self._coins(SUI)
        coins = gas_coins if coin_type == SUI or not deposit else await self._coins(coin_type)
        if _total(coins) < deposit:
            raise self._shortfall(coin_type, _total(coins), deposit)
        builder = Builder(coins)
        build(builder)
        held = _total(gas_coins)
        spare = min(held - deposit * (coin_type == SUI), MAX_GAS_BUDGET)
        if spare < _LEAST_GAS * reference:
            raise self._shortfall(SUI, held, held - spare + _LEAST_GAS * reference)

        effects, suggested = await self._simulate(
            builder.encode(self.address, Gas(gas_coins, reference, spare))
        )
        used = given(effects.gas_used)
        work = given(used.computation_cost) // reference + _LEAST_GAS
        fixed = given(used.storage_cost) + _HEADROOM * reference
        # Anyone can crowd a shared object, and Sui then cancels its cheapest transactions.
        wanted = max(suggested, reference) * min(2 + attempt, 2 * _MAX_PRICE_FACTOR) // 2
        wanted = min(wanted, _MAX_CROWDED_FACTOR * reference)
        # A price that the account cannot pay would be worse than a low one.
        price = max(reference, min(wanted, (spare - fixed) // work))
        return builder.encode(self.address, Gas(gas_coins, price, min(spare, work * price + fixed)))

    async def _simulate(self, transaction: bytes) -> tuple[rpc.TransactionEffects, int]:
        effects, suggested = await self._node.simulate(transaction)
        if (error := given(effects.status).error) and error.kind in _OUT_OF_FUNDS:
            raise BackendError(f"{to_text(self.address)} has too little SUI to pay for the gas")
        _check(effects)
        return effects, suggested

    def _remember(self, transaction: bytes, signature: bytes) -> None:
        """The node refuses what a crash leaves half written, which had not been sent either."""
        self._pending.write_bytes(bytes([len(signature)]) + signature + transaction)

    async def _finish_pending(self) -> None:
        if self._pending.exists():
            stored = self._pending.read_bytes()
            split = 1 + int.from_bytes(stored[:1])
            try:
                await self._execute(stored[split:], stored[1:split])
            except NodeError as error:
                if error.status not in _NEVER_EXECUTES:
                    raise

    async def _execute(self, transaction: bytes, signature: bytes) -> rpc.TransactionEffects:
        try:
            effects = await self._node.execute(transaction, signature)
        except NodeError as error:
            if error.status in _NEVER_EXECUTES:
                self._pending.unlink()
            raise
        self._pending.unlink()
        # If the node is still behind after this, the next transaction is refused and tried again.
        with anyio.move_on_after(REQUEST_SECONDS):
            while not await self._node.has_indexed(transaction_digest(transaction)):
                await anyio.sleep(0.1)
        return effects

    async def _coins(self, coin_type: str) -> list[SuiObject]:
        """As many as one transaction can spend."""
        return (await self._node.coins(self.address, coin_type))[:MAX_GAS_COINS]

    def _shortfall(self, coin_type: str, held: int, needed: int) -> BackendError:
        unit = "MIST (with gas)" if coin_type == SUI else f"of {coin_type}"
        return BackendError(
            f"{to_text(self.address)} needs {needed:,} {unit} but holds {held:,}:"
            f" send it {needed - held:,} more"
        )


def _total(coins: Sequence[SuiObject]) -> int:
    return sum(map(coin_value, coins))


def _check(effects: rpc.TransactionEffects) -> None:
    status = given(effects.status)
    if status.success:
        return
    error = given(status.error)
    if error.abort and error.abort.location:
        raise Rejected(
            abort_reason(given(error.abort.location.module), given(error.abort.abort_code))
        )
    raise Rejected(f"the transaction failed: {error.description!r}")
