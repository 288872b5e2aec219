"""The interface between the protocol and a chain. A backend knows nothing about any game."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Any, ClassVar, Self

from msgspec import Struct

from channelkit.backend.keys import Scheme, Signer
from channelkit.backend.signed import ChannelTerms, Domain, GameState
from channelkit.backend.submissions import Submission
from channelkit.backend.views import Head, Observation
from channelkit.errors import UsageError
from channelkit.program import Program

Settings = Mapping[str, Any]


class Seconds(Struct, frozen=True):
    """The allowed range of a timeout."""

    least: int
    default: int
    most: int

    def check(self, what: str, seconds: int | None) -> int:
        if seconds is None:
            return self.default
        if not self.least <= seconds <= self.most:
            raise UsageError(f"{what} must be {self.least} to {self.most} seconds, not {seconds}")
        return seconds


class Limits(Struct, frozen=True, kw_only=True):
    """Constants of a backend, the same for both players on every network.

    Any state or pass within them must be fit to open, answer, finalize and slash with.
    """

    dispute_timeout: Seconds
    move_timeout: Seconds
    funding_timeout: Seconds
    finality_seconds: int
    """How long a transaction may take to become final."""
    retry_seconds: int
    """How long to wait for a submission to show before sending it again with a higher fee."""
    max_games: int
    max_moves_per_pass: int
    max_state_bytes: int
    """Of an encoded channel state."""
    max_move_bytes: int


class Price(Struct, frozen=True):
    """Worst cases, in the chain's own measure of work."""

    unit: str
    move: int
    """Any move that leaves the game running."""
    dispute: int
    """All else that one player may have to send for one game, and what its last move adds."""


class Submitter(Struct, frozen=True):
    """One player's part in a channel, as a backend needs it to submit."""

    terms: ChannelTerms
    me: int
    signer: Signer
    programs: Mapping[bytes, Program]
    """The code of the channel's games, by commitment."""


class Account(ABC):
    """A player's money on a chain: it makes deposits, pays fees and receives payouts."""

    payout: bytes

    @abstractmethod
    async def balance(self) -> int:
        """What could be deposited now."""

    @abstractmethod
    async def check_funds(self, deposit: int, fees: int) -> None:
        """Raise BackendError, naming the shortfall, unless both can be paid."""

    def playing(self, program: bytes) -> "Account":
        """The account to open a channel with, when the match's commitment is known beforehand."""
        return self

    async def prepare(self, deposit: int) -> bytes:
        """Our `Party.note` for a new channel."""
        return b""

    async def endorse(self, terms: ChannelTerms, me: int) -> bytes:
        """Our half of an atomic funding, which is stored and then sent to the peer.

        Raise BackendError if the peer's note is not acceptable.
        """
        return b""

    @abstractmethod
    async def submit(self, by: Submitter, submission: Submission, attempt: int = 0) -> None:
        """Send a transaction without waiting for it, with a fee that rises with `attempt`.

        Raises Rejected if the chain refuses it, and BackendError if the chain cannot be asked.
        Repeating a submission is harmless.
        """


class Sandbox(ABC):
    """Controls over a chain that this process runs for itself.

    Its clock follows the wall clock, and what is submitted to it becomes final within a few calls
    of `Backend.head`, which makes the blocks.
    """

    @abstractmethod
    async def skip(self, seconds: int) -> None:
        """Move the chain's clock ahead by at least this much."""

    @abstractmethod
    async def checkpoint(self) -> object:
        """Note the newest block, and keep later ones from becoming final until `reorganise`."""

    @abstractmethod
    async def reorganise(self, checkpoint: object) -> None:
        """Replace every block since the checkpoint with empty ones."""

    @abstractmethod
    async def execute(
        self, program: Program, channel: bytes, before: GameState, move: bytes
    ) -> GameState | None:
        """Run one move on the referee's own executor, outside any channel. None if illegal."""


class Backend(ABC):
    """A connection to one chain."""

    name: ClassVar[str]
    summary: ClassVar[str]
    scheme: ClassVar[Scheme]
    limits: ClassVar[Limits]
    lacks: ClassVar[frozenset[str]] = frozenset()
    """Built-ins of the rules language that the referee cannot run."""

    domain: Domain
    unit: str
    """What an amount of 1 is."""
    fee_unit: str
    poll_seconds: float
    sandbox: Sandbox | None = None
    settings: Settings | None = None
    """JSON data with which `open` finds this chain again; None if it ends with this process."""
    answer_guest: Callable[[bytes], Awaitable[bytes]] | None = None
    """Only for a chain that lives in this process and can be lent to another machine.

    That machine opens the backend with the settings `{"remote": route}`, and sends its requests
    through `channelkit.transport.reach_ledger(route)`.
    """

    @classmethod
    @abstractmethod
    def open(cls, settings: Settings, home: Path) -> AbstractAsyncContextManager[Self]:
        """Connect and check that the chain is the expected one. No settings start a sandbox."""

    @classmethod
    def default_settings(cls, private: bool) -> Settings:
        """For a user who configured nothing and wants channels to outlast the process.

        `private` means that both players are in this process, so time may be skipped.
        """
        return {}

    @classmethod
    @abstractmethod
    def commitment(cls, program: Program) -> bytes:
        """The 32 bytes by which the referee knows a program."""

    @classmethod
    @abstractmethod
    def price(cls, program: Program) -> Price:
        """Raises BackendError for a program that the referee could not always run."""

    @abstractmethod
    def address(self, payout: bytes) -> str:
        """A payout address as people write it. Raises ValueError if it could not be paid."""

    @abstractmethod
    async def account(self, name: str) -> Account:
        """A configured account. Where money is play money, any name gives a funded one."""

    @abstractmethod
    async def fee(self, work: int) -> int:
        """What this much work (see `Price`) costs today, in `fee_unit`."""

    @abstractmethod
    async def head(self) -> Head: ...

    @abstractmethod
    async def observe(self, terms: ChannelTerms) -> Observation:
        """Read a channel from the chain alone. It is live only if funded exactly as agreed."""
