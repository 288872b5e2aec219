"""`for` loops: the body is compiled until the ranges of the variables that it changes settle."""

import ast
from typing import NoReturn

from channelkit.compiler import lists, logic, sequences, strings
from channelkit.compiler.builder import Dead, DraftLoop, Path
from channelkit.compiler.frames import Compiler, Edge, Variables, branch, unset
from channelkit.compiler.merging import allocate, assign, shape_on, spread
from channelkit.compiler.shapes import join_all
from channelkit.compiler.values import Int, Unsupported, Unusable, Value, View
from channelkit.program import Op
from channelkit.rules.schema import IntSchema, Schema

Shapes = dict[str, Schema | Unusable]


def leave(c: Compiler, op: Op | None) -> NoReturn:
    """Ends a round, by a jump or by falling off its end."""
    c.frame.loop_edges[-1].append(Edge(c.b.gap(), c.frame.variables))
    if op:
        c.b.emit(op)
    raise Dead


def for_loop(c: Compiler, node: ast.For) -> None:
    if node.orelse:
        raise Unsupported("`for ... else` is not supported; use any(...), all(...) or a flag")
    source = sequences.view(c.b, iterable(c, node.iter))
    if strings.most_rounds(c.b, source.length):
        with lists.borrowed(c, node.iter):
            _Loop(c, node, source).compile()


def iterable(c: Compiler, node: ast.expr) -> Value:
    return lists.members(c, c.evaluate(node))


class _Loop:
    def __init__(self, c: Compiler, node: ast.For, source: View) -> None:
        self.c, self.b, self.node, self.source = c, c.b, node, source
        self.times = c.b.bounds(source.length)[1]
        self.entry = Edge(c.b.path, dict(c.frame.variables))

    def compile(self) -> None:
        # Trial k covers the first k rounds. So the shapes that the last possible round leaves
        # are final even if they would go on growing.
        shapes: Shapes = {}
        at_head: Shapes = {}
        for trial in range(self.times + 1):
            self.attempt(shapes, at_head)
            if trial == self.times or (wider := self.widened(shapes)) == shapes:
                break
            at_head = shapes if trial == self.times - 1 else wider
            shapes = wider
        self.commit(shapes)

    def attempt(self, shapes: Shapes, at_head: Shapes) -> None:
        b, frame = self.b, self.c.frame
        self.registers: list[int] = []
        self.head: Variables = dict(self.entry.variables)
        for name, shape in shapes.items():
            if isinstance(shape, Unusable):
                self.head[name] = shape
            else:
                self.head[name] = allocate(b, shape, self.registers)
        self.counter = b.new_word(0, self.times - 1)
        self.body: Path = b.path.fork()
        frame.variables = dict(self.head)
        frame.loop_edges.append([])
        with b.at(self.body):
            for name, shape in at_head.items():
                if isinstance(value := self.head[name], Int) and isinstance(shape, IntSchema):
                    logic.bounded(b, value, shape.low, shape.high)
            self.round(logic.settled(b, Int(self.counter)))
        self.edges = frame.loop_edges.pop()

    def round(self, index: Int) -> None:
        c = self.c
        finished = logic.at_most(self.b, self.source.length, index)
        branch(c, finished, lambda: leave(c, Op.BREAK), lambda: None)
        c.bind(self.node.target, self.source.at(index))
        c.execute(self.node.body)
        leave(c, None)

    def widened(self, shapes: Shapes) -> Shapes:
        wider = dict(shapes)
        for name, value in self.head.items():
            changed = [edge for edge in self.edges if edge.variables[name] != value]
            if not changed or isinstance(value, Unusable):
                continue
            try:
                found = [shape_on(self.b, path, variables[name]) for path, variables in changed]
                wider[name] = join_all([shape_on(self.b, self.entry.path, value), *found])
            except Unsupported as error:
                wider[name] = Unusable(f"{name} changes in the loop, and {error}")
        return wider

    def commit(self, shapes: Shapes) -> None:
        b = self.b
        carried = {name: shape for name, shape in shapes.items() if not isinstance(shape, Unusable)}
        for path, variables in (Edge(b.gap(), self.entry.variables), *self.edges):
            with b.at(path):
                sources = [
                    r for name, of in carried.items() for r in spread(b, variables[name], of)
                ]
                assign(b, sources, self.registers)
        b.path.code.append(DraftLoop(self.counter, self.times, self.body.code))
        if not self.edges:
            raise Dead
        inside = {name: unset(name) for edge in self.edges for name in edge.variables}
        self.c.frame.variables = {**inside, **self.head}
