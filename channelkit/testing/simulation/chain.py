"""A real ledger behind a mempool whose miner favours the attacker."""

from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple, Protocol, TypeVar

from channelkit.backend import (
    Backend,
    ChannelTerms,
    Domain,
    Observation,
    Submission,
    Submitter,
)
from channelkit.errors import Rejected
from channelkit.testing.simulation.world import World

T = TypeVar("T")


class Ledger(Protocol):
    """What the simulator needs of `channelkit_backends.local.Ledger`."""

    domain: Domain

    def __init__(
        self, *, clock: Callable[[], float], finality_seconds: int, network: bytes
    ) -> None: ...
    def observe(self, channel: bytes) -> Observation: ...
    def balance(self, address: bytes) -> int: ...
    def faucet(self, address: bytes, amount: int) -> None: ...
    def submit(self, encoded: bytes) -> None: ...
    def reorganise(self) -> None: ...
    def close(self) -> None: ...


class Pending(NamedTuple):
    by: Submitter
    submission: Submission
    hostile: bool


class _Node:
    """The part of a connection to a ledger through which an account submits."""

    def __init__(self, ledger: Ledger) -> None:
        self.domain = ledger.domain
        self._ledger = ledger

    async def balance(self, address: bytes) -> int:
        return self._ledger.balance(address)

    async def faucet(self, address: bytes, amount: int) -> None:
        """Dry, so that any money which appears has come from a fault."""

    async def submit(self, transaction: bytes) -> None:
        self._ledger.submit(transaction)


class Chain:
    terms: ChannelTerms

    def __init__(self, world: World, ledger: Ledger, backend: type[Backend]) -> None:
        self.ledger = ledger
        connect: Callable[..., Backend] = backend
        connection = connect(_Node(ledger), bytes(32))
        self.accounts = [_at_once(connection.account(name)) for name in "ab"]
        self.watchers: list[Callable[[], None]] = []
        """Told whenever `seen` changes."""
        self.front_runner: Callable[[], None] | None = None
        """Told before a block with an honest transaction is made."""
        self.published: list[Pending] = []
        self._world = world
        self._finality = backend.limits.finality_seconds
        self._mempool: list[Pending] = []
        self._recent: list[tuple[int, Pending]] = []

    def watch(self, terms: ChannelTerms) -> None:
        self.terms = terms
        self.seen = self.ledger.observe(terms.id)

    def submit(self, pending: Pending, attempt: int = 0) -> None:
        world = self._world
        if not pending.hostile:
            self.published.append(pending)
            if attempt < world.weather.fee:
                world.note("outbid")
                return
        if not self._mempool:
            world.after(int(world.now) + 1 - world.now + 1e-6, self._mine)
        self._mempool.append(pending)

    def _mine(self) -> None:
        world = self._world
        if self.front_runner and not all(each.hostile for each in self._mempool):
            self.front_runner()
        block, self._mempool = self._mempool, []
        world.random.shuffle(block)
        block.sort(key=lambda pending: not pending.hostile)
        if sum(map(self._run, block)):
            self._refresh()
            world.after(self._finality, self._refresh)
            if world.chance(world.weather.reorganisations):
                world.within(self._finality - 0.01, self._reorganise)

    def _run(self, pending: Pending) -> bool:
        by, submission, hostile = pending
        name = type(submission).__name__
        try:
            _at_once(self.accounts[by.me].submit(by, submission))
        except Rejected as refusal:
            self._world.trace("refused", name, "by", "ab"[by.me], f"({refusal})")
            return False
        self._world.note(f"hostile {name}" if hostile else name, "by", "ab"[by.me])
        self._recent.append((int(self._world.now), pending))
        return True

    def _reorganise(self) -> None:
        """Undo every block that is not final. Some of what they held is mined again."""
        world = self._world
        undone = [each for time, each in self._recent if time > int(world.now) - self._finality]
        if not undone or not world.affords_upset(self._finality):
            return
        world.note("reorganisation")
        self.ledger.reorganise()
        self._recent.clear()
        for pending in undone:
            if world.chance(0.3):
                self._run(pending)
        self._refresh()
        world.after(self._finality, self._refresh)

    def _refresh(self) -> None:
        seen = self.ledger.observe(self.terms.id)
        if seen != self.seen:
            self.seen = seen
            for watcher in self.watchers:
                watcher()


def _at_once(call: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine that never waits, as those of an embedded ledger do not."""
    try:
        call.send(None)
    except StopIteration as finished:
        result: T = finished.value
        return result
    raise AssertionError("the simulator needs a ledger in this process")
