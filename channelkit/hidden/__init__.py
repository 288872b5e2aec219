"""Secrets and randomness between two players. docs/hidden.md is the manual.

The functions and types are written in the rules language. `Vault`, `ArrayVault`, `Seeds`, `Links`
and `MerkleSet` are their counterparts for a Seat.
"""

from channelkit.hidden.chance import Chain, joint_seed, linked_seed, next_link, roll, shuffled
from channelkit.hidden.keepers import ArrayVault, Links, Seeds, Vault
from channelkit.hidden.merkle import Node, is_member
from channelkit.hidden.sealed import UNSEALED, Opening, Sealed, opened, opened_at, sealed_by
from channelkit.hidden.trees import MerkleSet

__all__ = [
    "UNSEALED",
    "ArrayVault",
    "Chain",
    "Links",
    "MerkleSet",
    "Node",
    "Opening",
    "Sealed",
    "Seeds",
    "Vault",
    "is_member",
    "joint_seed",
    "linked_seed",
    "next_link",
    "opened",
    "opened_at",
    "roll",
    "sealed_by",
    "shuffled",
]
