"""The built-ins of `channelkit.rules`, and those on numbers and bytes."""

import hashlib
import typing
from dataclasses import replace as changed

from channelkit import rules
from channelkit.compiler import (
    comparison,
    hashing,
    integers,
    logic,
    prelude,
    sequences,
    strings,
)
from channelkit.compiler.comprehensions import collect
from channelkit.compiler.frames import Compiler
from channelkit.compiler.intrinsics.registry import NOTHING, ONE, ZERO, intrinsic
from channelkit.compiler.values import (
    BIG,
    FALSE,
    LITTLE,
    NONE,
    TEXT,
    TRUE,
    Fields,
    Int,
    Packed,
    Tuple,
    Unsupported,
    Value,
    Variant,
    expect_constant,
    expect_int,
    name_of,
    not_narrowed,
)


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


@intrinsic(super)
def _super(c: Compiler, *values: Value) -> Value:
    raise Unsupported("super() is not supported; name the base class, as in Base.play(self, ...)")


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


@intrinsic(int.bit_length)
def _bit_length(c: Compiler, value: Int, /) -> Value:
    bits = max(map(abs, c.b.bounds(value))).bit_length()
    return logic.bounded(c.b, expect_int(c.call(prelude.bit_length, value)), 0, bits)


@intrinsic(pow)
def _pow(c: Compiler, base: Value, exponent: Value, /) -> Value:
    return integers.power(c.b, expect_int(base), expect_int(exponent))


@intrinsic(str)
def _str(c: Compiler, value: Value, /) -> Value:
    return TEXT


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
