"""Whether a choice that a Seat keeps secret can be told from the move that commits to it."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

from channelkit.kit.findings import Fault, Found
from channelkit.kit.playout import Playout
from channelkit.rules import Record

MIN_SALT_SIZE = 12
MIN_DIGEST_SIZE = 8
SAMPLED_CHOICES = 12


class _Attempt(NamedTuple):
    choice: Any
    move: bytes
    digests: tuple[bytes, ...]
    plain: tuple[object, ...]  # the rest of the move
    secrets: tuple[bytes, ...]
    draws: tuple[bytes, ...]


def _leaves(value: object) -> Iterator[object]:
    if isinstance(value, Record):
        yield type(value)
        value = [getattr(value, name) for name in value.__struct_fields__]
    if isinstance(value, tuple | list):
        for item in value:
            yield from _leaves(item)
    else:
        yield value


def _attempt(playout: Playout, choice: Any) -> _Attempt:
    """Each attempt gets the same entropy, so that only the choice makes a difference."""
    with playout.rehearsal() as seat:
        move = seat.move(playout.state, choice)
        leaves = list(_leaves(move))
        digests = [x for x in leaves if isinstance(x, bytes) and len(x) >= MIN_DIGEST_SIZE]
        return _Attempt(
            choice,
            playout.rules.move.encode(move),
            tuple(digests),
            tuple(leaf for leaf in leaves if leaf not in digests),
            tuple(seat.secrets.values()),
            tuple(playout.draws[playout.turn]),
        )


def _commitments(playout: Playout, choices: Sequence[Any], random: Random) -> list[_Attempt]:
    """Some of the moves that send a digest and keep a secret."""

    def among(places: Iterable[int]) -> list[_Attempt]:
        attempts = (_attempt(playout, choices[place]) for place in sorted(places))
        kept = tuple(playout.seat.secrets.values())
        return [each for each in attempts if each.digests and each.secrets != kept]

    ends = {0, len(choices) - 1}
    if not (found := among(ends)):
        return []
    # Neighbours too, since they tend to differ in one part of a choice that has several.
    places = {*range(min(len(choices), 3))}
    places.update(random.randrange(len(choices)) for _ in range(SAMPLED_CHOICES))
    return found + among(places - ends)


def check_secrecy(playout: Playout, choices: Sequence[Any], random: Random) -> None:
    attempts = _commitments(playout, choices, random)
    if len({each.secrets for each in attempts}) < 2 or len({each.digests for each in attempts}) < 2:
        return
    first, player = attempts[0], playout.mover.name
    if len({each.plain for each in attempts}) == len(attempts):
        detail = f"{player} commits to a choice, but the rest of the move gives it away"
        raise Found(Fault.VISIBLE_SECRET, f"{detail}; send only the digest", first.move)
    if _attempt(playout, first.choice).move != first.move:
        return  # the Seat has entropy of its own, which cannot be followed from here
    public = [first.move, *(played.inputs.move for played in playout.history)]
    hidden = [draw for draw in first.draws if not any(draw in move for move in public)]
    if (size := sum(map(len, hidden))) >= MIN_SALT_SIZE:
        return
    guess = f"so the opponent can try all {len(choices):,} choices against {player}'s commitment"
    fresh = first.draws[len(playout.draws[playout.turn]) :]
    if any(len(draw) >= MIN_SALT_SIZE and draw in first.move for draw in fresh):
        detail = f"the salt is sent with the digest, {guess}; send it only with the reveal"
        raise Found(Fault.VISIBLE_SECRET, detail, first.move)
    detail = f"its salt has {size} unknown bytes, {guess}; seal it with channelkit.hidden.Vault"
    raise Found(Fault.UNSALTED_SECRET, detail, first.move)
