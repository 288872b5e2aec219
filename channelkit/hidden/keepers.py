"""The Seat's half of each commitment. Secrets go to `seat.secrets`, so they survive a restart."""

import hashlib
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Any, Generic, Self, TypeVar, overload

from channelkit.errors import RulesError
from channelkit.hidden.chance import chain_digest, seed_digest
from channelkit.hidden.merkle import NODE_SIZE
from channelkit.hidden.sealed import STAMP_SIZE, Opening, digest_of, scope_of, stamp_of
from channelkit.hidden.trees import Tree
from channelkit.rules import (
    ArraySchema,
    Codec,
    RecordSchema,
    Schema,
    TupleSchema,
    UnionSchema,
    codec_of,
    pack,
    sha256,
)
from channelkit.seat import Seat

T = TypeVar("T")

SALT_SIZE = 16


class _Keeper:
    """Declared once in a Seat's class body. Each Seat then gets a copy of its own."""

    _seat: Seat[Any, Any]

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, seat: Seat[Any, Any] | None, owner: type) -> Self:
        if seat is None:
            return self
        keeper = copy(self)
        keeper._bind(seat)
        setattr(seat, self._name, keeper)
        return keeper

    def _bind(self, seat: Seat[Any, Any]) -> None:
        self._seat = seat

    def _key(self, digest: bytes) -> str:
        # By digest, so that making a move again never overwrites a secret that has been used.
        return f"{self._name} {digest.hex()}"


def _is_fixed(schema: Schema) -> bool:
    """Whether `sha256` packs each value differently: outside a Record it omits tags and lengths."""
    match schema:
        case UnionSchema():
            return False
        case ArraySchema(item, _, length):
            return length is None and _is_fixed(item)
        case TupleSchema(items):
            return all(map(_is_fixed, items))
    return True


def _sealable(kind: object) -> Codec[Any]:
    codec = codec_of(kind)
    if not _is_fixed(codec.schema):
        raise RulesError("a sealed union or MaxSize array could open two ways; put it in a Record")
    return codec


class Vault(_Keeper, Generic[T]):
    """Seals values of one type, for `sealed_by` and `opened`."""

    @overload
    def __init__(self, kind: type[T]) -> None: ...
    @overload
    def __init__(self, kind: object) -> None: ...
    def __init__(self, kind: object) -> None:
        self._codec: Codec[T] = _sealable(kind)

    def _bind(self, seat: Seat[Any, Any]) -> None:
        self._seat = seat
        self._scope = scope_of(seat.game)
        self._is_record = isinstance(self._codec.schema, RecordSchema)
        self._openings: dict[bytes, Opening[T]] = {}
        self._keys: dict[bytes, str] = {}
        for key, secret in seat.secrets.items():
            name, _, text = key.partition(" ")
            if name == self._name:
                sealed, value = bytes.fromhex(text), self._codec.decode(secret[SALT_SIZE:])
                self._keys[sealed], self._openings[sealed] = key, Opening(secret[:SALT_SIZE], value)

    def seal(self, value: T) -> bytes:
        """The digest to send in the move that is being made."""
        seat, codec = self._seat, self._codec
        data = codec.encode(value)
        value = codec.decode(data)  # as the rules will see it: 1 and True pack differently
        salt, stamp = seat.entropy(SALT_SIZE), stamp_of(seat.game, seat.me)
        # This is `digest_of` without its call and its second encoding: every duel move comes here.
        packed = data if self._is_record else pack(value)
        digest = hashlib.sha256(self._scope + stamp + salt + packed).digest()
        sealed = stamp + digest
        key = self._keys[sealed] = f"{self._name} {sealed.hex()}"
        seat.secrets[key] = salt + data
        self._openings[sealed] = Opening(salt, value)
        return digest

    def open(self, sealed: bytes) -> Opening[T]:
        """What reveals one of this player's own commitments."""
        return self._openings[sealed]

    def get(self, sealed: bytes) -> Opening[T] | None:
        """Like `open`, but None for what this vault did not seal, such as `UNSEALED`."""
        return self._openings.get(sealed)

    def keep_only(self, sealed: bytes) -> None:
        """Forgets every other value, so that a long game's secrets stay small."""
        kept = self._keys.pop(sealed)
        for key in self._keys.values():
            self._seat.secrets.pop(key, None)  # a refused move's secrets are gone already
        self._keys, self._openings = {sealed: kept}, {sealed: self._openings[sealed]}


