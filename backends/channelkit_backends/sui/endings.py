"""Finds the instructions that only a game's last move can reach.

Gas rises steeply with work, and the dearest move is usually a showdown, which happens once.
"""

from channelkit.backend import OVER
from channelkit.program import Block, If, Instruction, Loop, Op, Program, walk

_Turns = set[int] | None
"""The registers that the turn will be returned from, or None if it may yet be worked out."""


def last_move_only(program: Program) -> set[Instruction]:
    """After any of these, a move that succeeds ends the game."""
    finder = _Finder(program)
    finder.block(program.functions[0].body, None)
    helpers = (each for function in program.functions[1:] for each in walk(function.body))
    return finder.ending - finder.others - {x for x in helpers if isinstance(x, Instruction)}


class _Finder:
    """Reads the entry function backwards, from each RETURN to where its turn was set."""

    def __init__(self, program: Program) -> None:
        self._constant = program.registers.constant
        self.ending: set[Instruction] = set()
        self.others: set[Instruction] = set()

    def block(self, block: Block, turns: _Turns) -> _Turns:
        for statement in reversed(block):
            match statement:
                case If(_, then, otherwise):
                    yes, no = self.block(then, turns), self.block(otherwise, turns)
                    turns = None if yes is None or no is None else yes | no
                case Loop(_, _, body):
                    self.others.update(each for each in walk(body) if isinstance(each, Instruction))
                    turns = None
                case Instruction():
                    turns = self._instruction(statement, turns)
        return turns

    def _instruction(self, instruction: Instruction, turns: _Turns) -> _Turns:
        op, _, inputs, outputs = instruction
        if op is Op.FAIL:
            return set()
        if op is Op.RETURN:
            turns = set() if self._constant(inputs[0]) == OVER else {inputs[0]}
        elif turns and turns.intersection(outputs):
            is_over = op is Op.COPY and self._constant(inputs[0]) == OVER
            turns = turns - set(outputs) if is_over else None
        (self.ending if turns == set() else self.others).add(instruction)
        return turns
