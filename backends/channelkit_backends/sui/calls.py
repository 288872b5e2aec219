"""A transaction, as both a network and the embedded VM take it: one call of the package."""

from abc import ABC, abstractmethod

from msgspec import Struct

from channelkit.errors import Rejected
from channelkit_backends.sui.limits import MAX_ARGUMENT_BYTES
from channelkit_backends.sui.objects import SuiObject


class Keys(Struct, frozen=True):
    """A `vector<Prepared>`, taken from these verifying keys."""

    keys: tuple[SuiObject, ...]


class Deposit(Struct, frozen=True):
    """A coin of this value, out of the sender's own."""

    amount: int


Argument = bytes | SuiObject | Keys | Deposit
"""Bytes are a plain value in BCS."""


class Call(Struct, frozen=True):
    package: bytes
    module: str
    function: str
    arguments: tuple[Argument, ...]
    coin_type: str | None = None
    """The function's type argument, if it has one."""

    def __post_init__(self) -> None:
        if any(isinstance(x, bytes) and len(x) > MAX_ARGUMENT_BYTES for x in self.arguments):
            raise Rejected("an argument is over Sui's limit of 16 KB")

    @property
    def deposit(self) -> int | None:
        return next((x.amount for x in self.arguments if isinstance(x, Deposit)), None)


class Wallet(ABC):
    """One address, and the means to send from it."""

    address: bytes

    @abstractmethod
    async def balance(self, coin_type: str) -> int: ...

    @abstractmethod
    async def check_funds(self, coin_type: str, deposit: int, fees: int) -> None: ...

    @abstractmethod
    async def send(self, call: Call, attempt: int = 0) -> object:
        """Returns once the effects can be read. Raises Rejected if the call fails."""
