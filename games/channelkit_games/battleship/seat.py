"""One admiral's private side: the fleet, and the proofs about it."""

from collections.abc import Sequence
from copy import copy
from functools import cache, cached_property
from typing import Any

import msgspec

from channelkit import IllegalMove, Seat, zk
from channelkit.hidden import Vault
from channelkit.rules import Player
from channelkit_games.battleship import circuits
from channelkit_games.battleship.fleet import (
    FLEET_TILES,
    LENGTHS,
    TILES,
    Fleet,
    Tile,
    bit_of,
    ship_mask,
)
from channelkit_games.battleship.placement import (
    Fleets,
    checked_fleet,
    describe_fleet,
    is_on_board,
    name_of,
    parse_fleet,
    parse_tile,
    tiles_in,
)
from channelkit_games.battleship.rules import (
    KEYS,
    Answer,
    Battleship,
    Concede,
    FirstShot,
    Move,
    Open,
    Place,
    Stage,
    State,
)

SALT_BYTES = 31
FALSE_PROOF = (
    "The opponent's proof of their {} is false. Play on or resign, but do not let your clock "
    "run out: to collect they must open their board, and a cheat cannot."
)


@cache
def shipped_key(circuit: str) -> "zk.ProvingKey":
    return zk.ProvingKey.from_bytes((KEYS / circuit / "proving.key").read_bytes())


class Waters(msgspec.Struct, frozen=True):
    """The shots at one board whose results are known."""

    hits: tuple[Tile, ...]
    misses: tuple[Tile, ...]


class View(msgspec.Struct, frozen=True):
    stage: Stage
    fleet: Fleet | None
    mine: Waters
    theirs: Waters
    incoming: Tile | None
    """The opponent's shot that this player has yet to answer. It is in `mine` already."""
    outgoing: Tile | None
    """This player's shot that has no answer yet."""


