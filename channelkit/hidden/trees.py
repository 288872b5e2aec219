"""Builds the Merkle trees whose proofs the rules check."""

from collections.abc import Iterable
from typing import Generic, TypeVar

from channelkit.errors import IllegalMove, UsageError
from channelkit.hidden.merkle import NODE_SIZE, leaf_of, parent_of

T = TypeVar("T")

_BLANK = bytes(NODE_SIZE)  # nothing is known to hash to it, so nothing lies under it


class Tree:
    def __init__(self, leaves: list[bytes], depth: int) -> None:
        if not 0 < len(leaves) <= 1 << depth:
            raise UsageError(f"this takes 1 to {1 << depth:,} items, not {len(leaves):,}")
        self._levels: list[list[bytes]] = []
        level = leaves
        for _ in range(depth):
            level = level + [_BLANK] * (len(level) % 2)
            self._levels.append(level)
            level = list(map(parent_of, level[::2], level[1::2]))
        [self.root] = level

    def path(self, index: int) -> tuple[bytes, ...]:
        return tuple([level[index >> height ^ 1] for height, level in enumerate(self._levels)])


class MerkleSet(Generic[T]):
    """A public set of up to `2 ** depth` items. Order and repeats do not change its `root`."""

    def __init__(self, items: Iterable[T], depth: int) -> None:
        by_leaf = {leaf_of(item): item for item in items}
        leaves = sorted(by_leaf)
        self._indexes = {by_leaf[leaf]: index for index, leaf in enumerate(leaves)}
        self._tree = Tree(leaves, depth)
        self.root = self._tree.root

    def __contains__(self, item: object) -> bool:
        return item in self._indexes

    def prove(self, item: T) -> tuple[int, tuple[bytes, ...]]:
        """The index and the path that `is_member` wants."""
        if item not in self._indexes:
            raise IllegalMove("that is not in the agreed set")
        index = self._indexes[item]
        return index, self._tree.path(index)
