"""Declaring and deploying a contract, at an address that depends on its class alone."""

from collections.abc import Sequence
from typing import Final

from starknet_py.net.client_models import EstimatedFee
from starknet_py.net.udc_deployer.deployer import ContractDeployment, Deployer

from channelkit.errors import BackendError
from channelkit_backends.starknet.classes import CompiledClass, shipped
from channelkit_backends.starknet.node import Node, NodeError
from channelkit_backends.starknet.wallet import Wallet

_CLASS_NOT_FOUND: Final = 28


def _deployment(compiled: CompiledClass, calldata: Sequence[int] = ()) -> ContractDeployment:
    return Deployer().create_contract_deployment_raw(
        compiled.class_hash, salt=0, raw_calldata=list(calldata)
    )


def default_address() -> int:
    return _deployment(shipped()).address


async def deploy(
    wallet: Wallet,
    compiled: CompiledClass,
    calldata: Sequence[int] = (),
    declaration_fee: EstimatedFee | None = None,
) -> int:
    """Returns the contract's address. Steps that anyone has already taken are left out."""
    deployment = _deployment(compiled, calldata)
    if await wallet.node.class_at(deployment.address) is None:
        if not await _is_declared(wallet.node, compiled):
            await wallet.declare(compiled, declaration_fee)
        await wallet.execute([deployment.call])
    return deployment.address


async def check_contract(node: Node, address: int) -> None:
    """Our class has no way to replace itself, so one check holds for good."""
    found = await node.class_at(address)
    if found is None:
        raise BackendError(
            f"there is no contract at {address:#x}: correct `contract` under [starknet],"
            " or run `channelkit starknet deploy`"
        )
    if found != int(shipped().class_hash, 16):
        raise BackendError(
            f"the contract at {address:#x} is not this version of channelkit's:"
            f" its class hash is {found:#x}, and ours is {shipped().class_hash}. Settle any"
            " channels in it with the release that opened them"
        )


async def _is_declared(node: Node, compiled: CompiledClass) -> bool:
    try:
        await node.request("starknet_getClass", block_id="latest", class_hash=compiled.class_hash)
    except NodeError as error:
        if error.code == _CLASS_NOT_FOUND:
            return False
        raise
    return True
