"""Sets the stage for one schedule, and runs it until every honest player has been paid."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import partial
from random import Random
from typing import Any, Final

from msgspec import Struct

from channelkit.backend import Backend, ChannelTerms, Party
from channelkit.play.dealing import Deal
from channelkit.plugins import GameClass
from channelkit.protocol.record import new_record
from channelkit.testing.simulation.attacker import Attacker
from channelkit.testing.simulation.auditor import Auditor, promise
from channelkit.testing.simulation.chain import Chain, Ledger
from channelkit.testing.simulation.client import Client, Stage
from channelkit.testing.simulation.link import Link
from channelkit.testing.simulation.player import Player
from channelkit.testing.simulation.world import (
    DISPUTE_TIMEOUT,
    FUNDING_TIMEOUT,
    MOVE_TIMEOUT,
    Weather,
    World,
)

_SECRETS: Final = (bytes([1]) * 32, bytes([2]) * 32)
_CASTS: Final = ("calm", "stormy", "stormy", "hostile", "hostile", "hostile", "hostile")


class Report(Struct, frozen=True):
    """What one schedule came to."""

    cast: str
    """`calm` or `stormy` for two honest players, and otherwise `hostile`."""
    ended: str
    payouts: tuple[int, int]
    blocks: int
    happened: Counter[str]
    """Faults, attacks and transactions, by kind."""


class Simulator:
    """Plays a game in channels on the embedded ledger, whose two classes are passed in."""

    def __init__(
        self,
        game: GameClass,
        backend: type[Backend],
        ledger: type[Ledger],
        *,
        terms: Mapping[str, Any] | None = None,
        stake: int = 100,
    ) -> None:
        self._deal = Deal(backend, game, stake, terms, MOVE_TIMEOUT)
        self._ledger = ledger
        self._keys = [backend.scheme.signer(secret).public for secret in _SECRETS]
        # Far beyond the bounds that the auditor checks: this only ends a run that never would.
        self._horizon = 1_000 + 3 * self._deal.worst_case(DISPUTE_TIMEOUT).seconds

    def run(self, seed: int, log: Callable[[str], None] | None = None) -> Report:
        """Raises Breach if a promise is broken. Pass `log=print` to see how."""
        random = Random(seed)
        cast = random.choice(_CASTS)
        world = World(random, Weather.draw(random, calm=cast == "calm"), log)
        world.trace(cast, world.weather)
        finality = self._deal.backend.limits.finality_seconds
        network = str(seed).encode()
        ledger = self._ledger(clock=lambda: world.now, finality_seconds=finality, network=network)
        with closing(ledger):
            try:
                return self._play(world, ledger, cast)
            except Exception as error:
                error.add_note(f"in schedule {seed} of {self._deal.name}, at {world.now:.2f} s")
                raise

    def _play(self, world: World, ledger: Ledger, cast: str) -> Report:
        deal, random, calm = self._deal, world.random, cast == "calm"
        chain, link = Chain(world, ledger, deal.backend), Link(world)
        self._agree(world, chain)
        seats = [random.randrange(2)] if cast == "hostile" else [0, 1]
        auditor = Auditor(world, chain, deal.rules.program, seats, calm)
        stage = Stage(world, chain, link, auditor, deal)
        proposals = random.choice(((1, 0), (0, 1), (1, 0), (0, 1), (1, 1), (2, 0)))
        clients = [
            (Client if seat in seats else Attacker)(
                stage,
                new_record(chain.terms, seat, _SECRETS[seat], b""),
                Player(world, deal, proposals[seat], calm),
            )
            for seat in (0, 1)
        ]
        link.ends += clients
        for client in clients:
            client.start()
        for _ in range(world.weather.partitions):
            seconds = random.choice((3, 33, 45, 55, 200))
            moment = random.uniform(*random.choice(((0, 20), (8, 16), (8, 16), (16, 100))))
            world.after(moment, partial(link.partition, seconds))

        waiting = [clients[seat] for seat in seats]
        while waiting:
            promise(world.advance() and world.now < self._horizon, "the money is locked for ever")
            for client in [each for each in waiting if each.settled]:
                auditor.conclude(client.record, client.player.resigned)
                waiting.remove(client)
        settlement = clients[seats[0]].record.settlement
        assert settlement
        ended = settlement.ended.value
        promise(not calm or ended == "cooperative", "two honest, connected players did not close")
        return Report(cast, ended, settlement.payouts, int(world.now), world.happened)

    def _agree(self, world: World, chain: Chain) -> None:
        """Each deposits enough for one match or for three, so that some proposals fall through."""
        matches = world.random.choice((1, 3, 3))
        a, b = (
            Party(key, account.payout, matches * stake)
            for key, account, stake in zip(
                self._keys, chain.accounts, self._deal.stakes, strict=True
            )
        )
        for party in (a, b):
            chain.ledger.faucet(party.payout, party.deposit)
        world.now += self._deal.backend.limits.finality_seconds  # so that it cannot be undone
        chain.watch(ChannelTerms(chain.ledger.domain, (a, b), DISPUTE_TIMEOUT, FUNDING_TIMEOUT))
