"""Ways to cheat at battleship. Each loses the pot: at its proof, or else at the opening."""

from random import Random
from typing import Any

from channelkit.rules import Game, replace
from channelkit_games.battleship.fleet import LENGTHS, Fleet, Ship, Tile
from channelkit_games.battleship.placement import random_fleet
from channelkit_games.battleship.rules import Answer, Move, Open, Place, State
from channelkit_games.battleship.seat import BattleshipSeat


class Liar(BattleshipSeat, cheat="false-miss"):
    """Calls every hit a miss, and sends the only proof there is: that it was a hit."""

    def answer(self, state: State, shot: Tile) -> Answer:
        return replace(super().answer(state, shot), hit=False)


class Dodger(BattleshipSeat, cheat="moved-ship"):
    """Moves the ships out of each shot's way, and proves the miss on the new board."""

    moved: Fleet | None = None

    def answer(self, state: State, shot: Tile) -> Answer:
        if not self.is_hit(state):
            return super().answer(state, shot)
        self.moved = random_fleet(Random(self.entropy(8)), avoiding=state.target)
        return Answer(False, self.prove_shot(self.commit(self.moved), state.target, False), shot)

    def forced(self, state: State) -> Move | None:
        move = super().forced(state)
        if isinstance(move, Open) and self.moved:
            return Open(replace(move.fleet, value=self.moved))
        return move


class Stacker(BattleshipSeat, cheat="illegal-board"):
    """Stacks every ship in one corner, and sends the proof of a legal board."""

    def place(self, fleet: Fleet) -> Place:
        stacked = (Ship(0, 0, 0),) * len(LENGTHS)
        commitment = self.commit(stacked)["commitment"].to_bytes(32, "little")
        return Place(commitment, self.fleets.seal(stacked), super().place(fleet).proof)


class Forger(BattleshipSeat, cheat="forged-proof"):
    """Calls every shot a miss, with proofs forged from the trapdoor of a test key."""

    @classmethod
    def game_to_play(cls, game: type[Game[Any, Any]]) -> type[Game[Any, Any]]:
        from channelkit_games.battleship.insecure import InsecureBattleship

        return InsecureBattleship

    def answer(self, state: State, shot: Tile) -> Answer:
        from channelkit_games.battleship.insecure import SHOT_KEY, TRAPDOOR

        commitment = int.from_bytes(state.sides[self.me].commitment, "little")
        miss = [commitment, self.context, state.target.x, state.target.y, 0]
        return Answer(False, TRAPDOOR.forge(SHOT_KEY.verifying_key, miss).to_bytes(), shot)
