"""What spends cost: bounds known beforehand, and the measure of one that is built."""

from typing import Final

from chia_rs import SpendBundle

from channelkit.backend import EMPTY_STATE_SIZE, Price, game_size
from channelkit.errors import BackendError, Rejected
from channelkit.program import Program
from channelkit_backends.chia import clvm
from channelkit_backends.chia.clvm import BYTE_COST, TRANSACTION_COST, Condition
from channelkit_backends.chia.coins import CHANNEL, REFEREE, UNROLL
from channelkit_backends.chia.limits import LIMITS, MOST_COINS
from channelkit_backends.chia.translation import Translation, translate

WALLET_SPEND: Final = 16_000_000
"""One standard coin, with its change split in two, and the carrier or launcher that it makes."""

_CONDITION_COSTS: Final[dict[int, int]] = {
    Condition.AGG_SIG_UNSAFE: 1_200_000,
    Condition.AGG_SIG_ME: 1_200_000,
    Condition.CREATE_COIN: 1_800_000,
}
_COIN_BYTES: Final = 56
"""What a block holds of a spend besides its puzzle and solution."""
_FIXED_BYTES: Final = 600
"""The coin, the curried terms and hashes, a seal's link and hashes, and the framing of it all."""
_FIXED_COST: Final = 8_500_000
"""Running a puzzle, with three outputs and two signatures."""
_READING_COST: Final = 1_500
"""Hashing, for each byte of a program or state."""
_PAIRS_PER_BYTE: Final = 65
_PAIRS_TO_HASH_A_BYTE: Final = 25
_RESUMES: Final = 3


def ballast(code: Translation) -> int:
    """How many idle bytes a spend of this program must carry.

    A mempool refuses a spend that allocates more than one pair for each 184 of cost, as a long
    loop of cheap operators can.
    """
    pairs = code.pairs + _PAIRS_TO_HASH_A_BYTE * len(code.data)
    return max(0, -(-pairs // _PAIRS_PER_BYTE) - len(code.data))


def price(program: Program) -> Price:
    """Each transaction is priced with one coin to pay its fee."""
    game = game_size(program.max_terms_size, program.max_state_size)
    state, move_size = EMPTY_STATE_SIZE + game, program.max_move_size
    if state > LIMITS.max_state_bytes:
        raise BackendError(f"a game's state must fit in {LIMITS.max_state_bytes:,} bytes on chia")
    if move_size > LIMITS.max_move_bytes:
        raise BackendError(f"a move may be at most {LIMITS.max_move_bytes:,} bytes on chia")
    code = translate(program)
    running = len(code.data) + ballast(code) + move_size
    move = _bound(REFEREE, game + running) + code.cost
    defend = _bound(REFEREE, 2 * game + running) + code.cost
    most = TRANSACTION_COST - MOST_COINS * WALLET_SPEND
    if defend > most:
        raise BackendError(
            f"this game is too costly for chia: a move may cost {defend:,}, and the limit is"
            f" {most:,} (its {len(code.data):,} bytes of code cost {BYTE_COST:,} each)"
        )
    opening_and_ending = _bound(CHANNEL, state) + _bound(UNROLL, state)
    slash = _bound(REFEREE, 3 * game + move_size)
    timeout = _bound(REFEREE, game)
    dispute = WALLET_SPEND + (1 + _RESUMES) * opening_and_ending + max(slash, defend) + timeout
    return Price("CLVM cost", move, dispute)


def measure(bundle: SpendBundle) -> int:
    """Raises Rejected if a puzzle fails."""
    total = 0
    for spend in bundle.coin_spends:
        puzzle, solution = bytes(spend.puzzle_reveal), bytes(spend.solution)
        try:
            cost, conditions = clvm.run(puzzle, solution)
        except ValueError:
            raise Rejected("the coin's puzzle refuses this spend") from None
        total += cost + BYTE_COST * (_COIN_BYTES + len(puzzle) + len(solution))
        total += sum(
            _CONDITION_COSTS.get(int.from_bytes(each[0]), 0) for each in conditions if each
        )
    return total


def _bound(module: bytes, size: int) -> int:
    carried = BYTE_COST * (len(module) + _FIXED_BYTES + size)
    return carried + _READING_COST * size + _FIXED_COST + WALLET_SPEND
