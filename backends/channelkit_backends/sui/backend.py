"""The `sui` backend."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol, Self

from msgspec.structs import replace

from channelkit.backend import (
    Account,
    Backend,
    ChannelTerms,
    Head,
    Observation,
    Price,
    Secp256k1,
    Settings,
    Submission,
    Submitter,
)
from channelkit.errors import BackendError
from channelkit.program import Program
from channelkit_backends.sui import pricing
from channelkit_backends.sui.actions import make_call
from channelkit_backends.sui.bcs import ADDRESS_BYTES
from channelkit_backends.sui.calls import Wallet
from channelkit_backends.sui.embedded import EmbeddedChain
from channelkit_backends.sui.limits import LIMITS
from channelkit_backends.sui.objects import SUI, to_text
from channelkit_backends.sui.registry import Registry
from channelkit_backends.sui.views import find


class Chain(Protocol):
    async def head(self) -> Head: ...
    async def gas_price(self) -> int: ...
    def wallet(self, name: str) -> Wallet: ...


def require_extra() -> None:
    if not (find_spec("pysui") and find_spec("sui_sandbox")):
        raise BackendError("the sui backend needs its extra: pip install '.[sui]'")


class SuiAccount(Account):
    def __init__(self, registry: Registry, wallet: Wallet) -> None:
        self.registry = registry
        self.wallet = wallet
        self.payout = wallet.address

    async def balance(self) -> int:
        return await self.wallet.balance(self.registry.coin_type)

    async def check_funds(self, deposit: int, fees: int) -> None:
        await self.wallet.check_funds(self.registry.coin_type, deposit, fees)

    async def endorse(self, terms: ChannelTerms, me: int) -> bytes:
        if terms.parties[1 - me].note:
            raise BackendError("the opponent sent a funding note, which Sui has no use for")
        return b""

    async def submit(self, by: Submitter, submission: Submission, attempt: int = 0) -> None:
        call = await make_call(self.registry, self.wallet, by, submission, attempt)
        await self.wallet.send(call, attempt)


class SuiBackend(Backend):
    name = "sui"
    summary = "Sui, or its Move VM in this process if no network is configured"
    scheme = Secp256k1()
    limits = LIMITS
    fee_unit = "MIST"

    def __init__(self, chain: Chain, registry: Registry) -> None:
        self.chain = chain
        self.registry = registry
        self.domain = registry.domain
        self.unit = "MIST" if registry.coin_type == SUI else _base_units(registry.coin_type)
        self.sandbox = chain if isinstance(chain, EmbeddedChain) else None
        self.poll_seconds = 0.05 if self.sandbox else 1

    @classmethod
    @asynccontextmanager
    async def open(cls, settings: Settings, home: Path) -> AsyncIterator[Self]:
        require_extra()
        if not settings:
            chain = EmbeddedChain()
            yield cls(chain, chain.registry)
            return
        from channelkit_backends.sui.deployment import check_deployment
        from channelkit_backends.sui.network import open_network

        async with open_network(settings, home) as network:
            backend = cls(network, await check_deployment(network))
            backend.settings = network.settings.model_dump(mode="json")
            yield backend

    @classmethod
    def commitment(cls, program: Program) -> bytes:
        return program.id

    @classmethod
    def price(cls, program: Program) -> Price:
        return pricing.price(program)

    def address(self, payout: bytes) -> str:
        if len(payout) != ADDRESS_BYTES:
            raise ValueError(f"a Sui address is {ADDRESS_BYTES} bytes")
        return to_text(payout)

    async def account(self, name: str) -> SuiAccount:
        return SuiAccount(self.registry, self.chain.wallet(name))

    async def fee(self, work: int) -> int:
        return work * await self.chain.gas_price()

    async def head(self) -> Head:
        return await self.chain.head()

    async def observe(self, terms: ChannelTerms) -> Observation:
        """What a Sui node has executed is final. Only the embedded chain can be reorganised."""
        latest = final = (await find(self.registry, terms)).view
        if isinstance(self.chain, EmbeddedChain):
            final = (await find(replace(self.registry, read=self.chain.read_final), terms)).view
        return Observation(latest, final)


def _base_units(coin_type: str) -> str:
    return f"base units of {coin_type.rpartition('::')[2]}"
