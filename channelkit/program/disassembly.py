"""A program as text."""

from collections.abc import Iterable, Iterator

from channelkit.program.instructions import Block, If, Instruction, Loop, Registers
from channelkit.program.program import Program


def disassemble(program: Program) -> str:
    lines = []
    for index, (parameters, body) in enumerate(program.functions):
        lines.append(f"function {index}({_names(program.registers, parameters)})")
        lines += _lines(program.registers, body, "  ")
    return "\n".join(lines)


def _names(registers: Registers, numbers: Iterable[int]) -> str:
    return ", ".join(_name(registers, number) for number in numbers)


def _name(registers: Registers, number: int) -> str:
    match registers.constant(number):
        case int(word):
            return str(word)
        case bytes(string):
            return f"0x{string[:16].hex()}{'...' * (len(string) > 16)}"
    return f"w{number}" if registers.is_word(number) else f"s{number}:{registers.size(number)}"


def _lines(registers: Registers, block: Block, indent: str) -> Iterator[str]:
    for statement in block:
        match statement:
            case If(condition, then, otherwise):
                yield f"{indent}IF {_name(registers, condition)}"
                yield from _lines(registers, then, indent + "  ")
                if otherwise:
                    yield f"{indent}ELSE"
                    yield from _lines(registers, otherwise, indent + "  ")
            case Loop(counter, times, body):
                yield f"{indent}LOOP {_name(registers, counter)} < {times}"
                yield from _lines(registers, body, indent + "  ")
            case Instruction(op, literals, inputs, outputs):
                target = f"{_names(registers, outputs)} = " if outputs else ""
                name = op.name + "".join(f" #{literal}" for literal in literals)
                yield f"{indent}{target}{name} {_names(registers, inputs)}".rstrip()
