"""Publishing the package, and checking a published one before trusting it with money."""

from typing import Final

from pysui.sui.sui_grpc.suimsgs.sui.rpc import v2 as rpc

from channelkit.errors import BackendError, UsageError
from channelkit_backends.sui.bcs import ADDRESS_BYTES, Cursor
from channelkit_backends.sui.bytecode import published_at, shipped
from channelkit_backends.sui.calls import Call
from channelkit_backends.sui.network import Network
from channelkit_backends.sui.node import NodeError, given
from channelkit_backends.sui.objects import (
    SUI,
    UPGRADE_CAP,
    Ownership,
    SuiObject,
    from_text,
    to_text,
)
from channelkit_backends.sui.registry import Registry

_REGISTRY_TYPE: Final = "::registry::Registry"
_PACKAGE_HEADER_BYTES: Final = 1 + ADDRESS_BYTES + 8


async def publish(network: Network, account: str) -> bytes:
    """Publish the package, give up the right to upgrade it, and return its registry's id."""
    wallet = network.wallet(account)
    modules = list(shipped().package.values())
    effects = await wallet.transact(lambda builder: builder.publish(modules, wallet.address))
    cap = await _created(network, effects, UPGRADE_CAP)
    package = Cursor(cap.contents, ADDRESS_BYTES).address()
    effects = await wallet.send(Call(package, "registry", "create", (cap,)))
    return (await _created(network, effects, to_text(package) + _REGISTRY_TYPE)).id


async def check_deployment(network: Network) -> Registry:
    settings = network.settings
    if settings.registry is None:
        raise UsageError("the sui settings name no registry: see `channelkit sui publish`")
    [root] = await network.read([from_text(settings.registry)])
    if root is None:
        raise BackendError(f"there is no registry {settings.registry} on {settings.network}")
    address, _, name = root.type.partition("::")
    if f"::{name}" != _REGISTRY_TYPE or root.ownership is not Ownership.SHARED:
        raise BackendError(f"{settings.registry} is not a channelkit registry but a {root.type!r}")
    package = from_text(address)
    if _modules(await network.node.modules(package)) != published_at(package):
        raise BackendError(
            f"the package {address} is not the one in this version of channelkit: settle any"
            " channels in it with the release that opened them, and publish anew for new ones"
        )
    await _check_frozen(network, root, package)
    if settings.coin != SUI and await network.node.is_regulated(settings.coin):
        raise BackendError(
            f"{settings.coin} is a regulated coin: a player whose address its issuer blocks"
            " would block the other's payout too"
        )
    return Registry(network.genesis, package, root, settings.coin, network.read)


async def _check_frozen(network: Network, root: SuiObject, package: bytes) -> None:
    """Whoever can upgrade a package can take what its objects hold.

    A package has one `UpgradeCap`, which names its newest version. Nobody can use a frozen one.
    """
    [cap] = await network.read([Cursor(root.contents, ADDRESS_BYTES).address()])
    if not (
        cap
        and (cap.type, cap.ownership) == (UPGRADE_CAP, Ownership.FROZEN)
        and Cursor(cap.contents, ADDRESS_BYTES).address() == package
    ):
        raise BackendError(f"the package {to_text(package)} may be upgraded, so it is not safe")


def _modules(package_object: bytes) -> dict[str, bytes]:
    fields = Cursor(package_object, _PACKAGE_HEADER_BYTES)
    return dict(fields.vector(lambda: (fields.blob().decode(errors="replace"), fields.blob())))


async def _created(network: Network, effects: rpc.TransactionEffects, kind: str) -> SuiObject:
    created = [
        from_text(given(each.object_id))
        for each in effects.changed_objects
        if each.id_operation == rpc.ChangedObjectIdOperation.CREATED
    ]
    for found in await network.read(created):
        if found and found.type == kind:
            return found
    raise NodeError(f"the Sui node is behind: it lacks the new {kind}")
