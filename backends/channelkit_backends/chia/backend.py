"""The `chia` backend: a full node's RPC, or a simulator behind the same RPC."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Final, Self

from channelkit.backend import (
    Backend,
    ChannelTerms,
    Domain,
    Head,
    Observation,
    Price,
    Settings,
    parse_settings,
)
from channelkit.errors import BackendError, UnknownName, UsageError
from channelkit.program import Program
from channelkit_backends.chia import addresses, costs
from channelkit_backends.chia.account import ChiaAccount
from channelkit_backends.chia.coins import BLOCK_SECONDS, CONTRACT
from channelkit_backends.chia.fees import LEAST_RATE, Fees
from channelkit_backends.chia.follower import Follower
from channelkit_backends.chia.keys import Bls
from channelkit_backends.chia.limits import LIMITS
from channelkit_backends.chia.node import Network, Node
from channelkit_backends.chia.rpc import open_rpc
from channelkit_backends.chia.sandbox import (
    CONFIRMATIONS,
    ChiaSandbox,
    PlayAccount,
    open_simulator,
)
from channelkit_backends.chia.translation import translate
from channelkit_backends.chia.wallets import KeyWallet, RpcWallet, Wallet, read_seed

if TYPE_CHECKING:
    from channelkit_backends.chia.config import AccountConfig, Config

_GENESIS: Final = {
    "mainnet": "ccd5bb71183532bff220ba46c268991a3ff07eb358e8255a65c30a2dce0e5fbb",
    "testnet11": "37a90eb5185a9c4439a91ddc98bbadce7b4feba060d50116a067de66bf236615",
}
_SANDBOX_FEE_RATE: Final = 100


class ChiaBackend(Backend):
    name = "chia"
    summary = "Chia, through a full node; its simulator if none is configured"
    scheme = Bls()
    limits = LIMITS
    unit = fee_unit = "mojos"
    poll_seconds = 2.0
    sandbox: ChiaSandbox | None = None

    def __init__(
        self, node: Node, network: Network, signing_data: bytes, confirmations: int, max_rate: int
    ) -> None:
        self.node = node
        self.domain = Domain(self.name, signing_data, CONTRACT, network.network_prefix.encode())
        self._network = network
        self._follower = Follower(node, self.domain, confirmations)
        self._fees = Fees(node, max_rate)
        self._accounts: dict[str, ChiaAccount] = {}
        self._config: Config | None = None
        self._home = Path()
        self._connections = AsyncExitStack()

    @classmethod
    @asynccontextmanager
    async def open(cls, settings: Settings, home: Path) -> AsyncIterator[Self]:
        async with AsyncExitStack() as stack:
            if settings:
                yield await cls._on_node(stack, settings, home)
            else:
                yield await cls._on_simulator(stack)

    @classmethod
    async def _on_node(cls, stack: AsyncExitStack, settings: Settings, home: Path) -> Self:
        from channelkit_backends.chia.config import Config

        config = parse_settings(Config, settings, cls.name)
        if config.contract not in (None, CONTRACT.hex()):
            raise BackendError(
                f"these settings are for the Chia contract {config.contract!r:.17}..., which this"
                " release of channelkit lacks: settle their channels with the one that opened them"
            )
        rpc = open_rpc("full_node", str(config.node), _locate(home, config.certificates))
        node = Node(await stack.enter_async_context(rpc))
        network, signing_data = await node.network(), await node.signing_data()
        if network.network_name != config.network:
            raise BackendError(
                f"{node.name} is on {network.network_name!r}, not {config.network!r}"
            )
        if _GENESIS.get(config.network) not in (None, signing_data.hex()):
            raise BackendError(f"{node.name} is on a fork that only calls itself {config.network}")
        await node.peak()
        backend = cls(node, network, signing_data, config.confirmations, config.max_fee_rate)
        given = config.model_dump(mode="json", exclude_unset=True)
        backend.settings = given | {"contract": CONTRACT.hex()}
        backend._config, backend._home, backend._connections = config, home, stack
        return backend

    @classmethod
    async def _on_simulator(cls, stack: AsyncExitStack) -> Self:
        simulator, url = await stack.enter_async_context(open_simulator())
        rpc = await stack.enter_async_context(open_rpc("full_node", url))
        node = Node(rpc, estimates_fees=False)
        network, signing_data = await node.network(), await node.signing_data()
        backend = cls(node, network, signing_data, CONFIRMATIONS, _SANDBOX_FEE_RATE)
        backend.sandbox = ChiaSandbox(simulator, backend._follower)
        backend.poll_seconds = 0.01
        return backend

    @classmethod
    def commitment(cls, program: Program) -> bytes:
        return translate(program).hash

    @classmethod
    def price(cls, program: Program) -> Price:
        return costs.price(program)

    def address(self, payout: bytes) -> str:
        return addresses.encode(payout, self._network.network_prefix)

    async def account(self, name: str) -> ChiaAccount:
        # One object for each name, since it knows which coins are spoken for.
        if name not in self._accounts:
            self._accounts.setdefault(name, await self._new_account(name))
        return self._accounts[name]

    async def fee(self, work: int) -> int:
        """Blocks with room take transactions for nothing, but a reserve cannot count on that."""
        return work * max(await self._fees.rate(0), LEAST_RATE)

    async def head(self) -> Head:
        if self.sandbox:
            return self.sandbox.farm()
        peak = await self.node.peak()
        return Head(bytes(peak.header_hash), peak.clock_height * BLOCK_SECONDS)

    async def observe(self, terms: ChannelTerms) -> Observation:
        return await self._follower.observe(terms)

    async def _new_account(self, name: str) -> ChiaAccount:
        parts = (self.node, self._follower, self._fees, self.domain)
        if self._config is None:
            assert self.sandbox
            return PlayAccount(self.sandbox, *parts)
        if name not in self._config.accounts:
            raise UnknownName("chia account", name, self._config.accounts)
        config = self._config.accounts[name]
        account = ChiaAccount(await self._wallet(config, self._config.certificates), *parts)
        if config.payout is not None:
            try:
                account.payout = addresses.decode(config.payout, self._network.network_prefix)
            except ValueError as error:
                raise UsageError(f"bad payout address for the account {name}: {error}") from None
        return account

    async def _wallet(self, account: "AccountConfig", node_certificates: Path | None) -> Wallet:
        if key_file := _locate(self._home, account.key_file):
            return KeyWallet(self.node, self.domain.network, read_seed(key_file))
        certificates = _locate(self._home, account.certificates or node_certificates)
        connection = open_rpc("wallet", str(account.wallet), certificates)
        rpc = await self._connections.enter_async_context(connection)
        wallet = RpcWallet(rpc, self._network, account.fingerprint)
        # Stored channels must be defended even so. Opening a new one asks again, and fails.
        with suppress(BackendError):
            await wallet.check()
        return wallet


def _locate(home: Path, path: Path | None) -> Path | None:
    return home / path.expanduser() if path else None
