"""An upper bound on a move's gas, from the Move instructions that the interpreter runs for it.

Sui charges for each instruction and for each byte put on the stack, at rates that rise as a
transaction goes on. A step here is one instruction and its share of those bytes.
"""

from collections.abc import Set
from functools import lru_cache
from typing import Final

from channelkit.backend import EMPTY_STATE_SIZE, RECENT_MOVES, Price, game_size
from channelkit.errors import BackendError, ChannelkitError
from channelkit.program import Instruction, Op, Program
from channelkit_backends.sui.endings import last_move_only
from channelkit_backends.sui.limits import (
    LIMITS,
    MAX_COMPUTATION,
    MAX_KEYS,
    MAX_OBJECT_BYTES,
    MAX_PROGRAM_BYTES,
)
from channelkit_backends.sui.registry import verifying_keys

# Thousandths of a gas unit each, from that count on: Sui's gas schedule 5.
_INSTRUCTION_RATES: Final = {0: 1, 20_000: 2, 50_000: 10, 100_000: 50, 200_000: 100}
_STACK_RATES: Final = {0: 1, 100_000: 2, 500_000: 5, 1_000_000: 100}
_PUSH_RATE: Final = 10
_OBJECT_BYTE_RATE: Final = 15 + 40
_STACK_BYTES_PER_STEP: Final = 12
_CHEAP_NATIVE_CALLS: Final = 600
"""After 700, of which the contract makes some, a native's price counts as that many steps."""

# Measured with the VM's meter, and rounded up by a fifth or more.
_STEPS: Final = {Op.COPY: 45, Op.IF: 50, Op.ELSE: 45, Op.LOOP: 50, Op.BREAK: 45, Op.CONTINUE: 45}
_INSTRUCTION_STEPS: Final = 90
_STRING_STEPS: Final = 140
_BYTE_STEPS: Final = 22
_WHOLE_COPIES: Final = 4
"""Steps for each byte of an input that is passed by value, which happens under 40 times."""
_PROOF_STEPS: Final = 200_000
_PROOF_GAS: Final = 1_000
_ACTION_STEPS: Final = 6_000

_NEVER: Final = 2**128
_ROUNDING: Final = 1_000
_GAS_PER_STORED_BYTE: Final = 16
"""Storage costs 7,600 MIST a byte, whatever the price of gas. This holds from a price of 475."""
_OBJECT_BYTES: Final = 800
_DISPUTE_TRANSACTIONS: Final = 11


@lru_cache(maxsize=64)
def price(program: Program) -> Price:
    keys = verifying_keys(program)
    game = game_size(program.max_terms_size, program.max_state_size)
    _check("a program", len(program.code), MAX_PROGRAM_BYTES, "bytes")
    _check("a move", program.max_move_size, LIMITS.max_move_bytes, "bytes")
    _check("a game's terms and state", game, LIMITS.max_state_bytes - EMPTY_STATE_SIZE, "bytes")
    _check("a program", len(keys), MAX_KEYS, "verifying keys")
    _check("a decoded program", _decoded_bytes(program), MAX_OBJECT_BYTES, "bytes")
    dearest, ordinary = computation(program), computation(program, last_move_only(program))
    _check("a move", dearest, MAX_COMPUTATION, "gas")
    _check_keys(keys)

    record = game + program.max_move_size + program.max_state_size
    action = _charged(_ACTION_STEPS + 3 * _BYTE_STEPS * record, _OBJECT_BYTES + record)
    referee = _referee_bytes(program) + record
    objects = (3 + 2 * len(keys)) * _OBJECT_BYTES + _decoded_bytes(program) + game + referee
    registration = _charged(_ACTION_STEPS + 50 * len(program.code), len(program.code))
    actions = _DISPUTE_TRANSACTIONS * action + registration
    return Price(
        "gas",
        # Rewriting an object refunds 99% of its storage.
        move=ordinary + _storage(referee) // 100,
        dispute=actions + _storage(objects) + dearest - ordinary,
    )


