"""Finds a function's syntax tree, and points at the line that an error is about."""

import ast
import inspect
import linecache
from collections.abc import Callable, Iterator
from functools import lru_cache
from types import FunctionType
from typing import NamedTuple, TypeAlias

from channelkit.compiler.values import Unsupported
from channelkit.errors import RulesError

Definition: TypeAlias = ast.FunctionDef | ast.Lambda


class Place(NamedTuple):
    file: str
    line: int
    start: int = 0
    end: int = 0

    @staticmethod
    def of(file: str, node: ast.stmt | ast.expr | ast.pattern) -> "Place":
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        return Place(file, node.lineno, node.col_offset, end or 0)


class CompileError(RulesError):
    """Rules outside the language: where, and what to write instead."""

    def __init__(self, advice: str, place: Place, callers: tuple[Place, ...] = ()) -> None:
        text = linecache.getline(place.file, place.line).rstrip()
        lines = [f"{place.file}:{place.line}: {advice}", f"    {text.lstrip()}"]
        if place.end:
            before = text.encode()[: place.start].decode(errors="replace").lstrip()
            marked = text.encode()[place.start : place.end].decode(errors="replace")
            lines.append(f"    {' ' * len(before)}{'^' * len(marked)}")
        lines += [f"  called from {caller.file}:{caller.line}" for caller in callers]
        super().__init__("\n".join(lines))
        self.advice, self.file, self.line = advice, place.file, place.line


@lru_cache(maxsize=64)
def _definitions(text: str) -> dict[tuple[int, str], list[Definition]]:
    found: dict[tuple[int, str], list[Definition]] = {}
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.FunctionDef):
            line = min([node.lineno, *(each.lineno for each in node.decorator_list)])
            found[line, node.name] = [node]
        elif isinstance(node, ast.Lambda):
            found.setdefault((node.lineno, "<lambda>"), []).append(node)
    return found


@lru_cache(maxsize=4096)
def definition_of(function: FunctionType) -> Definition:
    code = function.__code__
    linecache.checkcache(code.co_filename)
    text = "".join(linecache.getlines(code.co_filename, function.__globals__))
    nodes = _definitions(text).get((code.co_firstlineno, code.co_name), [])
    if len(nodes) != 1:
        raise Unsupported(
            f"the source of {function.__qualname__} cannot be found; write it with `def` in a file"
        )
    return nodes[0]


def place_of_function(function: Callable[..., object]) -> Place:
    return Place(function.__code__.co_filename, function.__code__.co_firstlineno)


def place_of_class(cls: type, member: str = "") -> Place:
    """The line that declares `member` in the class, or else the class's own."""
    try:
        file = inspect.getfile(cls)
    except (TypeError, OSError):  # its module was loaded from a path and never registered
        methods = [each for each in vars(cls).values() if isinstance(each, FunctionType)]
        file = methods[0].__code__.co_filename if methods else cls.__module__
    for node in ast.walk(ast.parse("".join(linecache.getlines(file)))):
        if isinstance(node, ast.ClassDef) and node.name == cls.__name__:
            for line in node.body:
                if isinstance(line, ast.AnnAssign) and ast.unparse(line.target) == member:
                    return Place.of(file, line.annotation)
            return Place(file, node.lineno)
    return Place(file, 1)


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Everything under `node`, but for annotations and the insides of nested functions."""
    for child in ast.iter_child_nodes(node):
        if isinstance(node, ast.AnnAssign) and child is node.annotation:
            continue
        yield child
        if not isinstance(child, ast.FunctionDef | ast.Lambda):
            yield from own_nodes(child)


class Traits(NamedTuple):
    size: int
    loops: bool
    returns_from_loop: bool
    returns_value: bool
    local_names: frozenset[str]


@lru_cache(maxsize=4096)
def traits_of(definition: Definition) -> Traits:
    body = definition.body
    nodes = list(own_nodes(ast.Module(body, []) if isinstance(body, list) else ast.Expr(body)))
    loops = [node for node in nodes if isinstance(node, ast.For)]
    targets = {
        name
        for node in nodes
        if isinstance(node, ast.comprehension)
        for name in ast.walk(node.target)
    }
    return Traits(
        size=sum(isinstance(node, _WORK) for node in nodes),
        loops=bool(loops or targets),
        returns_from_loop=any(isinstance(n, ast.Return) for loop in loops for n in own_nodes(loop)),
        returns_value=any(isinstance(node, ast.Return) and node.value for node in nodes),
        local_names=frozenset(
            node.id
            for node in nodes
            if isinstance(node, ast.Name)
            and isinstance(node.ctx, ast.Store)
            and node not in targets
        ),
    )


# What a function's size counts. Docstrings and annotations must not change a program.
_WORK = (ast.BinOp, ast.BoolOp, ast.Compare, ast.Call, ast.If, ast.IfExp, ast.match_case)
