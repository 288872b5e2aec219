"""Moves values into and out of strings, as their schemas lay them out."""

from functools import partial

from channelkit.compiler import integers, logic, strings
from channelkit.compiler.builder import Builder
from channelkit.compiler.shapes import (
    StaticSchema,
    fits,
    is_none,
    lengths,
    possible_tags,
    shape_of,
    title,
    variant_key,
)
from channelkit.compiler.values import (
    NONE,
    Fields,
    Int,
    Packed,
    Tuple,
    Unsupported,
    Value,
    Variant,
    number,
)
from channelkit.rules.schema import (
    ArraySchema,
    BytesSchema,
    IntSchema,
    RecordSchema,
    Schema,
    TupleSchema,
    UnionSchema,
)

START = number(0)


def after(offset: Int, size: int) -> Int:
    return Int(offset.word, offset.offset + size)


def tag_schema(schema: UnionSchema) -> IntSchema:
    return IntSchema.between(0, len(schema.variants) - 1)


def decode(b: Builder, string: int, offset: Int, schema: Schema) -> Value:
    """The value at `offset`, whose encoding is trusted."""
    match schema:
        case IntSchema():
            return strings.read(b, string, offset, schema)
        case BytesSchema(size):
            return strings.as_bytes(b, strings.cut(b, string, offset, size))
        case RecordSchema(cls, names, items):
            return Fields(cls, names, _decode_all(b, string, offset, items))
        case TupleSchema(items, kind):
            return Tuple(_decode_all(b, string, offset, items), kind)
        case ArraySchema(item, capacity, None, kind) if capacity <= 2:
            return Tuple(_decode_all(b, string, offset, (item,) * capacity), kind)
        case ArraySchema(item, capacity, prefix, kind):
            length = strings.read(b, string, offset, prefix) if prefix else number(capacity)
            start = after(offset, prefix.size if prefix else 0)
            data = strings.cut(b, string, start, capacity * item.size)
            return Packed(data, item, capacity, length, kind)
        case UnionSchema(size=size):
            tag = strings.read(b, string, offset, tag_schema(schema))
            return Variant(tag, strings.cut(b, string, after(offset, 1), size - 1), schema)
        case StaticSchema(value=value):
            return value
    return NONE


def _decode_all(
    b: Builder, string: int, offset: Int, schemas: tuple[Schema, ...]
) -> tuple[Value, ...]:
    values = []
    for schema in schemas:
        values.append(decode(b, string, offset, schema))
        offset = after(offset, schema.size)
    return tuple(values)


def item_at(b: Builder, array: Packed, index: Int) -> Value:
    """`index` is known to be in range."""
    index = logic.bounded(b, index, 0, array.capacity - 1)
    offset = integers.multiply(b, index, number(array.item.size))
    return decode(b, array.string, offset, array.item)


def narrowed(b: Builder, value: Value) -> Value:
    """`value` in the simplest form that this path allows."""
    if isinstance(value, Int):
        return logic.settled(b, value)
    if isinstance(value, Variant) and len(tags := possible_tags(b, value)) == 1:
        return decode(b, value.string, START, value.schema.variants[tags[0]])
    return value


def encode(b: Builder, value: Value, schema: Schema, path: str = "this value") -> int:
    """The string for `value`. The move is illegal if `value` is outside `schema`."""
    return strings.concat(b, _pieces(b, value, schema, path))


def _pieces(b: Builder, value: Value, schema: Schema, path: str) -> list[int]:
    if isinstance(schema, UnionSchema):
        tag, payload = as_variant(b, value, schema, path)
        return [strings.write(b, tag, 1), payload]
    value = narrowed(b, value)
    match value, schema:
        case Int(), IntSchema(low, high, _, bias, size):
            logic.require_within(b, value, low, high)
            return [strings.write(b, value, size, bias)]
        case Packed(string, _, capacity, _, kind), BytesSchema(size) if kind is bytes:
            if capacity == size:
                return [string]
        case Fields(cls, names, items), RecordSchema() if cls is schema.cls:
            fields = zip(items, schema.items, (f"{cls.__name__}.{n}" for n in names), strict=True)
            return [piece for field in fields for piece in _pieces(b, *field)]
        case Tuple() | Packed(), TupleSchema(schemas) if value.kind in (tuple, list):
            pairs = zip(unpacked(b, value, len(schemas), path), schemas, strict=True)
            return [piece for item, of in pairs for piece in _pieces(b, item, of, path)]
        case Tuple() | Packed(), ArraySchema(length=prefix) if _same_family(value, schema):
            length, data = as_array(b, value, schema, path)
            return [strings.write(b, length, prefix.size), data] if prefix else [data]
        case _, StaticSchema() if value == schema.value:
            return []
    if value == NONE and is_none(schema):
        return []
    raise mismatch(b, value, schema, path)


def _same_family(value: Tuple | Packed, schema: ArraySchema) -> bool:
    return value.kind is schema.kind or value.kind in (tuple, list)


