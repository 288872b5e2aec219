"""`for` loops: the body is compiled until the ranges of the variables that it changes settle."""

import ast
from functools import reduce
from typing import NoReturn

from channelkit.compiler import lists, logic, sequences, strings
from channelkit.compiler.builder import Dead, DraftLoop, Path, Span
from channelkit.compiler.drift import Drift, drift_of, plus
from channelkit.compiler.frames import Compiler, Edge, Exit, Variables, branch, unset
from channelkit.compiler.leftovers import Leftovers
from channelkit.compiler.merging import allocate, assign, shape_on, spread
from channelkit.compiler.shapes import join_all
from channelkit.compiler.values import Int, Unsupported, Unusable, Value, View, expect_int
from channelkit.program import Op
from channelkit.rules.schema import IntSchema, Schema

EXACT_TRIALS = 2  # before a running total's range is worked out in one leap

Shapes = dict[str, Schema | Unusable]

_JUMPS = {Exit.BREAK: Op.BREAK, Exit.NO_ITEM: Op.BREAK, Exit.CONTINUE: Op.CONTINUE}


def leave(c: Compiler, exit: Exit) -> NoReturn:
    """Ends a round, by a jump or by falling off its end."""
    c.frame.loop_edges[-1].append(Edge(c.b.gap(), c.frame.variables, exit))
    if exit in _JUMPS:
        c.b.emit(_JUMPS[exit])
    raise Dead


def for_loop(c: Compiler, node: ast.For) -> None:
    items = iterable(c, node.iter)
    source = sequences.view(c.b, items)
    if not strings.most_rounds(c.b, source.length):
        c.execute(node.orelse)
        return
    with lists.borrowed(c, node.iter, items):
        leftovers = _Loop(c, node, source).compile()
    leftovers.finish()


def iterable(c: Compiler, node: ast.expr) -> Value:
    return lists.members(c, c.evaluate(node))


class _Loop:
    def __init__(self, c: Compiler, node: ast.For, source: View) -> None:
        self.c, self.b, self.node, self.source = c, c.b, node, source
        self.times = c.b.bounds(source.length)[1]
        self.entry = Edge(c.b.path, dict(c.frame.variables))

    def compile(self) -> Leftovers:
        # Trial k covers at least the first k rounds. So the shapes that the last possible round
        # leaves are final even if they would go on growing.
        shapes: Shapes = {}
        at_head: Shapes = {}
        for trial in range(self.times + 1):
            self.attempt(shapes, at_head)
            if trial == self.times:
                break
            wider = self.widened(shapes)
            entering = dict(shapes if trial == self.times - 1 else wider)
            if self.b.may_leap and EXACT_TRIALS <= trial < self.times - 4:
                self.leap(shapes, wider, at_head, entering)
            if (wider, entering) == (shapes, at_head):
                break
            shapes, at_head = wider, entering
        return self.commit(shapes)

    def leap(self, shapes: Shapes, wider: Shapes, at_head: Shapes, entering: Shapes) -> None:
        """Gives each running total the range that it can reach in all the rounds."""
        for name, shape in shapes.items():
            head, grown = at_head[name], wider[name]
            if not (
                isinstance(shape, IntSchema)
                and isinstance(head, IntSchema)
                and isinstance(grown, IntSchema)
            ):
                continue
            if grown == shape == head or not (drift := self.drift(name)):
                continue
            self.b.has_leapt = True
            start = Span(*self.b.bounds(expect_int(self.entry.variables[name])))
            for into, known, rounds in (
                (wider, shape, self.times),
                (entering, head, self.times - 1),
            ):
                low, high, _ = drift.reach(start, rounds)
                into[name] = join_all([known, IntSchema.between(low, high, grown.kind)])

    def drift(self, name: str) -> Drift | None:
        """What one round does to a variable, if it is a number that rounds add to."""
        head, drifts = self.head[name], []
        if not isinstance(head, Int) or head.word is None:
            return None
        for _, variables, _ in self.edges:
            if not isinstance(value := variables[name], Int):
                return None
            word = self.b.constant(0) if value.word is None else value.word
            steps, resets = drift_of(self.b, word, head.word).moved(
                Span(value.offset, value.offset)
            )
            drifts.append(Drift(steps and plus(steps, Span(-head.offset, -head.offset)), resets))
        drift = reduce(Drift.hull, drifts, Drift(None, None))
        return drift if drift.steps else None

    def note_origins(self, name: str) -> None:
        """Lets a loop around this one see through it."""
        head, entry = self.head[name], self.entry.variables[name]
        if isinstance(head, Int) and isinstance(entry, Int) and (drift := self.drift(name)):
            assert head.word is not None
            travel = plus(drift.travel(self.times), Span(-head.offset, -head.offset))
            origins = [(entry.word, plus(travel, Span(entry.offset, entry.offset)))]
            resets = [(None, plus(travel, drift.resets))] if drift.resets else []
            self.b.origins[head.word] = [*origins, *resets]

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
        branch(c, finished, lambda: leave(c, Exit.NO_ITEM), lambda: None)
        item = self.source.at(index)
        lists.note_stored(c, self.node.iter, item)
        c.bind(self.node.target, item)
        c.execute(self.node.body)
        leave(c, Exit.END)

    def widened(self, shapes: Shapes) -> Shapes:
        wider = dict(shapes)
        for name, value in self.head.items():
            changed = [edge for edge in self.edges if edge.variables[name] != value]
            if not changed or isinstance(value, Unusable):
                continue
            try:
                found = [shape_on(self.b, edge.path, edge.variables[name]) for edge in changed]
                wider[name] = join_all([shape_on(self.b, self.entry.path, value), *found])
            except Unsupported as error:
                wider[name] = Unusable(f"{name} changes in the loop, and {error}")
        return wider

    def commit(self, shapes: Shapes) -> Leftovers:
        b = self.b
        carried = {name: shape for name, shape in shapes.items() if not isinstance(shape, Unusable)}
        leftovers = Leftovers(self.c, self.node, self.source, self.head, self.edges)
        for edge in (Edge(b.gap(), self.entry.variables), *self.edges):
            with b.at(edge.path):
                sources = [
                    r for name, of in carried.items() for r in spread(b, edge.variables[name], of)
                ]
                leftovers.keep(edge)
                assign(b, sources, self.registers)
        for name in carried:
            self.note_origins(name)
        b.path.code.append(DraftLoop(self.counter, self.times, self.body.code))
        if not self.edges:
            raise Dead
        inside = {name: unset(name) for edge in self.edges for name in edge.variables}
        self.c.frame.variables = {**inside, **self.head}
        return leftovers
