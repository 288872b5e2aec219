"""The portable program that every referee runs. docs/program.md is its specification."""

from channelkit.program.instructions import (
    WORD_LIMIT,
    Block,
    Function,
    If,
    Instruction,
    Loop,
    Op,
    Registers,
    Statement,
    walk,
)
from channelkit.program.interpreter import interpret
from channelkit.program.program import Program, Result

__all__ = [
    "WORD_LIMIT",
    "Block",
    "Function",
    "If",
    "Instruction",
    "Loop",
    "Op",
    "Program",
    "Registers",
    "Result",
    "Statement",
    "interpret",
    "walk",
]
