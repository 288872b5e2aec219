"""What every program is checked for before it can be run, priced or translated."""

from collections.abc import Sequence

from channelkit.program.format import MAX_DEPTH, malformed
from channelkit.program.instructions import (
    ENTRY_STRINGS,
    ENTRY_WORDS,
    EXITS,
    SIGNATURES,
    WORD_LIMIT,
    Block,
    Function,
    If,
    Instruction,
    Loop,
    Op,
    Registers,
    Signature,
)

MAX_LOOP_DEPTH = 16
MAX_CALL_DEPTH = 32
MAX_PUBLIC_INPUTS = 8
PROOF_SIZE = 192

_WORD = -1  # the type of a string is its size
_Written = set[int] | None  # the variables written on every path to a point; None if there is none


def groth16_key_size(public_inputs: int) -> int:
    return 48 + 3 * 96 + 8 + 48 * (public_inputs + 1)


def validate(registers: Registers, functions: Sequence[Function]) -> None:
    _expect(all(0 <= word < WORD_LIMIT for word in registers.word_constants), "a word is too wide")
    checker = _Checker(registers, functions)
    for index in reversed(range(len(functions))):
        checker.function(index)
    parameters = checker.types(functions[0].parameters)
    words, strings = parameters[: len(ENTRY_WORDS)], parameters[len(ENTRY_WORDS) :]
    _expect(
        set(words) == {_WORD}
        and len(strings) == len(ENTRY_STRINGS)
        and _WORD not in strings
        and strings[0] == 32,
        "its entry has the wrong parameters",
    )
    results = (_WORD, _WORD, strings[ENTRY_STRINGS.index("state")])
    _expect(checker.results.get(0, results) == results, "its entry has the wrong results")


def _expect(condition: object, reason: str) -> None:
    if not condition:
        raise malformed(reason)


def _meet(*paths: _Written) -> _Written:
    live = [written for written in paths if written is not None]
    return set.intersection(*live) if live else None


