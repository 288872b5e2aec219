"""Programs assembled by hand, so that each instruction is met whatever the compiler emits."""

from collections.abc import Iterator, Sequence
from random import Random

from channelkit.program import Block, Function, If, Instruction, Loop, Op, Program, Registers

Moves = Iterator[tuple[str, bytes]]
TOP = 2**128 - 1


class Assembly:
    """Numbers registers as they are asked for. Its programs take no terms."""

    _WORDS = 24  # variables, used or not

    def __init__(
        self, words: Sequence[int], strings: Sequence[bytes], state: int, move: int
    ) -> None:
        self.words, self.strings = tuple(words), tuple(strings)
        self.used_words = 0
        self.sizes: list[int] = []
        numbers = [self.word() for _ in range(6)]
        self.channel, self.terms, self.state, self.move = map(self.string, (32, 0, state, move))
        self.number, self.stake_a, self.stake_b, self.move_number, self.mover, self.size = numbers
        self.parameters = (*numbers, self.channel, self.terms, self.state, self.move)

    def constant(self, value: int | bytes) -> int:
        if isinstance(value, int):
            return self.words.index(value)
        return len(self.words) + self._WORDS + self.strings.index(value)

    def word(self) -> int:
        self.used_words += 1
        return len(self.words) + self.used_words - 1

    def string(self, size: int) -> int:
        self.sizes.append(size)
        return len(self.words) + self._WORDS + len(self.strings) + len(self.sizes) - 1

    def finish(self, body: Sequence[Instruction | If | Loop], *others: Function) -> Program:
        registers = Registers(self.words, self._WORDS, self.strings, tuple(self.sizes))
        return Program(registers, (Function(self.parameters, tuple(body)), *others))

    def answer(self, state: int) -> Instruction:
        return Instruction(Op.RETURN, inputs=(self.mover, self.constant(0), state))


def do(op: Op, *registers: int, literals: tuple[int, ...] = ()) -> Instruction:
    """An instruction that writes its last register."""
    return Instruction(op, literals, registers[:-1], registers[-1:])


_OPERANDS = {
    Op.COPY: [(0, 0), (TOP, 0)],
    Op.ADD: [(0, 0), (127, 1), (2**64 - 1, 1), (2**127, 2**127 - 1)],
    Op.SUB: [(5, 5), (256, 1), (TOP, 0), (2**127, 1)],
    Op.MUL: [(0, TOP), (16, 8), (2**64 - 1, 2**64 + 1)],
    Op.DIV: [(0, 1), (7, 2), (TOP, 1), (TOP, 2**127), (1, TOP)],
    Op.MOD: [(7, 7), (255, 128), (TOP, 2**64), (2**127, TOP)],
    Op.AND: [(0, TOP), (TOP, 0x80), (TOP, 2**127 + 5)],
    Op.OR: [(0, 0), (0x80, 0x7F), (2**127, 0xFF)],
    Op.XOR: [(TOP, TOP), (0x180, 0x100), (TOP, 0x80)],
    Op.EQ: [(0, 0), (TOP, TOP), (2**64, 0)],
    Op.NE: [(128, 128), (0, 2**127)],
    Op.LT: [(1, 1), (127, 128), (TOP, 0), (0, TOP)],
    Op.LE: [(0, 0), (128, 127), (TOP - 1, TOP)],
    Op.POW2: [(0, 0), (7, 0), (64, 0), (127, 0)],
    Op.SELECT: [(0, 9), (1, 9), (2**127, 0)],
}


