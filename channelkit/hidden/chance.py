"""Randomness that neither player can bias, in the rules language.

Commitments are bound to their game, but seeds are not: they depend on the players' entropy alone.
"""

from typing import Any, TypeVar

from channelkit.hidden.sealed import MISMATCH, STAMP_SIZE, Sealed, scope_of
from channelkit.rules import (
    Array,
    Bytes16,
    Bytes32,
    Game,
    Player,
    Record,
    Uint16,
    require,
    sha256,
)

T = TypeVar("T")

# Seven draws from at most 256 items use 56 of a number's 128 bits. That leaves a bias below 2^-72
# for each number, and below 2^-66 for the longest shuffle.
DRAWS_PER_HASH = 7


def seed_digest(game: Game[Any, Any], stamp: bytes, seed: bytes) -> bytes:
    return sha256(scope_of(game) + stamp + seed)


def joint_seed(game: Game[Any, Any], sealed: Sealed, first: Bytes16, second: Bytes16) -> Bytes32:
    """Mixes `first`, which must open `sealed`, with the other player's answer to that seal."""
    require(seed_digest(game, sealed[:STAMP_SIZE], first) == sealed[STAMP_SIZE:], MISMATCH)
    return sha256(first + second)


class Chain(Record):
    """One player's hash chain. `Chain(digest, 0)` commits to it; then `head` is the last link."""

    head: Bytes32
    shown: Uint16


def chain_digest(game: Game[Any, Any], player: Player, link: bytes) -> bytes:
    return sha256(scope_of(game), player, link)


def next_link(game: Game[Any, Any], player: Player, chain: Chain, link: Bytes32) -> Chain:
    """`player`'s chain once they show `link`. The move is illegal unless it is the next one."""
    digest = chain_digest(game, player, link) if chain.shown == 0 else sha256(link)
    require(digest == chain.head, "that is not the next link of the hash chain")
    return Chain(link, chain.shown + 1)


def linked_seed(first: Bytes32, second: Bytes32) -> Bytes32:
    """A seed from one link of each player's chain."""
    return sha256(first[:24] + second[:24])  # one block


def roll(seed: Bytes32, sides: int) -> int:
    """A number from 0 to `sides - 1`. One seed gives one roll."""
    require(0 < sides <= 2**64, "a roll has 1 to 2**64 sides")
    return int.from_bytes(seed[:16]) % sides


def shuffled(seed: Bytes32, deck: Array[T], count: int) -> Array[T]:
    """`deck` with its first `count` items drawn at random, without replacement."""
    require(count <= len(deck) <= 256, "a shuffle draws from at most 256 items")
    items, number = list(deck), 0
    for place in range(count):
        if place % DRAWS_PER_HASH == 0:
            number = int.from_bytes(sha256(seed + place.to_bytes(1))[:16])
        left = len(deck) - place
        pick = place + number % left
        number //= left
        items[place], items[pick] = items[pick], items[place]
    return tuple(items)
