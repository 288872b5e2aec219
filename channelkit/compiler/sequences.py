"""Indexing, slicing, joining and sorting tuples, lists and bytes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

from channelkit.compiler import integers, layout, logic, strings
from channelkit.compiler.builder import Builder, Path
from channelkit.compiler.merging import pick, shape_on
from channelkit.compiler.shapes import is_ordered, join, join_all, shape_of, title
from channelkit.compiler.values import (
    BYTE,
    Int,
    Packed,
    Tuple,
    Unsupported,
    Value,
    Variant,
    View,
    name_of,
    not_narrowed,
    number,
)
from channelkit.program import Op
from channelkit.rules.schema import ArraySchema, IntSchema, Schema

Sequence = Tuple | Packed
MAX_PICKED_ITEMS = 2  # indexing a longer tuple by a variable packs it first


def expect_sequence(value: Value) -> Sequence:
    if isinstance(value, Variant):
        raise not_narrowed()
    if not isinstance(value, Tuple | Packed):
        raise Unsupported(f"a tuple, list or bytes is needed here, not {name_of(value)}")
    if value.kind is set:
        raise Unsupported("a set has no order; use len(...), `in` or sorted(...) on it")
    return value


def item_shape(b: Builder, *sequences: Sequence) -> Schema:
    shapes: list[Schema] = []
    for each in sequences:
        shapes += [each.item] if isinstance(each, Packed) else [shape_of(b, x) for x in each.items]
    return join_all(shapes or [BYTE])


def packed(b: Builder, value: Sequence, item: Schema | None = None, room: int = 0) -> Packed:
    """`value` in one string, with room for that many more items."""
    item = item or item_shape(b, value)
    capacity = b.bounds(layout.length_of(value))[1] + room
    schema = ArraySchema(item, capacity, IntSchema.between(0, capacity))
    length, string = layout.as_array(b, value, schema, "this sequence")
    return Packed(string, item, capacity, logic.settled(b, length), value.kind)


def view(b: Builder, value: Value) -> View:
    if isinstance(value, View):
        return value
    sequence = expect_sequence(value)
    # Packed here, so that a loop does not pack it anew in each round.
    loose = isinstance(sequence, Tuple) and len(sequence.items) <= MAX_PICKED_ITEMS
    array = sequence if loose else packed(b, sequence)

    def at(index: Int) -> Value:
        return _item(b, sequence if index.word is None else array, index)

    return View(layout.length_of(sequence), at, sequence.kind)


def _item(b: Builder, sequence: Sequence, index: Int) -> Value:
    if isinstance(sequence, Packed):
        return layout.item_at(b, sequence, index)
    index = logic.settled(b, logic.bounded(b, index, 0, len(sequence.items) - 1))
    if index.word is None:
        return sequence.items[index.offset]
    if len(sequence.items) <= MAX_PICKED_ITEMS:
        return pick(b, logic.truth(b, index), sequence.items[1], sequence.items[0])
    return layout.item_at(b, packed(b, sequence), index)


def require_not_negative(b: Builder, index: Int) -> None:
    if b.bounds(index)[0] < 0:
        raise Unsupported(
            "this index may be negative, and Python would then count from the end;"
            " rule that out first, with `require(index >= 0)` or an `if`"
        )


def checked_index(b: Builder, sequence: Sequence, index: Int, *, from_end: bool) -> Int:
    length = layout.length_of(sequence)
    if from_end:
        index = integers.add(b, length, index)
    b.require(logic.at_most(b, number(0), index))
    b.require(logic.less(b, index, length))
    return logic.settled(b, index)


def item(b: Builder, sequence: Sequence, index: Int, *, from_end: bool = False) -> Value:
    return _item(b, sequence, checked_index(b, sequence, index, from_end=from_end))


def with_item(b: Builder, sequence: Sequence, index: Int, new: Value, kind: type) -> Sequence:
    """`index` is known to be in range."""
    if isinstance(sequence, Tuple) and index.word is None:
        items = sequence.items
        return Tuple((*items[: index.offset], new, *items[index.offset + 1 :]), kind)
    if isinstance(sequence, Tuple) and len(sequence.items) <= MAX_PICKED_ITEMS:
        second = logic.truth(b, index)
        old = sequence.items
        return Tuple((pick(b, second, old[0], new), pick(b, second, new, old[1])), kind)
    array = packed(b, sequence, join(item_shape(b, sequence), shape_of(b, new)))
    return replace(
        array, string=_put(b, array, index, layout.encode(b, new, array.item)), kind=kind
    )


def _put(b: Builder, array: Packed, index: Int, piece: int) -> int:
    offset = integers.multiply(b, index, number(array.item.size))
    return strings.splice(b, array.string, offset, piece)


def joined(b: Builder, left: Sequence, right: Sequence, kind: type) -> Sequence:
    if isinstance(left, Tuple) and isinstance(right, Tuple):
        return Tuple(left.items + right.items, kind)
    shape = item_shape(b, left, right)
    tail = packed(b, right, shape)
    head = packed(b, left, shape)
    if head.is_full:
        string = strings.concat(b, [head.string, tail.string])
    else:
        string = _put(b, packed(b, head, shape, tail.capacity), head.length, tail.string)
    length = integers.add(b, head.length, tail.length)
    return Packed(string, shape, head.capacity + tail.capacity, length, kind)


def repeated(b: Builder, sequence: Sequence, times: int) -> Sequence:
    times = max(0, times)
    strings.most_rounds(b, integers.multiply(b, layout.length_of(sequence), number(times)))
    if isinstance(sequence, Tuple):
        return Tuple(sequence.items * times, sequence.kind)
    array = packed(b, sequence)
    if not array.is_full:
        raise Unsupported("only a sequence of fixed length can be repeated; use a comprehension")
    capacity = array.capacity * times
    string = strings.concat(b, [array.string] * times)
    return Packed(string, array.item, capacity, number(capacity), array.kind)


def sliced(b: Builder, sequence: Sequence, start: Int, stop: Int) -> Sequence:
    """Neither end is negative."""
    length = layout.length_of(sequence)
    stop = logic.settled(b, integers.smaller(b, stop, length))
    start = logic.settled(b, integers.smaller(b, start, stop))
    if isinstance(sequence, Tuple) and start.word is None and stop.word is None:
        return Tuple(sequence.items[start.offset : stop.offset], sequence.kind)
    array = packed(b, sequence)
    count = logic.bounded(b, integers.subtract(b, stop, start), 0, array.capacity)
    if count.word is None:
        start = logic.bounded(b, start, 0, array.capacity - count.offset)
        offset = integers.multiply(b, start, number(array.item.size))
        string = strings.cut(b, array.string, offset, count.offset * array.item.size)
        return Packed(string, array.item, count.offset, count, array.kind)
    if array.kind is bytes:
        raise Unsupported(
            "bytes have a fixed size, and this slice may not; write data[at : at + 4],"
            " after `require(at + 4 <= len(data))` if it may run past the end"
        )
    part = View(count, lambda index: layout.item_at(b, array, integers.add(b, start, index)), tuple)
    return collected(b, part, array.kind)


def without(b: Builder, sequence: Sequence, index: Int) -> Sequence:
    """A list of all the items but one. `index` is known to be in range."""
    if isinstance(sequence, Tuple) and index.word is None:
        return Tuple(sequence.items[: index.offset] + sequence.items[index.offset + 1 :], list)
    items = view(b, sequence)
    length = integers.add(b, items.length, number(-1))

    def at(place: Int) -> Value:
        source = integers.add(b, place, logic.at_most(b, index, place))
        return items.at(logic.bounded(b, source, 0, b.bounds(items.length)[1] - 1))

    return collected(b, View(length, at, list), list)


def as_kind(b: Builder, sequence: Sequence, kind: type) -> Sequence:
    if kind is not bytes:
        return replace(sequence, kind=kind)
    array = packed(b, sequence, BYTE)
    if not array.is_full:
        raise Unsupported("bytes have a fixed size; build them from a sequence of fixed length")
    return strings.as_bytes(b, array.string)


def collected(b: Builder, source: View, kind: type) -> Sequence:
    length = logic.settled(b, source.length)
    if length.word is None and length.offset <= MAX_PICKED_ITEMS:
        items = tuple(source.at(number(index)) for index in range(length.offset))
        return as_kind(b, Tuple(items), kind)
    collector = Collector(b)
    strings.repeat(b, length, lambda index: collector.put(index, source.at(index)))
    return as_kind(b, collector.finish(length), kind)


class Collector:
    """Fills an array from inside loops. How to lay it out is known only afterwards."""

    def __init__(self, b: Builder) -> None:
        self.b = b
        self.start = b.gap()
        self.sites: list[tuple[Path, Int, Value]] = []

    def put(self, index: Int, value: Value) -> None:
        self.sites.append((self.b.gap(), index, value))

    def finish(self, length: Int) -> Sequence:
        b = self.b
        if not self.sites:
            return Tuple(())
        shape = join_all(shape_on(b, path, value) for path, _, value in self.sites)
        capacity = b.bounds(length)[1]
        string = b.new_string(capacity * shape.size)
        with b.at(self.start):
            b.copy(strings.zeros(b, capacity * shape.size), string)
        for path, index, value in self.sites:
            with b.at(path):
                strings.overwrite(b, string, index, layout.encode(b, value, shape))
        return Packed(string, shape, capacity, length)


def mapped(b: Builder, source: View, change: Callable[[Value], Value], kind: type) -> Sequence:
    return collected(b, View(source.length, lambda index: change(source.at(index)), kind), kind)


def backwards(b: Builder, source: View) -> View:
    last = integers.add(b, source.length, number(-1))
    return View(source.length, lambda index: source.at(integers.subtract(b, last, index)), reversed)


def zipped(b: Builder, sources: list[View], *, strict: bool) -> View:
    """As in Python, a strict zip fails only once it gets past the end of its shortest source."""
    extreme = partial(integers.larger if strict else integers.smaller, b)

    def at(index: Int) -> Value:
        for source in sources if strict else ():
            b.require(logic.less(b, index, source.length))
        return Tuple(tuple(source.at(index) for source in sources))

    return View(reduce(extreme, (source.length for source in sources)), at, zip)


def counting(b: Builder, start: Int, stop: Int, step: int) -> View:
    """`range(start, stop, step)`."""
    distance = integers.subtract(b, *((stop, start) if step > 0 else (start, stop)))
    steps = integers.divide(b, integers.add(b, distance, number(abs(step) - 1)), number(abs(step)))

    def at(index: Int) -> Int:
        value = integers.add(b, start, integers.multiply(b, index, number(step)))
        if step > 0:
            return logic.bounded(b, value, b.bounds(start)[0], b.bounds(stop)[1] - 1)
        return logic.bounded(b, value, b.bounds(stop)[0] + 1, b.bounds(start)[1])

    length = logic.settled(b, integers.larger(b, steps, number(0)))
    return View(length, at, range, start if step == 1 else None)


def in_order(b: Builder, sequence: Sequence, descending: bool) -> Sequence:
    array = packed(b, sequence)
    width, size = array.item.size, b.sizes[array.string]
    if array.capacity < 2 or not width:
        return replace(sequence, kind=list)
    if not is_ordered(array.item) or width > 16:
        raise Unsupported(
            f"cannot sort by {title(array.item)}; sort by numbers, or by tuples of them"
            " that take at most 16 bytes, with key=lambda item: ..."
        )
    string = b.string(Op.SORT, [array.string], size, width, int(descending))
    if not array.is_full and not descending:  # the padding has gone to the front
        unused = integers.subtract(b, number(array.capacity), array.length)
        offset = integers.multiply(b, unused, number(width))
        string = strings.cut(b, strings.resized(b, string, 2 * size), offset, size)
    return replace(array, string=string, kind=list)
