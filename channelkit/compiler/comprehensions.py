"""Comprehensions, and the built-ins that consume a generator without storing its items."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from channelkit.compiler import comparison, logic, sequences, strings
from channelkit.compiler.builder import Span
from channelkit.compiler.frames import Compiler, Generator, inner_scope
from channelkit.compiler.lists import members
from channelkit.compiler.loops import iterable
from channelkit.compiler.values import Int, Static, Value, View, expect_int, number
from channelkit.program import Op

Comprehension = ast.GeneratorExp | ast.ListComp | ast.SetComp


@dataclass
class _Walk:
    """Calls `visit` with each item and the most times that it can be reached."""

    c: Compiler
    visit: Callable[[Value, int], None]
    after_loop: Callable[[], None] = lambda: None
    exact: bool = True  # whether it is always reached that many times

    def over(self, source: Value) -> None:
        if isinstance(source, Static) and isinstance(source.value, Generator):
            self.comprehension(source.value.node)
        else:
            view = sequences.view(self.c.b, members(self.c, source))
            times = self.c.b.bounds(view.length)[1]
            strings.repeat(self.c.b, view.length, lambda index: self.visit(view.at(index), times))

    def comprehension(self, node: Comprehension) -> None:
        first = iterable(self.c, node.generators[0].iter)
        with inner_scope(self.c, (clause.target for clause in node.generators)):
            self.clause(node, 0, first, 1)

    def clause(self, node: Comprehension, depth: int, source: Value, times: int) -> None:
        c, clause = self.c, node.generators[depth]
        view = sequences.view(c.b, source)
        fewest, most = c.b.bounds(view.length)
        times *= most
        self.exact = self.exact and fewest == most and not clause.ifs

        def filtered(tests: list[ast.expr]) -> None:
            if tests:
                c.b.when(c.condition(tests[0]), lambda: filtered(tests[1:]))
            elif depth + 1 < len(node.generators):
                self.clause(node, depth + 1, iterable(c, node.generators[depth + 1].iter), times)
                self.after_loop()
            else:
                self.visit(c.evaluate(node.elt), times)

        def each(index: Int) -> None:
            c.bind(clause.target, view.at(index))
            filtered(clause.ifs)

        strings.repeat(c.b, view.length, each)


def collect(c: Compiler, source: Value, kind: type) -> sequences.Sequence:
    """`tuple(source)`, `list(source)` or `bytes(source)`."""
    if isinstance(source, Static) and isinstance(source.value, Generator):
        return comprehend(c, source.value.node, kind)
    if isinstance(source, View):
        return sequences.collected(c.b, source, kind)
    return sequences.as_kind(c.b, sequences.expect_sequence(members(c, source)), kind)


def comprehend(c: Compiler, node: Comprehension, kind: type) -> sequences.Sequence:
    if len(node.generators) > 1 or node.generators[0].ifs:
        return sequences.as_kind(c.b, _gather(c, node), kind)
    [clause] = node.generators
    source = sequences.view(c.b, iterable(c, clause.iter))

    def element(item: Value) -> Value:
        with inner_scope(c, [clause.target]):
            c.bind(clause.target, item)
            return c.evaluate(node.elt)

    return sequences.mapped(c.b, source, element, kind)


def _gather(c: Compiler, node: Comprehension) -> sequences.Sequence:
    b = c.b
    count = b.new_word(0, 0)
    b.copy(b.constant(0), count)
    collector = sequences.Collector(b)

    def visit(item: Value, times: int) -> None:
        b.spans[count] = Span(0, strings.most_rounds(b, number(times)))
        position = b.new_word(0, times - 1)
        b.copy(count, position)
        collector.put(Int(position), item)
        b.emit(Op.ADD, [count, b.constant(1)], [count])

    walk = _Walk(c, visit)
    walk.comprehension(node)
    return collector.finish(
        number(b.spans[count].high) if walk.exact else logic.settled(b, Int(count))
    )


def total(c: Compiler, source: Value) -> Int:
    """`sum(source)`. The word counts up from the least that the sum can be."""
    b = c.b
    word = b.new_word(0, 0)
    start = b.gap()
    least = 0

    def visit(item: Value, times: int) -> None:
        nonlocal least
        term = expect_int(item)
        low, high = b.bounds(term)
        bias = min(low, 0)
        least = times * bias
        b.spans[word] = b.spans[b.new_word(0, times * max(high, 0) - least)]
        if not bias:
            b.emit(Op.ADD, [word, logic.rebased(b, term)], [word])
            return
        lifted = b.word(Op.ADD, [word, logic.rebased(b, term, bias)], 0, b.spans[word].high - bias)
        b.emit(Op.SUB, [lifted, b.constant(-bias)], [word])

    _Walk(c, visit).over(source)
    with b.at(start):
        b.copy(b.constant(-least), word)
    return Int(word, least)


def search(c: Compiler, source: Value, wanted: bool) -> Int:
    """`any(source)` if `wanted` is true, else `all(source)`."""
    b = c.b
    result = b.new_word(0, 1)
    b.copy(b.constant(int(not wanted)), result)

    def found() -> None:
        b.copy(b.constant(int(wanted)), result)
        b.emit(Op.BREAK)

    def visit(item: Value, times: int) -> None:
        b.when(comparison.truth(b, item), found, wanted)

    def stop_if_found() -> None:
        b.when(Int(result), partial(b.emit, Op.BREAK), wanted)

    _Walk(c, visit, stop_if_found).over(source)
    return Int(result, 0, bool)


def first(c: Compiler, source: Value) -> sequences.Sequence:
    """The first item of `source`, if it has one. Later ones are never worked out."""
    b = c.b
    found = b.new_word(0, 1)
    b.copy(b.constant(0), found)
    collector = sequences.Collector(b)

    def visit(item: Value, times: int) -> None:
        collector.put(number(0), item)
        b.copy(b.constant(1), found)
        b.emit(Op.BREAK)

    _Walk(c, visit, lambda: b.when(Int(found), partial(b.emit, Op.BREAK))).over(source)
    return collector.finish(Int(found))
