"""A wallet put to work: choosing coins, endorsing a funding, and paying fees."""

import logging
from collections.abc import Collection, Sequence
from typing import Final

import anyio
from chia_rs import Coin, G2Element, SpendBundle

from channelkit.backend import Account, ChannelTerms, Domain, Phase, Submission, Submitter
from channelkit.backend import submissions as ask
from channelkit.errors import BackendError, Rejected
from channelkit_backends.chia import addresses, clvm, costs, funding, spends
from channelkit_backends.chia.coins import ChannelCoins
from channelkit_backends.chia.fees import Fees
from channelkit_backends.chia.follower import Follower
from channelkit_backends.chia.limits import MOST_COINS
from channelkit_backends.chia.node import Node
from channelkit_backends.chia.pins import Pins
from channelkit_backends.chia.wallets import Output, Wallet

_ENOUGH_COINS: Final = 16
"""Each pending transaction ties up a coin, so change is split until the wallet has this many."""
_LEAST_SPLIT: Final = 10**10
_URGENT: Final = (ask.Answer, ask.Move, ask.Defend)
"""What loses money if it misses a deadline."""

_log = logging.getLogger(__name__)


class ChiaAccount(Account):
    def __init__(
        self, wallet: Wallet, node: Node, follower: Follower, fees: Fees, domain: Domain
    ) -> None:
        self.payout = wallet.puzzle_hash
        self._wallet = wallet
        self._node = node
        self._follower = follower
        self._fees = fees
        self._domain = domain
        self._choosing = anyio.Lock()
        self._pins = Pins()
        self._promised: set[Coin] = set()
        """Named in a note. An offer may come to nothing, so these are avoided but not barred."""

    async def balance(self) -> int:
        return _value(await self._wallet.coins())

    async def check_funds(self, deposit: int, fees: int) -> None:
        balance = await self.balance()
        self.payout = self.payout or self._wallet.puzzle_hash  # if it was closed at first
        if balance < deposit + fees:
            address = addresses.encode(self._wallet.puzzle_hash, self._domain.asset.decode())
            raise BackendError(
                f"{address} is {deposit + fees - balance:,} mojos short: it holds {balance:,},"
                f" and needs {deposit:,} to deposit and {fees:,} in reserve for fees"
            )

    async def prepare(self, deposit: int) -> bytes:
        fee = await self._fees.rate(0) * costs.WALLET_SPEND
        async with self._choosing:
            # Even with nothing to deposit, a coin may be needed as the launcher's parent.
            coins = await self._choose(await self._wallet.coins(), max(deposit + fee, 1))
            if _value(coins) < deposit:
                raise BackendError(
                    f"cannot make up {deposit:,} mojos from at most {MOST_COINS} free coins: wait"
                    " for pending transactions, or combine small coins"
                )
            self._promised.update(coins)
        return funding.note_of(coins)

    async def endorse(self, terms: ChannelTerms, me: int) -> bytes:
        funding.check_terms(terms, self._domain)
        await funding.check_peer(self._node, terms.parties[1 - me])
        owned = {bytes(coin.name()): coin for coin in await self._wallet.coins()}
        ids, deposit = funding.coin_ids(terms.parties[me]), terms.deposits[me]
        coins = [owned[coin_id] for coin_id in ids if coin_id in owned]
        if len(coins) < len(ids) or _value(coins) < deposit:
            raise BackendError("the coins that were set aside for this channel have been spent")
        fee = await self._fees.rate(0) * costs.WALLET_SPEND * len(coins)
        launcher = ChannelCoins(terms).launcher.coin
        return bytes(await self._pay(coins, deposit, fee, launcher, len(owned)))

    async def submit(self, by: Submitter, submission: Submission, attempt: int = 0) -> None:
        now = await self._follower.latest(by.terms)
        if not isinstance(submission, ask.Fund):
            bundle = spends.build(by, submission, now)
            cost, rate = costs.measure(bundle), await self._fees.rate(attempt)
            await self._send(bundle, cost, rate, urgent=isinstance(submission, _URGENT))
        elif now.view.phase is Phase.FUNDING:
            bundle = funding.complete(by.terms, submission.endorsements)
            # The peer's puzzles could take any time to run, so the cost is judged from the notes.
            coins = sum(len(funding.coin_ids(party)) for party in by.terms.parties)
            # The endorsements pay the first fee, so both players first send the same transaction.
            rate = await self._fees.rate(attempt) if attempt else 0
            await self._send(bundle, coins * costs.WALLET_SPEND, rate)
        else:
            raise Rejected("the channel is already funded")

    async def _send(self, bundle: SpendBundle, cost: int, rate: int, urgent: bool = False) -> None:
        async with self._choosing:
            try:
                if rate:
                    bundle = await self._with_fee(bundle, cost, rate, urgent)
            except BackendError as error:
                # A wallet that is locked or closed must not keep an answer off the chain.
                _log.warning("sending a transaction with no fee: %s", error)
            await self._node.push(bundle)

    async def _with_fee(
        self, bundle: SpendBundle, cost: int, rate: int, urgent: bool
    ) -> SpendBundle:
        """Our spend with its fee; or, if it is urgent and pinned, the pin with a higher one."""
        target = bundle.coin_spends[-1].coin
        owned = await self._wallet.coins()
        rivals = await self._node.pending(target)
        pin = self._pins.find(target, rivals, {*owned, *bundle.removals()}) if urgent else None
        # A pin's sender chose its size, so we pay no more than is at stake or our own may cost.
        most = max(self._fees.most(cost + costs.WALLET_SPEND), _amount(target))
        if pin:
            bundle = pin.bundle()
            cost = pin.cost or costs.measure(bundle)

        in_bundle = set(bundle.removals())
        owned = [coin for coin in owned if coin not in in_bundle]
        # A rival that we cannot replace must not raise our fee.
        rivals = [rival for rival in rivals if rival.coins <= {*owned, *in_bundle}]
        coins = [coin for coin in owned if any(coin in rival.coins for rival in rivals)]

        def fee() -> int:
            whole = self._fees.amount(rate, cost + costs.WALLET_SPEND * max(len(coins), 1), rivals)
            return min(whole - pin.fee, most) if pin else whole

        if fee() <= 0:
            return bundle
        coins += await self._choose(owned, fee() - _value(coins), MOST_COINS - len(coins))
        return SpendBundle.aggregate([bundle, await self._pay(coins, 0, fee(), target, len(owned))])

    async def _choose(
        self, owned: Sequence[Coin], amount: int, most: int = MOST_COINS
    ) -> list[Coin]:
        """Few coins worth `amount`, none of them in the mempool; failing that, the largest."""
        self._promised.intersection_update(owned)
        chosen: list[Coin] = []
        for candidates in ([coin for coin in owned if coin not in self._promised], owned):
            chosen = []
            # The smallest coin that is enough, then the others from the largest down.
            enough = sorted((c for c in candidates if c.amount >= amount), key=_amount)
            smaller = sorted((c for c in candidates if c.amount < amount), key=_amount)
            for coin in (*enough, *reversed(smaller)):
                if _value(chosen) >= amount or len(chosen) >= most:
                    break
                if not await self._node.pending(coin):
                    chosen.append(coin)
            if _value(chosen) >= amount:
                break
        return chosen

    async def _pay(
        self, coins: Sequence[Coin], deposit: int, fee: int, alongside: Coin, owned: int
    ) -> SpendBundle:
        """Spend coins on the deposit, then as much of the fee as they cover, then change."""
        bundles = []
        for coin in coins:
            carried = min(deposit, _amount(coin))
            tip = min(fee, _amount(coin) - carried)
            deposit, fee = deposit - carried, fee - tip
            outputs = []
            if alongside.parent_coin_info == coin.name():
                outputs.append(Output(alongside.puzzle_hash, alongside.amount))
            if carried:
                carrier = funding.carrier(coin, carried)
                outputs.append(Output(carrier.coin.puzzle_hash, carried))
                bundles.append(SpendBundle([carrier.spend(clvm.NIL)], G2Element()))
            change = _amount(coin) - carried - tip
            if change >= _LEAST_SPLIT and owned < _ENOUGH_COINS:
                outputs.append(Output(self._wallet.puzzle_hash, change // 3))
                change -= change // 3
            if change or not outputs:
                outputs.append(Output(self._wallet.puzzle_hash, change))
            bundles.append(await self._wallet.spend(coin, outputs, alongside))
        return SpendBundle.aggregate(bundles)


def _amount(coin: Coin) -> int:
    return int(coin.amount)


def _value(coins: Collection[Coin]) -> int:
    return sum(map(_amount, coins))
