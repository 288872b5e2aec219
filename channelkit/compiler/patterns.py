"""`match` statements."""

import ast
from collections.abc import Callable, Sequence
from functools import partial

from channelkit.compiler import comparison, layout, logic, sequences
from channelkit.compiler.frames import Compiler, branch, unset
from channelkit.compiler.merging import choose
from channelkit.compiler.values import (
    FALSE,
    TRUE,
    Fields,
    Int,
    Packed,
    Static,
    Tuple,
    Unsupported,
    Value,
    expect_int,
    number,
)
from channelkit.rules import Record

Test = Callable[[], Int]


def all_hold(c: Compiler, tests: Sequence[Test]) -> Int:
    """Each test is compiled knowing that those before it held."""
    if len(tests) <= 1:
        return tests[0]() if tests else TRUE
    return as_condition(c, choose(c.b, tests[0](), lambda: all_hold(c, tests[1:]), lambda: FALSE))


def any_holds(c: Compiler, tests: Sequence[Test]) -> Int:
    if len(tests) <= 1:
        return tests[0]() if tests else FALSE
    return as_condition(c, choose(c.b, tests[0](), lambda: TRUE, lambda: any_holds(c, tests[1:])))


def as_condition(c: Compiler, value: Value) -> Int:
    return logic.truth(c.b, expect_int(value))


def match(c: Compiler, subject: Value, cases: Sequence[ast.match_case]) -> None:
    if not cases:
        return
    case = cases[0]
    c.frame.node = case.pattern
    fits = _test(c, case.pattern, subject)

    def capture() -> None:
        c.b.assume(fits, True)
        _capture(c, case.pattern, subject)

    def guarded(guard: ast.expr) -> Int:
        outside, c.frame.variables = c.frame.variables, dict(c.frame.variables)
        try:
            capture()
            return c.condition(guard)
        finally:
            c.frame.variables = outside

    def chosen() -> None:
        capture()
        c.execute(case.body)

    def passed_over() -> None:
        if case.guard:  # Python keeps what a case captured even if its guard fails
            for name in _captures(case.pattern):
                c.frame.variables[name] = unset(name)
        match(c, subject, cases[1:])

    test = all_hold(c, [lambda: fits, partial(guarded, case.guard)]) if case.guard else fits
    branch(c, test, chosen, passed_over)


def _captures(pattern: ast.pattern) -> list[str]:
    return [node.name for node in ast.walk(pattern) if isinstance(node, ast.MatchAs) and node.name]


def _test(c: Compiler, pattern: ast.pattern, subject: Value) -> Int:
    b = c.b
    match pattern:
        case ast.MatchValue(value):
            return comparison.equal(b, subject, c.evaluate(value))
        case ast.MatchSingleton(None):
            return comparison.is_none(b, subject)
        case ast.MatchSingleton(value):
            if not isinstance(subject, Int) or subject.kind is not bool:
                raise Unsupported("True and False match only a bool; match bool(...) of this")
            return logic.equal(b, subject, number(bool(value)))
        case ast.MatchAs(inner):
            return _test(c, inner, subject) if inner else TRUE
        case ast.MatchOr(choices):
            if _captures(pattern):
                raise Unsupported("alternatives cannot capture names; write a case for each")
            return any_holds(c, [partial(_test, c, choice, subject) for choice in choices])
        case ast.MatchClass():
            outer = comparison.is_instance(b, subject, _class(c, pattern))
        case ast.MatchSequence(parts):
            sequence = sequences.expect_sequence(layout.narrowed(b, subject))
            outer = logic.equal(b, layout.length_of(sequence), number(len(parts)))
            outer = FALSE if sequence.kind is bytes else outer
        case _:
            raise Unsupported("this pattern is not supported; match values, Records or tuples")

    def inner_parts() -> Int:
        return all_hold(c, [partial(_test, c, *pair) for pair in _parts(c, pattern, subject)])

    parts = pattern.patterns + getattr(pattern, "kwd_patterns", [])
    if all(isinstance(part, ast.MatchAs) and not part.pattern for part in parts):
        return outer
    return all_hold(c, [lambda: outer, inner_parts])


def _class(c: Compiler, pattern: ast.MatchClass) -> type[Record]:
    match c.evaluate(pattern.cls):
        case Static(type() as cls) if issubclass(cls, Record):
            return cls
    raise Unsupported("a class pattern needs a Record; for X | None write `case None` first")


def _parts(c: Compiler, pattern: ast.pattern, subject: Value) -> list[tuple[ast.pattern, Value]]:
    """The subpatterns with their subjects, once `subject` is known to have the right form."""
    subject = layout.narrowed(c.b, subject)
    match pattern, subject:
        case ast.MatchAs(ast.pattern() as inner), _:
            return [(inner, subject)]
        case ast.MatchSequence(parts), Tuple() | Packed():
            return list(zip(parts, layout.unpacked(c.b, subject, len(parts), "this"), strict=True))
        case ast.MatchClass(_, parts, keywords, keyword_parts), Fields(cls, names, items):
            fields = dict(zip(names, items, strict=True))
            wanted = [*_class(c, pattern).__match_args__[: len(parts)], *keywords]
            if len(wanted) != len(parts) + len(keywords) or not set(wanted) <= set(names):
                raise Unsupported(f"{cls.__name__} has these fields to match: {', '.join(names)}")
            return list(zip(parts + keyword_parts, map(fields.__getitem__, wanted), strict=True))
        case ast.MatchClass(_, parts, keywords), _ if parts or keywords:
            raise Unsupported("several kinds fit this pattern; write a case for each")
    return []


def _capture(c: Compiler, pattern: ast.pattern, subject: Value) -> None:
    if not _captures(pattern):
        return
    for part, value in _parts(c, pattern, subject):
        _capture(c, part, value)
    if isinstance(pattern, ast.MatchAs) and pattern.name:
        c.bind(ast.Name(pattern.name), subject)
