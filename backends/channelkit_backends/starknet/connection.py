"""One deployment of the contract, on one node, with one asset."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from decimal import Decimal
from pathlib import Path
from typing import Final

from starknet_py.net.client_models import Call

from channelkit.backend import ChannelTerms, Domain, Head, Observation, Settings, parse_settings
from channelkit.errors import BackendError, Rejected, UnknownName, UsageError
from channelkit.program import Program
from channelkit_backends.starknet import felts
from channelkit_backends.starknet.assembly import assemble
from channelkit_backends.starknet.deployment import default_address
from channelkit_backends.starknet.faucet import Faucet
from channelkit_backends.starknet.history import Histories
from channelkit_backends.starknet.node import Node, call_to, open_node
from channelkit_backends.starknet.settings import ETH, STRK, TOKENS, NetworkSettings
from channelkit_backends.starknet.stark_key import StarkKey
from channelkit_backends.starknet.wallet import Wallet

# A block takes up to 9.5 seconds, so these and a transaction's own fit in `finality_seconds`.
_CONFIRMATIONS: Final = 5


class Connection:
    def __init__(
        self, node: Node, settings: NetworkSettings, faucet: Faucet | None, home: Path
    ) -> None:
        self.node = node
        self.faucet = faucet
        self.contract = settings.contract or default_address()
        self.token = settings.token or (ETH if faucet else STRK)
        self.unit = settings.unit
        self.settings = settings.model_copy(update={"contract": self.contract, "token": self.token})
        asset = self.token.to_bytes(32) + self.unit.to_bytes(16)
        self.domain = Domain(
            "starknet", node.chain_id.to_bytes(32), self.contract.to_bytes(32), asset
        )
        self.checkpoint: int | None = None
        """A sandbox keeps the blocks after this one from becoming final."""
        self._home = home
        self._histories = Histories(node, self.contract)
        self._wallets: dict[str, Wallet] = {}
        default = 0 if faucet else _CONFIRMATIONS
        self._confirmations = default if settings.confirmations is None else settings.confirmations

    def call(self, function: str, *calldata: int) -> Call:
        return call_to(self.contract, function, *calldata)

    def approval(self, amount: int) -> Call:
        """Lets the contract take exactly one deposit, in the same transaction."""
        value = felts.u256((amount * self.unit).to_bytes(32))
        return call_to(self.token, "approve", self.contract, *value)

    def describe_unit(self) -> str:
        name = next((name for name, token in TOKENS.items() if token == self.token), None)
        if name is None:
            return f"x {self.unit:,} of token {self.token:#x}"
        return (
            f"milli-{name}" if self.unit == 10**15 else f"x {Decimal(self.unit) / 10**18:f} {name}"
        )

    async def check_token(self) -> None:
        if await self.node.class_at(self.token) is None:
            raise BackendError(f"there is no token at {self.token:#x}")

    async def balance(self, token: int, address: int) -> int:
        return await self.node.read_u256(call_to(token, "balance_of", address))

    async def wallet(self, name: str) -> Wallet:
        if name not in self._wallets:
            self._wallets[name] = await self._open_wallet(name)
        return self._wallets[name]

    async def head(self) -> Head:
        if self.faucet:
            await self.faucet.tick()
        block = await self.node.latest_block()
        # On devnet, a block and the one that replaces it can have the same hash.
        marker = (block.block_hash, block.timestamp, block.transactions[-1:], self.checkpoint)
        return Head(repr(marker).encode(), block.timestamp)

    async def observe(self, terms: ChannelTerms) -> Observation:
        if terms.domain != self.domain:
            raise BackendError("the channel is on another network, contract or asset")
        return await self._histories.observe(terms.id, await self.final_block())

    async def final_block(self) -> int:
        confirmed = max(await self.node.latest_number() - self._confirmations, 0)
        return confirmed if self.checkpoint is None else min(confirmed, self.checkpoint)

    async def register(self, wallet: Wallet, program: Program, attempt: int = 0) -> int | None:
        """Returns the transaction that stores a program, or None if the chain already has it."""
        slots, commitment = assemble(program)
        if await self.node.read(self.call("is_registered", *felts.u256(commitment))) == [1]:
            return None
        return await wallet.send([self.call("register", len(slots), *slots)], attempt)

    async def _open_wallet(self, name: str) -> Wallet:
        if account := self.settings.accounts.get(name):
            wallet = Wallet(self.node, account.address, StarkKey(account.private_key(self._home)))
            await _check_account(wallet, name)
            return wallet
        if self.faucet:
            return await self.faucet.wallet(name)
        if not self.settings.accounts:
            raise UsageError(f"add [starknet.accounts.{name}], with `address` and `key_file`")
        raise UnknownName("Starknet account", name, self.settings.accounts)


async def _check_account(wallet: Wallet, name: str) -> None:
    if await wallet.node.class_at(wallet.address) is None:
        raise BackendError(
            f"account {name!r} ({wallet.address:#x}) is not deployed on this network"
        )
    try:
        await wallet.check_key()
    except Rejected:
        raise BackendError(
            f"account {name!r} ({wallet.address:#x}) does not accept the key in its key file"
        ) from None


@asynccontextmanager
async def open_connection(
    settings: Settings, home: Path, *, private: bool = False
) -> AsyncIterator[Connection]:
    """Does not check the contract. A private devnet's accounts leave nothing in `home`."""
    parsed = parse_settings(NetworkSettings, settings, "starknet")
    async with open_node(str(parsed.url), parsed.chain_id) as node:
        faucet = await Faucet.find(node, None if private else home)
        if parsed.sandbox and not faucet:
            raise UsageError("`sandbox` under [starknet] needs a devnet")
        yield Connection(node, parsed, faucet, home)
