"""The instruction set, and the tree of statements that a program is made of."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple, TypeAlias

WORD_LIMIT = 2**128
ENTRY_WORDS = ("number", "stake_a", "stake_b", "move_number", "mover", "move_size")
ENTRY_STRINGS = ("channel", "terms", "state", "move")
REFUSAL = "the rules refuse this move"


class Op(IntEnum):
    COPY = 0
    ADD = 1
    SUB = 2
    MUL = 3
    DIV = 4
    MOD = 5
    AND = 6
    OR = 7
    XOR = 8
    EQ = 9
    NE = 10
    LT = 11
    LE = 12
    POW2 = 13
    SELECT = 14
    READ = 15
    SAME = 16
    CLONE = 17
    BYTES = 18
    SLICE = 19
    SPLICE = 20
    CONCAT = 21
    SORT = 22
    SHA256 = 23
    GROTH16 = 24
    REQUIRE = 25
    FAIL = 26
    CALL = 27
    RETURN = 28
    IF = 29
    ELSE = 30
    LOOP = 31
    NEXT = 32
    BREAK = 33
    CONTINUE = 34


class Signature(NamedTuple):
    """How many literals, then the registers read and written: `w` a word, `s` a string."""

    literals: int
    inputs: str
    outputs: str


# CONCAT, CALL and RETURN take any number of registers. The jumps are laid out by the format.
SIGNATURES = {
    Op.COPY: Signature(0, "w", "w"),
    **{Op(code): Signature(0, "ww", "w") for code in range(Op.ADD, Op.LE + 1)},
    Op.POW2: Signature(0, "w", "w"),
    Op.SELECT: Signature(0, "www", "w"),
    Op.READ: Signature(1, "sw", "w"),
    Op.SAME: Signature(0, "ss", "w"),
    Op.CLONE: Signature(0, "s", "s"),
    Op.BYTES: Signature(1, "w", "s"),
    Op.SLICE: Signature(1, "sw", "s"),
    Op.SPLICE: Signature(0, "sws", "s"),
    Op.SORT: Signature(2, "s", "s"),
    Op.SHA256: Signature(0, "s", "s"),
    Op.GROTH16: Signature(0, "sss", ""),
    Op.REQUIRE: Signature(0, "w", ""),
    Op.FAIL: Signature(0, "", ""),
}
EXITS = frozenset({Op.FAIL, Op.RETURN, Op.BREAK, Op.CONTINUE})


class Instruction(NamedTuple):
    """`inputs` and `outputs` are register numbers."""

    op: Op
    literals: tuple[int, ...] = ()
    inputs: tuple[int, ...] = ()
    outputs: tuple[int, ...] = ()


class If(NamedTuple):
    condition: int
    then: "Block"
    otherwise: "Block" = ()


class Loop(NamedTuple):
    """Runs `body` with `counter` at 0, 1, ... `times - 1`."""

    counter: int
    times: int
    body: "Block"


Statement: TypeAlias = Instruction | If | Loop
Block: TypeAlias = tuple[Statement, ...]


class Function(NamedTuple):
    parameters: tuple[int, ...]
    body: Block


class Registers(NamedTuple):
    """Numbered in this order: constant words, variable words, constant strings, variable ones."""

    word_constants: tuple[int, ...]
    word_variables: int
    string_constants: tuple[bytes, ...]
    string_sizes: tuple[int, ...]

    @property
    def words(self) -> int:
        """How many words there are, which is also the number of the first string."""
        return len(self.word_constants) + self.word_variables

    @property
    def total(self) -> int:
        return self.words + len(self.string_constants) + len(self.string_sizes)

    def is_word(self, register: int) -> bool:
        return register < self.words

    def constant(self, register: int) -> int | bytes | None:
        """The value of a constant register. None for a variable."""
        if register < len(self.word_constants):
            return self.word_constants[register]
        if 0 <= register - self.words < len(self.string_constants):
            return self.string_constants[register - self.words]
        return None

    def size(self, register: int) -> int:
        """The length of a string register, which never changes. 0 for a word."""
        index = register - self.words
        if index < 0:
            return 0
        if index < len(self.string_constants):
            return len(self.string_constants[index])
        return self.string_sizes[index - len(self.string_constants)]


def walk(block: Block) -> Iterator[Statement]:
    """Every statement of `block`, nested ones included, in order."""
    for statement in block:
        yield statement
        if isinstance(statement, If):
            yield from walk(statement.then)
            yield from walk(statement.otherwise)
        elif isinstance(statement, Loop):
            yield from walk(statement.body)


def reads(statement: Statement) -> tuple[int, ...]:
    """The registers that `statement` itself reads, leaving aside those nested in it."""
    if isinstance(statement, Instruction):
        return statement.inputs
    return (statement.condition,) if isinstance(statement, If) else ()


def writes(statement: Statement) -> tuple[int, ...]:
    if isinstance(statement, Instruction):
        return statement.outputs
    return (statement.counter,) if isinstance(statement, Loop) else ()
