"""The built-ins on sequences, iterators and constant dicts."""

from dataclasses import replace as changed
from functools import partial, reduce

from channelkit.compiler import (
    comparison,
    comprehensions,
    integers,
    layout,
    operators,
    prelude,
    sequences,
)
from channelkit.compiler.comprehensions import collect, search, total
from channelkit.compiler.frames import Compiler, Generator
from channelkit.compiler.intrinsics.registry import INTRINSICS, NOTHING, ONE, ZERO, intrinsic
from channelkit.compiler.lists import members
from channelkit.compiler.merging import choose, pick
from channelkit.compiler.values import (
    FALSE,
    NONE,
    Int,
    Packed,
    Static,
    Tuple,
    Unsupported,
    Value,
    View,
    expect_constant,
    expect_int,
    number,
)


@intrinsic(tuple)
def _tuple(c: Compiler, source: Value = NOTHING, /) -> Value:
    return collect(c, source, tuple)


@intrinsic(list, list.copy)
def _list(c: Compiler, source: Value = NOTHING, /) -> Value:
    return collect(c, source, list)


@intrinsic(set, frozenset)
def _set(c: Compiler, source: Value | None = None, /) -> Value:
    if source is None:
        raise Unsupported("a set never changes; fill a list, or keep the members as bits of an int")
    distinct = c.call(prelude.distinct, operators.unordered(c, source))
    return sequences.as_kind(c.b, sequences.expect_sequence(distinct), set)


@intrinsic(len)
def _len(c: Compiler, value: Value, /) -> Value:
    value = members(c, value)
    if isinstance(value, View) and value.kind is range:
        return value.length
    if not isinstance(value, Tuple | Packed):
        value = sequences.expect_sequence(value)
    return changed(layout.length_of(value), kind=int)


@intrinsic(isinstance)
def _isinstance(c: Compiler, value: Value, classes: Value, /) -> Value:
    listed = classes.items if isinstance(classes, Tuple) else (classes,)
    kinds = tuple(each.value for each in listed if isinstance(each, Static))
    if len(kinds) != len(listed):
        raise Unsupported("isinstance needs a class; write its name")
    return comparison.is_instance(c.b, value, kinds)


@intrinsic(range)
def _range(c: Compiler, first: Value, second: Value | None = None, step: Value = ONE, /) -> Value:
    start, stop = (ZERO, first) if second is None else (first, second)
    stride = expect_constant(step, "a range's step")
    if not stride:
        raise Unsupported("a range's step cannot be 0; write 1")
    return sequences.counting(c.b, expect_int(start), expect_int(stop), stride)


def _view(c: Compiler, source: Value) -> View:
    if isinstance(source, View) and source.kind is map:  # zip would call it once too often
        raise Unsupported("map cannot feed another iterator; write a list comprehension")
    return sequences.view(c.b, members(c, source))


@intrinsic(enumerate)
def _enumerate(c: Compiler, source: Value, /, start: Value = ZERO) -> Value:
    items, first = _view(c, source), expect_int(start)
    return View(
        items.length, lambda at: Tuple((integers.add(c.b, first, at), items.at(at))), enumerate
    )


@intrinsic(zip)
def _zip(c: Compiler, first: Value, /, *others: Value, strict: Value = FALSE) -> Value:
    views = [_view(c, source) for source in (first, *others)]
    return sequences.zipped(c.b, views, strict=bool(expect_constant(strict, "strict")))


@intrinsic(reversed)
def _reversed(c: Compiler, source: Value, /) -> Value:
    if isinstance(source, View) and source.kind is not range:
        raise Unsupported(f"{source.kind.__name__} cannot be reversed; wrap it in tuple(...)")
    return sequences.backwards(c.b, _view(c, source))


@intrinsic(sum)
def _sum(c: Compiler, source: Value, /, start: Value = ZERO) -> Value:
    add = partial(integers.add, c.b)
    if isinstance(source, Tuple) and len(source.items) <= operators.MAX_LISTED_CHOICES:
        return reduce(add, map(expect_int, source.items), expect_int(start))
    return add(total(c, source), expect_int(start))


@intrinsic(next)
def _next(c: Compiler, source: Value, default: Value | None = None, /) -> Value:
    # Without a default Python raises StopIteration, which an iterator around it would swallow.
    if default is None or not (isinstance(source, Static) and isinstance(source.value, Generator)):
        raise Unsupported("next takes a generator and a default: next((x for x in items), None)")
    found = comprehensions.first(c, source)
    item = partial(sequences.item, c.b, found, ZERO)
    return choose(c.b, comparison.truth(c.b, found), item, lambda: default)


