"""A validated program: its code, its id, and what a backend needs to know of it."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from channelkit.program import cost, format
from channelkit.program.instructions import (
    ENTRY_STRINGS,
    ENTRY_WORDS,
    Function,
    Instruction,
    Op,
    Registers,
    walk,
)
from channelkit.program.validation import validate

Result: TypeAlias = tuple[int, int, bytes]
Run: TypeAlias = Callable[[bytes, int, int, int, bytes, int, int, bytes, bytes], Result]

_BUILTINS = {Op.SHA256: "sha256", Op.SORT: "sort", Op.GROTH16: "groth16"}


@dataclass(frozen=True, eq=False, repr=False)
class Program:
    """One game's move, in the form that referees run. Function 0 is the entry.

    `explain` takes a refused move's inputs and raises IllegalMove with the rule's own message.
    It is no part of the code.
    """

    registers: Registers
    functions: Sequence[Function]
    explain: Run | None = None
    code: bytes = field(init=False)

    def __post_init__(self) -> None:
        validate(self.registers, self.functions)
        object.__setattr__(self, "code", format.encode(self.registers, self.functions))

    @staticmethod
    def decode(code: bytes) -> "Program":
        """Raises RulesError unless `code` is the one encoding of a valid program."""
        program = Program(*format.decode(code))
        if program.code != code:
            raise format.malformed("it is not in canonical form")
        return program

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Program) and self.code == other.code

    def __hash__(self) -> int:
        return hash(self.code)

    def __repr__(self) -> str:
        return f"<Program {self.id.hex()[:16]}, {len(self.code):,} bytes>"

    @cached_property
    def id(self) -> bytes:
        return hashlib.sha256(self.code).digest()

    @cached_property
    def listing(self) -> format.Listing:
        """The instructions as `code` holds them, for executors with a program counter."""
        return format.flatten(self.functions)

    @cached_property
    def run(self) -> Run:
        """Generated Python, with the arguments and the answers of `interpret`."""
        from channelkit.program.python import generate

        return generate(self)

    @cached_property
    def builtins(self) -> frozenset[str]:
        """Which of `sha256`, `sort` and `groth16` it uses."""
        return frozenset(
            _BUILTINS[statement.op]
            for function in self.functions
            for statement in walk(function.body)
            if isinstance(statement, Instruction) and statement.op in _BUILTINS
        )

    @cached_property
    def max_terms_size(self) -> int:
        """Terms are always exactly this long."""
        return self._input_size("terms")

    @cached_property
    def max_state_size(self) -> int:
        """States are always exactly this long."""
        return self._input_size("state")

    @cached_property
    def max_move_size(self) -> int:
        return self._input_size("move")

    def worst_case(self, weigh: cost.Weigh = lambda instruction: 1) -> int:
        """An upper bound on the sum of `weigh` over the instructions that one move runs."""
        return cost.worst_case(self.functions, weigh)

    def sha256_blocks(self, instruction: Instruction) -> int:
        """A weight for `worst_case`: the 64-byte blocks that an instruction hashes."""
        if instruction.op is not Op.SHA256:
            return 0
        return (self.registers.size(instruction.inputs[0]) + 8) // 64 + 1

    def disassemble(self) -> str:
        """The listing, for people."""
        from channelkit.program.disassembly import disassemble

        return disassemble(self)

    def _input_size(self, name: str) -> int:
        parameter = self.functions[0].parameters[len(ENTRY_WORDS) + ENTRY_STRINGS.index(name)]
        return self.registers.size(parameter)
