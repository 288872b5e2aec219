"""The instructions on strings, folded where their inputs are constants."""

import hashlib
from collections.abc import Callable, Iterable

from channelkit.compiler import integers, logic
from channelkit.compiler.builder import Builder, DraftLoop
from channelkit.compiler.values import BYTE, Int, Packed, Unsupported, number
from channelkit.program import Op
from channelkit.rules.schema import IntSchema

MAX_PIECES = 250
MAX_REJOINED_PIECES = 16
MAX_TIMES = 2**16 - 1


def known(b: Builder, string: int) -> bytes | None:
    value = b.constants.get(string)
    return value if isinstance(value, bytes) else None


def as_bytes(b: Builder, string: int) -> Packed:
    size = b.sizes[string]
    return Packed(string, BYTE, size, number(size), bytes)


def zeros(b: Builder, size: int) -> int:
    return b.constant(bytes(size))


def _through_slice(b: Builder, string: int, offset: Int) -> tuple[int, Int]:
    """Reads at a fixed place go to the string that a slice was cut from."""
    offset = logic.settled(b, offset)
    cut = b.definitions.get(string)
    if offset.word is None and cut and cut.op is Op.SLICE:
        start = b.constants.get(cut.inputs[1])
        if isinstance(start, int):
            return cut.inputs[0], number(start + offset.offset)
    return string, offset


def read(b: Builder, string: int, offset: Int, schema: IntSchema) -> Int:
    string, offset = _through_slice(b, string, offset)
    low, high, bias = schema.low, schema.high, schema.bias
    if low == high:
        return Int(None, low, schema.kind)
    if offset.word is None and (data := known(b, string)) is not None:
        stored = int.from_bytes(data[offset.offset : offset.offset + schema.size])
        return Int(None, stored + bias, schema.kind)
    word = b.word(Op.READ, [string, logic.rebased(b, offset)], low - bias, high - bias, schema.size)
    return Int(word, bias, schema.kind)


def read_whole(b: Builder, string: int, offset: Int, size: int) -> Int:
    return read(b, string, offset, IntSchema.between(0, 256**size - 1))


def write(b: Builder, value: Int, size: int, bias: int = 0) -> int:
    if size > 16:
        return concat(b, [zeros(b, size - 16), write(b, value, 16, bias)])
    word = logic.rebased(b, value, bias)
    if isinstance(constant := b.constants.get(word), int):
        return b.constant(constant.to_bytes(size))
    return b.string(Op.BYTES, [word], size, size)


def cut(b: Builder, string: int, offset: Int, size: int) -> int:
    if size in (0, b.sizes[string]):
        return string if size else zeros(b, 0)
    string, offset = _through_slice(b, string, offset)
    if offset.word is None and (data := known(b, string)) is not None:
        return b.constant(data[offset.offset : offset.offset + size])
    return b.string(Op.SLICE, [string, logic.rebased(b, offset)], size, size)


def resized(b: Builder, string: int, size: int) -> int:
    """Cut short, or padded with zeros."""
    if size <= b.sizes[string]:
        return cut(b, string, number(0), size)
    return concat(b, [string, zeros(b, size - b.sizes[string])])


def splice(b: Builder, string: int, offset: Int, piece: int) -> int:
    if b.sizes[piece] in (0, b.sizes[string]):
        return piece if b.sizes[piece] else string
    return b.string(Op.SPLICE, [string, logic.rebased(b, offset), piece], b.sizes[string])


def overwrite(b: Builder, string: int, index: Int, piece: int) -> None:
    """Changes item `index` of a variable that a loop is filling."""
    if b.sizes[piece]:
        offset = logic.rebased(b, integers.multiply(b, index, number(b.sizes[piece])))
        b.emit(Op.SPLICE, [string, offset, piece], [string])


def _parts(b: Builder, string: int) -> tuple[int, ...]:
    joined = b.definitions.get(string)
    short = joined and joined.op is Op.CONCAT and len(joined.inputs) <= MAX_REJOINED_PIECES
    return joined.inputs if joined and short else (string,)


def concat(b: Builder, strings: Iterable[int]) -> int:
    pieces: list[int] = []
    run = bytearray()
    for string in (part for whole in strings for part in _parts(b, whole)):
        if (data := known(b, string)) is not None:
            run += data
        elif b.sizes[string]:
            pieces += [b.constant(bytes(run)), string] if run else [string]
            run.clear()
    if run or not pieces:
        pieces.append(b.constant(bytes(run)))
    while len(pieces) > 1:
        joined = pieces[:MAX_PIECES]
        pieces[:MAX_PIECES] = [b.string(Op.CONCAT, joined, sum(map(b.sizes.__getitem__, joined)))]
    return pieces[0]


def same(b: Builder, left: int, right: int) -> Int:
    if left == right or not b.sizes[left] or (left in b.constants and right in b.constants):
        return number(left == right or not b.sizes[left])
    return Int(b.word(Op.SAME, sorted([left, right]), 0, 1), 0, bool)


def sha256(b: Builder, string: int) -> int:
    if (data := known(b, string)) is not None:
        return b.constant(hashlib.sha256(data).digest())
    return b.string(Op.SHA256, [string], 32)


def most_rounds(b: Builder, length: Int) -> int:
    times = b.bounds(length)[1]
    if times > MAX_TIMES:
        raise Unsupported(
            f"this loop may run {times:,} times, and the most is {MAX_TIMES:,};"
            " bound it first, with `require(n <= 100)` or `min(n, 100)`"
        )
    return times


def repeat(b: Builder, length: Int, body: Callable[[Int], object]) -> None:
    """A loop that changes no Python variable. `body` is compiled once."""
    times = most_rounds(b, length)
    if times < 1:
        return
    index = logic.settled(b, Int(counter := b.new_word(0, times - 1)))
    path = b.path.fork()
    b.path.code.append(DraftLoop(counter, times, path.code))
    with b.at(path):
        finished = logic.at_most(b, length, index)
        b.when(finished, lambda: b.emit(Op.BREAK))
        b.assume(finished, False)
        body(index)
