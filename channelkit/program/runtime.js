// The instructions that generated JavaScript calls. docs/program.md defines them.

const REFUSED = Symbol("the rules refuse this move");

function fail() {
  throw REFUSED;
}

function entry(main, termsSize, stateSize, moveSize) {
  return (channel, number, stakeA, stakeB, terms, moveNumber, mover, state, move) => {
    const fits =
      terms.length === termsSize && state.length === stateSize && move.length <= moveSize;
    if (!fits) return null;
    const words = [number, stakeA, stakeB, moveNumber, mover, move.length].map(BigInt);
    try {
      return main(...words, channel, terms, state, splice(new Uint8Array(moveSize), 0n, move));
    } catch (error) {
      if (error !== REFUSED) throw error;
      return null;
    }
  };
}

export const fromHex = (text) => Uint8Array.from(text.match(/../g) ?? [], (x) => parseInt(x, 16));
export const toHex = (data) => Array.from(data, (x) => x.toString(16).padStart(2, "0")).join("");

function read(size, string, offset) {
  let word = 0n;
  for (let at = Number(offset), end = at + size; at < end; at++) {
    word = (word << 8n) | BigInt(string[at]);
  }
  return word;
}

function bytes(size, word) {
  const string = new Uint8Array(size);
  for (let at = size - 1; at >= 0; at--, word >>= 8n) string[at] = Number(word & 255n);
  return string;
}

const same = (one, other) => (one.every((byte, at) => byte === other[at]) ? 1n : 0n);

const slice = (size, string, at) => string.subarray(Number(at), Number(at) + size);

function splice(string, offset, piece) {
  const copy = new Uint8Array(string);
  copy.set(piece, Number(offset));
  return copy;
}

const concat = (...strings) => join(strings);

function join(strings) {
  const joined = new Uint8Array(strings.reduce((size, string) => size + string.length, 0));
  strings.reduce((at, string) => (joined.set(string, at), at + string.length), 0);
  return joined;
}

function sort(size, descending, string) {
  const words = Array.from({ length: string.length / size }, (_, i) =>
    read(size, string, i * size),
  );
  words.sort((a, b) => Number(descending ? b - a : a - b));
  return join(words.map((word) => bytes(size, word)));
}

// Browsers offer SHA-256 only as a promise, and a move cannot wait. This is FIPS 180-4.

const PRIMES = [];
for (let n = 2; PRIMES.length < 64; n++) if (PRIMES.every((prime) => n % prime)) PRIMES.push(n);
const fraction = (root) => (root % 1) * 2 ** 32;
const FIRST_HASH = Uint32Array.from(PRIMES.slice(0, 8), (prime) => fraction(Math.sqrt(prime)));
const ROUND_CONSTANTS = Uint32Array.from(PRIMES, (prime) => fraction(Math.cbrt(prime)));
const rotate = (word, bits) => (word >>> bits) | (word << (32 - bits));

function sha256(string) {
  const zeros = new Uint8Array((55 - string.length) & 63);
  const message = concat(string, [0x80], zeros, bytes(8, BigInt(string.length * 8)));
  const hash = FIRST_HASH.slice();
  for (let at = 0; at < message.length; at += 64) compress(hash, new DataView(message.buffer, at));
  return join(Array.from(hash, (word) => bytes(4, BigInt(word))));
}

function compress(hash, block) {
  const schedule = new Uint32Array(64);
  let [a, b, c, d, e, f, g, h] = hash;
  for (let round = 0; round < 64; round++) {
    schedule[round] = round < 16 ? block.getUint32(round * 4) : extend(schedule, round);
    const choice = (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g));
    const majority = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    const sum = h + choice + ROUND_CONSTANTS[round] + schedule[round];
    [a, b, c, d, e, f, g, h] = [(sum + majority) | 0, a, b, c, (d + sum) | 0, e, f, g];
  }
  [a, b, c, d, e, f, g, h].forEach((word, index) => (hash[index] += word));
}

function extend(schedule, round) {
  const [old, recent] = [schedule[round - 15], schedule[round - 2]];
  const first = rotate(old, 7) ^ rotate(old, 18) ^ (old >>> 3);
  const second = rotate(recent, 17) ^ rotate(recent, 19) ^ (recent >>> 10);
  return schedule[round - 16] + first + schedule[round - 7] + second;
}