def mismatch(b: Builder, value: Value, schema: Schema, path: str) -> Unsupported:
    found = title(shape_of(b, value))
    return Unsupported(f"{path} must be {title(schema)}, but may be {found}; change one to match")


def length_of(value: Tuple | Packed) -> Int:
    return value.length if isinstance(value, Packed) else number(len(value.items))


def _require_length(b: Builder, value: Tuple | Packed, low: int, high: int, path: str) -> Int:
    length = length_of(value)
    if length.word is None and low == high != length.offset:
        raise Unsupported(f"{path} must have {low} items, not {length.offset}; change one to match")
    logic.require_within(b, length, low, high)
    return length


def unpacked(b: Builder, value: Tuple | Packed, count: int, path: str) -> tuple[Value, ...]:
    _require_length(b, value, count, count, path)
    if isinstance(value, Tuple):
        return value.items
    return tuple(item_at(b, value, number(index)) for index in range(count))


def as_array(b: Builder, value: Tuple | Packed, schema: ArraySchema, path: str) -> tuple[Int, int]:
    """The length and the items of `value`, laid out for `schema`."""
    length = _require_length(b, value, *lengths(schema), path)
    size = schema.capacity * schema.item.size
    path = f"an item of {path}"
    if isinstance(value, Tuple):
        pieces = [piece for item in value.items for piece in _pieces(b, item, schema.item, path)]
        return length, strings.resized(b, strings.concat(b, pieces), size)
    if fits(value.item, schema.item):
        return length, strings.resized(b, value.string, size)
    result = b.new_string(size)
    b.copy(strings.zeros(b, size), result)

    def convert(index: Int) -> None:
        strings.overwrite(b, result, index, encode(b, item_at(b, value, index), schema.item, path))

    strings.repeat(b, length, convert)
    return length, result


def as_variant(b: Builder, value: Value, schema: UnionSchema, path: str) -> tuple[Int, int]:
    """The tag and the padded payload of `value`, laid out for `schema`."""
    size = schema.size - 1
    if isinstance(value, Variant) and fits(value.schema, schema):
        return value.tag, strings.resized(b, value.string, size)
    value = narrowed(b, value)
    if not isinstance(value, Variant):
        keys = list(map(variant_key, schema.variants))
        key = value.cls if isinstance(value, Fields) else None if value == NONE else "value"
        if key not in keys:
            raise mismatch(b, value, schema, path)
        payload = encode(b, value, schema.variants[keys.index(key)], path)
        return number(keys.index(key)), strings.resized(b, payload, size)
    tag, payload = b.new_word(0, len(schema.variants) - 1), b.new_string(size)
    b.copy(b.constant(0), tag)
    b.copy(strings.zeros(b, size), payload)

    def convert() -> None:
        new_tag, new_payload = as_variant(b, value, schema, path)
        b.copy(logic.rebased(b, new_tag), tag)
        b.copy(new_payload, payload)

    for old_tag in possible_tags(b, value):
        b.when(logic.equal(b, value.tag, number(old_tag)), convert)
    return Int(tag), payload


def require_canonical(b: Builder, string: int, offset: Int, schema: Schema) -> None:
    """Makes the move illegal unless the bytes at `offset` are a value's one encoding."""
    match schema:
        case IntSchema(low, high, _, bias, size):
            stored = strings.read_whole(b, string, offset, size)
            logic.require_within(b, stored, low - bias, high - bias)
        case RecordSchema() | TupleSchema():
            for item in schema.items:
                require_canonical(b, string, offset, item)
                offset = after(offset, item.size)
        case ArraySchema():
            _require_canonical_items(b, string, offset, schema)
        case UnionSchema(variants):
            require_canonical(b, string, offset, tag_schema(schema))
            tag = strings.read(b, string, offset, tag_schema(schema))
            for index, variant in enumerate(variants):
                check = partial(
                    _require_padded, b, string, after(offset, 1), variant, schema.size - 1
                )
                b.when(logic.equal(b, tag, number(index)), check)


def _require_padded(b: Builder, string: int, offset: Int, schema: Schema, size: int) -> None:
    require_canonical(b, string, offset, schema)
    _require_zeros(b, string, after(offset, schema.size), size - schema.size)


def _require_zeros(b: Builder, string: int, offset: Int, size: int) -> None:
    b.require(strings.same(b, strings.cut(b, string, offset, size), strings.zeros(b, size)))


def _require_canonical_items(b: Builder, string: int, offset: Int, schema: ArraySchema) -> None:
    length, size = number(schema.capacity), schema.item.size
    if schema.length:
        require_canonical(b, string, offset, schema.length)
        length = strings.read(b, string, offset, schema.length)
        offset = after(offset, schema.length.size)

    def check(index: Int) -> None:
        at = integers.add(b, offset, integers.multiply(b, index, number(size)))
        used = logic.less(b, index, length)
        b.when(used, lambda: require_canonical(b, string, at, schema.item))
        b.when(used, lambda: _require_zeros(b, string, at, size), truth=False)

    strings.repeat(b, number(schema.capacity), check)
