"""A small game with all that the protocol must protect: secrets, advice, double turns, a group."""

from typing import Annotated, TypeAlias

from channelkit.hidden import UNSEALED, Opening, Sealed, Vault, opened, sealed_by
from channelkit.rules import (
    Bytes32,
    Deal,
    Game,
    Player,
    Range,
    Record,
    Step,
    Uint8,
    replace,
    require,
    split,
    turn_of,
)
from channelkit.seat import Seat

Coin: TypeAlias = Annotated[int, Range(0, 1)]


class Terms(Record):
    hider: Player = Player.A
    games: Annotated[int, Range(1, 2)] = 1
    consolation: Uint8 = 0  # for timing out rather than showing the coin


class State(Record):
    hidden: Sealed
    call: Coin
    hits: Uint8


class Hide(Record):
    digest: Bytes32


class Call(Record):
    coin: Coin


class Show(Record):
    opening: Opening[Coin]


Move: TypeAlias = Hide | Call | Show


class Guess(Game[State, Move]):
    """Twice, one player hides a coin, the other calls it, and the first shows it."""

    terms: Terms
    max_moves = 6

    @classmethod
    def group(cls, terms: Terms, stake: int) -> list[Deal]:
        hiders = [Player.A, Player.B][: terms.games]
        return [Deal(replace(terms, hider=hider), (stake, stake)) for hider in hiders]

    def start(self) -> Step[State]:
        return turn_of(self.terms.hider, State(hidden=UNSEALED, call=0, hits=0))

    def play(self, state: State, move: Move, player: Player) -> Step[State]:
        stage = self.move_number % 3
        match move:
            case Hide():
                require(stage == 0, "it is not the time to hide")
                hidden = sealed_by(self, player, move.digest)
                return turn_of(player.other, replace(state, hidden=hidden))
            case Call():
                require(stage == 1, "it is not the time to call")
                called = replace(state, call=move.coin)
                return turn_of(player.other, called, timeout_share=self.terms.consolation)
            case Show():
                require(stage == 2, "it is not the time to show")
                hit = opened(self, state.hidden, move.opening) == state.call
                after = replace(state, hits=state.hits + (1 if hit else 0))
                if self.move_number == 5:
                    return split(player.other, self.pot * after.hits // 2, after)
                return turn_of(player, after)


class GuessSeat(Seat[State, Move]):
    game: Guess
    coins = Vault(Coin)

    def choices(self, state):
        return [0, 1]

    def move(self, state, choice):
        return Call(choice) if self.game.move_number % 3 else Hide(self.coins.seal(choice))

    def forced(self, state):
        return Show(self.coins.open(state.hidden)) if self.game.move_number % 3 == 2 else None

    def advise(self, state):
        """Once the call is in, the coin is no secret."""
        if self.me == self.game.terms.hider and self.game.move_number % 3 == 2:
            return self.coins.open(state.hidden).salt
        return None
