// Encodings and simulations. This text follows the program runtime, whose functions it uses.
// Values look as `Codec.to_json` makes them, but for integers past 2^53, which are BigInts.

const integer = (size, low, high, bias, names) => ({
  size,
  decode(data, at) {
    const value = read(size, data, at) + bias;
    if (names) return names[value - low];
    return high < 2 ** 53 && low > -(2 ** 53) ? Number(value) : value;
  },
  encode(value) {
    const number = names ? BigInt(names.indexOf(value)) + low : BigInt(value);
    if (number < low || number > high) throw new RangeError(`${value} is not allowed here`);
    return bytes(size, number - bias);
  },
});

const hex = (size) => ({
  size,
  decode: (data, at) => toHex(slice(size, data, at)),
  encode: (value) => sized(fromHex(value), size),
});

const none = { size: 0, decode: () => null, encode: () => [] };

const tuple = (items) => ({
  size: items.reduce((size, item) => size + item.size, 0),
  decode: (data, at) => items.map((item) => item.decode(data, (at += item.size) - item.size)),
  encode: (values) => join(sized(values, items.length).map((value, i) => items[i].encode(value))),
});

function record(fields) {
  const names = Object.keys(fields);
  const { size, decode, encode } = tuple(Object.values(fields));
  return {
    size,
    decode: (data, at) => Object.fromEntries(decode(data, at).map((value, i) => [names[i], value])),
    encode: (value) => encode(names.map((name) => value[name])),
  };
}

function array(item, capacity, length) {
  const items = (count) => tuple(Array(count).fill(item));
  if (!length) return items(capacity);
  const size = length.size + capacity * item.size;
  return {
    size,
    decode: (data, at) => items(length.decode(data, at)).decode(data, at + length.size),
    encode: (all) => padded(concat(length.encode(all.length), items(all.length).encode(all)), size),
  };
}

/** `names` has an entry for each kind that is written `{ name: fields }`. */
function union(kinds, names) {
  const size = 1 + Math.max(...kinds.map((kind) => kind.size));
  function trimmed(value) {
    const tag = kinds.findIndex((kind, i) =>
      names[i] ? value?.[names[i]] : (kind === none) === (value === null),
    );
    if (tag < 0) throw new RangeError(`choose one of: ${names.join(", ")}`);
    return concat([tag], kinds[tag].encode(names[tag] ? value[names[tag]] : value));
  }
  function decode(data, at) {
    const value = kinds[data[at]].decode(data, at + 1);
    return names[data[at]] ? { [names[data[at]]]: value } : value;
  }
  return { size, decode, trimmed, encode: (value) => padded(trimmed(value), size) };
}

const padded = (data, size) => splice(new Uint8Array(size), 0, data);
const encodeMove = (codec, move) => (codec.trimmed ?? codec.encode)(move);

function sized(items, count) {
  if (items.length !== count) throw new RangeError(`expected ${count} items, not ${items.length}`);
  return items;
}

function table(row, terms, move, run) {
  const channel = new Uint8Array(32);
  const encoded = new WeakMap();
  return {
    size: row.size,
    decode: (data) => row.decode(data, 0),
    decodeTerms: (text) => terms?.decode(fromHex(text), 0),
    /** The row after the move, or null if the rules refuse it. */
    step(givenTerms, before, givenMove) {
      if (!encoded.has(givenTerms)) encoded.set(givenTerms, terms.encode(givenTerms));
      const inputs = [
        encoded.get(givenTerms),
        0,
        0,
        row.encode(before),
        encodeMove(move, givenMove),
      ];
      const result = run(channel, 0, 0, 0, ...inputs);
      return result && row.decode(result[2], 0);
    },
  };
}
