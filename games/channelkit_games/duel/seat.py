"""One duellist's private side."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import msgspec

from channelkit import IllegalMove, Seat
from channelkit.hidden import UNSEALED, Seeds, Vault
from channelkit.rules import Player
from channelkit_games.duel.rules import (
    NO_SHOT,
    Act,
    Action,
    Commit,
    Duel,
    Move,
    Seed,
    State,
    Tile,
    require_legal,
)

NO_ACTION = bytes(32)  # the digest sent with a last reveal


@lru_cache(maxsize=1024)
def tiles_around(tile: Tile, size: int) -> tuple[Tile, ...]:
    """Where one step from `tile` can lead."""
    xs, ys = (range(max(at - 1, 0), min(at + 2, size)) for at in tile)
    return tuple((x, y) for y in ys for x in xs)


class Actions(Sequence[Action]):
    """Every action from one tile. There are thousands, so none is built until it is asked for."""

    def __init__(self, position: Tile, size: int) -> None:
        self.steps = tiles_around(position, size)
        self.size = size

    def __len__(self) -> int:
        return len(self.steps) * self.size * self.size

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        step, shot = divmod(index, self.size * self.size)
        return Action(self.steps[step], divmod(shot, self.size))

    def __contains__(self, action: object) -> bool:
        return (
            isinstance(action, Action)
            and action.step in self.steps
            and all(0 <= at < self.size for at in action.shot)
        )


actions_from = lru_cache(maxsize=1024)(Actions)


class View(msgspec.Struct, frozen=True):
    """What one player knows. Pairs are in seat order."""

    me: Player
    size: int
    health: tuple[int, ...]
    position: Tile
    """Where this player stands after their sealed step. The next step starts here."""
    opponent: Tile
    """Where the opponent was last seen."""
    opponent_moves: bool
    """Whether they take a step before a shot chosen now lands. Only the very first is spared."""
    pending: Action | None
    """This player's sealed action, which their next move reveals."""
    shots: tuple[Tile, ...]

    @property
    def steps(self) -> tuple[Tile, ...]:
        """Where this player may step."""
        return tiles_around(self.position, self.size)

    @property
    def targets(self) -> tuple[Tile, ...]:
        """Where the opponent may be when a shot chosen now lands."""
        return tiles_around(self.opponent, self.size) if self.opponent_moves else (self.opponent,)

    def last_shot(self, player: Player) -> Tile | None:
        return None if self.shots[player] == NO_SHOT else self.shots[player]


class DuelSeat(Seat[State, Move]):
    game: Duel
    fallback = "predictor"
    actions = Vault(Action)
    coin = Seeds()

    def view(self, state: State) -> View:
        me = self.me
        last = self.actions.get(state.sealed[me])
        pending, position = (last.value, last.value.step) if last else (None, state.positions[me])
        size, opponent = self.game.terms.size, state.positions[1 - me]
        moves = last is not None or state.sealed[1 - me] != UNSEALED
        return View(me, size, state.health, position, opponent, moves, pending, state.shots)

    def choices(self, state: State) -> Actions:
        return actions_from(self.position(state), self.game.terms.size)

    def move(self, state: State, choice: Any) -> Move:
        if not isinstance(choice, Action):
            raise IllegalMove("choose an Action: a tile to step to and a tile to shoot")
        try:
            require_legal(choice, self.position(state), self.game.terms.size)
        except (TypeError, ValueError):
            raise IllegalMove("a tile is two whole numbers, (x, y)") from None
        return self.commit(state, choice)

    def commit(self, state: State, action: Action) -> Move:
        sealed, actions = state.sealed[self.me], self.actions
        if sealed == UNSEALED:
            return Commit(actions.seal(action))
        actions.keep_only(sealed)
        return Act(actions.open(sealed), actions.seal(action))

    def forced(self, state: State) -> Move | None:
        number = self.game.move_number
        if number not in self.acting_moves:
            return self.flip(state) if number < self.game.flip_moves else self.last_reveal(state)
        if state.health[1 - self.me] <= self.game.terms.damage:
            last = self.actions.get(state.sealed[self.me])
            if last and last.value.shot == state.positions[1 - self.me]:
                return self.last_reveal(state)
        return None

    def flip(self, state: State) -> Move:
        if self.game.move_number == 0:
            return Commit(self.coin.commit())
        if self.me == Player.B:
            return Seed(self.coin.answer())
        return Seed(self.coin.reveal(state.sealed[self.me]))

    def last_reveal(self, state: State) -> Act:
        return Act(self.actions.open(state.sealed[self.me]), NO_ACTION)

    def position(self, state: State) -> Tile:
        """Where the next step starts: after the sealed one."""
        last = self.actions.get(state.sealed[self.me])
        return last.value.step if last else state.positions[self.me]

    @cached_property
    def acting_moves(self) -> range:
        """The moves that commit to an action which will be revealed."""
        return range(self.game.flip_moves, self.game.max_moves - 2)

    def describe(self, choice: Any) -> str:
        return "step {},{} shoot {},{}".format(*choice.step, *choice.shot)

    def parse(self, state: State, text: str) -> Action:
        numbers = re.findall(r"-?\d+", text)
        if len(numbers) != 4 or any(len(number) > 9 for number in numbers):
            raise IllegalMove("give a step and a shot, such as: step 10,14 shoot 20,15")
        x, y, shot_x, shot_y = map(int, numbers)
        return Action((x, y), (shot_x, shot_y))
