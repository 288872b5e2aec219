"""What a loop leaves behind: the variables that only it sets, and whether its `else` runs."""

import ast
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from channelkit.compiler import strings
from channelkit.compiler.frames import Compiler, Edge, Exit, Variables, branch, unset
from channelkit.compiler.merging import allocate, assign, shape_on, spread
from channelkit.compiler.shapes import join_all
from channelkit.compiler.values import FALSE, Int, Unsupported, Unusable, Value, View
from channelkit.rules.schema import Schema


class _Kept(NamedTuple):
    value: Value
    shape: Schema
    registers: list[int]


class Leftovers:
    """Made just before the loop's code. `head` has the variables that each round starts with."""

    def __init__(
        self, c: Compiler, node: ast.For, source: View, head: Variables, edges: list[Edge]
    ) -> None:
        self.c, self.b, self.node = c, c.b, node
        self.breaks = [edge for edge in edges if edge.exit is Exit.BREAK]
        self.rounds = [edge for edge in edges if edge.exit in (Exit.CONTINUE, Exit.END)]
        self.always_entered = c.b.bounds(source.length)[0] > 0
        self.broke = FALSE
        if node.orelse and self.breaks:
            self.broke = Int(self._cleared(c.b.new_word(0, 1)), 0, bool)
        self.kept: dict[str, _Kept] = {}
        for name in _read_afterwards(c, node):
            if not _has(head, name) and all(_has(edge.variables, name) for edge in self.breaks):
                with suppress(Unsupported):  # values that do not go together stay unusable
                    self._reserve(name)

    def _reserve(self, name: str) -> None:
        edges = [edge for edge in self.breaks + self.rounds if _has(edge.variables, name)]
        if edges:
            shape = join_all(shape_on(self.b, edge.path, edge.variables[name]) for edge in edges)
            registers: list[int] = []
            value = allocate(self.b, shape, registers)
            self.kept[name] = _Kept(value, shape, list(map(self._cleared, registers)))

    def _cleared(self, register: int) -> int:
        b = self.b
        is_string = register in b.sizes
        b.copy(strings.zeros(b, b.sizes[register]) if is_string else b.constant(0), register)
        return register

    def keep(self, edge: Edge) -> None:
        """Emits the copies for one end of a round."""
        if edge.exit is Exit.BREAK and self.broke.word is not None:
            self.b.copy(self.b.constant(1), self.broke.word)
        for name, (_, shape, registers) in self.kept.items():
            if edge.exit is not Exit.NO_ITEM and _has(edge.variables, name):
                assign(self.b, list(spread(self.b, edge.variables[name], shape)), registers)

    def finish(self) -> None:
        """Follows the loop's code."""
        c = self.c
        c.frame.variables.update({name: kept.value for name, kept in self.kept.items()})

        def ran_out() -> None:
            for name in self.kept:
                set_each_round = all(_has(edge.variables, name) for edge in self.rounds)
                if not (self.always_entered and set_each_round):
                    c.frame.variables[name] = unset(name)
            c.execute(self.node.orelse)

        branch(c, self.broke, lambda: None, ran_out)


def _has(variables: Variables, name: str) -> bool:
    return name in variables and not isinstance(variables[name], Unusable)


def _read_afterwards(c: Compiler, loop: ast.For) -> list[str]:
    """The names that the source reads below the loop's body, before any later loop binds them."""
    end = loop.body[-1].end_lineno or 0
    reads = _reads(c.frame.definition)
    return list(dict.fromkeys(name for name, bound_at, line in reads if bound_at <= end < line))


@lru_cache(maxsize=32)
def _reads(definition: ast.AST) -> list[tuple[str, int, int]]:
    """Each name that is read: the line of the last loop around it that binds it, and its own."""
    bound_at: dict[ast.AST, int] = {}
    for node in ast.walk(definition):
        for clause in [node] if isinstance(node, ast.For) else getattr(node, "generators", []):
            names = {part.id for part in ast.walk(clause.target) if isinstance(part, ast.Name)}
            uses = (use for use in ast.walk(node) if getattr(use, "id", None) in names)
            bound_at |= dict.fromkeys(uses, getattr(node, "lineno", 0))
    return [
        (use.id, bound_at.get(use, 0), use.lineno)
        for use in ast.walk(definition)
        if isinstance(use, ast.Name) and isinstance(use.ctx, ast.Load)
    ]
