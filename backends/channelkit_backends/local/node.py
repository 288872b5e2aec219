"""How the backend reaches a ledger."""

from typing import Protocol

from channelkit.backend import Domain, Head, Observation
from channelkit_backends.local.ledger import Ledger


class Node(Protocol):
    domain: Domain

    async def head(self) -> Head: ...
    async def observe(self, channel: bytes) -> Observation: ...
    async def balance(self, address: bytes) -> int: ...
    async def faucet(self, address: bytes, amount: int) -> None: ...
    async def submit(self, transaction: bytes) -> None: ...
    async def read_realm(self, entry: bytes, final: bool) -> bytes: ...
    async def call_realm(self, call: bytes) -> None: ...


class EmbeddedNode:
    """A ledger in this process."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.domain = ledger.domain

    async def head(self) -> Head:
        return self.ledger.head()

    async def observe(self, channel: bytes) -> Observation:
        return self.ledger.observe(channel)

    async def balance(self, address: bytes) -> int:
        return self.ledger.balance(address)

    async def faucet(self, address: bytes, amount: int) -> None:
        self.ledger.faucet(address, amount)

    async def submit(self, transaction: bytes) -> None:
        self.ledger.submit(transaction)

    async def read_realm(self, entry: bytes, final: bool) -> bytes:
        return self.ledger.read_realm(entry, final)

    async def call_realm(self, call: bytes) -> None:
        self.ledger.call_realm(call)
