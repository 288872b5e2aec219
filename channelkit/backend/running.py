"""Running a move on a game, as every referee does."""

from channelkit.backend.signed import GameState
from channelkit.program import Program


def run_move(program: Program, channel: bytes, before: GameState, move: bytes) -> GameState:
    """The position after `move`. Raises IllegalMove."""
    setup = before.setup
    stake_a, stake_b = setup.stakes
    moves = before.moves
    turn, share_a, state = program.run(
        channel, setup.number, stake_a, stake_b, setup.terms, moves, before.turn, before.state, move
    )
    return GameState(setup, moves + 1, turn, share_a, state)