class BattleshipSeat(Seat[State, Move]):
    game: Battleship
    fallback = "hunter"
    fleets = Vault(Fleet)

    def view(self, state: State) -> View:
        mine, theirs = state.sides[self.me], state.sides[self.me.other]
        answered, hits, incoming, outgoing = mine.answered, mine.hits, None, None
        if state.stage == Stage.FIRING and self.must_answer(state):
            incoming = state.target
            answered |= bit_of(incoming)
            hits |= bit_of(incoming) & mask_of(self.fleet(state))
        elif state.stage == Stage.FIRING:
            outgoing = state.target
        opening = self.fleets.get(mine.sealed)
        waters = _waters(answered, hits), _waters(theirs.answered, theirs.hits)
        return View(state.stage, opening.value if opening else None, *waters, incoming, outgoing)

    def choices(self, state: State) -> Sequence[Any]:
        if state.stage == Stage.PLACING:
            return Fleets()
        return tiles_in(~state.sides[self.me.other].answered) or [Concede()]

    def move(self, state: State, choice: Any) -> Move:
        if isinstance(choice, Concede):
            return choice
        if state.stage == Stage.PLACING:
            return self.place(checked_fleet(choice))
        if not (isinstance(choice, Tile) and is_on_board(choice)):
            raise IllegalMove("choose a Tile to shoot: x and y run from 0 to 9")
        if state.sides[self.me.other].answered & bit_of(choice):
            raise IllegalMove(f"you have already shot {name_of(choice)}")
        return FirstShot(choice) if state.stage == Stage.FIRST_SHOT else self.answer(state, choice)

    def forced(self, state: State) -> Move | None:
        side = state.sides[self.me]
        if state.stage == Stage.OPENING:
            return Open(self.fleets.open(side.sealed))
        if side.damage == FLEET_TILES - 1 and self.is_hit(state):
            return self.answer(state, Tile(0, 0))
        return None

    def concede(self, state: State) -> Move:
        return Concede()

    def observe(self, before: State, move: Move, mover: Player) -> None:
        """Checks the proofs that this backend's referee cannot."""
        if mover == self.me or self.game.checks_proofs:
            return
        strict = copy(self.game)
        strict.checks_proofs = True
        try:
            if isinstance(move, Place):
                strict.require_legal_board(move, mover)
            elif isinstance(move, Answer):
                strict.require_true_answer(before, move, mover)
        except IllegalMove:
            claim = "board" if isinstance(move, Place) else f"answer at {name_of(before.target)}"
            self.warnings.append(FALSE_PROOF.format(claim))

    def describe(self, choice: Any) -> str:
        if isinstance(choice, Concede):
            return "concede"
        return name_of(choice) if isinstance(choice, Tile) else describe_fleet(choice)

    def parse(self, state: State, text: str) -> Fleet | Tile | Concede:
        if text.strip().lower() == "concede":
            return Concede()
        return parse_fleet(text) if state.stage == Stage.PLACING else parse_tile(text)

    def place(self, fleet: Fleet) -> Place:
        inputs = self.commit(fleet)
        xs, ys, zs = zip(*((ship.x, ship.y, ship.z) for ship in fleet), strict=True)
        witness = circuits.board.witness(**inputs, xs=xs, ys=ys, zs=zs)
        proof = zk.Prover(shipped_key("board")).prove(witness).to_bytes()
        return Place(inputs["commitment"].to_bytes(32, "little"), self.fleets.seal(fleet), proof)

    def answer(self, state: State, shot: Tile) -> Answer:
        commitment = state.sides[self.me].commitment
        inputs = self.board_inputs(self.fleet(state), int.from_bytes(commitment, "little"))
        hit = self.is_hit(state)
        return Answer(hit, self.prove_shot(inputs, state.target, hit), shot)

    def prove_shot(self, board: dict[str, Any], target: Tile, hit: bool) -> bytes:
        witness = circuits.shot.witness(**board, x=target.x, y=target.y, hit=hit)
        return self.shot_prover.prove(witness).to_bytes()

    def commit(self, fleet: Fleet) -> dict[str, Any]:
        """Commits to a fleet under a new salt, and gives the circuits' inputs for it."""
        salt = self.entropy(SALT_BYTES)
        commitment = circuits.commitment_to(mask_of(fleet), self.context, int.from_bytes(salt))
        self.secrets[f"salt {commitment:x}"] = salt
        return self.board_inputs(fleet, commitment)

    def board_inputs(self, fleet: Fleet, commitment: int) -> dict[str, Any]:
        mask = mask_of(fleet)
        return {
            "commitment": commitment,
            "context": self.context,
            "tiles": [mask >> tile & 1 for tile in range(TILES)],
            "salt": int.from_bytes(self.secrets[f"salt {commitment:x}"]),
        }

    def fleet(self, state: State) -> Fleet:
        fleet: Fleet = self.fleets.open(state.sides[self.me].sealed).value
        return fleet

    def is_hit(self, state: State) -> bool:
        return mask_of(self.fleet(state)) & bit_of(state.target) != 0

    def must_answer(self, state: State) -> bool:
        answers = sum(side.answered.bit_count() for side in state.sides)
        return self.me == (Player.A if answers % 2 else Player.B)

    @cached_property
    def context(self) -> int:
        return int.from_bytes(self.game.context(self.me), "little")

    @cached_property
    def shot_prover(self) -> "zk.Prover":
        """The first answer does the work that depends on the board alone; the rest reuse it."""
        return zk.Prover(shipped_key("shot"))


def mask_of(fleet: Fleet) -> int:
    mask = 0
    for ship, length in zip(fleet, LENGTHS, strict=True):
        mask |= ship_mask(ship, length)
    return mask


def _waters(answered: int, hits: int) -> Waters:
    return Waters(tuple(tiles_in(hits)), tuple(tiles_in(answered & ~hits)))
