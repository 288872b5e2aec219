"""The built-in functions and methods that rules may call."""

import hashlib
import typing
from collections.abc import Callable
from dataclasses import replace as changed
from functools import partial, reduce
from typing import Any, TypeVar

from channelkit import rules
from channelkit.compiler import (
    comparison,
    hashing,
    integers,
    layout,
    logic,
    operators,
    prelude,
    sequences,
    strings,
)
from channelkit.compiler.comprehensions import collect, search, total
from channelkit.compiler.frames import Compiler
from channelkit.compiler.lists import members
from channelkit.compiler.merging import choose, pick
from channelkit.compiler.values import (
    BIG,
    FALSE,
    LITTLE,
    NONE,
    TRUE,
    Fields,
    Int,
    Packed,
    Static,
    Tuple,
    Unsupported,
    Value,
    Variant,
    View,
    expect_constant,
    expect_int,
    name_of,
    not_narrowed,
    number,
)

Intrinsic = TypeVar("Intrinsic", bound=Callable[..., Value])
INTRINSICS: dict[Any, Callable[..., Value]] = {}
ZERO, ONE, NOTHING = number(0), number(1), Tuple(())


def intrinsic(*functions: object) -> Callable[[Intrinsic], Intrinsic]:
    def register(implementation: Intrinsic) -> Intrinsic:
        INTRINSICS.update(dict.fromkeys(functions, implementation))
        return implementation

    return register


@intrinsic(rules.require)
def _require(c: Compiler, condition: Value, message: Value = NONE) -> Value:
    c.b.require(comparison.truth(c.b, condition))
    return NONE


@intrinsic(rules.filled)
def _filled(c: Compiler, item: Value, length: Value) -> Value:
    return sequences.repeated(c.b, Tuple((item,)), expect_constant(length, "the length"))


@intrinsic(rules.replaced)
def _replaced(c: Compiler, array: Value, index: Value, item: Value) -> Value:
    sequence = sequences.expect_sequence(array)
    at = sequences.checked_index(c.b, sequence, expect_int(index), from_end=False)
    return sequences.with_item(c.b, sequence, at, item, tuple)


@intrinsic(rules.replace)
def _replace(c: Compiler, record: Value, /, **changes: Value) -> Value:
    if isinstance(record, Variant):
        raise not_narrowed()
    if not isinstance(record, Fields) or not issubclass(record.cls, rules.Record):
        raise Unsupported(f"replace is for Records; for {name_of(record)} try replaced(...)")
    if unknown := sorted(changes.keys() - set(record.names)):
        raise Unsupported(f"there is no field {unknown[0]}; choose from: {', '.join(record.names)}")
    return changed(record, items=tuple(map(changes.get, record.names, record.items)))


@intrinsic(rules.pack)
def _pack(c: Compiler, *values: Value) -> Packed:
    return strings.as_bytes(c.b, hashing.pack(c.b, Tuple(values)))


@intrinsic(rules.sha256)
def _sha256(c: Compiler, *values: Value) -> Value:
    return strings.as_bytes(c.b, strings.sha256(c.b, _pack(c, *values).string))


@intrinsic(hashlib.sha256)
def _hashlib(c: Compiler, *values: Value) -> Value:
    raise Unsupported("write sha256(data), imported from channelkit.rules")


@intrinsic(rules.Game.require_proof)
def _require_proof(c: Compiler, game: Fields, key: Value, proof: Value, *inputs: Value) -> Value:
    if game.items[game.names.index("checks_proofs")] == TRUE:
        hashing.require_proof(c.b, key, proof, inputs)
    return NONE


@intrinsic(vars(rules.Player)["other"].fget)
def _other(c: Compiler, player: Int) -> Value:
    return changed(logic.equal(c.b, player, ZERO), kind=rules.Player)


@intrinsic(typing.cast)
def _cast(c: Compiler, kind: Value, value: Value) -> Value:
    return value


@intrinsic(typing.assert_never)
def _assert_never(c: Compiler, value: Value) -> Value:
    c.b.fail()


@intrinsic(int)
def _int(c: Compiler, value: Value = ZERO, /) -> Value:
    return changed(expect_int(value), kind=int)


@intrinsic(bool)
def _bool(c: Compiler, value: Value = FALSE, /) -> Value:
    return comparison.truth(c.b, value)


@intrinsic(abs)
def _abs(c: Compiler, value: Value, /) -> Value:
    return integers.absolute(c.b, expect_int(value))


@intrinsic(divmod)
def _divmod(c: Compiler, left: Value, right: Value, /) -> Value:
    x, y = expect_int(left), expect_int(right)
    return Tuple((integers.divide(c.b, x, y), integers.modulo(c.b, x, y)))


@intrinsic(int.bit_count)
def _bit_count(c: Compiler, value: Int, /) -> Value:
    bits = max(map(abs, c.b.bounds(value))).bit_length()
    return logic.bounded(c.b, expect_int(c.call(prelude.bit_count, value)), 0, bits)


def _is_little(order: Value) -> bool:
    if order not in (BIG, LITTLE):
        raise Unsupported('write the byte order as "big" or "little"')
    return order == LITTLE


@intrinsic(int.to_bytes)
def _to_bytes(
    c: Compiler,
    value: Value,
    /,
    length: Value = ONE,
    byteorder: Value = BIG,
    *,
    signed: Value = FALSE,
) -> Value:
    size, sign = expect_constant(length, "the length"), bool(expect_constant(signed, "signed"))
    data = hashing.to_bytes(c.b, expect_int(value), size, little=_is_little(byteorder), signed=sign)
    return strings.as_bytes(c.b, data)


@intrinsic(int.from_bytes)
def _from_bytes(
    c: Compiler, data: Value, /, byteorder: Value = BIG, *, signed: Value = FALSE
) -> Value:
    string = sequences.packed(c.b, collect(c, data, bytes)).string
    sign = bool(expect_constant(signed, "signed"))
    return hashing.from_bytes(c.b, string, little=_is_little(byteorder), signed=sign)


@intrinsic(bytes)
def _bytes(c: Compiler, source: Value = NOTHING, /) -> Value:
    if isinstance(source, Int):
        source = _filled(c, ZERO, source)
    return collect(c, source, bytes)


@intrinsic(bytes.join)
def _join(c: Compiler, separator: Packed, parts: Value, /) -> Value:
    if separator.capacity:
        raise Unsupported('only b"".join(...) is supported; add separators with +')
    return _pack(c, collect(c, parts, tuple))


@intrinsic(tuple)
def _tuple(c: Compiler, source: Value = NOTHING, /) -> Value:
    return collect(c, source, tuple)


@intrinsic(list, list.copy)
def _list(c: Compiler, source: Value = NOTHING, /) -> Value:
    return collect(c, source, list)


@intrinsic(set, frozenset)
def _set(c: Compiler, source: Value, /) -> Value:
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


@intrinsic(list.reverse)
def _reverse(c: Compiler, items: Value, /) -> Value:
    return collect(c, _reversed(c, items), list)


@intrinsic(dict.get)
def _get(c: Compiler, table: Static, key: Value, default: Value = NONE, /) -> Value:
    return operators.look_up(c, table.value, key, default)


@intrinsic(dict.items)
def _items(c: Compiler, table: Static, /) -> Value:
    return c.lift(tuple(table.value.items()))


@intrinsic(dict.values)
def _values(c: Compiler, table: Static, /) -> Value:
    return c.lift(tuple(table.value.values()))


# As statements, these give their result back to the list's name.
LIST_CHANGES = ("append", "extend", "sort", "reverse")
