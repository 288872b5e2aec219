"""The `local` backend: play money on the embedded ledger."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import partial
from hashlib import sha256
from os import urandom
from pathlib import Path
from typing import Any, Final, Self

from msgspec import Struct, ValidationError, convert, msgpack, to_builtins
from msgspec.structs import replace

from channelkit.backend import (
    Account,
    Backend,
    ChannelTerms,
    GameState,
    Head,
    Observation,
    Price,
    Sandbox,
    Settings,
    Signer,
    Submission,
    Submitter,
    run_move,
)
from channelkit.backend.submissions import Fund
from channelkit.errors import BackendError, IllegalMove, UsageError
from channelkit.program import Program
from channelkit_backends.local.checks import LIMITS, SCHEME
from channelkit_backends.local.ledger import ADDRESS_BYTES, Ledger, address_of
from channelkit_backends.local.node import EmbeddedNode, Node
from channelkit_backends.local.referee import MOST_STEPS, steps
from channelkit_backends.local.remote import RemoteNode, answer
from channelkit_backends.local.transactions import make_transaction
from channelkit_backends.local.wallet import wallet_seed

# Fund, open or answer, finalize, slash or defend, timeout, and three tries at resuming.
_DISPUTE_TRANSACTIONS: Final = 11


class _Options(Struct, forbid_unknown_fields=True):
    path: str | None = None
    sandbox: bool = False
    """Whether time may be skipped, which is only fair on a ledger that nobody else uses."""
    remote: dict[str, Any] | None = None
    network: bytes | None = None


class LocalAccount(Account):
    def __init__(self, node: Node, signer: Signer) -> None:
        self._node = node
        self.signer = signer
        self.payout = address_of(signer.public)

    async def balance(self) -> int:
        return await self._node.balance(self.payout)

    async def check_funds(self, deposit: int, fees: int) -> None:
        """Money is free here: the faucet makes up any shortfall."""
        if deposit and (shortfall := deposit - await self.balance()) > 0:
            await self._node.faucet(self.payout, shortfall)

    async def submit(self, by: Submitter, submission: Submission, attempt: int = 0) -> None:
        if isinstance(submission, Fund):  # another channel may have spent what was checked
            await self.check_funds(by.terms.deposits[by.me], 0)
        await self._node.submit(msgpack.encode(make_transaction(by, submission, self.signer)))


class LocalSandbox(Sandbox):
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    async def skip(self, seconds: int) -> None:
        self._ledger.skip(seconds)

    async def checkpoint(self) -> object:
        return self._ledger.checkpoint()

    async def reorganise(self, checkpoint: object) -> None:
        assert isinstance(checkpoint, int)
        self._ledger.reorganise(checkpoint)

    async def execute(
        self, program: Program, channel: bytes, before: GameState, move: bytes
    ) -> GameState | None:
        try:
            return run_move(program, channel, before, move)
        except IllegalMove:
            return None


class LocalBackend(Backend):
    name = "local"
    summary = "the embedded ledger; play money"
    scheme = SCHEME
    limits = LIMITS
    unit = fee_unit = "chips"
    poll_seconds = 0.05

    def __init__(self, node: Node, seed: bytes) -> None:
        self.node = node
        self.domain = node.domain
        self._seed = seed

    @classmethod
    @asynccontextmanager
    async def open(cls, settings: Settings, home: Path) -> AsyncIterator[Self]:
        try:
            options = convert(settings, _Options)
        except ValidationError as error:
            raise UsageError(f"bad settings for local: {error}") from None
        if options.remote:
            from channelkit.transport import reach_ledger

            async with reach_ledger(options.remote) as ask:
                yield await cls._borrow(RemoteNode(ask), options, home)
            return
        path = (home / Path(options.path).expanduser()).resolve() if options.path else None
        with closing(Ledger(path)) as ledger:
            backend = cls(EmbeddedNode(ledger), wallet_seed(home) if path else urandom(32))
            backend.settings = dict(settings) if path else None
            backend.answer_guest = partial(answer, backend.node)
            if options.sandbox or not path:
                backend.sandbox = LocalSandbox(ledger)
            yield backend

    @classmethod
    async def _borrow(cls, node: RemoteNode, options: _Options, home: Path) -> Self:
        await node.identify(options.network)
        backend = cls(node, wallet_seed(home))
        backend.settings = to_builtins(replace(options, network=node.domain.network))
        backend.poll_seconds = 0.2
        return backend

    @classmethod
    def default_settings(cls, private: bool) -> Settings:
        if private:
            return {"path": f"ledgers/{urandom(8).hex()}.sqlite", "sandbox": True}
        return {"path": "ledger.sqlite"}

    @classmethod
    def commitment(cls, program: Program) -> bytes:
        return program.id

    @classmethod
    def price(cls, program: Program) -> Price:
        if program.max_move_size > LIMITS.max_move_bytes:
            raise BackendError(f"a move may be at most {LIMITS.max_move_bytes} bytes on local")
        if steps(program) > MOST_STEPS:
            raise BackendError(f"a move may take at most {MOST_STEPS:,} steps on local")
        return Price("transactions", move=1, dispute=_DISPUTE_TRANSACTIONS)

    def address(self, payout: bytes) -> str:
        if len(payout) != ADDRESS_BYTES:
            raise ValueError(f"an address is {ADDRESS_BYTES} bytes")
        return payout.hex()

    async def account(self, name: str) -> LocalAccount:
        secret = sha256(self._seed + name.encode()).digest()
        return LocalAccount(self.node, SCHEME.signer(secret))

    async def fee(self, work: int) -> int:
        return 0

    async def head(self) -> Head:
        return await self.node.head()

    async def observe(self, terms: ChannelTerms) -> Observation:
        return await self.node.observe(terms.id)
