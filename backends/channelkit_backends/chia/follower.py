"""Follows each channel's coins from its launcher, through reorganisations."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import Final, NamedTuple

from channelkit.backend import ChannelTerms, Domain, Observation
from channelkit.errors import BackendError
from channelkit_backends.chia import history
from channelkit_backends.chia.coins import ChannelCoins
from channelkit_backends.chia.funding import check_terms
from channelkit_backends.chia.history import Snapshot
from channelkit_backends.chia.node import Block, Node

_MOST_TRAILS: Final = 1_024
"""A trail that is dropped is read again from the chain."""
_STEPS_AT_ONCE: Final = 16
"""A long history is kept piece by piece, so a caller that times out loses little of it."""


class _Step(NamedTuple):
    height: int
    header_hash: bytes | None
    after: Snapshot


class _Trail(NamedTuple):
    """Spends in order of height, so while a step's block stands, all before it do."""

    coins: ChannelCoins
    steps: Sequence[_Step]
    complete_at: Block | None = None


class Follower:
    def __init__(self, node: Node, domain: Domain, confirmations: int) -> None:
        self._node = node
        self._domain = domain
        self._confirmations = confirmations
        self._trails: OrderedDict[bytes, _Trail] = OrderedDict()
        self.final_limit: int | None = None
        """A height above which nothing counts as final."""

    async def observe(self, terms: ChannelTerms) -> Observation:
        peak, steps = await self._follow(terms)
        height = peak.height - self._confirmations
        if self.final_limit is not None:
            height = min(height, self.final_limit)
        final = next(step for step in reversed(steps) if step.height <= max(height, 0))
        return Observation(steps[-1].after.view, final.after.view)

    async def latest(self, terms: ChannelTerms) -> Snapshot:
        _, steps = await self._follow(terms)
        return steps[-1].after

    async def _follow(self, terms: ChannelTerms) -> tuple[Block, Sequence[_Step]]:
        while True:
            coins, known, complete_at = self._trails.get(terms.id) or self._start(terms)
            peak = await self._node.peak()
            if peak == complete_at:
                return peak, known
            steps = await self._still_standing(known, peak)
            found = await self._spends_after(coins, steps[-1].after, peak)
            # Answers from two sides of a reorganisation must never be kept together.
            if found and await self._node.header_hash(peak.height) != peak.header_hash:
                continue
            steps = [*steps, *found] if found else steps
            is_complete = len(found) < _STEPS_AT_ONCE
            self._keep(terms.id, _Trail(coins, steps, peak if is_complete else None))
            if is_complete:
                return peak, steps

    def _start(self, terms: ChannelTerms) -> _Trail:
        check_terms(terms, self._domain)
        coins = ChannelCoins(terms)
        return _Trail(coins, [_Step(0, None, history.unfunded(coins))])

    def _keep(self, channel: bytes, trail: _Trail) -> None:
        self._trails[channel] = trail
        self._trails.move_to_end(channel)
        if len(self._trails) > _MOST_TRAILS:
            self._trails.popitem(last=False)

    async def _still_standing(self, steps: Sequence[_Step], peak: Block) -> Sequence[_Step]:
        while len(steps) > 1:
            height, header_hash, _ = steps[-1]
            if height <= peak.height and await self._header_hash(height, peak) == header_hash:
                break
            steps = steps[:-1]
        return steps

    async def _spends_after(self, coins: ChannelCoins, now: Snapshot, peak: Block) -> list[_Step]:
        steps: list[_Step] = []
        while len(steps) < _STEPS_AT_ONCE:
            games = {each.coin.name(): game for game, each in now.coins.items()}
            records = await self._node.records(games)
            spent = [each for each in records if 0 < each.spent_block_index <= peak.height]
            if not spent:
                break
            height = min(each.spent_block_index for each in spent)
            header_hash = await self._header_hash(height, peak)
            for record in spent:
                if record.spent_block_index == height:
                    solution = await self._node.solution(record)
                    game = games[record.coin.name()]
                    try:
                        now = history.advance(coins, now, game, solution, height)
                    except (LookupError, ValueError):
                        fault = f"{self._node.name} gave a spend that is not this channel's"
                        raise BackendError(fault) from None
                    steps.append(_Step(height, header_hash, now))
        return steps

    async def _header_hash(self, height: int, peak: Block) -> bytes | None:
        return peak.header_hash if height == peak.height else await self._node.header_hash(height)