def arithmetic() -> tuple[Program, Moves]:
    """The move is an instruction's code and two words. The state is the result."""
    a = Assembly(range(18), [], state=16, move=33)
    code, x, y, chosen, result, out = a.word(), a.word(), a.word(), a.word(), a.word(), a.string(16)
    body: list[Instruction | If] = [
        do(Op.READ, a.move, 0, code, literals=(1,)),
        do(Op.READ, a.move, 1, x, literals=(16,)),
        do(Op.READ, a.move, 17, y, literals=(16,)),
    ]
    special = {Op.COPY: (x,), Op.POW2: (x,), Op.SELECT: (x, y, 3)}
    for op in _OPERANDS:
        work = do(op, *special.get(op, (x, y)), result), do(Op.BYTES, result, out, literals=(16,))
        body += [do(Op.EQ, code, op, chosen), If(chosen, (*work, a.answer(out)))]

    def moves() -> Moves:
        for op, pairs in _OPERANDS.items():
            for left, right in pairs:
                move = bytes([op]) + left.to_bytes(16) + right.to_bytes(16)
                yield f"{op.name} {left:#x} {right:#x}", move
        yield "FAIL", bytes([99])

    return a.finish([*body, Instruction(Op.FAIL)]), moves()


def text() -> tuple[Program, Moves]:
    """The move is an offset and 48 bytes. The state is what each instruction makes of them."""
    a = Assembly([0, 1, 24], [b"", b"\0\xff"], state=264, move=49)
    at, word, empty = a.word(), a.word(), a.constant(b"")
    data, piece, left, right, joined, out = map(a.string, (48, 3, 24, 24, 48, 264))
    body = [
        do(Op.READ, a.move, 0, at, literals=(1,)),
        do(Op.SLICE, a.move, 1, data, literals=(48,)),
    ]
    parts = [empty, a.constant(b"\0\xff")]

    def keep(size: int, op: Op, *inputs: int, literals: tuple[int, ...] = ()) -> None:
        parts.append(a.string(size))
        body.append(do(op, *inputs, parts[-1], literals=literals))

    for width, wider in ((1, 1), (3, 4), (8, 16)):
        body.append(do(Op.READ, data, at, word, literals=(width,)))
        keep(wider, Op.BYTES, word, literals=(wider,))
    keep(8, Op.SLICE, data, at, literals=(8,))
    body += [
        do(Op.SLICE, data, 0, left, literals=(24,)),
        do(Op.SLICE, data, 2, right, literals=(24,)),
    ]
    body += [do(Op.SAME, left, right, word), do(Op.CONCAT, right, empty, left, joined)]
    keep(1, Op.BYTES, word, literals=(1,))
    body += [do(Op.SLICE, data, 1, piece, literals=(3,)), do(Op.SPLICE, data, at, parts[-2], data)]
    keep(48, Op.SPLICE, joined, at, piece)
    keep(24, Op.SORT, left, literals=(1, 0))
    keep(24, Op.SORT, right, literals=(3, 1))
    keep(48, Op.SORT, joined, literals=(16, 0))
    keep(3, Op.SORT, piece, literals=(3, 0))
    keep(3, Op.SORT, piece, literals=(1, 1))

    keep(48, Op.CLONE, data)
    keep(34, Op.SLICE, a.state, at, literals=(34,))

    def moves() -> Moves:
        random = Random(1)
        for offset in (0, 1, 17, 40):
            yield f"random bytes at {offset}", bytes([offset]) + random.randbytes(48)
        yield "zeros", bytes(49)
        yield "ones", b"\x28" + b"\xff" * 48
        yield "equal halves", b"\2" + bytes(range(116, 140)) * 2
        yield "halves that differ in the last byte", bytes(48) + b"\1"
        yield "a short move is padded", b"\1\x80\0\x7f"
        yield "an empty move", b""
        yield "a move that is too long", bytes(50)

    return a.finish([*body, do(Op.CONCAT, *parts, out), a.answer(out)]), moves()


