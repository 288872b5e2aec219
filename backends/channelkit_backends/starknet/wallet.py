"""Sending transactions from one account: estimates, fees and nonces."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Final, TypeVar

import anyio
from starknet_py.hash.transaction import TransactionHashPrefix, compute_declare_v3_transaction_hash
from starknet_py.net.client_models import (
    Call,
    EstimatedFee,
    ResourceBounds,
    ResourceBoundsMapping,
    TransactionExecutionStatus,
    TransactionStatus,
)
from starknet_py.net.models.transaction import (
    AccountTransaction,
    DeclareV3,
    DeployAccountV3,
    InvokeV3,
)

from channelkit.errors import BackendError, Rejected
from channelkit_backends.starknet.classes import CompiledClass
from channelkit_backends.starknet.costs import TRANSACTION_GAS
from channelkit_backends.starknet.felts import checked
from channelkit_backends.starknet.node import Node, NodeError, NonceTaken
from channelkit_backends.starknet.stark_key import StarkKey

_MARGIN: Final = 1.5
_VALIDATION_GAS: Final = 5_000_000  # an estimate leaves out the account's signature check
# A waiting transaction is replaced only by one whose tip and price are both a tenth higher.
_FEE_GROWTH: Final = 1.25
_MOST_RAISES: Final = 10
_MOST_WAITING: Final = 8
_WAIT_SECONDS: Final = 300
_UNKNOWN_TRANSACTION: Final = 29
_ACCEPTED: Final = (TransactionStatus.ACCEPTED_ON_L2, TransactionStatus.ACCEPTED_ON_L1)

_Transaction = TypeVar("_Transaction", InvokeV3, DeployAccountV3)


def fee_terms(estimate: EstimatedFee, attempt: int) -> dict[str, Any]:
    """A transaction's `resource_bounds` and `tip`. Only the tip makes it cost more."""
    growth = _FEE_GROWTH ** min(attempt, _MOST_RAISES)
    bounds = estimate.to_resource_bounds(_MARGIN, _MARGIN * growth)
    amount = bounds.l2_gas.max_amount + _VALIDATION_GAS
    if estimate.l2_gas_consumed <= TRANSACTION_GAS:  # only a declaration may take more
        amount = min(amount, TRANSACTION_GAS)
    l2_gas = ResourceBounds(amount, bounds.l2_gas.max_price_per_unit)
    tip = int(estimate.l2_gas_price * (growth - 1) / 4)
    return {"resource_bounds": replace(bounds, l2_gas=l2_gas), "tip": tip}


class Wallet:
    """An account whose signature is one STARK-curve pair, such as OpenZeppelin's."""

    def __init__(self, node: Node, address: int, key: StarkKey) -> None:
        self.node = node
        self.address = address
        self._key = key
        self._sending = anyio.Lock()

    async def send(self, calls: Sequence[Call], attempt: int = 0) -> int:
        """Returns the transaction's hash at once. One that would fail is refused unsent.

        A first attempt queues behind the account's waiting transactions. A later one replaces the
        oldest of them, since that is the one that holds up the rest.
        """
        async with self._sending:
            draft = await self.price(calls, attempt)
            last_nonce = draft.nonce + (0 if attempt else _MOST_WAITING)
            while True:
                try:
                    with self.node.asking() as client:
                        return (await client.send_transaction(self._signed(draft))).transaction_hash
                except NonceTaken:
                    if draft.nonce == last_nonce:
                        raise
                    draft = replace(draft, nonce=draft.nonce + 1)

    async def execute(self, calls: Sequence[Call]) -> int:
        """Send, and wait until the transaction is in a block."""
        return await self.wait(await self.send(calls))

    async def wait(self, transaction: int) -> int:
        pause = 0.02
        with anyio.move_on_after(_WAIT_SECONDS):
            while not await self._is_accepted(transaction):
                await anyio.sleep(pause := min(2 * pause, 2))
            return transaction
        raise BackendError(f"transaction {transaction:#x} is not in a block yet")

    async def check_key(self) -> None:
        """Have the account check our signature, without sending anything."""
        draft = await self._draft([])
        query = self._signed(replace(draft, version=draft.version + 2**128))
        with self.node.asking() as client:
            await client.estimate_fee(query)

    async def declare(self, compiled: CompiledClass, estimate: EstimatedFee | None = None) -> None:
        draft = DeclareV3(
            sender_address=self.address,
            compiled_class_hash=int(compiled.compiled_class_hash, 16),
            contract_class=compiled.contract_class(),
            **_blank(await self._nonce()),
        )
        draft = replace(draft, **fee_terms(estimate or await self._estimate(draft), 0))
        prefix = TransactionHashPrefix.DECLARE
        message = compute_declare_v3_transaction_hash(
            class_hash=int(compiled.class_hash, 16),
            compiled_class_hash=draft.compiled_class_hash,
            account_deployment_data=[],
            common_fields=draft.get_common_fields(prefix, self.address, self.node.chain_id),
        )
        with self.node.asking() as client:
            sent = await client.declare(replace(draft, signature=self._key.sign(message)))
        await self.wait(sent.transaction_hash)

    async def deploy_itself(self, class_hash: int) -> None:
        """For an account whose constructor takes its public key, which is also its salt."""
        public = self._key.public
        draft = DeployAccountV3(
            class_hash=class_hash,
            contract_address_salt=public,
            constructor_calldata=[public],
            **_blank(nonce=0),
        )
        signed = self._signed(await self._priced(draft, 0))
        with self.node.asking() as client:
            sent = await client.deploy_account(signed)
        await self.wait(sent.transaction_hash)

    async def price(self, calls: Sequence[Call], attempt: int) -> InvokeV3:
        """The unsigned transaction, with the fee bounds that this attempt would offer."""
        return await self._priced(await self._draft(calls), attempt)

    async def _draft(self, calls: Sequence[Call]) -> InvokeV3:
        calldata = [len(calls)]
        for call in calls:
            calldata += [call.to_addr, call.selector, len(call.calldata), *call.calldata]
        blank = _blank(await self._nonce())
        return InvokeV3(calldata=calldata, sender_address=self.address, **blank)

    async def _nonce(self) -> int:
        """Never remembered, so neither a reorganisation nor another process can make it wrong."""
        with self.node.asking() as client:
            nonce = await client.get_contract_nonce(self.address, block_number="pre_confirmed")
        return checked(nonce, 64)

    async def _estimate(self, draft: AccountTransaction) -> EstimatedFee:
        with self.node.asking() as client:
            estimate = await client.estimate_fee(draft, skip_validate=True)
        assert isinstance(estimate, EstimatedFee)
        return estimate

    async def _priced(self, draft: _Transaction, attempt: int) -> _Transaction:
        return replace(draft, **fee_terms(await self._estimate(draft), attempt))

    def _signed(self, draft: _Transaction) -> _Transaction:
        return replace(draft, signature=self._key.sign(draft.calculate_hash(self.node.chain_id)))

    async def _is_accepted(self, transaction: int) -> bool:
        try:
            with self.node.asking() as client:
                status = await client.get_transaction_status(transaction)
        except NodeError as error:
            if error.code == _UNKNOWN_TRANSACTION:
                return False
            raise
        if status.execution_status is TransactionExecutionStatus.REVERTED:
            raise Rejected(f"transaction {transaction:#x} was reverted")
        return status.finality_status in _ACCEPTED


def _blank(nonce: int) -> dict[str, Any]:
    bounds = ResourceBoundsMapping(*[ResourceBounds(0, 0)] * 3)
    return {"version": 3, "nonce": nonce, "signature": [], "tip": 0, "resource_bounds": bounds}
