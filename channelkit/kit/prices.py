"""What a game can cost to referee on each installed backend."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from channelkit.compiler import compile_game
from channelkit.errors import BackendError
from channelkit.kit.checking import STAKES
from channelkit.kit.playout import deals_of
from channelkit.plugins import GameClass, installed, load_backend
from channelkit.rules import Context, IllegalMove, UsageError


class Quote(NamedTuple):
    """Worst cases in the chain's own unit, or else why the backend cannot referee the game."""

    backend: str
    unit: str = ""
    move: int = 0
    dispute: int = 0  # of a whole match, with every move made on chain
    refusal: str | None = None


def quotes(
    game: GameClass, terms: Mapping[str, object] | None = None, stake: int | None = None
) -> Iterator[Quote]:
    limits = _move_limits(game, terms or {}, stake)
    for name in installed("backends"):
        try:
            backend = load_backend(name)
            price = backend.price(compile_game(game, backend.lacks).program)
        except BackendError as error:
            yield Quote(name, refusal=str(error))
        else:
            dispute = sum(price.dispute + moves * price.move for moves in limits)
            yield Quote(name, price.unit, price.move, dispute)


def _move_limits(game: GameClass, terms: Mapping[str, object], stake: int | None) -> list[int]:
    rules = compile_game(game)
    agreed = rules.parse_terms(terms)
    for amount in STAKES if stake is None else [stake]:
        try:
            deals = deals_of(rules, agreed, amount)
        except (UsageError, IllegalMove):
            continue
        return [rules.max_moves(Context(bytes(32), 0, deal.stakes, deal.terms)) for deal in deals]
    raise UsageError(f"{game.name} does not start with these terms and stakes")
