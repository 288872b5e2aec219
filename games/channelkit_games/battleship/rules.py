"""Battleship's public rules.

Proofs stop a lie at once. The money does not rest on them: to collect, the winner opens a SHA-256
commitment to their fleet, and the rules check it against every answer that they gave.
"""

from enum import IntEnum
from pathlib import Path
from typing import Annotated, ClassVar, TypeAlias

from channelkit.hidden import UNSEALED, Opening, Sealed, opened, sealed_by
from channelkit.rules import (
    Array,
    Bytes32,
    Game,
    Player,
    Proof,
    Range,
    Record,
    Size,
    Step,
    replace,
    replaced,
    require,
    sha256,
    turn_of,
    won_by,
)
from channelkit_games.battleship.circuits import CONTEXT_BYTES
from channelkit_games.battleship.fleet import (
    FLEET_TILES,
    TILES,
    Fleet,
    Mask,
    Tile,
    bit_of,
    fleet_mask,
)

KEYS = Path(__file__).with_name("keys")


class Stage(IntEnum):
    PLACING = 0
    FIRST_SHOT = 1
    FIRING = 2
    OPENING = 3
    OVER = 4


class Side(Record):
    """What is public about one player's board."""

    commitment: Bytes32  # Poseidon, for the proofs
    sealed: Sealed  # SHA-256, for the opening
    answered: Mask  # the opponent's shots, once this player has answered them
    hits: Mask
    damage: Annotated[int, Range(0, FLEET_TILES)]


class State(Record):
    stage: Stage
    sides: Annotated[Array[Side], Size(2)]
    target: Tile  # while firing, the shot that the mover must answer


class Place(Record):
    commitment: Bytes32
    digest: Bytes32
    proof: Proof


class FirstShot(Record):
    shot: Tile


class Answer(Record):
    """Answers the last shot and shoots back, unless that shot sank the fleet."""

    hit: bool
    proof: Proof
    shot: Tile


class Concede(Record):
    """Gives up. Unlike resigning, it still makes the winner open their board."""


class Open(Record):
    fleet: Opening[Fleet]


Move: TypeAlias = Place | FirstShot | Answer | Concede | Open


class Battleship(Game[State, Move]):
    """Sink five hidden ships. Every answer comes with a zero-knowledge proof."""

    max_moves = 2 + 1 + 2 * TILES + 1  # placing, the first shot, every answer and the opening
    board_key: ClassVar[bytes] = (KEYS / "board/verifying.key").read_bytes()
    shot_key: ClassVar[bytes] = (KEYS / "shot/verifying.key").read_bytes()

    def start(self) -> Step[State]:
        side = Side(commitment=bytes(32), sealed=UNSEALED, answered=0, hits=0, damage=0)
        return turn_of(Player.A, State(Stage.PLACING, (side, side), Tile(0, 0)))

    def play(self, state: State, move: Move, player: Player) -> Step[State]:
        match move:
            case Place():
                return self.place(state, move, player)
            case FirstShot():
                require(state.stage == Stage.FIRST_SHOT, "it is not the time for the first shot")
                return turn_of(player.other, State(Stage.FIRING, state.sides, move.shot))
            case Answer():
                return self.answer(state, move, player)
            case Concede():
                if self.move_number == 0 or state.stage == Stage.OPENING:
                    # The opponent has no board yet, or it is the winner who cannot open.
                    return won_by(player.other, replace(state, stage=Stage.OVER))
                return turn_of(player.other, replace(state, stage=Stage.OPENING))
            case Open():
                return self.collect(state, move, player)

    def place(self, state: State, move: Place, player: Player) -> Step[State]:
        require(state.stage == Stage.PLACING, "the ships are already placed")
        self.require_legal_board(move, player)
        side = Side(move.commitment, sealed_by(self, player, move.digest), 0, 0, 0)
        stage = Stage.PLACING if player == Player.A else Stage.FIRST_SHOT
        return turn_of(
            player.other, State(stage, replaced(state.sides, player, side), state.target)
        )

    def answer(self, state: State, move: Answer, player: Player) -> Step[State]:
        require(state.stage == Stage.FIRING, "there is no shot to answer")
        self.require_true_answer(state, move, player)
        side, bit = state.sides[player], bit_of(state.target)
        side = replace(side, answered=side.answered | bit)
        if move.hit:
            side = replace(side, hits=side.hits | bit, damage=side.damage + 1)
        sides = replaced(state.sides, player, side)
        if side.damage == FLEET_TILES:
            return turn_of(player.other, State(Stage.OPENING, sides, state.target))
        fired = state.sides[player.other].answered
        require(fired & bit_of(move.shot) == 0, "that tile has already been shot")
        return turn_of(player.other, State(Stage.FIRING, sides, move.shot))

    def collect(self, state: State, move: Open, player: Player) -> Step[State]:
        require(state.stage == Stage.OPENING, "only the winner opens their board")
        side = state.sides[player]
        mask = fleet_mask(opened(self, side.sealed, move.fleet))
        require(mask & side.answered == side.hits, "the board contradicts an answer")
        return won_by(player, replace(state, stage=Stage.OVER))

    def require_legal_board(self, move: Place, player: Player) -> None:
        if self.checks_proofs:
            self.require_proof(self.board_key, move.proof, move.commitment, self.context(player))

    def require_true_answer(self, state: State, move: Answer, player: Player) -> None:
        if self.checks_proofs:
            commitment, context = state.sides[player].commitment, self.context(player)
            x, y, hit = state.target.x, state.target.y, int(move.hit)
            self.require_proof(self.shot_key, move.proof, commitment, context, x, y, hit)

    def context(self, player: Player) -> bytes:
        """The public input that ties a board to this channel, game and player."""
        digest = sha256(self.channel, self.number, player)
        return digest[:CONTEXT_BYTES] + bytes(32 - CONTEXT_BYTES)
