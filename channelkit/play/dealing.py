"""From a game, its terms and a stake to a proposal, which both players work out alike."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Final

from msgspec import Struct
from msgspec.structs import replace

from channelkit.backend import MAX_AMOUNT, OVER, Backend, GameSetup, GameState
from channelkit.compiler import compile_game
from channelkit.errors import ChannelkitError, Declined, UsageError, Violation
from channelkit.plugins import Catalog, GameClass
from channelkit.protocol.batch import check_room
from channelkit.protocol.messages import Propose
from channelkit.rules import Context

MAX_STAKE: Final = MAX_AMOUNT // 2
NO_CHANNEL: Final = bytes(32)


class WorstCase(Struct, frozen=True):
    """What an opponent who drags every game out on chain can cost us."""

    work: int
    """In the backend's own measure; `Backend.fee` turns it into money."""
    seconds: int


class Deal:
    """A match that could be proposed: everything about it is checked before money moves."""

    def __init__(
        self,
        backend: type[Backend],
        game: GameClass,
        stake: int,
        terms: Any = None,
        move_timeout: int | None = None,
    ) -> None:
        if not isinstance(stake, int) or not 1 <= stake <= MAX_STAKE:
            raise UsageError(f"the stake must be a whole number from 1 to {MAX_STAKE}, not {stake}")
        self.backend = backend
        self.rules = compile_game(game, backend.lacks)
        self.stake = stake
        given = terms is None or isinstance(terms, Mapping)
        self.terms = self.rules.parse_terms(terms or {}) if given else terms
        self.move_timeout = backend.limits.move_timeout.check("the move timeout", move_timeout)
        self._price = backend.price(self.rules.program)
        self.commitment = backend.commitment(self.rules.program)
        self._games = game.group(self.terms, stake)
        self.stakes = (
            sum(each.stakes[0] for each in self._games),
            sum(each.stakes[1] for each in self._games),
        )
        if not self._games or min(min(each.stakes) for each in self._games) < 0:
            raise UsageError(f"{game.name} must deal at least one game, with no negative stake")
        if sum(self.stakes) > MAX_AMOUNT:
            raise UsageError(f"the stakes of this match add up to more than {MAX_AMOUNT}")
        self.intent = self.propose(NO_CHANNEL, 0)
        self._max_moves = [self.rules.max_moves(each) for each in self._contexts(NO_CHANNEL, 0)]
        try:
            programs = {self.commitment: self.rules.program}
            check_room(list(self.intent.games), programs, backend.limits)
        except Violation as error:
            raise UsageError(f"{game.name} does not fit {backend.name}: {error}") from None

    @classmethod
    def read(
        cls,
        backend: type[Backend],
        catalog: Catalog,
        offer: Propose,
        channel: bytes,
        *,
        to_watch: bool = False,
    ) -> "Deal":
        """Work out a peer's proposal from our own copy of the game. Raises Declined.

        A game that is only watched may have been compiled by another release. Our own rules
        judge each of its moves all the same.
        """
        try:
            game = catalog.find(offer.name)
            if game is None:
                raise Declined(f"the game {offer.name} is not installed on both sides")
            rules = compile_game(game, backend.lacks)
            if to_watch or rules.program.id == offer.program:
                timeout = offer.games[0].setup.move_timeout
                deal = cls.of(backend, game, offer.stake, rules.terms.decode(offer.terms), timeout)
                ours = deal.propose(channel, offer.number)
                if ours == offer or (to_watch and _without_code(ours) == _without_code(offer)):
                    return deal
        except ChannelkitError as error:
            raise Declined(str(error)) from None
        except Exception as error:  # an author's plain Python, run on terms that the peer chose
            raise Declined(f"{offer.name} fails on these terms: {type(error).__name__}") from error
        raise Declined(f"the two players have different versions of {offer.name}")

    @staticmethod
    def of(
        backend: type[Backend], game: GameClass, stake: int, terms: Any, move_timeout: int | None
    ) -> "Deal":
        """Like the constructor, but hand after hand on the same terms is checked only once."""
        rules = compile_game(game, backend.lacks)
        if isinstance(terms, Mapping):
            terms = rules.parse_terms(terms) if terms else None
        encoded = None if terms is None else rules.terms.encode(terms)
        return _remembered(backend, game, stake, encoded, move_timeout)

    @property
    def name(self) -> str:
        return self.rules.game.name

    @property
    def unchecked(self) -> frozenset[str]:
        """The built-ins that this game uses and that the backend's referee leaves to the Seats."""
        if not self.backend.lacks:
            return frozenset()
        return compile_game(self.rules.game).program.builtins & self.backend.lacks

    def propose(self, channel: bytes, number: int) -> Propose:
        games = []
        for context in self._contexts(channel, number):
            turn, share_a, state = self.rules.start(context)
            if turn == OVER:
                raise UsageError(f"{self.name} is over before its first move")
            terms = self.rules.terms.encode(context.terms)
            fixed = (context.number, self.commitment, context.stakes, self.move_timeout, terms)
            games.append(GameState(GameSetup(*fixed), 0, int(turn), share_a, state))
        terms = self.rules.terms.encode(self.terms)
        return Propose(self.name, self.rules.program.id, terms, self.stake, tuple(games))

    def worst_case(self, dispute_timeout: int) -> WorstCase:
        limits = self._max_moves
        work = sum(self._price.dispute + moves * self._price.move for moves in limits)
        # The games run side by side, and a slash can add one more timeout to the longest.
        return WorstCase(work, dispute_timeout + (max(limits) + 1) * self.move_timeout)

    def _contexts(self, channel: bytes, number: int) -> list[Context]:
        return [
            Context(channel, number + 2 * index, each.stakes, each.terms, self.backend.lacks)
            for index, each in enumerate(self._games)
        ]


def _without_code(propose: Propose) -> Propose:
    games = (replace(each, setup=replace(each.setup, program=b"")) for each in propose.games)
    return replace(propose, program=b"", games=tuple(games))


@lru_cache(maxsize=256, typed=True)
def _remembered(
    backend: type[Backend],
    game: GameClass,
    stake: int,
    terms: bytes | None,
    move_timeout: int | None,
) -> Deal:
    decoded = None if terms is None else compile_game(game, backend.lacks).terms.decode(terms)
    return Deal(backend, game, stake, decoded, move_timeout)
