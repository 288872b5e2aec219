"""The embedded chain: a store of objects, balances and a clock around the Move VM.

It charges no gas. Every object, and every coin that a channel pays out, comes from the VM.
"""

import time
from collections import Counter
from collections.abc import Sequence
from os import urandom
from struct import pack
from typing import NamedTuple

from channelkit.backend import GameState, Head, Sandbox
from channelkit.errors import Rejected
from channelkit.program import Program
from channelkit_backends.sui import bcs, vm
from channelkit_backends.sui.calls import Argument, Call, Deposit, Keys, Wallet
from channelkit_backends.sui.objects import CLOCK, SUI, Ownership, SuiObject, coin_of, coin_value
from channelkit_backends.sui.registry import Registry
from channelkit_backends.sui.views import position


class _Store(NamedTuple):
    objects: dict[bytes, vm.Written]
    balances: Counter[tuple[bytes, str]]
    """By address and type of coin object."""

    def copy(self) -> "_Store":
        return _Store(self.objects.copy(), self.balances.copy())

    async def read(self, ids: Sequence[bytes]) -> list[SuiObject | None]:
        return [self.objects[each].object if each in self.objects else None for each in ids]


class EmbeddedChain(Sandbox):
    def __init__(self, coin_type: str = SUI) -> None:
        self._store = _Store({}, Counter())
        self._held: _Store | None = None
        self._changes = 0
        self._skipped = 0
        self._now = 0
        self._wallets: dict[str, EmbeddedWallet] = {}
        self._prepared: dict[bytes, bytes] = {}
        upgrade_cap = urandom(32) + vm.PACKAGE + bcs.number(1, 8) + bcs.number(0, 1)
        root, _ = self._apply(vm.transact("create", [upgrade_cap], None, ())).written
        self.registry = Registry(urandom(16), vm.PACKAGE, root.object, coin_type, self.read)

    def now(self) -> int:
        """Like Sui's clock, it never goes back."""
        self._now = max(self._now, int(time.time()) + self._skipped)
        return self._now

    async def head(self) -> Head:
        return Head(self._changes.to_bytes(8), self.now())

    async def gas_price(self) -> int:
        return 0

    async def read(self, ids: Sequence[bytes]) -> list[SuiObject | None]:
        return await self._store.read(ids)

    async def read_final(self, ids: Sequence[bytes]) -> list[SuiObject | None]:
        return await (self._held or self._store).read(ids)

    def wallet(self, name: str) -> "EmbeddedWallet":
        return self._wallets.setdefault(name, EmbeddedWallet(self))

    def balance(self, address: bytes, coin_type: str) -> int:
        return self._store.balances[address, coin_of(coin_type)]

    def faucet(self, address: bytes, coin_type: str, amount: int) -> None:
        """A reorganisation does not take it back."""
        for store in filter(None, (self._store, self._held)):
            store.balances[address, coin_of(coin_type)] += amount

    def transact(self, sender: bytes, call: Call) -> vm.Effects:
        deposit, coin_type = call.deposit or 0, call.coin_type or SUI
        arguments = [self._value(argument) for argument in call.arguments]
        everything = self._store.objects.values() if call.module == "registry" else ()
        fields = (each for each in everything if each.object.ownership is Ownership.FIELD)
        effects = vm.transact(call.function, arguments, call.coin_type, fields)
        if deposit > self.balance(sender, coin_type):
            raise Rejected("the account holds too little")
        self._store.balances[sender, coin_of(coin_type)] -= deposit
        return self._apply(effects)

    async def skip(self, seconds: int) -> None:
        self._skipped += seconds

    async def checkpoint(self) -> object:
        self._held = self._store.copy()
        return self._held

    async def reorganise(self, checkpoint: object) -> None:
        """Sui itself never does this."""
        assert isinstance(checkpoint, _Store)
        self._store, self._held = checkpoint.copy(), None
        self._changes += 1

    async def execute(
        self, program: Program, channel: bytes, before: GameState, move: bytes
    ) -> GameState | None:
        try:
            after, _ = await self.measure(program, channel, before, move)
        except Rejected:
            return None
        return after

    async def measure(
        self, program: Program, channel: bytes, before: GameState, move: bytes
    ) -> tuple[GameState, int]:
        """The position after a move, and the gas that the referee's executor took."""
        stored, keys = await self.registry.program(program, EmbeddedWallet(self))
        rules = (self._value(stored), self._value(keys))
        arguments = [*rules, bcs.blob(channel), *_structs(before), bcs.blob(move)]
        after, gas = vm.evaluate("referee", "run", arguments)
        return position(bcs.Cursor(after), before.setup), gas

    def _value(self, argument: Argument) -> bytes:
        match argument:
            case bytes():
                return argument
            case SuiObject(id=CLOCK.id):
                return CLOCK.id + bcs.number(1000 * self.now(), 8)
            case SuiObject():
                return self._store.objects[argument.id].object.contents
            case Keys(keys):
                return bcs.vector([self._prepare(key) for key in keys])
            case Deposit(amount):
                return urandom(bcs.ADDRESS_BYTES) + bcs.number(amount, 8)

    def _prepare(self, key: SuiObject) -> bytes:
        if key.id not in self._prepared:
            self._prepared[key.id], _ = vm.evaluate("proofs", "prepared", [key.contents])
        return self._prepared[key.id]

    def _apply(self, effects: vm.Effects) -> vm.Effects:
        for written in effects.written:
            stored, owner = written
            if stored.ownership is Ownership.OWNED:
                self._store.balances[owner, stored.type] += coin_value(stored)
            else:
                self._store.objects[stored.id] = written
        self._changes += 1
        return effects


class EmbeddedWallet(Wallet):
    def __init__(self, chain: EmbeddedChain) -> None:
        self.address = urandom(bcs.ADDRESS_BYTES)
        self._chain = chain

    async def balance(self, coin_type: str) -> int:
        return self._chain.balance(self.address, coin_type)

    async def check_funds(self, coin_type: str, deposit: int, fees: int) -> None:
        """Money is free here: the faucet makes up any shortfall."""
        shortfall = deposit - await self.balance(coin_type)
        self._chain.faucet(self.address, coin_type, max(shortfall, 0))

    async def send(self, call: Call, attempt: int = 0) -> vm.Effects:
        return self._chain.transact(self.address, call)


def _structs(game: GameState) -> tuple[bytes, bytes]:
    """A game as the contract's `Setup` and `Position`."""
    setup = game.setup
    named = bcs.number(setup.number, 4) + bcs.blob(setup.program)
    return (
        named + pack("<QQI", *setup.stakes, setup.move_timeout) + bcs.blob(setup.terms),
        pack("<IBQ", game.moves, game.turn, game.share_a) + bcs.blob(game.state),
    )
