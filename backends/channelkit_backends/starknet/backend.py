"""The `starknet` backend. starknet-py is slow to import, so only `open` brings it in."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self

from channelkit.backend import Backend, ChannelTerms, Head, Observation, Price, Secp256k1, Settings
from channelkit.program import Program
from channelkit_backends.starknet import costs
from channelkit_backends.starknet.assembly import assemble
from channelkit_backends.starknet.devnet import open_devnet
from channelkit_backends.starknet.felts import ADDRESS_LIMIT

if TYPE_CHECKING:
    from channelkit_backends.starknet.account import StarknetAccount
    from channelkit_backends.starknet.connection import Connection


class StarknetBackend(Backend):
    name = "starknet"
    summary = "Starknet; starknet-devnet unless a network is configured"
    scheme = Secp256k1()
    limits = costs.LIMITS
    lacks = frozenset({"groth16"})
    fee_unit = costs.FEE_UNIT

    def __init__(self, connection: "Connection") -> None:
        self.connection = connection
        self.domain = connection.domain
        self.unit = connection.describe_unit()
        self.poll_seconds = 0.1 if connection.faucet else 2

    @classmethod
    @asynccontextmanager
    async def open(cls, settings: Settings, home: Path) -> AsyncIterator[Self]:
        async with AsyncExitStack() as stack:
            private = not settings
            if private:
                settings = {"url": await stack.enter_async_context(open_devnet()), "sandbox": True}

            from channelkit_backends.starknet.classes import shipped
            from channelkit_backends.starknet.connection import open_connection
            from channelkit_backends.starknet.deployment import check_contract
            from channelkit_backends.starknet.sandbox import StarknetSandbox

            opening = open_connection(settings, home, private=private)
            connection = await stack.enter_async_context(opening)
            if private and connection.faucet:
                await connection.faucet.deploy(shipped())
            await check_contract(connection.node, connection.contract)
            await connection.check_token()
            backend = cls(connection)
            if connection.settings.sandbox:
                backend.sandbox = StarknetSandbox(connection)
            if not private:
                backend.settings = connection.settings.model_dump(mode="json", exclude_none=True)
            yield backend

    @classmethod
    def commitment(cls, program: Program) -> bytes:
        return assemble(program).commitment

    @classmethod
    def price(cls, program: Program) -> Price:
        return costs.price(program)

    def address(self, payout: bytes) -> str:
        if len(payout) != 32 or not 0 < int.from_bytes(payout) < ADDRESS_LIMIT:
            raise ValueError("not a Starknet address")
        return f"0x{payout.hex()}"

    async def account(self, name: str) -> "StarknetAccount":
        from channelkit_backends.starknet.account import StarknetAccount

        play_money = name not in self.connection.settings.accounts
        return StarknetAccount(self.connection, await self.connection.wallet(name), play_money)

    async def fee(self, work: int) -> int:
        price = (await self.connection.node.latest_block()).l2_gas_price.price_in_fri
        return -(-work * price // costs.FRI_PER_FEE_UNIT)

    async def head(self) -> Head:
        return await self.connection.head()

    async def observe(self, terms: ChannelTerms) -> Observation:
        return await self.connection.observe(terms)
