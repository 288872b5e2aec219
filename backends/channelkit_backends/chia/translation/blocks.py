"""Writes a block of statements as one expression.

Every byte is paid for at every move, so a value read once is written where it is read, values read
more often share as few frames as their order allows, and neighbouring REQUIREs share one test.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Final, TypeAlias

from channelkit.program import Instruction, Op
from channelkit_backends.chia.translation import code, flow, operations
from channelkit_backends.chia.translation.code import Code, Operator
from channelkit_backends.chia.translation.table import Table
from channelkit_backends.chia.translation.values import (
    FIRST,
    NIL,
    REST,
    Constant,
    Environment,
    Frame,
    Operation,
    Slot,
    Value,
    Written,
    apply,
    pair,
    tree,
    write,
)

_MOST_HEIGHT: Final = 24
"""Of an expression, which keeps `write` far from Python's recursion limit."""
_MOST_FRAMES: Final = 24
"""Paths grow with depth, so beyond this the live values move to a single frame."""

Way: TypeAlias = Callable[["Writer"], Value]
"""What a block evaluates to when it is left in a certain way."""


def _fail(_: "Writer") -> Value:
    return Operation(Operator.RAISE, (), 0)


@dataclass
class Writer:
    table: Table
    scope: dict[int, Value]
    depth: int = 1
    floor: int = 0
    """Frames up to this depth hold the code that the ways out jump to."""
    at_end: Way = _fail
    at_break: Way = _fail
    at_continue: Way = _fail
    checks: list[Value] = field(default_factory=list, init=False)
    _frames: list[tuple[Frame, list[Value]]] = field(default_factory=list, init=False)
    _around: list[Callable[[Code], Code]] = field(default_factory=list, init=False)

    def block(self, plan: flow.Plan) -> Code:
        last = self.at_end
        for live, node in plan.nodes:
            self._compact(live)
            match node:
                case flow.Step(instruction, shared):
                    last = self._step(instruction, shared) or last
                case flow.Guard(condition, when, body):
                    self._settle()
                    self._guard(self.read(condition), when, self._inner().block(body))
                case flow.Choice():
                    self._compound(node, partial(Writer._choose, choice=node))
                case flow.Repeat():
                    self._compound(node, partial(Writer._repeat, loop=node))
        self._settle()
        written = write(last(self), self.depth)
        for around in reversed(self._around):
            written = around(written)
        return written

    def read(self, register: int) -> Value:
        """A result that some path has not written yet is never used, and travels as nil."""
        return self.scope.get(register) or self.table.constant(register) or NIL

    def gather(self, registers: Sequence[int]) -> Value:
        return tree([self.read(register) for register in registers])

    def assign(self, register: int, value: Value, shared: bool) -> None:
        if isinstance(value, Operation) and (shared or value.height > _MOST_HEIGHT):
            value = self._bind(value)
        self.scope[register] = value

    def _step(self, instruction: Instruction, shared: bool) -> Way | None:
        inputs, outputs = [self.read(each) for each in instruction.inputs], instruction.outputs
        match instruction.op:
            case Op.FAIL:
                return _fail
            case Op.RETURN:
                return lambda _: tree(inputs)
            case Op.BREAK:
                return self.at_break
            case Op.CONTINUE:
                return self.at_continue
            case Op.REQUIRE:
                # Later work may run before the test, but only ever on a move that then fails.
                self.checks.append(inputs[0])
            case Op.CALL | Op.GROTH16:
                # Bound even if nothing reads it, because it may fail.
                self._unpack(self._bind(self.table.call(instruction, inputs)), outputs)
            case Op.SORT:
                self.assign(outputs[0], self.table.call(instruction, inputs), shared)
            case _:
                value = operations.evaluate(instruction, inputs, self.table.registers)
                self.assign(outputs[0], value, shared)
        return None

    def _guard(self, condition: Value, when: bool, body: Code) -> None:
        condition, holds = operations.plain_condition(condition)
        test = write(condition, self.depth)
        if holds == when:
            self._around.append(partial(code.branch, test, body))
        else:
            self._around.append(lambda rest: code.branch(test, rest, body))

    def _compound(self, node: flow.Choice | flow.Repeat, make: Callable[["Writer"], Code]) -> None:
        """A statement yields its results or, if it may escape, jumps with them to the rest."""
        self._settle()
        depth = self.depth
        if not node.escapes:
            made = make(self._inner(at_end=lambda writer: writer.gather(node.results)))
            self._unpack(self._bind(Written(made, depth)), node.results)
            return
        newest = Slot(Frame(depth + 1))

        def go_on(writer: Writer) -> Value:
            return apply(newest, pair(writer.gather(node.results), Environment(depth)))

        made = make(self._inner(depth=depth + 1, floor=depth + 1, at_end=go_on))
        self._around.append(lambda rest: code.let(code.quote(rest.data), made).plus(rest))
        self.depth += 1
        self._unpack(newest, node.results)

    def _choose(self, choice: flow.Choice) -> Code:
        self._guard(self.read(choice.condition), True, self._inner().block(choice.then))
        return self.block(choice.otherwise)

    def _repeat(self, loop: flow.Repeat) -> Code:
        """One frame holds the body, which calls itself; the next, the counter and the results."""
        body, variables = Slot(Frame(self.depth + 1)), Slot(Frame(self.depth + 2))
        counter = variables.at(FIRST)

        def start(count: Value, writer: Writer) -> Value:
            frame = pair(count, writer.gather(loop.results))
            return apply(body, pair(frame, Environment(body.level)))

        again = partial(start, operations.successor(counter))
        depth, leave = variables.level, self.at_end
        inner = self._inner(depth=depth, floor=depth, at_end=again, at_break=leave)
        inner.at_continue = again
        inner.scope[loop.counter] = counter
        inner._unpack(variables.at(REST), loop.results)
        is_done = operations.equal(counter, Constant(loop.times))
        inner._guard(is_done, True, write(leave(inner), depth))
        one_round = inner.block(loop.body)
        entry = code.let(code.quote(one_round.data), write(start(NIL, self), body.level))
        return entry.plus(one_round, loop.times + 1)

    def _inner(self, **changes: int | Way) -> "Writer":
        return replace(self, scope=dict(self.scope), **changes)  # type: ignore[arg-type]

    def _unpack(self, slot: Slot, registers: Sequence[int]) -> None:
        self.scope.update(zip(registers, slot.members(len(registers)), strict=True))

    def _bind(self, value: Value) -> Slot:
        """Put a value in the first unwritten frame that comes after all that it reads."""
        index = max(value.level - self.depth, 0)
        if index == len(self._frames):
            self._frames.append((Frame(self.depth + index + 1, 0), []))
        frame, values = self._frames[index]
        values.append(value)
        frame.size += 1
        return Slot(frame, frame.size - 1)

    def _settle(self) -> None:
        """Write the waiting frames and checks."""
        for frame, values in self._frames:
            self._around.append(partial(code.let, write(tree(values), self.depth)))
            self.depth = frame.depth
        if self.checks:
            self._guard(operations.every(self.checks), False, code.FAIL)
        self._frames, self.checks = [], []

    def _compact(self, live: int) -> None:
        if self.depth + len(self._frames) - self.floor <= max(_MOST_FRAMES, live.bit_count()):
            return
        self._settle()
        self.scope = {r: self.scope[r] for r in flow.registers_in(live) if r in self.scope}
        moved = [register for register, value in self.scope.items() if value.level > self.floor]
        environment = pair(self.gather(moved), Environment(self.floor))
        self._around.append(partial(code.within, write(environment, self.depth)))
        self.depth = self.floor + 1
        self._unpack(Slot(Frame(self.depth)), moved)
