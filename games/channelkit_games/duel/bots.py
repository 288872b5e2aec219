"""The duel's bots."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random

from channelkit import Bot
from channelkit.rules import Player
from channelkit_games.duel.rules import Action, Duel, Tile, starting_tiles
from channelkit_games.duel.seat import View


class Still(Bot):
    """Never moves, and shoots the opponent's starting tile."""

    def __init__(self, game: Duel, me: Player, random: Random) -> None:
        super().__init__(game, me, random)
        tiles = starting_tiles(game.terms.size)
        self.home, self.target = tiles[me], tiles[me.other]

    def choose(self, view: View, choices: Sequence[Action]) -> Action:
        return Action(view.position, self.target)


class Bob(Still):
    """Bobs one tile up and back, and shoots the opponent's starting tile."""

    def choose(self, view: View, choices: Sequence[Action]) -> Action:
        x, y = view.position
        return Action((x, y - 1 if y >= self.home[1] else y + 1), self.target)


class Predictor(Bot):
    """Steps at random, and shoots where the opponent's last steps have led before."""

    MEMORY = 2

    def __init__(self, game: Duel, me: Player, random: Random) -> None:
        super().__init__(game, me, random)
        self.seen: Tile | None = None
        self.recent: tuple[Tile, ...] = ()
        self.habits: defaultdict[tuple[Tile, ...], Counter[Tile]] = defaultdict(Counter)

    def choose(self, view: View, choices: Sequence[Action]) -> Action:
        self.learn(view)
        x, y = view.opponent
        habits = [self.habits[context] for context in self.contexts()]

        def likelihood(tile: Tile) -> tuple[float, ...]:
            step = (tile[0] - x, tile[1] - y)
            return (*(habit[step] for habit in habits), self.random.random())

        return Action(self.random.choice(view.steps), max(view.targets, key=likelihood))

    def learn(self, view: View) -> None:
        if self.seen and view.last_shot(self.me.other):
            step = (view.opponent[0] - self.seen[0], view.opponent[1] - self.seen[1])
            for context in self.contexts():
                self.habits[context][step] += 1
            self.recent = (*self.recent, step)[-self.MEMORY :]
        self.seen = view.opponent

    def contexts(self) -> list[tuple[Tile, ...]]:
        """The opponent's last steps, from all that are remembered down to none."""
        return [self.recent[start:] for start in range(len(self.recent) + 1)]
