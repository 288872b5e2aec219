"""A real Sui network, as the configuration names it."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Final

from base58 import b58decode
from grpclib.client import Channel

from channelkit.backend import Head, Settings, parse_settings
from channelkit.errors import BackendError, UnknownName
from channelkit_backends.sui.keyfile import AccountKey
from channelkit_backends.sui.node import Node, NodeError, given
from channelkit_backends.sui.objects import SuiObject, to_text
from channelkit_backends.sui.settings import SuiSettings
from channelkit_backends.sui.wallet import NetworkWallet

_CHAIN_IDS: Final = {"mainnet": "35834a8a", "testnet": "4c78adac"}
"""What `sui client chain-identifier` prints: the start of the first checkpoint's digest."""
_REMEMBERED_OBJECTS: Final = 100_000


class Network:
    def __init__(self, node: Node, genesis: bytes, settings: SuiSettings, home: Path) -> None:
        self.node = node
        self.genesis = genesis
        self.settings = settings
        self._home = home
        self._wallets: dict[bytes, NetworkWallet] = {}
        self._versions: dict[bytes, int] = {}

    async def head(self) -> Head:
        info = await self.node.info()
        return Head(
            given(info.checkpoint_height).to_bytes(8), int(given(info.timestamp).timestamp())
        )

    async def gas_price(self) -> int:
        return await self.node.gas_price()

    async def read(self, ids: Sequence[bytes]) -> list[SuiObject | None]:
        """One address is often many nodes, and one that lags must not turn a channel back."""
        seen = [self._versions.get(each, 0) for each in ids]
        found = await self.node.read(ids)
        for object_id, version, each in zip(ids, seen, found, strict=True):
            if (each.version if each else 0) < version:
                raise NodeError(f"the Sui node is behind: it has an old {to_text(object_id)}")
            if each:
                self._versions[object_id] = max(each.version, self._versions.pop(object_id, 0))
        while len(self._versions) > _REMEMBERED_OBJECTS:
            del self._versions[next(iter(self._versions))]
        return found

    def wallet(self, name: str) -> NetworkWallet:
        if name not in self.settings.accounts:
            raise UnknownName("Sui account", name, self.settings.accounts)
        key = AccountKey(self._home / Path(self.settings.accounts[name]).expanduser())
        folder = self._home / "sui" / self.genesis[:4].hex()
        return self._wallets.setdefault(key.address, NetworkWallet(self.node, key, folder))


@asynccontextmanager
async def open_network(settings: Settings, home: Path) -> AsyncIterator[Network]:
    """Connect, and check that the node is on the network that the settings name."""
    checked = parse_settings(SuiSettings, settings, "sui")
    secure = checked.url.scheme == "https"
    with closing(Channel(checked.host, checked.url.port, ssl=secure)) as channel:
        node = Node(channel, f"{checked.host}:{checked.url.port}")
        try:
            genesis = b58decode(given((await node.info()).chain_id))
        except ValueError:
            raise NodeError("the Sui node gave a malformed chain id") from None
        _check_network(checked.network, genesis[:4].hex())
        yield Network(node, genesis, checked, home)


def _check_network(expected: str, chain_id: str) -> None:
    if _CHAIN_IDS.get(expected.lower(), expected.lower()) != chain_id:
        names = {known: name for name, known in _CHAIN_IDS.items()}
        actual = names.get(chain_id, f"chain {chain_id}")
        raise BackendError(f"the Sui node is on {actual}, but the settings say {expected!r}")
