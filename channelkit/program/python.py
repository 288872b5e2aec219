"""Generates Python from a program: local variables, one unpack for each input, one pack out."""

import hashlib
import struct
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, NoReturn

from channelkit.errors import IllegalMove
from channelkit.program import interpreter
from channelkit.program.instructions import (
    ENTRY_STRINGS,
    ENTRY_WORDS,
    REFUSAL,
    Block,
    If,
    Instruction,
    Loop,
    Op,
    reads,
    walk,
    writes,
)
from channelkit.program.program import Program, Run
from channelkit.program.unpacking import INT_FORMATS, Part, part_read, parts_of

_MAX_NESTING = 12  # of inlined expressions; Python's parser has a limit
_INPUTS = "channel, number, stake_a, stake_b, terms, move_number, mover, state, move"
_OPERATORS = {
    Op.ADD: "+",
    Op.SUB: "-",
    Op.MUL: "*",
    Op.DIV: "//",
    Op.MOD: "%",
    Op.AND: "&",
    Op.OR: "|",
    Op.XOR: "^",
    Op.EQ: "==",
    Op.NE: "!=",
    Op.LT: "<",
    Op.LE: "<=",
    Op.SAME: "==",
}
# A refusal, and whatever a broken promise can raise.
_FAILURES = (ValueError, ArithmeticError, IndexError, struct.error)


def generate(program: Program) -> Run:
    def refuse(*inputs: Any) -> NoReturn:
        if program.explain:
            try:
                program.explain(*inputs)
            except IllegalMove:
                raise
            except Exception as error:  # a slip in a message must not hide a peer's illegal move
                raise IllegalMove(REFUSAL) from error
        raise IllegalMove(REFUSAL)

    scope: dict[str, Any] = {
        "FAILURES": _FAILURES,
        "refuse": refuse,
        "from_bytes": int.from_bytes,
        "sha256": hashlib.sha256,
        "sort": interpreter.sort,
        "splice": _splice,
        "groth16": interpreter.groth16,
    }
    exec(compile(source(program, scope), f"<program {program.id.hex()[:16]}>", "exec"), scope)
    run: Run = scope["run"]
    return run


def source(program: Program, scope: dict[str, Any]) -> str:
    """Adds the `struct` functions that the source needs to `scope`."""
    functions = (_Function(program, index, scope) for index in range(len(program.functions)))
    return "\n".join(line for function in functions for line in function.lines())


class _Expression(NamedTuple):
    text: str
    variables: frozenset[int] = frozenset()
    nesting: int = 0
    fields: tuple[tuple[str, str], ...] = ()  # of a string: (struct format, argument) for each part


def _indented(lines: Iterable[str]) -> list[str]:
    return [f" {line}" for line in lines] or [" pass"]


