"""Conversions to and from bytes, and the proof check."""

from enum import IntEnum

from channelkit.compiler import integers, layout, logic, sequences, strings
from channelkit.compiler.builder import Builder
from channelkit.compiler.values import (
    Fields,
    Int,
    Packed,
    Tuple,
    Unsupported,
    Value,
    Variant,
    name_of,
    not_narrowed,
    number,
)
from channelkit.program import Op
from channelkit.program.validation import MAX_PUBLIC_INPUTS, PROOF_SIZE, groth16_key_size
from channelkit.rules import Record, codec_of
from channelkit.rules.schema import BytesSchema, IntSchema, RecordSchema


def _is_declared(kind: type) -> bool:
    return issubclass(kind, Record | IntEnum | bool)


def pack(b: Builder, value: Value) -> int:
    match value := layout.narrowed(b, value):
        case Packed(string, kind=kind) if kind is bytes:
            return string
        case Int(kind=kind) | Fields(cls=kind) if _is_declared(kind):
            return layout.encode(b, value, codec_of(kind).schema)
        case Int(kind=kind) if kind is int:
            low, high = b.bounds(value)
            if low < -(2**63) or high >= 2**63:
                raise Unsupported("a bare int is packed in 8 signed bytes; write x.to_bytes(16)")
            return to_bytes(b, value, 8, little=False, signed=True)
        case Int():
            raise Unsupported("this is a different type of number on different paths; write int(x)")
        case Tuple(items, kind) if kind is not set:
            return strings.concat(b, [pack(b, item) for item in items])
        case Packed(kind=kind) if kind is not set:
            return _pack_array(b, sequences.packed(b, value))
        case Variant():
            raise not_narrowed()
    raise Unsupported(f"{name_of(value)} cannot be packed; use bytes, numbers, tuples or Records")


def _pack_array(b: Builder, array: Packed) -> int:
    if not array.is_full:
        raise Unsupported("the length of this array varies; put it in a Record, with a MaxSize")
    match array.item:
        case BytesSchema():
            return array.string
        case IntSchema(kind=kind) | RecordSchema(cls=kind) if _is_declared(kind):
            return sequences.packed(b, array, codec_of(kind).schema).string
    source = sequences.view(b, array)
    return pack(b, sequences.mapped(b, source, lambda x: strings.as_bytes(b, pack(b, x)), tuple))


def _reversed(b: Builder, string: int) -> int:
    places = reversed(range(b.sizes[string]))
    return strings.concat(b, [strings.cut(b, string, number(at), 1) for at in places])


def to_bytes(b: Builder, value: Int, size: int, *, little: bool, signed: bool) -> int:
    if not 1 <= size <= (16 if signed else 64):
        raise Unsupported("to_bytes makes 1 to 64 bytes, or 1 to 16 if signed; change the length")
    low = -(256**size // 2) if signed else 0
    logic.require_within(b, value, low, low + 256**size - 1)
    if b.bounds(value)[0] < 0:
        value = integers.modulo(b, value, number(256**size))
    if not little:
        return strings.write(b, value, size)
    used = IntSchema.between(*b.bounds(value)).size
    return strings.resized(b, _reversed(b, strings.write(b, value, used)), size)


def from_bytes(b: Builder, string: int, *, little: bool, signed: bool) -> Int:
    size = b.sizes[string]
    if (data := strings.known(b, string)) is not None:
        return number(int.from_bytes(data, "little" if little else "big", signed=signed))
    if size > 16:
        raise Unsupported(f"a word holds 16 bytes, not {size}; write int.from_bytes(data[:16])")
    value = strings.read_whole(b, _reversed(b, string) if little else string, number(0), size)
    sign = 256**size // 2 if signed else 0
    if not sign:
        return value
    return integers.add(b, integers.bitwise(Op.XOR, b, value, number(sign)), number(-sign))


def require_proof(b: Builder, key: Value, proof: Value, inputs: tuple[Value, ...]) -> None:
    from channelkit.zk import Malformed, VerifyingKey

    data = strings.known(b, key.string) if isinstance(key, Packed) else None
    if data is None:
        raise Unsupported("the verifying key must be constant bytes; define it in the module")
    if not 1 <= len(inputs) <= MAX_PUBLIC_INPUTS or len(data) != groth16_key_size(len(inputs)):
        raise Unsupported(
            f"this key is not for {len(inputs)} public inputs;"
            f" pass as many as its circuit has, from 1 to {MAX_PUBLIC_INPUTS}"
        )
    try:
        VerifyingKey.from_bytes(data)
    except Malformed as error:
        raise Unsupported(f"this is not a verifying key ({error}); export it again") from None
    public = [
        to_bytes(b, each, 32, little=True, signed=False)
        if isinstance(each, Int)
        else layout.encode(b, each, BytesSchema(32), "a public input")
        for each in inputs
    ]
    proof_string = layout.encode(b, proof, BytesSchema(PROOF_SIZE), "a proof")
    b.emit(Op.GROTH16, [b.constant(data), proof_string, strings.concat(b, public)])
