"""Expressions that can be written out at any depth of the environment.

The environment is a list of frames, newest first. A frame is a balanced tree of values, and the
oldest, at depth 0, is the program's table. An expression's `level` is the newest frame it reads.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Final, TypeAlias

from channelkit_backends.chia import clvm
from channelkit_backends.chia.translation import code
from channelkit_backends.chia.translation.code import Code, Operator

FIRST: Final = 2
REST: Final = 3


@dataclass(eq=False)
class Frame:
    depth: int
    size: int = 1


@dataclass(frozen=True)
class Constant:
    value: int | bytes
    level = 0


@dataclass(frozen=True)
class Slot:
    """A value of a frame, or the part of it at `path`."""

    frame: Frame
    index: int = 0
    path: int = 1

    @property
    def level(self) -> int:
        return self.frame.depth

    def at(self, path: int) -> "Slot":
        return Slot(self.frame, self.index, join(self.path, path))

    def members(self, count: int) -> list["Slot"]:
        return [self.at(member(index, count)) for index in range(count)]


@dataclass(frozen=True)
class Environment:
    """The frames up to `level`."""

    level: int


@dataclass(frozen=True)
class Written:
    """Code that is right only at the depth for which it was written."""

    code: Code
    level: int


@dataclass(eq=False)
class Operation:
    operator: Operator
    operands: Sequence["Value"]
    cost: int
    pairs: int = 0
    level: int = field(init=False)
    height: int = field(init=False)

    def __post_init__(self) -> None:
        self.level = max((each.level for each in self.operands), default=0)
        heights = (each.height for each in self.operands if isinstance(each, Operation))
        self.height = 1 + max(heights, default=0)


Value: TypeAlias = Constant | Slot | Environment | Written | Operation
NIL: Final = Constant(0)


def join(path: int, then: int) -> int:
    """A path's bits are its steps, lowest first, under a leading 1."""
    steps = path.bit_length() - 1
    return (then << steps) | (path ^ (1 << steps))


def member(index: int, count: int) -> int:
    """The path to a leaf of a balanced tree."""
    if count == 1:
        return 1
    half = count // 2
    if index < half:
        return join(FIRST, member(index, half))
    return join(REST, member(index - half, count - half))


def pair(first: Value, rest: Value) -> Value:
    if isinstance(first, Slot) and first.path > 1:
        last_step = 1 << (first.path.bit_length() - 2)
        whole = Slot(first.frame, first.index, (first.path & (last_step - 1)) | last_step)
        if (first, rest) == (whole.at(FIRST), whole.at(REST)):
            return whole
    return Operation(Operator.CONS, (first, rest), code.CONS_COST)


def tree(values: Sequence[Value]) -> Value:
    if len(values) <= 1:
        return values[0] if values else NIL
    half = len(values) // 2
    return pair(tree(values[:half]), tree(values[half:]))


def apply(program: Value, environment: Value, cost: int = 0, pairs: int = 0) -> Operation:
    return Operation(Operator.APPLY, (program, environment), code.APPLY_COST + cost, pairs)


def write(value: Value, depth: int) -> Code:
    match value:
        case Constant(constant):
            return code.quote(clvm.atom(constant)) if constant else code.lookup(0)
        case Environment(level):
            return code.lookup(_frames_up(depth - level))
        case Slot(frame, index, path):
            to_frame = join(_frames_up(depth - frame.depth), FIRST)
            return code.lookup(join(to_frame, join(member(index, frame.size), path)))
        case Written(written, level):
            assert level == depth
            return written
        case Operation(operator, operands, cost, pairs):
            written = code.call(operator, cost, *(write(each, depth) for each in operands))
            return written._replace(pairs=written.pairs + pairs)


def _frames_up(count: int) -> int:
    return (2 << count) - 1
