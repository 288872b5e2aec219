"""Merkle proofs, in the rules language."""

from typing import Annotated, TypeAlias, TypeVar

from channelkit.rules import Array, Size, sha256

T = TypeVar("T")

NODE_SIZE = 27  # two nodes then fit one SHA-256 block, which halves a proof's cost on chain
Node: TypeAlias = Annotated[bytes, Size(NODE_SIZE)]


def leaf_of(item: T) -> bytes:
    return sha256(item)[:NODE_SIZE]


def parent_of(left: bytes, right: bytes) -> bytes:
    return sha256(left + right)[:NODE_SIZE]


def root_of(leaf: bytes, index: int, path: Array[bytes]) -> bytes:
    node = leaf
    for sibling in path:
        node = parent_of(sibling, node) if index % 2 == 1 else parent_of(node, sibling)
        index //= 2
    return node


def is_member(root: Node, item: T, index: int, path: Array[Node]) -> bool:
    """Whether `index` and `path`, from `MerkleSet.prove`, show that the set holds `item`.

    Declare the path with a fixed `Size`: the set's depth.
    """
    return 0 <= index < 1 << len(path) and root_of(leaf_of(item), index, path) == root
