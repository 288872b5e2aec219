"""Chooses the parts of a string that generated Python takes out with one `struct` call."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from channelkit.program.instructions import Block, If, Instruction, Loop, Op, Registers

INT_FORMATS = {1: "B", 2: "H", 4: "I", 8: "Q"}


class Part(NamedTuple):
    end: int
    start: int
    is_word: bool

    @property
    def code(self) -> str:
        size = self.end - self.start
        return INT_FORMATS[size] if self.is_word and size in INT_FORMATS else f"{size}s"


def parts_of(string: int, body: Block, registers: Registers) -> list[Part]:
    """Parts that do not overlap, and that save the most reads. Empty if it would not pay."""
    worth: dict[Part, float] = defaultdict(float)
    for instruction, chance in _instructions(body, 1):
        if (part := part_read(instruction, registers)) and instruction.inputs[0] == string:
            worth[part] += chance
    parts = sorted(worth)
    best: list[tuple[float, list[Part]]] = [(0, [])]  # among the first n parts
    for part in parts:
        saved, chosen = best[bisect_right(parts, part.start, key=lambda other: other.end)]
        best.append(max(best[-1], (saved + worth[part], [*chosen, part])))
    saved, chosen = best[-1]
    return chosen if len(chosen) > 1 and saved > 1 else []


def part_read(instruction: Instruction, registers: Registers) -> Part | None:
    """The part at a fixed place that an instruction takes from its first input, if it does."""
    op, literals, inputs, _ = instruction
    if op in (Op.READ, Op.SLICE) and isinstance(start := registers.constant(inputs[1]), int):
        end = start + literals[0]
        if start < end <= registers.size(inputs[0]):
            return Part(end, start, op is Op.READ)
    return None


def _instructions(block: Block, chance: float) -> Iterator[tuple[Instruction, float]]:
    for statement in block:
        if isinstance(statement, If):
            yield from _instructions(statement.then + statement.otherwise, chance / 2)
        elif isinstance(statement, Loop):
            yield from _instructions(statement.body, chance * 2)
        else:
            yield statement, chance
