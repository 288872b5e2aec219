"""Compiles calls. A helper is either inlined, or compiled once for each shape of its arguments."""

import ast
import sys
import sysconfig
from collections.abc import Sequence
from enum import IntEnum
from functools import _lru_cache_wrapper
from types import FunctionType
from typing import NamedTuple

from channelkit.compiler import arguments, constants, expressions, layout, statements, strings
from channelkit.compiler.builder import Builder, Draft, DraftLoop, Path
from channelkit.compiler.frames import Closure, Frame, Node, Variables
from channelkit.compiler.intrinsics import INTRINSICS
from channelkit.compiler.merging import Meeting, allocate, shape_on, spread
from channelkit.compiler.shapes import StaticSchema, join_all, shape_of
from channelkit.compiler.source import Definition, definition_of, traits_of
from channelkit.compiler.values import (
    NONE,
    Int,
    Method,
    Packed,
    Static,
    Tuple,
    Unsupported,
    Value,
    View,
)
from channelkit.program import Op
from channelkit.rules import Record
from channelkit.rules.annotations import enum_schema
from channelkit.rules.schema import Schema

MAX_INLINED_SIZE = 8  # for a helper that is called from several places

_INSTEAD = {
    "Counter": "write items.count(item), or tally into a list of zeros",
    "filter": "write [x for x in items if ...]",
    "pairwise": "write zip(items, items[1:])",
    "product": "nest the loops, or build the table once at the top of the module",
    "type": "write isinstance(value, Kind)",
}
_OTHERWISE = (
    "use a loop, a comprehension or a helper of your own,"
    " and leave randomness, time and I/O to the Seat"
)


class Subroutine(NamedTuple):
    number: int
    result: Schema | None  # None if it never returns


