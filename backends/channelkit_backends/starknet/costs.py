"""The backend's limits, and upper bounds on what a game costs in L2 gas.

Starknet has two meters, and an account's class decides which applies. Each figure here covers the
dearer one. The tests compare the bounds with what devnet charges.
"""

from typing import Final

from channelkit.backend import EMPTY_STATE_SIZE, Limits, Price, Seconds, game_size
from channelkit.errors import BackendError
from channelkit.program import Instruction, Op, Program
from channelkit_backends.starknet.assembly import assemble

TRANSACTION_GAS: Final = 1_100_000_000
FEE_UNIT: Final = "milli-STRK"
FRI_PER_FEE_UNIT: Final = 10**15

# The dearest submission is a slash, which hashes a record of two states and a move, and a pass.
# At these limits that is about 120 blocks of SHA-256, and an event of about 240 felts in 300.
LIMITS: Final = Limits(
    dispute_timeout=Seconds(least=600, default=3_600, most=7 * 86_400),
    move_timeout=Seconds(least=300, default=600, most=86_400),
    funding_timeout=Seconds(least=120, default=600, most=3_600),
    finality_seconds=60,
    retry_seconds=20,
    max_games=16,
    max_moves_per_pass=16,
    max_state_bytes=3_072,
    max_move_bytes=1_024,
)

_TRANSACTION: Final = 8_000_000
_SIGNATURE: Final = 24_000_000
_SHA256_BLOCK: Final = 7_500_000
_FUNDING: Final = 60_000_000
_NEW_SLOT: Final = 500_000
_SLOT_DECODED: Final = 200_000
_BYTE_SENT: Final = 40_000
_BYTE_CONVERTED: Final = 10_000
_BYTE_COPIED: Final = 1_500
_INSTRUCTION: Final = 22_000
_ITEM_MERGED: Final = 12_000
_DISPUTES: Final = 4  # three that are resumed, and one that is not


def price(program: Program) -> Price:
    state_size = EMPTY_STATE_SIZE + game_size(program.max_terms_size, program.max_state_size)
    _check("its state takes", state_size, LIMITS.max_state_bytes, "bytes")
    _check("a move takes", program.max_move_size, LIMITS.max_move_bytes, "bytes")
    record_size = 2 * state_size + program.max_move_size
    slots = len(assemble(program).slots)
    running = slots * _SLOT_DECODED + program.worst_case(lambda each: _weigh(program, each))
    move = _TRANSACTION + _SIGNATURE + record_size * _BYTE_SENT + running
    _check("a move may take", move, TRANSACTION_GAS, "L2 gas")

    # Each open or answer, resume, and slash, with the finalize, timeout and withdrawals after it.
    signed = (2 * _DISPUTES - 1) * _doubly_signed(state_size) + _doubly_signed(record_size)
    unsigned = 4 * (_TRANSACTION + state_size * _BYTE_SENT)
    return Price("L2 gas", move, _FUNDING + slots * _NEW_SLOT + signed + unsigned + move)


def _check(what: str, amount: int, most: int, unit: str) -> None:
    if amount > most:
        raise BackendError(
            f"the game is too large for Starknet: {what} {amount:,} {unit}; the most is {most:,}"
        )


def _doubly_signed(size: int) -> int:
    blocks = size // 64 + 4
    return _TRANSACTION + 2 * _SIGNATURE + blocks * _SHA256_BLOCK + size * _BYTE_SENT


def _weigh(program: Program, instruction: Instruction) -> int:
    op, literals, inputs, outputs = instruction
    made = sum(map(program.registers.size, outputs))
    match op:
        case Op.CALL | Op.RETURN:
            return _INSTRUCTION * (2 + len(inputs) + len(outputs))
        case Op.CONCAT | Op.SPLICE:
            return _INSTRUCTION * (2 + len(inputs)) + made * _BYTE_COPIED
        case Op.READ | Op.BYTES:
            return _INSTRUCTION + literals[0] * _BYTE_CONVERTED
        case Op.SAME:
            return _INSTRUCTION + program.registers.size(inputs[0]) * _BYTE_CONVERTED
        case Op.SORT:
            items = made // literals[0]
            merges = items * (items.bit_length() + 3)
            return _INSTRUCTION + made * _BYTE_CONVERTED + merges * _ITEM_MERGED
        case _:
            return _INSTRUCTION + program.sha256_blocks(instruction) * _SHA256_BLOCK
