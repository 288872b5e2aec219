"""A game that exists to read every input, and to have a move of every shape."""

from enum import IntEnum
from typing import Annotated, TypeAlias

from channelkit.rules import (
    Array,
    Bytes32,
    Game,
    Int16,
    MaxSize,
    Player,
    Range,
    Record,
    Step,
    Uint32,
    Uint64,
    drawn,
    replace,
    require,
    sha256,
    split,
    turn_of,
)


class Colour(IntEnum):
    RED = 1
    GREEN = 2
    BLUE = 3


class Point(Record):
    x: Annotated[int, Range(-100, 100)]
    colour: Colour | None


class Terms(Record):
    moves: Uint32 = 2**32 - 1
    divisor: Annotated[int, Range(-5, 5)] = -3


class State(Record):
    total: Int16 = 0
    points: Annotated[Array[Point], MaxSize(4)] = ()
    digest: Bytes32 | None = None


class Rest(Record):
    pass


class Add(Record):
    points: Annotated[Array[Point], MaxSize(3)]
    again: bool


class Claim(Record):
    share: Uint64


Move: TypeAlias = Rest | Add | Claim


class Sampler(Game[State, Move]):
    terms: Terms

    @property
    def max_moves(self) -> int:
        return self.terms.moves

    def start(self) -> Step[State]:
        return turn_of(Player.A, State())

    def play(self, state: State, move: Move, player: Player) -> Step[State]:
        match move:
            case Rest():
                stakes = [stake.to_bytes(8, "little") for stake in self.stakes]
                digest = sha256(self.channel, self.number, self.move_number, player, stakes)
                after = replace(state, digest=digest)
                return turn_of(player.other, after, timeout_share=self.pot // 3)
            case Add(points, again):
                require(all(point.x for point in points), "no point may be at 0")
                total = sum(p.x // self.terms.divisor ^ p.x % 7 for p in points if p.colour is None)
                kept = tuple(sorted(state.points + points, key=lambda point: point.x))
                after = replace(state, total=state.total + total, points=kept)
                return turn_of(player if again else player.other, after)
            case Claim(share):
                return split(player, share, state) if share else drawn(state)