class Functions:
    """The compiler's centre. `shared` are the helpers known to be called from several places."""

    def __init__(self, shared: frozenset[Definition]) -> None:
        self.b = Builder()
        self.frames: list[Frame] = []
        self.drafts: list[tuple[list[int], Draft]] = []
        self.shared = set(shared)
        self._call_sites: dict[Definition, Node] = {}
        self._subroutines: dict[tuple[FunctionType, tuple[Schema, ...]], Subroutine] = {}
        self._tables: dict[int, tuple[object, Value]] = {}

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    # `frame.node` is left pointing at the culprit when an error passes through these.

    def evaluate(self, node: ast.expr) -> Value:
        frame = self.frame
        outer, frame.node = frame.node, node
        value = layout.narrowed(self.b, expressions.evaluate(self, node))
        frame.node = outer
        return value

    def condition(self, node: ast.expr) -> Int:
        frame = self.frame
        outer, frame.node = frame.node, node
        value = expressions.condition(self, node)
        frame.node = outer
        return value

    def execute(self, body: Sequence[ast.stmt]) -> None:
        for node in body:
            self.frame.node = node
            statements.execute(self, node)

    def bind(self, target: ast.expr, value: Value) -> None:
        statements.bind(self, target, value)

    def lift(self, constant: object) -> Value:
        if not isinstance(constant, tuple | list):
            return constants.lift(self.b, constant)
        if id(constant) not in self._tables:  # the entry keeps it alive, and so its id unique
            self._tables[id(constant)] = constant, constants.lift(self.b, constant)
        return self._tables[id(constant)][1]

    def call(self, function: object, /, *given: Value, **keywords: Value) -> Value:
        match function:
            case Method(inner, owner):
                return self.call(inner, owner, *given, **keywords)
            case Static(inner) | _lru_cache_wrapper(__wrapped__=inner):
                return self.call(inner, *given, **keywords)
            case Closure(definition, frame):
                signature = arguments.signature_of_closure(definition.args)
                variables = arguments.parameters(self, "this function", signature, given, keywords)
                return self._inline(Frame(frame.function, definition, variables, frame, definition))
        name = getattr(function, "__name__", "this")
        if callable(function) and function in INTRINSICS:
            intrinsic = INTRINSICS[function]
            arguments.matched(name, arguments.signature_of(intrinsic), [self, *given], keywords)
            return layout.narrowed(self.b, intrinsic(self, *given, **keywords))
        if isinstance(function, type) and issubclass(function, Record):
            return arguments.new_record(self, function, given, keywords)
        if isinstance(function, type) and issubclass(function, IntEnum):
            return arguments.new_member(self, function, given)
        if isinstance(function, FunctionType) and not _is_standard(function):
            signature = arguments.signature_of(function)
            return self._helper(
                function, arguments.parameters(self, name, signature, given, keywords)
            )
        raise Unsupported(f"rules cannot call {name}; {_INSTEAD.get(name, _OTHERWISE)}")

    def _helper(self, function: FunctionType, variables: Variables) -> Value:
        definition = definition_of(function)
        traits = traits_of(definition)
        if traits.size > MAX_INLINED_SIZE and not traits.loops:
            site = self.frames[-1].node if self.frames else definition
            if self._call_sites.setdefault(definition, site) != site:
                self.shared.add(definition)
        inlined = not (traits.loops or definition in self.shared)
        if inlined or any(map(_is_bound_to_caller, variables.values())):
            return self._inline(Frame(function, definition, variables, None, definition))
        shapes = tuple(map(self._parameter_shape, variables.values()))
        if (function, shapes) not in self._subroutines:
            frame = Frame(function, definition, dict(variables), None, definition)
            self._subroutines[function, shapes] = self._subroutine(frame, shapes)
        number, result = self._subroutines[function, shapes]
        pairs = zip(variables.values(), shapes, strict=True)
        inputs = [register for pair in pairs for register in spread(self.b, *pair)]
        if result is None:
            self.b.fail()
        outputs: list[int] = []
        value = allocate(self.b, result, outputs)
        self.b.emit(Op.CALL, inputs, outputs, (number,))
        return value

    def _parameter_shape(self, value: Value) -> Schema:
        """Constants stay constant, but for an enum's, so that A and B share one copy."""
        if isinstance(value, Int) and issubclass(value.kind, IntEnum):
            return enum_schema(value.kind)
        if isinstance(value, Packed | Tuple) and _is_constant(self.b, value):
            return StaticSchema(0, value)
        return shape_of(self.b, value)

    def _subroutine(self, frame: Frame, shapes: tuple[Schema, ...]) -> Subroutine:
        b, path = self.b, Path()
        parameters: list[int] = []
        for name, shape in zip(list(frame.variables), shapes, strict=True):
            frame.variables[name] = allocate(b, shape, parameters)
        self._run(frame, path)
        result = None
        if frame.returns:
            result = join_all(shape_on(b, *exit) for exit in frame.returns)
            for exit, value in frame.returns:
                with b.at(exit):
                    b.emit(Op.RETURN, list(spread(b, value, result)))
        self.frames.pop()
        self.drafts.append((parameters, path.code))
        return Subroutine(len(self.drafts) - 1, result)

    def _inline(self, frame: Frame) -> Value:
        """A loop that runs once, so that `return` can be a BREAK."""
        if traits_of(frame.definition).returns_from_loop:
            raise Unsupported(
                "a nested function, or one that is given a function or a range, cannot return"
                " from inside a loop; set a variable and `break`"
            )
        b, path = self.b, self.b.path.fork()
        b.path.code.append(DraftLoop(b.new_word(0, 0), 1, path.code))
        self._run(frame, path)
        exits = [exit for exit, _ in frame.returns]
        if not exits:
            self.frames.pop()
        result = Meeting(b, exits).merge([value for _, value in frame.returns])
        for exit in exits:
            with b.at(exit):
                b.emit(Op.BREAK)
        self.frames.pop()
        return result

    def _run(self, frame: Frame, path: Path) -> None:
        """Leaves `frame` on the stack, so that errors in its results point at it."""
        definition = frame.definition
        if any(outer.definition is definition for outer in self.frames if not outer.is_prelude):
            raise Unsupported("rules cannot recurse; use a `for` loop")
        frame.local_names = traits_of(definition).local_names
        self.frames.append(frame)
        with self.b.at(path):
            if isinstance(definition, ast.Lambda):
                statements.leave_with(self, self.evaluate(definition.body))
            self.execute(definition.body)
            if traits_of(definition).returns_value:
                frame.node = definition
                raise Unsupported(
                    f"{definition.name} may reach its end without a result;"
                    ' end it with a `return`, or with raise IllegalMove("why")'
                )
            statements.leave_with(self, NONE)
        frame.node = definition


def _is_standard(function: FunctionType) -> bool:
    return function.__module__.partition(".")[0] in sys.stdlib_module_names and (
        function.__code__.co_filename.startswith(("<frozen", sysconfig.get_path("stdlib")))
    )


def _is_bound_to_caller(value: Value) -> bool:
    is_closure = isinstance(value, Static) and isinstance(value.value, Closure)
    return is_closure or isinstance(value, View | Method)


def _is_constant(b: Builder, value: Value) -> bool:
    if isinstance(value, Packed):
        return value.length.word is None and strings.known(b, value.string) is not None
    if isinstance(value, Tuple):
        return all(_is_constant(b, item) for item in value.items)
    return isinstance(value, Int) and value.word is None
