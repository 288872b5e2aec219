"""One game between two Seats, with no channel, keys or clock. A seed decides everything."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from random import Random
from typing import Any, NamedTuple

from channelkit.backend import MAX_AMOUNT
from channelkit.compiler import Rules
from channelkit.errors import UsageError
from channelkit.rules import OVER, Context, Deal, Player
from channelkit.seat import Seat, seat_of


class Inputs(NamedTuple):
    """The arguments of `Program.run`."""

    channel: bytes
    number: int
    stake_a: int
    stake_b: int
    terms: bytes
    move_number: int
    mover: int
    state: bytes
    move: bytes


class Setup(NamedTuple):
    rules: Rules[Any, Any]
    deal: Deal
    seed: int


class Played(NamedTuple):
    inputs: Inputs
    timeout_share: int  # the mover's, had they stayed silent


class Playout:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.rules, self.deal, seed = setup
        self.random = Random(f"entropy {seed}")
        channel = self.random.randbytes(32)
        self.context = Context(channel, seed % 1000, self.deal.stakes, self.deal.terms)
        self.turn, self.share_a, self.state_bytes = self.rules.start(self.context)
        self.state = self.rules.state.decode(self.state_bytes)
        self.history: list[Played] = []
        self.draws: tuple[list[bytes], list[bytes]] = [], []  # the entropy each Seat has taken
        self.seats = [self._new_seat(player, {}) for player in Player]
        self._terms = self.rules.terms.encode(self.deal.terms)

    @property
    def over(self) -> bool:
        return self.turn == OVER

    @property
    def mover(self) -> Player:
        return Player(self.turn)

    @property
    def seat(self) -> Seat[Any, Any]:
        """The mover's."""
        return self.seats[self.turn]

    def share(self, player: int, share_a: int | None = None) -> int:
        """`player`'s part of the pot: as things stand, or if A's is `share_a`."""
        share_a = self.share_a if share_a is None else share_a
        return sum(self.deal.stakes) - share_a if player else share_a

    def choices(self) -> Sequence[Any]:
        return self.seat.choices(self.state)

    def inputs(self, move: bytes) -> Inputs:
        game = self.context.channel, self.context.number, *self.deal.stakes, self._terms
        return Inputs(*game, len(self.history), self.turn, self.state_bytes, move)

    def play(self, move: Any) -> None:
        """Raises IllegalMove, and then changes nothing."""
        mover, before = self.mover, self.state
        played = Played(self.inputs(self.rules.move.encode(move)), self.share(mover))
        self.turn, self.share_a, self.state_bytes = self.rules.program.run(*played.inputs)
        self.state = self.rules.state.decode(self.state_bytes)
        self.history.append(played)
        for seat in self.seats:
            seat.observe(before, self.rules.move.decode(played.inputs.move), mover)
            seat.game.move_number = len(self.history)

    def advise(self) -> None:
        for seat, other in zip(self.seats, reversed(self.seats), strict=True):
            if not self.over and (advice := seat.advise(self.state)) is not None:
                other.hear(self.state, advice)

    def play_forced(self) -> None:
        """Goes on until the game is over or needs a choice."""
        self.advise()
        while not self.over and (move := self.seat.forced(self.state)) is not None:
            self.play(move)
            self.advise()

    def choose(self, choice: Any) -> None:
        self.play(self.seat.move(self.state, choice))

    def restart(self, player: Player) -> None:
        """As after a crash: the Seat keeps only its secrets."""
        self.seats[player] = self._new_seat(player, dict(self.seats[player].secrets))

    @contextmanager
    def rehearsal(self) -> Iterator[Seat[Any, Any]]:
        """A stand-in for the mover's Seat. Its doings, and the entropy it takes, are undone."""
        draws, random = self.draws[self.turn], self.random.getstate()
        drawn = len(draws)
        try:
            yield self._new_seat(self.mover, dict(self.seat.secrets))
        finally:
            del draws[drawn:]
            self.random.setstate(random)

    def _new_seat(self, player: Player, secrets: dict[str, bytes]) -> Seat[Any, Any]:
        game = self.rules.bind(self.context)
        game.move_number = len(self.history)
        entropy = partial(self._draw, player)
        return seat_of(self.rules.game)(self.rules, game, player, secrets, entropy)

    def _draw(self, player: Player, size: int) -> bytes:
        self.draws[player].append(self.random.randbytes(size))
        return self.draws[player][-1]


def random_playout(setup: Setup, most_moves: int) -> Iterator[Playout]:
    """Stops before each random choice, and once more at the end."""
    playout, random = Playout(setup), Random(f"choices {setup.seed}")
    playout.play_forced()
    while not playout.over and len(playout.history) < most_moves:
        yield playout
        playout.choose(random.choice(playout.choices()))
        playout.play_forced()
    yield playout


def deals_of(rules: Rules[Any, Any], terms: Any, stake: int) -> Sequence[Deal]:
    """The games that a proposal would start. Raises UsageError or IllegalMove if it is refused."""
    if not 1 <= stake <= MAX_AMOUNT // 2:
        raise UsageError(f"the stake must be from 1 to {MAX_AMOUNT // 2}, not {stake}")
    deals = rules.game.group(terms, stake)
    stakes = [each for deal in deals for each in deal.stakes]
    if not stakes or min(stakes) < 0 or sum(stakes) > MAX_AMOUNT:
        raise UsageError(f"its group must have games whose stakes add up to 0..{MAX_AMOUNT}")
    for deal in deals:
        rules.start(Context(bytes(32), 0, deal.stakes, deal.terms))
    return deals
