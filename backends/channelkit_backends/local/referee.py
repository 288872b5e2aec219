"""The referee of one game: part of the specification that every chain's contract follows."""

from functools import lru_cache, partial
from hashlib import sha256

from msgspec.structs import replace

from channelkit.backend import OVER, RECENT_MOVES, GameState, RefereeView, Verdict
from channelkit.backend import submissions as ask
from channelkit.errors import IllegalMove, Rejected, RulesError
from channelkit.program import Instruction, Op, Program, interpret
from channelkit_backends.local.checks import LIMITS, check_seal, require
from channelkit_backends.local.transactions import Transaction

Action = ask.Move | ask.Timeout | ask.Slash | ask.Defend

MOST_STEPS = 200_000
"""For one move. Anyone can send a program, and none may hold the ledger up."""
_MOST_MOVES = 2**32 - 1
_PROOF_STEPS = 20_000


def game_number(action: Action) -> int:
    match action:
        case ask.Timeout(game):
            return game
        case ask.Move(before=before):
            return before.setup.number
        case _:
            return action.record.before.setup.number


def act(view: RefereeView, transaction: Transaction, action: Action, now: int) -> RefereeView:
    require(view.verdict is None, "the game is over")
    match action:
        case ask.Move():
            return move(view, transaction, action, now)
        case ask.Timeout():
            return timeout(view, now)
        case ask.Slash():
            return slash(view, transaction, action, now)
        case ask.Defend():
            return defend(view, transaction, action)


def move(view: RefereeView, transaction: Transaction, action: ask.Move, now: int) -> RefereeView:
    """A late move counts until someone claims the timeout."""
    require(view.accusation is None, "an accusation is pending")
    require(action.before == view.game, "the game is not at that position")
    require(transaction.seat == view.game.turn, "it is the other player's move")
    after = _run(transaction, view.game, action.move)
    recent = (*view.recent_moves, action.move)[-RECENT_MOVES:]
    verdict = Verdict.PLAYED if after.turn == OVER else None
    return RefereeView(after, now + after.setup.move_timeout, recent, verdict=verdict)


def timeout(view: RefereeView, now: int) -> RefereeView:
    require(now >= view.deadline, "there is still time")
    if view.accusation:
        return _forfeit(view, loser=view.accusation.before.turn)
    return replace(view, game=replace(view.game, turn=OVER), verdict=Verdict.TIMEOUT)


def slash(view: RefereeView, transaction: Transaction, action: ask.Slash, now: int) -> RefereeView:
    """A challenge, not a proof: some chains cannot catch a failure, so the accused must succeed."""
    record, hashes, accused = action.record, action.seal.record_hashes, 1 - transaction.seat
    require(view.accusation is None, "an accusation is pending")
    require(record.before.setup == record.after.setup == view.game.setup, "another game's move")
    require(record.before.turn == accused, "not the opponent's move")
    signed_hashes = (hashes[start : start + 32] for start in range(0, len(hashes), 32))
    require(sha256(record.encode()).digest() in signed_hashes, "the pass has no such move")
    check_seal(transaction.terms, action.epoch, accused, action.seal, action.state_hash)
    return replace(view, accusation=record, deadline=now + view.game.setup.move_timeout)


def defend(view: RefereeView, transaction: Transaction, action: ask.Defend) -> RefereeView:
    record = action.record
    require(view.accusation == record, "no such accusation")
    require(_run(transaction, record.before, record.move) == record.after, "a different result")
    return _forfeit(view, loser=1 - record.before.turn)


def _forfeit(view: RefereeView, loser: int) -> RefereeView:
    game = replace(view.game, turn=OVER, share_a=view.game.setup.pot if loser == 1 else 0)
    return replace(view, game=game, accusation=None, verdict=Verdict.SLASH)


def _run(transaction: Transaction, before: GameState, move: bytes) -> GameState:
    require(sha256(transaction.code).digest() == before.setup.program, "another game's program")
    require(len(move) <= LIMITS.max_move_bytes, "the move is too large")
    require(before.moves < _MOST_MOVES, "the game has reached its last move")
    setup = before.setup
    context = (transaction.terms.id, setup.number, *setup.stakes, setup.terms)
    try:
        # Generated Python is faster, but trusts the compiler, which a stranger need not have used.
        program = _load(transaction.code)
        result = interpret(program, *context, before.moves, before.turn, before.state, move)
    except (IllegalMove, RulesError) as error:
        raise Rejected(f"illegal move: {error}") from None
    after = GameState(setup, before.moves + 1, *result)
    # Anyone can write a program, so one that overpays must not reach other channels' money.
    require(after.turn in (0, 1, OVER) and 0 <= after.share_a <= after.setup.pot, "a bad result")
    return after


@lru_cache(maxsize=64)
def _load(code: bytes) -> Program:
    program = Program.decode(code)
    require(steps(program) <= MOST_STEPS, "the program could run for too long")
    return program


def steps(program: Program) -> int:
    """The worst case of one move, with work on long strings counted by their length."""
    return program.worst_case(partial(_weigh, program))


def _weigh(program: Program, instruction: Instruction) -> int:
    registers, operands = program.registers, (*instruction.inputs, *instruction.outputs)
    size = sum(map(registers.size, operands))
    if instruction.op is Op.GROTH16:
        return _PROOF_STEPS + 4 * size
    if instruction.op is Op.SORT:
        return 1 + size // instruction.literals[0]
    return 1 + len(operands) // 8 + size // 256
