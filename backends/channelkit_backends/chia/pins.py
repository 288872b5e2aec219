"""Another's pending spend of a channel's coin, which keeps ours out of the mempool.

A transaction replaces another only if it spends all the same coins, so one that is tied to a coin
of its sender's cannot be outbid. It can be paid for: once it is in a block, play goes on from it.
"""

from collections.abc import Sequence, Set
from typing import Final

from chia_rs import Coin

from channelkit.errors import BackendError
from channelkit_backends.chia import clvm
from channelkit_backends.chia.coins import Action
from channelkit_backends.chia.node import Pending

_AGAINST_US: Final = (Action.FINALIZE, Action.TIMEOUT)
_MOST_KEPT: Final = 256


class Pins:
    """Remembers each pin as we first saw it, since our fee cannot be taken off it again."""

    def __init__(self) -> None:
        self._first_seen: dict[Coin, Pending] = {}

    def find(self, target: Coin, rivals: Sequence[Pending], ours: Set[Coin]) -> Pending | None:
        """The rival to pay for, if `ours` are not all the coins that it spends."""
        for rival in rivals:
            if rival.coins - ours and _action(rival, target) not in _AGAINST_US:
                known = self._first_seen.pop(target, None)
                pin = known if known and _is_paid_for(known, rival, ours) else rival
                self._first_seen[target] = pin
                if len(self._first_seen) > _MOST_KEPT:
                    del self._first_seen[next(iter(self._first_seen))]
                return pin
        return None


def _is_paid_for(pin: Pending, rival: Pending, ours: Set[Coin]) -> bool:
    """Whether the rival is that pin, with nothing added but coins of ours."""
    spends, original = set(rival.spend_bundle.coin_spends), set(pin.spend_bundle.coin_spends)
    return original <= spends and all(each.coin in ours for each in spends - original)


def _action(pending: Pending, target: Coin) -> Action:
    try:
        [spend] = (each for each in pending.spend_bundle.coin_spends if each.coin == target)
        _, (action,), *_ = clvm.run(bytes(spend.puzzle_reveal), bytes(spend.solution))[1][0]
        return Action(action)
    except (IndexError, ValueError):
        raise BackendError("the node gave a pending spend that is not this channel's") from None
