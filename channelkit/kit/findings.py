"""What `check` can find wrong with a game."""

import json
from dataclasses import dataclass
from enum import Enum

from channelkit.kit.playout import Playout
from channelkit.rules import IllegalMove, Player


class Fault(Enum):
    DEAD_END = "a dead end"
    TIMEOUT_PAYS = "a timeout pays better than playing on"
    VISIBLE_SECRET = "a secret is visible"
    UNSALTED_SECRET = "a secret is unsalted"
    UNBOUND_REVEAL = "a forced move can be changed for gain"
    POT = "the pot does not add up"
    FORGETFUL_SEAT = "a Seat does not survive a restart"
    DISAGREEMENT = "the executors disagree"
    CRASH = "the game's code crashes"


class Found(Exception):
    """Ends a trial. `move` is a move that shows the fault but was not played."""

    def __init__(self, fault: Fault, detail: str, move: bytes | None = None) -> None:
        self.fault, self.detail, self.move = fault, detail, move


@dataclass(frozen=True)
class Finding:
    """A fault, and the shortest match that was found to lead to it."""

    fault: Fault
    detail: str
    setting: str
    moves: tuple[str, ...]

    def __str__(self) -> str:
        moves = [f"    {number:>3}. {move}" for number, move in enumerate(self.moves, 1)]
        return "\n".join([f"{self.fault.value}: {self.detail}", f"    {self.setting}", *moves])


def finding_of(found: Found, playout: Playout) -> Finding:
    rules = playout.rules

    def shown(mover: int, move: bytes) -> str:
        try:
            return f"{Player(mover).name} {json.dumps(rules.move.to_json(rules.move.decode(move)))}"
        except IllegalMove:
            return f"{Player(mover).name} sends the bytes {move.hex()}"

    moves = [shown(inputs.mover, inputs.move) for inputs, _ in playout.history]
    if found.move is not None:
        moves.append(f"then {shown(playout.turn, found.move)}")
    terms = rules.terms.to_json(playout.deal.terms)
    setting = "stakes {} and {}".format(*playout.deal.stakes)
    setting += f", terms {json.dumps(terms)}" if terms else ""
    return Finding(found.fault, found.detail, setting, tuple(moves))