class _Checker:
    def __init__(self, registers: Registers, functions: Sequence[Function]) -> None:
        self.registers = registers
        self.functions = functions
        self.kinds = [
            _WORD if registers.is_word(register) else registers.size(register)
            for register in range(registers.total)
        ]
        self.constants = {r for r in range(registers.total) if registers.constant(r) is not None}
        self.owners: dict[int, int] = {}
        self.results: dict[int, tuple[int, ...]] = {}
        self.call_depths: dict[int, int] = {}
        self.counters: list[int] = []
        self.loop_exits: list[list[_Written]] = []
        self.index = 0

    def function(self, index: int) -> None:
        self.index = index
        self.call_depths[index] = 1
        parameters, body = self.functions[index]
        written: set[int] = set()
        self.write(parameters, written)
        _expect(self.block(body, written, 0) is None, "a function does not return")

    def types(self, registers: Sequence[int]) -> tuple[int, ...]:
        _expect(all(0 <= r < len(self.kinds) for r in registers), "a register does not exist")
        return tuple(self.kinds[register] for register in registers)

    def read(self, registers: Sequence[int], written: set[int]) -> None:
        known = all(register in written or register in self.constants for register in registers)
        _expect(known, "a register may be read before it is written")

    def write(self, registers: Sequence[int], written: set[int]) -> None:
        self.types(registers)
        _expect(len(set(registers)) == len(registers), "a register is written twice at once")
        for register in registers:
            _expect(register not in self.constants, "a constant is written")
            _expect(register not in self.counters, "a loop's counter is written")
            owner = self.owners.setdefault(register, self.index)
            _expect(owner == self.index, "two functions share a variable")
        written.update(registers)

    def block(self, block: Block, written: _Written, depth: int) -> _Written:
        _expect(depth <= MAX_DEPTH, f"it nests more than {MAX_DEPTH} deep")
        for statement in block:
            if written is None:
                raise malformed("an instruction can never run")
            match statement:
                case If(condition, then, otherwise):
                    _expect(self.types([condition]) == (_WORD,), "a condition is not a word")
                    self.read([condition], written)
                    written = _meet(
                        self.block(then, set(written), depth + 1),
                        self.block(otherwise, written, depth + 1),
                    )
                case Loop():
                    written = self.loop(statement, written, depth + 1)
                case Instruction(op):
                    self.instruction(statement, written)
                    written = None if op in EXITS else written
        return written

    def loop(self, loop: Loop, written: set[int], depth: int) -> _Written:
        _expect(loop.times >= 1, "a loop never runs")
        _expect(self.types([loop.counter]) == (_WORD,), "a counter is not a word")
        _expect(len(self.counters) < MAX_LOOP_DEPTH, f"loops nest more than {MAX_LOOP_DEPTH} deep")
        self.write([loop.counter], written)
        self.counters.append(loop.counter)
        self.loop_exits.append([])
        after = _meet(self.block(loop.body, written, depth), *self.loop_exits.pop())
        self.counters.pop()
        return None if after is None else after - {loop.counter}

    def instruction(self, instruction: Instruction, written: set[int]) -> None:
        op, literals, inputs, outputs = instruction
        given, made = self.types(inputs), self.types(outputs)
        self.read(inputs, written)
        self.write(outputs, written)
        if op in (Op.BREAK, Op.CONTINUE):
            _expect(self.loop_exits, f"{op.name} is outside a loop")
            self.loop_exits[-1].append(set(written))
        elif op is Op.RETURN:
            _expect(self.results.setdefault(self.index, given) == given, "results differ in type")
        elif op is Op.CALL:
            self.call(literals[0], given, made)
        else:
            concat = Signature(0, "s" * max(2, len(inputs)), "s")
            found = Signature(len(literals), _letters(given), _letters(made))
            _expect(
                found == (concat if op is Op.CONCAT else SIGNATURES.get(op))
                and self.sizes_agree(instruction, given, made),
                f"{op.name} has the wrong operands",
            )

    def call(self, callee: int, given: tuple[int, ...], made: tuple[int, ...]) -> None:
        _expect(self.index < callee < len(self.functions), "a call does not go to a later function")
        _expect(given == self.types(self.functions[callee].parameters), "wrong arguments")
        _expect(made == self.results.get(callee, ()), "wrong results")
        depth = max(self.call_depths[self.index], self.call_depths[callee] + 1)
        _expect(depth <= MAX_CALL_DEPTH, f"calls nest more than {MAX_CALL_DEPTH} deep")
        self.call_depths[self.index] = depth

    def sizes_agree(
        self, instruction: Instruction, given: tuple[int, ...], made: tuple[int, ...]
    ) -> bool:
        match instruction.op, instruction.literals:
            case Op.READ, (width,):
                return 1 <= width <= min(16, given[0])
            case Op.BYTES, (width,):
                return 1 <= width <= 16 and made[0] == width
            case Op.SLICE, (size,):
                return made[0] == size <= given[0]
            case Op.SORT, (width, descending):
                whole = 1 <= width <= 16 and given[0] % width == 0
                return whole and descending <= 1 and made == given
            case Op.SAME, _:
                return given[0] == given[1]
            case Op.CLONE, _:
                return made == given
            case Op.SPLICE, _:
                return made[0] == given[0] >= given[2]
            case Op.CONCAT, _:
                return made[0] == sum(given)
            case Op.SHA256, _:
                return made[0] == 32
            case Op.GROTH16, _:
                count = given[2] // 32
                return (
                    instruction.inputs[0] in self.constants
                    and 1 <= count <= MAX_PUBLIC_INPUTS
                    and given == (groth16_key_size(count), PROOF_SIZE, 32 * count)
                )
        return True


def _letters(types: tuple[int, ...]) -> str:
    return "".join("w" if kind == _WORD else "s" for kind in types)
