"""Pieces of CLVM, each with a bound on what running it takes."""

from enum import IntEnum
from typing import Final, NamedTuple

from channelkit_backends.chia import clvm

QUOTE_COST: Final = 20
APPLY_COST: Final = 90
CONS_COST: Final = 50
IF_COST: Final = 33


class Operator(IntEnum):
    APPLY = 2
    IF = 3
    CONS = 4
    RAISE = 8
    EQUAL = 9
    SHA256 = 11
    SUBSTR = 12
    STRLEN = 13
    CONCAT = 14
    ADD = 16
    SUBTRACT = 17
    MULTIPLY = 18
    DIVIDE = 19
    GREATER = 21
    LSH = 23
    LOGAND = 24
    LOGIOR = 25
    LOGXOR = 26
    NOT = 32
    ALL = 34
    MOD = 61


class Code(NamedTuple):
    data: bytes
    cost: int
    pairs: int = 0
    """How many pairs it allocates. A mempool limits those too."""

    @property
    def is_lookup(self) -> bool:
        """A path or a quotation, which costs next to nothing and cannot fail."""
        return self.data[0] != 0xFF or self.data[1] == 1

    def plus(self, other: "Code", times: int = 1) -> "Code":
        """The same code, charged for running `other` too."""
        return Code(self.data, self.cost + times * other.cost, self.pairs + times * other.pairs)


def quote(data: bytes) -> Code:
    return Code(clvm.quoted(data), QUOTE_COST)


def lookup(path: int) -> Code:
    """Path 0 is nil, and path 1 the whole environment."""
    steps = path.bit_length()
    return Code(clvm.atom(path.to_bytes((steps + 7) // 8)), 44 + 4 * steps)


def call(operator: Operator, cost: int, *operands: Code) -> Code:
    return Code(
        clvm.listed(bytes([operator]), *(each.data for each in operands)),
        1 + cost + sum(each.cost for each in operands),
        1 + sum(1 + each.pairs for each in operands),
    )


FAIL: Final = call(Operator.RAISE, 0)
EVERYTHING: Final = lookup(1)


def within(environment: Code, body: Code) -> Code:
    return call(Operator.APPLY, APPLY_COST, quote(body.data), environment).plus(body)


def let(frame: Code, body: Code) -> Code:
    return within(call(Operator.CONS, CONS_COST, frame, EVERYTHING), body)


def branch(condition: Code, then: Code, otherwise: Code) -> Code:
    if then.is_lookup and otherwise.is_lookup:
        return call(Operator.IF, IF_COST, condition, then, otherwise)
    chosen = call(Operator.IF, IF_COST, condition, quote(then.data), quote(otherwise.data))
    dearer = Code(b"", max(then.cost, otherwise.cost), max(then.pairs, otherwise.pairs))
    return call(Operator.APPLY, APPLY_COST, chosen, EVERYTHING).plus(dearer)