class ArrayVault(_Keeper, Generic[T]):
    """Seals up to `2 ** depth` values under one digest, for `sealed_by` and `opened_at`."""

    @overload
    def __init__(self, kind: type[T], depth: int) -> None: ...
    @overload
    def __init__(self, kind: object, depth: int) -> None: ...
    def __init__(self, kind: object, depth: int) -> None:
        self._codec: Codec[T] = _sealable(kind)
        self._depth = depth

    def _bind(self, seat: Seat[Any, Any]) -> None:
        self._seat = seat
        self._grown: dict[bytes, tuple[list[Opening[T]], Tree]] = {}

    def seal(self, values: Sequence[T]) -> bytes:
        """The digest to send in the move that is being made."""
        seat = self._seat
        secret = seat.entropy(SALT_SIZE) + b"".join(map(self._codec.encode, values))
        _, tree = self._grow(stamp_of(seat.game, seat.me), secret)
        digest = sha256(tree.root)
        seat.secrets[self._key(digest)] = secret
        return digest

    def values(self, sealed: bytes) -> list[T]:
        """Everything that this player sealed there."""
        return [opening.value for opening in self._find(sealed)[0]]

    def open(self, sealed: bytes, index: int) -> tuple[Opening[T], tuple[bytes, ...]]:
        """The opening and the path that reveal one item."""
        openings, tree = self._find(sealed)
        return openings[index], tree.path(index)

    def _find(self, sealed: bytes) -> tuple[list[Opening[T]], Tree]:
        if sealed not in self._grown:
            secret = self._seat.secrets[self._key(sealed[STAMP_SIZE:])]
            self._grown[sealed] = self._grow(sealed[:STAMP_SIZE], secret)
        return self._grown[sealed]

    def _grow(self, stamp: bytes, secret: bytes) -> tuple[list[Opening[T]], Tree]:
        master, size = secret[:SALT_SIZE], self._codec.max_size
        openings = [
            Opening(sha256(master, at)[:SALT_SIZE], self._codec.decode(secret[at : at + size]))
            for at in range(SALT_SIZE, len(secret), size)
        ]
        game = self._seat.game
        leaves = [digest_of(game, stamp, each.salt, each.value)[:NODE_SIZE] for each in openings]
        return openings, Tree(leaves, self._depth)


class Seeds(_Keeper):
    """A player's part in a `joint_seed`: one commits, the other answers, the first reveals."""

    def commit(self) -> bytes:
        """The digest of a new seed, to send in the move that is being made."""
        seat = self._seat
        seed = seat.entropy(SALT_SIZE)
        digest = seed_digest(seat.game, stamp_of(seat.game, seat.me), seed)
        seat.secrets[self._key(digest)] = seed
        return digest

    def answer(self) -> bytes:
        return self._seat.entropy(SALT_SIZE)

    def reveal(self, sealed: bytes) -> bytes:
        return self._seat.secrets[self._key(sealed[STAMP_SIZE:])]


class Links(_Keeper):
    """A player's hash chain of `length` links, for `Chain` and `next_link`."""

    def __init__(self, length: int) -> None:
        self._length = length

    def commit(self) -> bytes:
        """The digest that starts the `Chain`."""
        self._seat.secrets[self._name] = self._links[-1]
        return chain_digest(self._seat.game, self._seat.me, self[0])

    def __getitem__(self, shown: int) -> bytes:
        """The link to show after `shown` others."""
        return self._links[shown]

    @cached_property
    def _links(self) -> list[bytes]:
        links = [self._seat.secrets.get(self._name) or self._seat.entropy(32)]
        while len(links) < self._length:
            links.append(sha256(links[-1]))
        return links[::-1]
