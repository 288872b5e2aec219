"""Brings values from several paths into one set of registers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce

from channelkit.compiler import layout, logic, strings
from channelkit.compiler.builder import Builder, Dead, DraftIf, Facts, Path, Span
from channelkit.compiler.shapes import StaticSchema, join_all, shape_of
from channelkit.compiler.values import (
    NONE,
    Fields,
    Int,
    Packed,
    Tuple,
    Value,
    Variant,
    common_kind,
    number,
)
from channelkit.rules.schema import (
    ArraySchema,
    BytesSchema,
    IntSchema,
    NoneSchema,
    RecordSchema,
    Schema,
    TupleSchema,
    UnionSchema,
)


def allocate(b: Builder, schema: Schema, registers: list[int]) -> Value:
    """A value of `schema` in new registers, which are added to `registers`."""

    def string(size: int) -> int:
        registers.append(b.new_string(size))
        return registers[-1]

    def integer(schema: IntSchema) -> Int:
        if schema.low == schema.high:
            return Int(None, schema.low, schema.kind)
        registers.append(b.new_word(schema.low - schema.bias, schema.high - schema.bias))
        return Int(registers[-1], schema.bias, schema.kind)

    match schema:
        case IntSchema():
            return integer(schema)
        case BytesSchema(size):
            return strings.as_bytes(b, string(size))
        case RecordSchema(cls, names, items):
            return Fields(cls, names, tuple(allocate(b, item, registers) for item in items))
        case TupleSchema(items, kind):
            return Tuple(tuple(allocate(b, item, registers) for item in items), kind)
        case ArraySchema(item, capacity, prefix, kind):
            length = integer(prefix) if prefix else number(capacity)
            return Packed(string(capacity * item.size), item, capacity, length, kind)
        case UnionSchema():
            return Variant(integer(layout.tag_schema(schema)), string(schema.size - 1), schema)
        case StaticSchema(value=value):
            return value
    return NONE


def spread(b: Builder, value: Value, schema: Schema) -> Iterator[int]:
    """The registers of `value`, to match those that `allocate` makes for `schema`."""
    path = "this value"
    if isinstance(schema, UnionSchema):
        tag, payload = layout.as_variant(b, value, schema, path)
        yield from (logic.rebased(b, tag), payload)
        return
    value = layout.narrowed(b, value)
    match value, schema:
        case _, NoneSchema():
            pass
        case Int(), IntSchema(low, high, _, bias):
            logic.require_within(b, value, low, high)
            if low != high:
                yield logic.rebased(b, value, bias)
        case Fields(items=items), RecordSchema():
            for item, of in zip(items, schema.items, strict=True):
                yield from spread(b, item, of)
        case Tuple() | Packed(), TupleSchema(schemas):
            for item, of in zip(
                layout.unpacked(b, value, len(schemas), path), schemas, strict=True
            ):
                yield from spread(b, item, of)
        case Tuple() | Packed(), ArraySchema():
            length, data = layout.as_array(b, value, schema, path)
            if schema.length:
                yield logic.rebased(b, length)
            yield data
        case _:
            yield layout.encode(b, value, schema)


def assign(b: Builder, sources: Sequence[int], targets: Sequence[int]) -> None:
    """Copies all sources to their targets as if at once."""
    moves = [pair for pair in zip(sources, targets, strict=True) if pair[0] != pair[1]]
    overwritten = {target for _, target in moves}
    saved = {source: b.new_like(source) for source, _ in moves if source in overwritten}
    for source, spare in saved.items():
        b.copy(source, spare)
    for source, target in moves:
        b.copy(saved.get(source, source), target)


def shape_on(b: Builder, path: Path, value: Value) -> Schema:
    with b.at(path):
        return shape_of(b, value)
    raise AssertionError("describing a value emits nothing")


def common_facts(b: Builder, all_facts: Sequence[Facts]) -> Facts:
    first, *others = all_facts
    facts: Facts = {}
    for key, span in first.items():
        if all(key in other for other in others):
            spans = {span, *(other[key] for other in others)}
            facts[key] = reduce(Span.hull, spans)
    return facts


class Meeting:
    """The point after several paths. Creating it makes it the current path."""

    def __init__(self, b: Builder, paths: Sequence[Path]) -> None:
        if not paths:
            b.fail()
        self.b = b
        self.paths = paths
        first, *others = paths
        b.path.facts = common_facts(b, [path.facts for path in paths])
        b.path.computed = dict(first.computed)
        for other in others:
            b.path.computed = dict(b.path.computed.items() & other.computed.items())

    def merge(self, values: Sequence[Value]) -> Value:
        """One value for what each path has."""
        first = values[0]
        if all(value is first or value == first for value in values):
            return first
        tuples = [value for value in values if isinstance(value, Tuple) and _alike(value, first)]
        if len(tuples) == len(values) and isinstance(self._shape(values), TupleSchema):
            return Tuple(self._merge_items(tuples), tuples[0].kind)
        records = [value for value in values if isinstance(value, Fields) and _alike(value, first)]
        if len(records) == len(values):
            return Fields(records[0].cls, records[0].names, self._merge_items(records))
        schema = self._shape(values)
        targets: list[int] = []
        merged = allocate(self.b, schema, targets)
        for path, value in zip(self.paths, values, strict=True):
            with self.b.at(path):
                sources = list(spread(self.b, value, schema))
                assign(self.b, sources, targets)
                for source, target in zip(sources, targets, strict=True):
                    self.b.origins.setdefault(target, []).append((source, Span(0, 0)))
        if isinstance(merged, Int) and merged.word is not None and merged.kind is bool:
            self._remember_causes(merged.word, values)
        return merged

    def _shape(self, values: Sequence[Value]) -> Schema:
        return join_all(shape_on(self.b, *pair) for pair in zip(self.paths, values, strict=True))

    def _merge_items(self, values: Sequence[Tuple | Fields]) -> tuple[Value, ...]:
        return tuple(map(self.merge, zip(*(value.items for value in values), strict=True)))

    def _remember_causes(self, word: int, values: Sequence[Value]) -> None:
        """A merged condition that holds tells what held on the paths that can make it so."""
        b = self.b

        def consequence(holds: bool) -> None:
            causes = []
            for path, value in zip(self.paths, values, strict=True):
                with b.at(Path([], dict(path.facts))):
                    if isinstance(value, Int):
                        logic.bounded(b, value, holds, holds)
                        if value.offset == 0:
                            b.assume(value, holds)
                    causes.append(b.path.facts)
            if not causes:
                b.fail()
            for key, span in common_facts(b, causes).items():
                if isinstance(key, int):
                    b.learn(key, span)
                else:
                    b.path.facts.setdefault(key, span)

        b.consequences[word] = consequence


def _alike(value: Tuple | Fields, other: Value) -> bool:
    if isinstance(value, Fields):
        return isinstance(other, Fields) and value.cls is other.cls
    return isinstance(other, Tuple) and (value.kind, len(value.items)) == (
        other.kind,
        len(other.items),
    )


def fork(
    b: Builder, condition: Int, then: Callable[[], None], otherwise: Callable[[], None]
) -> Meeting:
    """Compiles both arms. The meeting has the paths of those that come to their end."""
    arms = [b.path.fork(), b.path.fork()]
    b.path.code.append(DraftIf(logic.rebased(b, condition), arms[0].code, arms[1].code))
    alive = []
    for path, body, holds in zip(arms, (then, otherwise), (True, False), strict=True):
        with b.at(path):
            b.assume(condition, holds)
            body()
            alive.append(path)
    if not alive:
        raise Dead
    return Meeting(b, alive)


def choose(
    b: Builder, condition: Int, then: Callable[[], Value], otherwise: Callable[[], Value]
) -> Value:
    """`then() if condition else otherwise()`."""
    condition = logic.settled(b, condition)
    if condition.word is None:
        return then() if condition.offset else otherwise()
    values: list[Value] = []
    meeting = fork(b, condition, lambda: values.append(then()), lambda: values.append(otherwise()))
    return meeting.merge(values)


def pick(b: Builder, condition: Int, first: Value, second: Value) -> Value:
    """`first if condition else second`, where both are already worked out."""
    if isinstance(first, Int) and isinstance(second, Int):
        return logic.select(b, condition, first, second, common_kind(first.kind, second.kind))
    if isinstance(first, Tuple | Fields) and isinstance(second, Tuple | Fields):
        both = (*first.items, *second.items)
        if _alike(first, second) and len(both) <= 4 and all(isinstance(x, Int) for x in both):
            items = map(partial(pick, b, condition), first.items, second.items)
            return replace(first, items=tuple(items))
    return choose(b, condition, lambda: first, lambda: second)
