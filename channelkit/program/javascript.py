"""Generates JavaScript from a program. Words are BigInts, and strings are Uint8Arrays."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Final

from channelkit.errors import RulesError
from channelkit.program.instructions import Block, If, Instruction, Loop, Op, walk, writes
from channelkit.program.program import Program

RUNTIME: Final = Path(__file__).with_name("runtime.js")
"""Defines the functions that generated code calls."""

_TEMPLATES: Final = {
    Op.COPY: "{0}",
    Op.ADD: "{0} + {1}",
    Op.SUB: "{0} - {1}",
    Op.MUL: "{0} * {1}",
    Op.DIV: "{0} / {1}",
    Op.MOD: "{0} % {1}",
    Op.AND: "{0} & {1}",
    Op.OR: "{0} | {1}",
    Op.XOR: "{0} ^ {1}",
    Op.EQ: "{0} === {1} ? 1n : 0n",
    Op.NE: "{0} !== {1} ? 1n : 0n",
    Op.LT: "{0} < {1} ? 1n : 0n",
    Op.LE: "{0} <= {1} ? 1n : 0n",
    Op.POW2: "1n << ({0} & 127n)",
    Op.SELECT: "{0} ? {1} : {2}",
    Op.CLONE: "{0}",
}


def generate(program: Program) -> str:
    """An expression to put after the text of RUNTIME. Its value is a function.

    That takes the nine inputs of a move, and returns `[turn, share_a, state]` or null.
    """
    if "groth16" in program.builtins:
        raise RulesError("a browser cannot check proofs; keep `require_proof` out of a simulation")
    strings = enumerate(program.registers.string_constants, program.registers.words)
    sizes = f"{program.max_terms_size}, {program.max_state_size}, {program.max_move_size}"
    body = [
        *(f'const r{register} = fromHex("{value.hex()}");' for register, value in strings),
        *(line for index in range(len(program.functions)) for line in _function(program, index)),
        f"return entry(f0, {sizes});",
    ]
    return "\n".join(["(() => {", *_indented(body), "})()"])


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)


def _names(registers: Iterable[int]) -> str:
    return ", ".join(f"r{register}" for register in registers)


def _function(program: Program, index: int) -> Iterator[str]:
    parameters, body = program.functions[index]
    yield f"function f{index}({_names(parameters)}) {{"
    if variables := {r for statement in walk(body) for r in writes(statement)} - set(parameters):
        yield f"  let {_names(sorted(variables))};"
    yield from _indented(_block(program, body))
    yield "}"


def _block(program: Program, block: Block) -> Iterator[str]:
    for statement in block:
        match statement:
            case If(condition, then, otherwise):
                yield f"if ({_operand(program, condition)}) {{"
                yield from _indented(_block(program, then))
                if otherwise:
                    yield "} else {"
                    yield from _indented(_block(program, otherwise))
                yield "}"
            case Loop(counter, times, body):
                yield f"for (r{counter} = 0n; r{counter} < {times}n; r{counter}++) {{"
                yield from _indented(_block(program, body))
                yield "}"
            case Instruction():
                yield f"{_instruction(program, statement)};"


def _operand(program: Program, register: int) -> str:
    constant = program.registers.constant(register)
    return f"{constant}n" if isinstance(constant, int) else f"r{register}"


def _instruction(program: Program, instruction: Instruction) -> str:
    op, literals, inputs, outputs = instruction
    given = [_operand(program, register) for register in inputs]
    listed, results = ", ".join(given), _names(outputs)
    match op:
        case Op.REQUIRE:
            return f"if (!{listed}) fail()"
        case Op.FAIL:
            return "fail()"
        case Op.CALL:
            return f"[{results}] = f{literals[0]}({listed})"
        case Op.RETURN:
            return f"return [{listed}]"
        case Op.BREAK | Op.CONTINUE:
            return op.name.lower()
        case _ if op in _TEMPLATES:
            return f"{results} = {_TEMPLATES[op].format(*given)}"
    return f"{results} = {op.name.lower()}({', '.join([*map(str, literals), *given])})"