def computation(program: Program, avoided: Set[Instruction] = frozenset()) -> int:
    """The most gas that the referee can take to run a move that reaches none of `avoided`."""

    def weigh(instruction: Instruction) -> int:
        return -_NEVER if instruction in avoided else _steps(program, instruction)

    hashes = program.worst_case(lambda each: each.op in (Op.SHA256, Op.GROTH16))
    proofs = program.worst_case(lambda each: each.op is Op.GROTH16)
    # What the mover signs is written out once, and a move is written or padded to its full size.
    copied = program.max_terms_size + program.max_state_size + program.max_move_size
    steps = (
        _ACTION_STEPS
        + (_BYTE_STEPS + _WHOLE_COPIES) * copied
        + 14 * program.registers.total
        + len(program.code) // 2
        + program.worst_case(weigh)
        + (_PROOF_STEPS * proofs if hashes + proofs > _CHEAP_NATIVE_CALLS else 0)
    )
    touched = _decoded_bytes(program) + _referee_bytes(program)
    return _charged(steps, touched) + _PROOF_GAS * proofs


def _decoded_bytes(program: Program) -> int:
    """Decoding adds a byte to each instruction, and widens each constant word to 16."""
    widening = len(program.listing.instructions) + 16 * len(program.registers.word_constants)
    return _OBJECT_BYTES + len(program.code) + widening


def _referee_bytes(program: Program) -> int:
    game = game_size(program.max_terms_size, program.max_state_size)
    return _OBJECT_BYTES + game + RECENT_MOVES * (program.max_move_size + 2)


def _steps(program: Program, instruction: Instruction) -> int:
    op, literals, inputs, outputs = instruction
    sizes = [program.registers.size(register) for register in inputs]
    match op:
        case Op.READ | Op.BYTES | Op.SLICE:
            looped = literals[0]
        case Op.SPLICE:
            looped = sizes[2]
        case Op.CONCAT:
            looped = sum(sizes[1:]) + 2 * len(inputs)
        case Op.SORT:
            count = sizes[0] // literals[0]
            looped = 2 * sizes[0] + count * (6 + 3 * count.bit_length())
        case Op.SHA256 | Op.GROTH16:
            looped = 4 + sum(sizes) // 8
        case Op.CALL | Op.RETURN:
            looped = 3 * len(inputs) + 1
        case Op.SAME | Op.CLONE:
            looped = 0
        case _:
            return _STEPS.get(op, _INSTRUCTION_STEPS)
    # Only a string that is copied whole goes on the stack, some six times over.
    read_in_place = op in (Op.READ, Op.SLICE)
    copied = sum(map(program.registers.size, outputs)) + (0 if read_in_place else sum(sizes))
    return _STRING_STEPS + _BYTE_STEPS * looped + copied // 2


def _charged(steps: int, object_bytes: int) -> int:
    """The gas units of a transaction that takes these steps, and reads and writes these bytes."""
    stack = _tiered(_STACK_RATES, steps * _STACK_BYTES_PER_STEP)
    running = _tiered(_INSTRUCTION_RATES, steps) + stack + _PUSH_RATE * steps
    gas = (running + _OBJECT_BYTE_RATE * object_bytes) // 1000
    return (gas // _ROUNDING + 1) * _ROUNDING


def _tiered(rates: dict[int, int], count: int) -> int:
    total = 0
    for start, rate in reversed(rates.items()):
        total += rate * max(0, count - start)
        count = min(count, start)
    return total


def _storage(size: int) -> int:
    return _GAS_PER_STORED_BYTE * size


def _check(what: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise BackendError(f"on Sui {what} may take {limit:,} {unit}, but this takes {size:,}")


def _check_keys(keys: list[bytes]) -> None:
    for key in keys:
        from channelkit.zk import VerifyingKey

        try:
            VerifyingKey.from_bytes(key)
        except ChannelkitError as error:
            raise BackendError(f"the program has a bad verifying key: {error}") from None
