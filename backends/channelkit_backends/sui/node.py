"""A Sui full node, through pysui's bindings of its gRPC interface."""

from collections.abc import Awaitable, Sequence
from typing import Any, Final, TypeVar

import anyio
from base58 import b58decode, b58encode
from grpclib import GRPCError, Status
from grpclib.client import Channel
from grpclib.exceptions import ProtocolError, StreamTerminatedError
from pysui.sui.sui_grpc.suimsgs.google.protobuf import FieldMask
from pysui.sui.sui_grpc.suimsgs.sui.rpc import v2 as rpc

from channelkit.errors import BackendError
from channelkit_backends.sui.objects import (
    Ownership,
    SuiObject,
    canonical,
    coin_of,
    coin_value,
    from_text,
    to_text,
)

REQUEST_SECONDS: Final = 15
_BATCH: Final = 50
_PAGE: Final = 1000
_MAX_PAGES: Final = 10
_OBJECT: Final = FieldMask(["object_id", "version", "digest", "owner", "object_type", "contents"])
_OWNERSHIP: Final = {
    rpc.OwnerOwnerKind.ADDRESS: Ownership.OWNED,
    rpc.OwnerOwnerKind.OBJECT: Ownership.FIELD,
    rpc.OwnerOwnerKind.SHARED: Ownership.SHARED,
    rpc.OwnerOwnerKind.IMMUTABLE: Ownership.FROZEN,
}

Reply = TypeVar("Reply")


class NodeError(BackendError):
    def __init__(self, message: str, status: Status = Status.UNAVAILABLE) -> None:
        super().__init__(message)
        self.status = status


def given(value: Reply | None) -> Reply:
    """Every field of a reply is optional, even one that was asked for."""
    if value is None:
        raise NodeError("the Sui node left a field out of its reply")
    return value


class Node:
    def __init__(self, channel: Channel, name: str) -> None:
        self._name = name
        self._ledger = rpc.LedgerServiceStub(channel)
        self._state = rpc.StateServiceStub(channel)
        self._execution = rpc.TransactionExecutionServiceStub(channel)

    async def info(self) -> rpc.GetServiceInfoResponse:
        return await self._ask(self._ledger.get_service_info(rpc.GetServiceInfoRequest()))

    async def gas_price(self) -> int:
        request = rpc.GetEpochRequest(read_mask=FieldMask(["reference_gas_price"]))
        reply = await self._ask(self._ledger.get_epoch(request))
        return given(given(reply.epoch).reference_gas_price)

    async def read(self, ids: Sequence[bytes]) -> list[SuiObject | None]:
        found = []
        for start in range(0, len(ids), _BATCH):
            found += await self._batch(ids[start : start + _BATCH], _OBJECT)
        return [_decode(each) if each else None for each in found]

    async def modules(self, package: bytes) -> bytes:
        """A package object in BCS, which holds the bytecode of its modules."""
        [found] = await self._batch([package], FieldMask(["object_id", "bcs"]))
        return given(given(given(found).bcs).value)

    async def coins(self, owner: bytes, coin_type: str) -> list[SuiObject]:
        """The largest first. Anyone can send an address dust, so only so many are read."""
        coins, token = [], None
        for _ in range(_MAX_PAGES):
            request = rpc.ListOwnedObjectsRequest(
                owner=to_text(owner),
                page_size=_PAGE,
                page_token=token,
                read_mask=_OBJECT,
                object_type=coin_of(coin_type),
            )
            page = await self._ask(self._state.list_owned_objects(request))
            # A coin sent as a party object is listed too, but cannot pay for gas.
            coins += [_decode(x) for x in page.objects if given(x.owner).kind in _OWNERSHIP]
            if not (token := page.next_page_token):
                break
        return sorted(coins, key=coin_value, reverse=True)

    async def is_regulated(self, coin_type: str) -> bool:
        reply = await self._ask(self._state.get_coin_info(rpc.GetCoinInfoRequest(coin_type)))
        regulation = reply.regulated_metadata or rpc.RegulatedCoinMetadata()
        regulated = rpc.RegulatedCoinMetadataCoinRegulatedState.REGULATED
        return bool(regulation.deny_cap_object) or regulation.coin_regulated_state == regulated

    async def simulate(self, transaction: bytes) -> tuple[rpc.TransactionEffects, int]:
        """With the gas price that would get past any queue for its shared objects, or 0."""
        effects = ("transaction.effects.status", "transaction.effects.gas_used")
        mask = FieldMask([*effects, "suggested_gas_price"])
        request = rpc.SimulateTransactionRequest(_transaction(transaction), read_mask=mask)
        reply = await self._ask(self._execution.simulate_transaction(request))
        return given(given(reply.transaction).effects), reply.suggested_gas_price or 0

    async def execute(self, transaction: bytes, signature: bytes) -> rpc.TransactionEffects:
        """Returns once it is final. Sending the same bytes again gives the same effects."""
        request = rpc.ExecuteTransactionRequest(
            _transaction(transaction),
            [rpc.UserSignature(bcs=rpc.Bcs(value=signature))],
            FieldMask(["effects.status", "effects.changed_objects"]),
        )
        reply = await self._ask(self._execution.execute_transaction(request))
        return given(given(reply.transaction).effects)

    async def has_indexed(self, digest: bytes) -> bool:
        """A node's objects and coin lists show a transaction once it has its checkpoint."""
        request = rpc.GetTransactionRequest(b58encode(digest).decode(), FieldMask(["checkpoint"]))
        try:
            reply = await self._ask(self._ledger.get_transaction(request))
        except NodeError as error:
            if error.status is Status.NOT_FOUND:
                return False
            raise
        return given(reply.transaction).checkpoint is not None

    async def _batch(self, ids: Sequence[bytes], mask: FieldMask) -> list[rpc.Object | None]:
        wanted = [rpc.GetObjectRequest(to_text(each)) for each in ids]
        request = rpc.BatchGetObjectsRequest(wanted, mask)
        results = (await self._ask(self._ledger.batch_get_objects(request))).objects
        if len(results) != len(ids):
            raise NodeError("the Sui node answered for other objects")
        for result in results:
            # Any other failure must not pass for a channel that was never funded.
            if not result.object and given(result.error).code != Status.NOT_FOUND.value:
                raise NodeError(f"the Sui node failed to read: {given(result.error).message!r}")
        return [result.object for result in results]

    async def _ask(self, request: Awaitable[Reply]) -> Reply:
        where = f"the Sui node at {self._name}"
        try:
            with anyio.fail_after(REQUEST_SECONDS):
                return await request
        except GRPCError as error:
            said = f"{where} said {error.status.name}: {error.message!r}"
            raise NodeError(said, error.status) from None
        except (OSError, StreamTerminatedError, ProtocolError) as error:
            raise NodeError(f"cannot reach {where}: {str(error) or 'it timed out'}") from None


def _transaction(encoded: bytes) -> Any:
    return rpc.Transaction(bcs=rpc.Bcs(value=encoded))


def _decode(found: rpc.Object) -> SuiObject:
    owner = given(found.owner)
    try:
        return SuiObject(
            from_text(given(found.object_id)),
            canonical(given(found.object_type)),
            (found.contents or rpc.Bcs()).value or b"",
            _OWNERSHIP.get(given(owner.kind), Ownership.OWNED),
            given(found.version),
            owner.version or 0,
            b58decode(given(found.digest)),
        )
    except (ValueError, OverflowError):
        raise NodeError("the Sui node gave a malformed object") from None