def hashes() -> tuple[Program, Moves]:
    """The move's first byte picks how much of it is hashed: each side of SHA-256's padding."""
    sizes = (0, 1, 3, 32, 55, 56, 63, 64, 65, 119, 120)
    a = Assembly([0, *sizes[1:]], [], state=32, move=120)
    size, chosen, out = a.word(), a.word(), a.string(32)
    body: list[Instruction | If] = [do(Op.READ, a.move, 0, size, literals=(1,))]
    for each in sizes:
        part = a.string(each)
        work = do(Op.SLICE, a.move, 0, part, literals=(each,)), do(Op.SHA256, part, out)
        body += [do(Op.EQ, size, a.constant(each), chosen), If(chosen, (*work, a.answer(out)))]
    moves = ((f"{size} bytes", bytes([size]) + Random(size).randbytes(119)) for size in sizes)
    return a.finish([*body, Instruction(Op.FAIL)]), moves


def control() -> tuple[Program, Moves]:
    """Nested loops, jumps and calls, steered by three bytes. The state records the path."""
    a = Assembly(range(8), [b"\1\2"], state=20, move=3)
    skip, stop, leave, trace, i, j, test = (a.word() for _ in range(7))
    one, other, packed, out = map(a.string, (2, 2, 16, 20))

    def mark(digit: int, word: int) -> Block:
        return do(Op.MUL, word, 5, word), do(Op.ADD, word, digit, word)

    def when(left: int, right: int, flag: int, then: Block, otherwise: Block = ()) -> Block:
        return do(Op.EQ, left, right, flag), If(flag, then, otherwise)

    x, limit, k, flag, s, t = a.word(), a.word(), a.word(), a.word(), a.string(2), a.string(2)
    early = (Instruction(Op.RETURN, inputs=(t, x, s)),)
    swap = Function(
        (s, x, t, limit),
        (
            Loop(k, 3, (*mark(3, x), *when(k, limit, flag, early))),
            Instruction(Op.CALL, (2,), (limit,)),
            Instruction(Op.RETURN, inputs=(s, x, t)),
        ),
    )
    value, allowed = a.word(), a.word()
    refusal = do(Op.NE, value, 7, allowed), Instruction(Op.REQUIRE, inputs=(allowed,))
    check = Function((value,), (*refusal, Instruction(Op.RETURN)))
    inner = (
        *when(j, skip, test, (Instruction(Op.CONTINUE),)),
        *when(j, stop, test, (Instruction(Op.BREAK),), mark(1, trace)),
        *when(i, j, test, (), mark(2, trace)),
    )
    outer = (
        Loop(j, 3, inner),
        *when(i, stop, test, when(i, skip, test, (Instruction(Op.CONTINUE),), mark(4, trace))),
        Instruction(Op.CALL, (1,), (one, trace, other, leave), (one, trace, other)),
        *when(i, leave, test, (Instruction(Op.BREAK),)),
    )
    body: list[Instruction | Loop] = [
        *(do(Op.READ, a.move, at, to, literals=(1,)) for at, to in enumerate((skip, stop, leave))),
        do(Op.COPY, a.size, trace),
        do(Op.CLONE, a.constant(b"\1\2"), one),
        do(Op.SLICE, a.move, 1, other, literals=(2,)),
        Loop(i, 3, outer),
        Loop(i, 1, mark(i, trace)),
        do(Op.BYTES, trace, packed, literals=(16,)),
        do(Op.CONCAT, packed, one, other, out),
        a.answer(out),
    ]
    paths = [(9, 9, 9), (0, 9, 9), (2, 9, 0), (9, 0, 1), (9, 2, 2), (1, 1, 9), (0, 1, 2), (9, 9, 7)]
    return a.finish(body, swap, check), ((f"path {path}", bytes(path)) for path in paths)


def proof_check(key: bytes, inputs: int) -> Program:
    """The move is a proof and its public inputs."""
    a = Assembly([0, 192], [key], state=0, move=192 + 32 * inputs)
    proof, public = a.string(192), a.string(32 * inputs)
    return a.finish(
        [
            do(Op.SLICE, a.move, 0, proof, literals=(192,)),
            do(Op.SLICE, a.move, 1, public, literals=(32 * inputs,)),
            Instruction(Op.GROTH16, inputs=(a.constant(key), proof, public)),
            a.answer(a.state),
        ]
    )
