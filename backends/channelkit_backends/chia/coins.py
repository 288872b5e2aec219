"""The coins of a channel, as contracts/chia defines them."""

from enum import IntEnum
from functools import cached_property
from hashlib import sha256
from typing import Final, NamedTuple

import chia_rs
from chia_rs import Coin, CoinSpend, tree_hash
from chia_rs.sized_bytes import bytes32
from chia_rs.sized_ints import uint64

from channelkit.backend import ChannelState, ChannelTerms, GameState, Kind, MoveRecord
from channelkit_backends.chia import clvm, translation

BLOCK_SECONDS: Final = 18
"""The chain's clock is its height times this, as in basics.clib."""

LAUNCHER, CHANNEL, UNROLL, REFEREE = map(
    clvm.compiled, ("launcher", "channel", "unroll", "referee")
)
_MODULE_HASHES: Final = b"".join(map(tree_hash, (CHANNEL, UNROLL, REFEREE)))
_BUILTIN_HASHES: Final = b"".join(tree_hash(clvm.compiled(name)) for name in ("sort", "groth16"))
CONTRACT: Final = sha256(
    tree_hash(LAUNCHER) + _MODULE_HASHES + _BUILTIN_HASHES + bytes([translation.VERSION])
).digest()


class Action(IntEnum):
    """The first item of a solution, and of the REMARK that the spend makes."""

    CLOSE = Kind.CLOSE
    RESUME = Kind.RESUME
    OPEN = Kind.OPEN
    ANSWER = Kind.ANSWER
    MOVE = Kind.MOVE
    SLASH = Kind.SLASH
    FINALIZE = 16
    TIMEOUT = 17
    DEFEND = 18


class Locked(NamedTuple):
    """A coin with its puzzle."""

    coin: Coin
    puzzle: bytes

    @classmethod
    def child_of(cls, parent: bytes, puzzle: bytes, amount: int) -> "Locked":
        return cls(Coin(bytes32(parent), tree_hash(puzzle), uint64(amount)), puzzle)

    def spend(self, solution: bytes) -> CoinSpend:
        load = chia_rs.Program.from_bytes
        return CoinSpend(self.coin, load(self.puzzle), load(solution))


def blocks(seconds: int) -> int:
    return -(-seconds // BLOCK_SECONDS)


def referee_puzzle(terms: bytes, epoch: int, game: GameState, accusation: bytes = b"") -> bytes:
    return clvm.curry(
        REFEREE, terms, epoch.to_bytes(4), game.setup.encoded, game.position(), accusation
    )


class ChannelCoins:
    """Works out each coin from its parent's id and what it holds."""

    def __init__(self, terms: ChannelTerms) -> None:
        self.terms = terms
        self._total = sum(terms.deposits)
        a, b = terms.parties
        amounts = self._total.to_bytes(8) + terms.dispute_timeout.to_bytes(4)
        self._curried = terms.id + a.key + b.key + a.payout + b.payout + amounts + _MODULE_HASHES

    @cached_property
    def launcher(self) -> Locked:
        """The child of the first coin in the notes, which is how the terms lead to the coins."""
        a, b = self.terms.parties
        first = tree_hash(self._channel_puzzle(0, self.terms.first_state))
        puzzle = clvm.curry(LAUNCHER, first, self._total, blocks(self.terms.funding_deadline))
        return Locked.child_of((a.note + b.note)[:32], puzzle, 0)

    def channel(self, parent: bytes, epoch: int, first_state: ChannelState) -> Locked:
        return Locked.child_of(parent, self._channel_puzzle(epoch, first_state), self._total)

    def unroll(self, parent: bytes, epoch: int, opener: int, state: ChannelState) -> Locked:
        arguments = (self._curried, epoch.to_bytes(4), opener, state.sequence, state.hash())
        return Locked.child_of(parent, clvm.curry(UNROLL, *arguments), self._total)

    def referee(
        self, parent: bytes, epoch: int, game: GameState, accused: MoveRecord | None = None
    ) -> Locked:
        accusation = b""
        if accused:
            accusation = bytes([accused.before.turn]) + sha256(accused.encode()).digest()
        puzzle = referee_puzzle(self._curried, epoch, game, accusation)
        return Locked.child_of(parent, puzzle, game.setup.pot)

    def _channel_puzzle(self, epoch: int, first_state: ChannelState) -> bytes:
        return clvm.curry(CHANNEL, self._curried, epoch.to_bytes(4), first_state.hash())