@intrinsic(map)
def _map(c: Compiler, function: Value, source: Value, /) -> Value:
    items = _view(c, source)
    return View(items.length, lambda at: c.call(function, layout.narrowed(c.b, items.at(at))), map)


@intrinsic(any)
def _any(c: Compiler, source: Value, /) -> Value:
    return search(c, source, True)


@intrinsic(all)
def _all(c: Compiler, source: Value, /) -> Value:
    return search(c, source, False)


def _extreme(
    greatest: bool,
    c: Compiler,
    first: Value,
    /,
    *others: Value,
    key: Value = NONE,
    default: Value | None = None,
) -> Value:
    def better(best: Value, item: Value) -> Value:
        if isinstance(best, Int) and isinstance(item, Int):
            return (integers.larger if greatest else integers.smaller)(c.b, best, item)
        beaten = operators.less(c, best, item) if greatest else operators.less(c, item, best)
        return pick(c.b, beaten, item, best)

    def of_items() -> Value:
        if key != NONE:
            return c.call(prelude.greatest_by if greatest else prelude.least_by, items, key)
        if isinstance(items, Tuple) and 0 < len(items.items) <= operators.MAX_LISTED_CHOICES:
            return reduce(better, items.items)
        return c.call(prelude.greatest if greatest else prelude.least, items)

    items = Tuple((first, *others)) if others else operators.unordered(c, first)
    if default is None:
        return of_items()
    return choose(c.b, comparison.truth(c.b, items), of_items, lambda: default)


INTRINSICS[min] = partial(_extreme, False)
INTRINSICS[max] = partial(_extreme, True)


@intrinsic(sorted, list.sort)
def _sorted(c: Compiler, source: Value, /, *, key: Value = NONE, reverse: Value = FALSE) -> Value:
    descending = bool(expect_constant(reverse, "reverse"))
    if key == NONE:
        return sequences.in_order(c.b, operators.unordered(c, source), descending)
    return c.call(prelude.sorted_by, collect(c, source, list), key, number(descending))


@intrinsic(tuple.count, list.count, bytes.count)
def _count(c: Compiler, items: Value, wanted: Value, /) -> Value:
    return c.call(prelude.count, items, operators.searchable(c.b, items, wanted))


@intrinsic(tuple.index, list.index, bytes.index)
def _index(c: Compiler, items: Value, wanted: Value, /) -> Value:
    return c.call(prelude.index, items, operators.searchable(c.b, items, wanted))


@intrinsic(list.append)
def _append(c: Compiler, items: sequences.Sequence, item: Value, /) -> Value:
    return sequences.joined(c.b, items, Tuple((item,)), list)


@intrinsic(list.extend)
def _extend(c: Compiler, items: sequences.Sequence, more: Value, /) -> Value:
    return sequences.joined(c.b, items, collect(c, more, list), list)


@intrinsic(list.remove)
def _remove(c: Compiler, items: sequences.Sequence, wanted: Value, /) -> Value:
    index = expect_int(_index(c, items, wanted))
    return sequences.without(c.b, items, sequences.checked_index(c.b, items, index, from_end=False))


@intrinsic(list.insert)
def _insert(c: Compiler, items: Value, index: Value, item: Value, /) -> Value:
    sequences.require_not_negative(c.b, expect_int(index))
    return c.call(prelude.inserted, items, index, item)


@intrinsic(list.pop)
def _pop(c: Compiler, *values: Value) -> Value:
    raise Unsupported("pop needs a line of its own, such as `card = cards.pop()`")


@intrinsic(list.reverse)
def _reverse(c: Compiler, items: Value, /) -> Value:
    return collect(c, _reversed(c, items), list)


@intrinsic(dict.get)
def _get(c: Compiler, table: Static, key: Value, default: Value = NONE, /) -> Value:
    return operators.look_up(c, table.value, key, default)


@intrinsic(dict.items)
def _items(c: Compiler, table: Static, /) -> Value:
    return c.lift(tuple(table.value.items()))


@intrinsic(dict.keys)
def _keys(c: Compiler, table: Static, /) -> Value:
    return members(c, table)


@intrinsic(dict.values)
def _values(c: Compiler, table: Static, /) -> Value:
    return c.lift(tuple(table.value.values()))


# As statements, these give their result back to the list's name.
LIST_CHANGES = ("append", "extend", "insert", "pop", "remove", "sort", "reverse")
