"""How much to pay. Rates are mojos for each unit of cost."""

from collections.abc import Sequence
from typing import Final

from channelkit_backends.chia.limits import LIMITS
from channelkit_backends.chia.node import Node, Pending

LEAST_RATE: Final = 5
"""A full mempool counts anything less as nothing."""
_LEAST_RAISE: Final = 10_000_000
"""Mojos by which a transaction must outbid the one that it replaces."""


class Fees:
    def __init__(self, node: Node, max_rate: int) -> None:
        self._node = node
        self._max_rate = max_rate

    async def rate(self, attempt: int) -> int:
        """The node's estimate, which is zero while blocks have room; then double at each retry."""
        estimate = await self._node.fee_rate(LIMITS.retry_seconds)
        if not (estimate or attempt):
            return 0
        doublings = min(attempt if estimate else attempt - 1, self._max_rate.bit_length())
        return min(max(estimate, LEAST_RATE) << doublings, self._max_rate)

    def amount(self, rate: int, cost: int, rivals: Sequence[Pending]) -> int:
        outbid = sum(rival.fee for rival in rivals) + _LEAST_RAISE if rivals else 0
        return min(max(rate * cost, outbid), self.most(cost))

    def most(self, cost: int) -> int:
        return self._max_rate * cost
