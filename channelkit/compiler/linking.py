"""Optimises the drafted functions and numbers them, and their registers, in order of use."""

from collections.abc import Callable, Sequence

from channelkit.compiler.builder import Builder, Draft
from channelkit.compiler.optimising import coalesce, flatten_choices, fuse, prune, renamed, sink
from channelkit.compiler.tidying import tidy
from channelkit.program import (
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
from channelkit.program.instructions import reads, writes


def link(
    b: Builder, drafts: Sequence[tuple[list[int], Draft]]
) -> tuple[Registers, tuple[Function, ...]]:
    """The last draft is the entry, and each draft calls only earlier ones."""
    linker = _Linker(b, drafts)
    linker.function(len(drafts) - 1)
    return _number_registers(b, _entry_first(linker.functions))


class _Linker:
    def __init__(self, b: Builder, drafts: Sequence[tuple[list[int], Draft]]) -> None:
        self.b, self.drafts = b, drafts
        self.functions: list[Function] = []  # callees first
        self.linked: dict[int, tuple[int, list[int]]] = {}  # position, and which arguments it needs
        self.by_form: dict[object, int] = {}

    def function(self, number: int) -> tuple[int, list[int]]:
        if number not in self.linked:
            parameters, draft = self.drafts[number]
            body, live = prune(self.calls(tidy(draft)))
            is_entry = number == len(self.drafts) - 1
            needed = [at for at, register in enumerate(parameters) if is_entry or register in live]
            kept = tuple(parameters[at] for at in needed)
            function = Function(
                kept, coalesce(kept, sink(flatten_choices(fuse(body))), self.b.constants)
            )
            # Copies made for arguments of different ranges often come out alike.
            form = is_entry, _number_registers(self.b, [function])
            if self.by_form.setdefault(form, len(self.functions)) == len(self.functions):
                self.functions.append(function)
            self.linked[number] = self.by_form[form], needed
        return self.linked[number]

    def calls(self, block: Block) -> Block:
        def relink(call: Instruction) -> Instruction:
            position, needed = self.function(call.literals[0])
            return call._replace(
                literals=(position,), inputs=tuple(call.inputs[at] for at in needed)
            )

        return _map_calls(block, relink)


def _map_calls(block: Block, change: Callable[[Instruction], Instruction]) -> Block:
    result: list[Statement] = []
    for statement in block:
        match statement:
            case If(condition, then, otherwise):
                statement = If(condition, _map_calls(then, change), _map_calls(otherwise, change))
            case Loop(counter, times, body):
                statement = Loop(counter, times, _map_calls(body, change))
            case Instruction(Op.CALL):
                statement = change(statement)
        result.append(statement)
    return tuple(result)


def _entry_first(functions: list[Function]) -> list[Function]:
    def mirrored(call: Instruction) -> Instruction:
        return call._replace(literals=(len(functions) - 1 - call.literals[0],))

    return [each._replace(body=_map_calls(each.body, mirrored)) for each in reversed(functions)]


def _number_registers(
    b: Builder, functions: list[Function]
) -> tuple[Registers, tuple[Function, ...]]:
    used: dict[int, None] = {}
    for parameters, body in functions:
        used.update(dict.fromkeys(parameters))
        for statement in walk(body):
            used.update(dict.fromkeys(reads(statement) + writes(statement)))
    order = sorted(used, key=lambda register: (register in b.sizes, register not in b.constants))
    constants = [b.constants[register] for register in order if register in b.constants]
    variables = [register for register in order if register not in b.constants]
    registers = Registers(
        tuple(constant for constant in constants if isinstance(constant, int)),
        sum(register not in b.sizes for register in variables),
        tuple(constant for constant in constants if isinstance(constant, bytes)),
        tuple(b.sizes[register] for register in variables if register in b.sizes),
    )
    name = {register: number for number, register in enumerate(order)}.__getitem__
    return registers, tuple(
        Function(tuple(map(name, parameters)), renamed(body, name))
        for parameters, body in functions
    )
