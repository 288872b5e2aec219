"""What only a devnet gives: free money, accounts for any name, and blocks on demand."""

from collections.abc import Sequence
from hashlib import sha256
from os import urandom
from pathlib import Path
from time import monotonic
from typing import Final, Self

from filelock import FileLock
from starknet_py.hash.address import compute_address
from starknet_py.net.client_models import EstimatedFee, PriceUnit

from channelkit_backends.starknet.classes import CompiledClass
from channelkit_backends.starknet.deployment import deploy
from channelkit_backends.starknet.felts import checked
from channelkit_backends.starknet.node import Node, NodeError
from channelkit_backends.starknet.settings import CURVE_ORDER, ETH, STRK
from channelkit_backends.starknet.stark_key import StarkKey
from channelkit_backends.starknet.wallet import Wallet

_MINTABLE: Final = {STRK: "FRI", ETH: "WEI"}
_ALLOWANCE: Final = 10**22
_BLOCK_SECONDS: Final = 1
# Devnet compiles a class once more to estimate its declaration, so we offer plenty instead.
_PLENTY: Final = EstimatedFee(10**6, 10**9, 10**10, 10**9, 10**6, 10**9, 0, PriceUnit.FRI)


class Faucet:
    def __init__(self, node: Node, account_class: int, home: Path | None) -> None:
        self.node = node
        self._account_class = account_class
        self._seed = _stored_seed(home) if home else urandom(32)
        self._last_block = monotonic() - _BLOCK_SECONDS

    @classmethod
    async def find(cls, node: Node, home: Path | None) -> Self | None:
        """None unless the node is a devnet. With a home, a name keeps its account between runs."""
        try:
            config = await node.request("devnet_getConfig")
        except NodeError:
            return None
        with node.asking():
            account_class = checked(int(config["account_contract_class_hash"], 16))
        return cls(node, account_class, home)

    async def wallet(self, name: str) -> Wallet:
        secret = int.from_bytes(sha256(self._seed + name.encode()).digest())
        key = StarkKey(secret % (CURVE_ORDER - 1) + 1)
        address = compute_address(
            class_hash=self._account_class, constructor_calldata=[key.public], salt=key.public
        )
        wallet = Wallet(self.node, address, key)
        if await self.node.class_at(address) is None:
            for token in _MINTABLE:
                await self.mint(token, address, _ALLOWANCE)
            await wallet.deploy_itself(self._account_class)
        return wallet

    async def mint(self, token: int, address: int, amount: int) -> None:
        """Does nothing for a token that devnet cannot make."""
        if unit := _MINTABLE.get(token):
            await self.node.request("devnet_mint", address=hex(address), amount=amount, unit=unit)

    async def deploy(self, compiled: CompiledClass, calldata: Sequence[int] = ()) -> int:
        return await deploy(await self.wallet("default"), compiled, calldata, _PLENTY)

    async def tick(self) -> None:
        """A devnet makes blocks only for transactions, so its clock would stop between them."""
        if monotonic() - self._last_block >= _BLOCK_SECONDS:
            self._last_block = monotonic()
            await self.node.request("devnet_createBlock")


def _stored_seed(home: Path) -> bytes:
    """It guards play money only."""
    path = home / "starknet-devnet.seed"
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            path.write_bytes(urandom(32))
    return path.read_bytes()