class _Function:
    """A result that is read once, later in its own block, is written out where it is read."""

    def __init__(self, program: Program, index: int, scope: dict[str, Any]) -> None:
        self.program, self.index, self.scope = program, index, scope
        self.registers = program.registers
        self.parameters, self.body = program.functions[index]
        statements = list(walk(self.body))
        self.uses = Counter(register for each in statements for register in reads(each))
        self.assignments = Counter(register for each in statements for register in writes(each))
        self.assignments.update(self.parameters)
        self.pending: dict[int, _Expression] = {}
        self.aliases: dict[int, _Expression] = {}  # results that are just an unpacked part
        self.parts: dict[tuple[int, Part], str] = {}

    def lines(self) -> list[str]:
        names = [f"r{register}" for register in self.parameters]
        if self.index:
            body = [*self.unpack(), *self.block(self.body)]
            return [f"def f{self.index}({', '.join(names)}):", *_indented(body)]
        # The entry's inputs keep their own names, unless they are written to.
        given = dict(
            zip(self.parameters, (*ENTRY_WORDS, *ENTRY_STRINGS[:-1], "padded"), strict=True)
        )
        size = self.program.max_move_size
        body = [
            "move_size = len(move)",
            f"if move_size == {size}: padded = move",
            f"elif move_size < {size}: padded = move + bytes({size} - move_size)",
            "else: raise ValueError",
            f"if len(terms) != {self.program.max_terms_size}: raise ValueError",
            f"if len(state) != {self.program.max_state_size}: raise ValueError",
        ]
        for register, name in given.items():
            if self.assignments[register] > 1:
                body.append(f"r{register} = {name}")
            else:
                self.aliases[register] = _Expression(name)
        body += [*self.unpack(), *self.block(self.body)]
        attempt = ["try:", *_indented(body), "except FAILURES: pass", f"refuse({_INPUTS})"]
        return [f"def run({_INPUTS}):", *_indented(attempt)]

    def struct(self, layout: str, method: str) -> str:
        name = f"{method}_{layout}"
        self.scope[name] = getattr(struct.Struct(f">{layout}"), method)
        return name

    def unpack(self) -> Iterator[str]:
        for string in self.parameters:
            if self.registers.is_word(string) or self.assignments[string] > 1:
                continue
            layout, end, names = "", 0, []
            for part in parts_of(string, self.body, self.registers):
                layout += f"{part.start - end}x" * (part.start > end) + part.code
                end = part.end
                names.append(f"p{string}_{part.start}")
                self.parts[string, part] = names[-1]
            if names:
                layout += f"{self.registers.size(string) - end}x"
                unpack = self.struct(layout, "unpack")
                yield f"{', '.join(names)} = {unpack}({self.take(string).text})"

    def unpacked(self, instruction: Instruction) -> _Expression | None:
        part = part_read(instruction, self.registers)
        if not part or not (name := self.parts.get((instruction.inputs[0], part))):
            return None
        is_raw = part.is_word and part.code.endswith("s")
        return _Expression(f"from_bytes({name})", nesting=1) if is_raw else _Expression(name)

    def block(self, block: Block) -> list[str]:
        outer, self.pending = self.pending, {}
        read_here = {register for statement in block for register in reads(statement)}
        lines: list[str] = []
        for statement in block:
            given = list(map(self.take, reads(statement)))
            lines += self.flush({r for each in walk((statement,)) for r in writes(each)})
            match statement:
                case If(_, (), otherwise):
                    lines += [f"if not {given[0].text}:", *_indented(self.block(otherwise))]
                case If(_, then, otherwise):
                    lines += [f"if {given[0].text}:", *_indented(self.block(then))]
                    lines += ["else:", *_indented(self.block(otherwise))] if otherwise else []
                case Loop(counter, times, body):
                    lines += [f"for r{counter} in range({times}):", *_indented(self.block(body))]
                case Instruction(op, _, _, outputs) if op is Op.CALL or not outputs:
                    lines.append(self.effect(statement, [each.text for each in given]))
                case Instruction(outputs=[output]):
                    value = self.unpacked(statement) or self.value(statement, given)
                    once = self.uses[output] == 1 == self.assignments[output]
                    if not value.nesting and self.assignments[output] == 1:
                        self.aliases[output] = value
                    elif once and output in read_here and value.nesting < _MAX_NESTING:
                        self.pending[output] = value
                    else:
                        lines.append(f"r{output} = {value.text}")
        self.pending = outer
        return lines

    def take(self, register: int) -> _Expression:
        if (constant := self.registers.constant(register)) is not None:
            return _Expression(repr(constant))
        known = self.pending.pop(register, None) or self.aliases.get(register)
        return known or _Expression(f"r{register}", frozenset([register]))

    def flush(self, written: set[int]) -> list[str]:
        """Works out the pending results whose inputs are about to change."""
        stale = [register for register, value in self.pending.items() if value.variables & written]
        return [f"r{register} = {self.pending.pop(register).text}" for register in stale]

    def effect(self, instruction: Instruction, given: list[str]) -> str:
        listed = ", ".join(given)
        match instruction.op:
            case Op.REQUIRE:
                return f"if not {listed}: raise ValueError"
            case Op.GROTH16:
                return f"if not groth16({listed}): raise ValueError"
            case Op.CALL:
                call = f"f{instruction.literals[0]}({listed})"
                targets = ", ".join(f"r{register}" for register in instruction.outputs)
                return f"{targets} = {call}" if targets else call
            case Op.RETURN if not self.index:  # a comparison's result must not leave as a bool
                return f"return +{given[0]}, +{given[1]}, {given[2]}"
            case Op.RETURN:
                return f"return {listed}"
            case Op.FAIL:
                return "raise ValueError"
        return instruction.op.name.lower()

    def value(self, instruction: Instruction, given: list[_Expression]) -> _Expression:
        fields: tuple[tuple[str, str], ...] = ()
        if instruction.op is Op.BYTES and instruction.literals[0] in INT_FORMATS:
            fields = ((INT_FORMATS[instruction.literals[0]], given[0].text),)
        elif instruction.op is Op.CONCAT:
            for register, part in zip(instruction.inputs, given, strict=True):
                fields += part.fields or ((f"{self.registers.size(register)}s", part.text),)
        if len(fields) == 2 and all(code.endswith("s") for code, _ in fields):
            text = f"({fields[0][1]} + {fields[1][1]})"
        elif fields:
            codes, arguments = zip(*fields, strict=True)
            text = f"{self.struct(''.join(codes), 'pack')}({', '.join(arguments)})"
        else:
            text = self.text(instruction, [each.text for each in given])
        variables = frozenset().union(*(each.variables for each in given))
        return _Expression(text, variables, 1 + max(each.nesting for each in given), fields)

    def text(self, instruction: Instruction, given: list[str]) -> str:
        match instruction.op, instruction.literals, given:
            case Op.SELECT, _, [condition, "0", "1"]:
                return f"(not {condition})"
            case op, _, [a, b] if op in _OPERATORS:
                return f"({a} {_OPERATORS[op]} {b})"
            case Op.POW2, _, [a]:
                return f"(1 << ({a} & 127))"
            case Op.SELECT, _, [condition, a, b]:
                return f"({a} if {condition} else {b})"
            case Op.READ, [1], [string, at]:
                return f"{string}[{at}]"
            case Op.READ, [size], [string, at]:
                return f"from_bytes({_slice(string, at, size)})"
            case Op.SLICE, [size], [string, at]:
                return _slice(string, at, size)
            case Op.BYTES, [size], [a]:
                return f"({a}).to_bytes({size})"
            case Op.SPLICE, _, [string, at, piece]:
                return f"splice({string}, {at}, {piece})"
            case Op.SORT, [1, descending], [string]:
                return f"bytes(sorted({string}, reverse={bool(descending)}))"
            case Op.SORT, [width, descending], [string]:
                return f"sort({width}, {descending}, {string})"
            case Op.SHA256, _, [string]:
                return f"sha256({string}).digest()"
        return given[0]  # COPY and CLONE


def _slice(string: str, at: str, size: int) -> str:
    if at.isdigit():
        return f"{string}[{at}:{int(at) + size}]"
    return f"{string}[(at := {at}):at + {size}]"


def _splice(string: bytes, at: int, piece: bytes) -> bytes:
    end = at + len(piece)
    if end > len(string):
        raise IndexError
    return string[:at] + piece + string[end:]
