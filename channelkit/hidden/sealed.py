"""Commitments, in the rules language."""

from typing import Annotated, Any, Generic, TypeAlias, TypeVar

from channelkit.hidden.merkle import NODE_SIZE, Node, root_of
from channelkit.rules import Array, Bytes16, Bytes32, Game, Player, Record, Size, require, sha256

T = TypeVar("T")

STAMP_SIZE = 5
MISMATCH = "the reveal does not match its commitment"

Sealed: TypeAlias = Annotated[bytes, Size(STAMP_SIZE + 32)]
"""A commitment as a state keeps it: who made it, on which move, and its digest."""

UNSEALED = bytes(STAMP_SIZE + 32)
"""Stands in until a player commits. Nothing opens it."""


class Opening(Record, Generic[T]):
    """The part of a move that reveals a sealed value."""

    salt: Bytes16
    value: T


def stamp_of(game: Game[Any, Any], player: Player) -> bytes:
    return (player * 2**32 + game.move_number).to_bytes(STAMP_SIZE)


def scope_of(game: Game[Any, Any]) -> bytes:
    """Names the game in 24 bytes. With a stamp and a salt, one block has 10 left for a value."""
    return game.channel[:16] + game.number.to_bytes(8)


def digest_of(game: Game[Any, Any], stamp: bytes, salt: bytes, value: T) -> bytes:
    return sha256(scope_of(game) + stamp + salt, value)


def sealed_by(game: Game[Any, Any], player: Player, digest: Bytes32) -> Sealed:
    """What to keep in the state when `player` commits to `digest` on this move."""
    return stamp_of(game, player) + digest


def opened(game: Game[Any, Any], sealed: Sealed, opening: Opening[T]) -> T:
    """The value that was sealed. The move is illegal if `opening` shows any other."""
    digest = digest_of(game, sealed[:STAMP_SIZE], opening.salt, opening.value)
    require(digest == sealed[STAMP_SIZE:], MISMATCH)
    return opening.value


def opened_at(
    game: Game[Any, Any], sealed: Sealed, index: int, opening: Opening[T], path: Array[Node]
) -> T:
    """Item `index` of a sealed array. The other items stay secret."""
    require(0 <= index < 1 << len(path), "the sealed array has no such item")
    leaf = digest_of(game, sealed[:STAMP_SIZE], opening.salt, opening.value)[:NODE_SIZE]
    require(sha256(root_of(leaf, index, path)) == sealed[STAMP_SIZE:], MISMATCH)
    return opening.value
