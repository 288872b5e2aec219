"""The one transaction that funds a channel.

A note lists the ids of a player's coins. Each is spent on condition that the launcher is, and the
launcher makes the channel coin in full, so an endorsement is of no use for anything else.
"""

from collections.abc import Sequence

from chia_rs import Coin, G2Element, SpendBundle

from channelkit.backend import MAX_AMOUNT, ChannelTerms, Domain, Party
from channelkit.errors import BackendError, Rejected
from channelkit_backends.chia import clvm
from channelkit_backends.chia.coins import ChannelCoins, Locked
from channelkit_backends.chia.keys import Bls
from channelkit_backends.chia.limits import MOST_COINS
from channelkit_backends.chia.node import Node


def note_of(coins: Sequence[Coin]) -> bytes:
    return b"".join(coin.name() for coin in coins)


def coin_ids(party: Party) -> list[bytes]:
    return [party.note[start : start + 32] for start in range(0, len(party.note), 32)]


def check_terms(terms: ChannelTerms, domain: Domain) -> None:
    """What the puzzles take for granted."""
    a, b = terms.parties
    ids = coin_ids(a) + coin_ids(b)
    faults = {
        "it belongs to another network or contract version": terms.domain != domain,
        "a payout address is not 32 bytes": {len(a.payout), len(b.payout)} != {32},
        "the payout addresses must differ": a.payout == b.payout,
        "the keys must differ": a.key == b.key,
        "the deposits are too large": sum(terms.deposits) > MAX_AMOUNT,
        "the funding deadline is too far away": terms.funding_deadline >= 2**32,
        "the players name no coins, or malformed ones": set(map(len, ids)) != {32},
        "a coin is named twice": len(set(ids)) != len(ids),
        "a player names too many coins": max(len(a.note), len(b.note)) > 32 * MOST_COINS,
    }
    for fault, found in faults.items():
        if found:
            raise BackendError(f"cannot use this channel: {fault}")
    try:
        for party in terms.parties:
            Bls().verifier(party.key)
    except ValueError:
        raise BackendError("cannot use this channel: a key is malformed") from None


async def check_peer(node: Node, peer: Party) -> None:
    records = await node.records(coin_ids(peer))
    unspent = [record.coin.amount for record in records if not record.spent_block_index]
    if len(unspent) < len(coin_ids(peer)):
        raise BackendError("the other player's coins are spent, or not on this chain")
    if sum(unspent) < peer.deposit:
        held = f"{sum(unspent):,} mojos, not the {peer.deposit:,}"
        raise BackendError(f"the other player's coins hold {held} of their deposit")


def carrier(parent: Coin, amount: int) -> Locked:
    """A coin that is spent at once, to nothing, which leaves its value for the launcher.

    A wallet would otherwise count value that it does not send anywhere as a fee.
    """
    return Locked.child_of(parent.name(), clvm.NIL, amount)


def complete(terms: ChannelTerms, endorsements: Sequence[bytes]) -> SpendBundle:
    launch = SpendBundle([ChannelCoins(terms).launcher.spend(clvm.NIL)], G2Element())
    try:
        return SpendBundle.aggregate([*map(SpendBundle.from_bytes, endorsements), launch])
    except ValueError:
        raise Rejected("an endorsement is malformed") from None
