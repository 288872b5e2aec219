"""Battleship under a key whose trapdoor is public, to show that forging proofs wins nothing.

This game has its own name and program, is not installed, and its key exists only in memory.
"""

from functools import cached_property
from typing import ClassVar

from channelkit import zk
from channelkit_games.battleship import circuits
from channelkit_games.battleship.cheats import Forger
from channelkit_games.battleship.rules import Battleship
from channelkit_games.battleship.seat import BattleshipSeat

TRAPDOOR = zk.Trapdoor.for_tests("battleship")
SHOT_KEY = TRAPDOOR.proving_key(circuits.shot.r1cs)


class InsecureBattleship(Battleship):
    name = "battleship-with-insecure-test-keys"
    shot_key: ClassVar[bytes] = SHOT_KEY.verifying_key.to_bytes()


class InsecureSeat(BattleshipSeat):
    game: InsecureBattleship

    @cached_property
    def shot_prover(self) -> zk.Prover:
        return zk.Prover(SHOT_KEY)


InsecureSeat.cheats["forged-proof"] = Forger
