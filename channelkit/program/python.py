"""Runs a program from Python."""

from functools import partial

from channelkit.program.interpreter import interpret
from channelkit.program.program import Program, Run


def generate(program: Program) -> Run:
    return partial(interpret, program)
