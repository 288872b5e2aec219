"""The command line of a later release, whose compiler gives other code for the same rules."""

from unittest.mock import patch

from channelkit.cli import main
from channelkit.compiler import rules
from channelkit.program import Program

compile_move = rules.compile_move


def with_a_spare_register(*arguments):
    program = compile_move(*arguments)
    registers = program.registers._replace(string_sizes=(*program.registers.string_sizes, 1))
    return Program(registers, program.functions, program.explain)


if __name__ == "__main__":
    with patch.object(rules, "compile_move", with_a_spare_register):
        main()
