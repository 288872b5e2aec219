"""The state of compiling one call: its variables, and where its paths go."""

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from types import FunctionType
from typing import NamedTuple, Protocol, TypeAlias

from channelkit.compiler import logic
from channelkit.compiler.builder import Builder, Dead, Path
from channelkit.compiler.merging import Meeting, fork
from channelkit.compiler.source import Definition, Place
from channelkit.compiler.values import Int, Unsupported, Unusable, Value

Variables: TypeAlias = dict[str, Value]
Node: TypeAlias = ast.stmt | ast.expr | ast.pattern


class Exit(Enum):
    """How a round of a loop ends."""

    BREAK = auto()
    CONTINUE = auto()
    END = auto()
    NO_ITEM = auto()  # the round never began


class Edge(NamedTuple):
    """A path that jumps, with room before the jump to put its variables in place."""

    path: Path
    variables: Variables
    exit: Exit = Exit.NO_ITEM


@dataclass
class Frame:
    function: FunctionType  # whose globals apply
    definition: Definition
    variables: Variables
    enclosing: "Frame | None"
    node: Node
    local_names: frozenset[str] = frozenset()
    returns: list[tuple[Path, Value]] = field(default_factory=list)
    loop_edges: list[list[Edge]] = field(default_factory=list)

    @property
    def is_prelude(self) -> bool:
        return self.function.__module__ == "channelkit.compiler.prelude"

    @property
    def place(self) -> Place:
        return Place.of(self.function.__code__.co_filename, self.node)


class Closure(NamedTuple):
    """A lambda or a nested function."""

    definition: Definition
    frame: Frame


class Generator(NamedTuple):
    """A generator expression on its way to the built-in that consumes it."""

    node: ast.GeneratorExp


class Compiler(Protocol):
    """What the parts of the compiler, which call one another in circles, need of the whole."""

    b: Builder
    frames: list[Frame]

    @property
    def frame(self) -> Frame: ...
    def evaluate(self, node: ast.expr) -> Value: ...
    def condition(self, node: ast.expr) -> Int: ...
    def execute(self, body: Sequence[ast.stmt]) -> None: ...
    def bind(self, target: ast.expr, value: Value) -> None: ...
    def lift(self, constant: object) -> Value: ...
    def call(self, function: object, /, *arguments: Value, **keywords: Value) -> Value: ...


@contextmanager
def inner_scope(c: Compiler, targets: Iterable[ast.expr]) -> Iterator[None]:
    """The scope of a comprehension, whose variables are its own."""
    outer = c.frame
    names = {
        node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)
    }
    inner = Frame(outer.function, outer.definition, {}, outer, outer.node, frozenset(names))
    c.frames[-1] = inner
    try:
        yield
    except Dead:
        c.frames[-1] = outer
        raise
    c.frames[-1] = outer
    # A lambda that outlives its comprehension would see only the last item.
    inner.variables = {
        name: Unusable(f"{name} has moved on by the time this runs; pass it as an argument")
        for name in names
    }


def branch(
    c: Compiler, condition: Int, then: Callable[[], object], otherwise: Callable[[], object]
) -> None:
    """An `if` whose arms may assign variables."""
    condition = logic.settled(c.b, condition)
    if condition.word is None:
        (then if condition.offset else otherwise)()
        return
    frame = c.frame
    before = frame.variables
    outcomes: list[Variables] = []

    def arm(body: Callable[[], object]) -> None:
        frame.variables = dict(before)
        body()
        outcomes.append(frame.variables)

    meeting = fork(c.b, condition, lambda: arm(then), lambda: arm(otherwise))
    frame.variables = {}
    for name in {name: None for outcome in outcomes for name in outcome}:
        values = [outcome.get(name) or unset(name) for outcome in outcomes]
        frame.variables[name] = _merge(meeting, name, values)


def unset(name: str) -> Unusable:
    return Unusable(f"{name} may have no value here; give it one before the `if` or the loop")


def _merge(meeting: Meeting, name: str, values: list[Value]) -> Value:
    """Values that do not go together are an error only if the variable is read."""
    for value in values:
        if isinstance(value, Unusable):
            return value
    try:
        return meeting.merge(values)
    except Unsupported as error:
        return Unusable(f"{name} depends on the path taken, and {error}")
