// The binary messages, as in frames.py.

export const SNAPSHOT = 0;
export const JSON_START = "{".charCodeAt(0);
export const SEQUENCES = 2 ** 16;
const INPUT = 1;

const varint = (number) =>
  number < 128 ? [number] : [(number % 128) + 128, ...varint(Math.floor(number / 128))];

export const inputFrame = (member, sequence, payload) =>
  Uint8Array.of(INPUT, ...varint(member), sequence >> 8, sequence & 255, ...payload);

export function readFrame(data) {
  let at = 3;
  const [kind, tick, count] = data;
  const number = () => (data[at] < 128 ? data[at++] : data[at++] - 128 + 128 * number());
  const acknowledgement = () => [number(), data[at++] * 256 + data[at++]];
  const acknowledged = Array.from({ length: count }, acknowledgement);

  function patch(size, old) {
    const row = new Uint8Array(old ?? size);
    const mask = data.subarray(at, (at += Math.ceil(size / 8)));
    for (let index = 0, bit = mask.length * 8 - size; index < size; index++, bit++) {
      if (mask[bit >> 3] & (128 >> (bit & 7))) row[index] ^= data[at++];
    }
    return row;
  }

  /** Each table is `{ size, rows }`. Brings the rows up to date, and yields `[table, key]`. */
  function* apply(tables) {
    while (at < data.length) {
      const table = tables[data[at++]];
      for (let left = number(); left > 0; left--) {
        const marked = number();
        const key = Math.floor(marked / 2);
        if (marked % 2) table.rows.delete(key);
        else table.rows.set(key, patch(table.size, table.rows.get(key)));
        yield [table, key];
      }
    }
  }

  return { kind, tick, acknowledged, apply };
}
