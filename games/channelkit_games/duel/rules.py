"""The duel's public rules."""

from enum import IntEnum
from typing import Annotated, ClassVar, TypeAlias

from channelkit.hidden import UNSEALED, Opening, Sealed, joint_seed, opened, roll, sealed_by
from channelkit.rules import (
    Array,
    Bytes16,
    Bytes32,
    Game,
    Player,
    Range,
    Record,
    Size,
    Step,
    Uint8,
    Uint16,
    drawn,
    replace,
    replaced,
    require,
    turn_of,
    won_by,
)

Tile: TypeAlias = tuple[Uint8, Uint8]
NO_SHOT = (255, 255)  # off the largest grid
FLIP_MOVES = 3


class First(IntEnum):
    A = 0
    B = 1
    FLIP = 2


class Terms(Record):
    size: Annotated[int, Range(3, 255)] = 30
    health: Annotated[int, Range(1, 65_535)] = 100
    damage: Annotated[int, Range(1, 65_535)] = 1
    rounds: Annotated[int, Range(1, 1_000_000)] = 2_000
    first: First = First.FLIP


class Action(Record):
    """The tile to step to, and the tile to shoot."""

    step: Tile
    shot: Tile


class State(Record):
    """Pairs are in seat order. Positions and shots are the latest that were revealed."""

    health: Annotated[Array[Uint16], Size(2)]
    positions: Annotated[Array[Tile], Size(2)]
    shots: Annotated[Array[Tile], Size(2)]
    sealed: Annotated[Array[Sealed], Size(2)]
    seed: Bytes16  # B's part in the coin flip


class Commit(Record):
    """Commits to a first action, or to A's part in the coin flip."""

    digest: Bytes32


class Seed(Record):
    """Shows a part in the coin flip."""

    seed: Bytes16


class Act(Record):
    """Reveals the last action and commits to the next."""

    last: Opening[Action]
    digest: Bytes32


Move: TypeAlias = Commit | Seed | Act


def starting_tiles(size: int) -> Array[Tile]:
    return (size // 3, size // 2), (2 * size // 3, size // 2)


def require_legal(action: Action, position: Tile, size: int) -> None:
    x, y = action.step
    require(0 <= x < size and 0 <= y < size, "that step leaves the grid")
    require(abs(x - position[0]) <= 1 and abs(y - position[1]) <= 1, "a step is one tile at most")
    shot_x, shot_y = action.shot
    require(0 <= shot_x < size and 0 <= shot_y < size, "that shot is off the grid")


class Duel(Game[State, Move]):
    """A grid shooter in which every step and shot is sealed a move ahead."""

    terms: Terms
    presets: ClassVar = {"quick": {"health": 5}}

    @property
    def flip_moves(self) -> int:
        return FLIP_MOVES if self.terms.first == First.FLIP else 0

    @property
    def max_moves(self) -> int:
        return self.flip_moves + 2 + 2 * self.terms.rounds

    def start(self) -> Step[State]:
        state = State(
            health=(self.terms.health, self.terms.health),
            positions=starting_tiles(self.terms.size),
            shots=(NO_SHOT, NO_SHOT),
            sealed=(UNSEALED, UNSEALED),
            seed=bytes(16),
        )
        return turn_of(Player.B if self.terms.first == First.B else Player.A, state)

    def play(self, state: State, move: Move, player: Player) -> Step[State]:
        match move:
            case Act():
                return self.act(state, move, player)
            case Commit():
                flips = self.flip_moves
                due = self.move_number == 0 or flips <= self.move_number < flips + 2
                require(due, "it is not the time for a first commitment")
                sealed = replaced(state.sealed, player, sealed_by(self, player, move.digest))
                return turn_of(player.other, replace(state, sealed=sealed))
            case Seed():
                require(0 < self.move_number < self.flip_moves, "no coin is being flipped")
                if player == Player.B:
                    return turn_of(Player.A, replace(state, seed=move.seed))
                coin = roll(joint_seed(self, state.sealed[Player.A], move.seed, state.seed), 2)
                return turn_of(Player(coin), replace(state, sealed=(UNSEALED, UNSEALED)))

    def act(self, state: State, move: Act, player: Player) -> Step[State]:
        require(self.move_number >= self.flip_moves + 2, "there is no action to reveal yet")
        action = opened(self, state.sealed[player], move.last)
        require_legal(action, state.positions[player], self.terms.size)
        target = player.other
        health = state.health[target]
        if action.shot == state.positions[target]:
            health -= min(health, self.terms.damage)
        after = State(
            health=replaced(state.health, target, health),
            positions=replaced(state.positions, player, action.step),
            shots=replaced(state.shots, player, action.shot),
            sealed=replaced(state.sealed, player, sealed_by(self, player, move.digest)),
            seed=state.seed,
        )
        return won_by(player, after) if health == 0 else turn_of(target, after)

    def at_limit(self, state: State) -> Step[State]:
        if state.health[Player.A] == state.health[Player.B]:
            return drawn(state)
        return won_by(Player.A if state.health[0] > state.health[1] else Player.B, state)
