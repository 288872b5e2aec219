// A page's copy of a room's tables, and its guesses about the inputs still under way.

import { SNAPSHOT, readFrame } from "./frames.js";

const MAX_GUESSES = 120;

export class Replica {
  tick = 0;
  /** By table, a Map of the rows as the hub last told them. A changed row is a new object. */
  tables = {};
  terms = {};
  #rules;
  #stores;
  #guesses = []; // oldest first, each with the `row` that it leads to

  constructor(rules) {
    this.#rules = rules.tables;
    this.#stores = Object.entries(rules.tables).map(([name, { size }]) => {
      this.tables[name] = new Map();
      return { name, size, rows: new Map() };
    });
  }

  /** Runs a table's simulation. Null if the rules refuse the move. */
  simulate(table, row, move) {
    return this.#rules[table].step(this.terms[table], row, move);
  }

  /** A row as it will be once the hub has our inputs, if nothing else touches it. */
  predicted(table, key) {
    const last = this.#guesses.findLast((guess) => guess.table === table && guess.key === key);
    return last ? last.row : this.tables[table].get(key);
  }

  restart({ tick, terms }) {
    this.tick = tick;
    this.#guesses = [];
    for (const name in terms) this.terms[name] = this.#rules[name].decodeTerms(terms[name]);
  }

  guess(member, sequence, { table, key, move }) {
    if (this.#guesses.length === MAX_GUESSES) return;
    const before = this.predicted(table, key);
    const row = before && (this.simulate(table, before, move) ?? before);
    this.#guesses.push({ member, sequence, table, key, move, row });
  }

  forget(member) {
    this.#reconcile((guess) => guess.member !== member);
  }

  /** False if a tick has been lost, after which deltas mean nothing. */
  absorb(data) {
    const frame = readFrame(data);
    const tick = this.tick + (frame.kind === SNAPSHOT ? 0 : 1);
    if (frame.tick !== tick % 256) return false;
    this.tick = tick;
    for (const { name, rows } of frame.kind === SNAPSHOT ? this.#stores : []) {
      rows.clear();
      this.tables[name].clear();
    }
    for (const [{ name, rows }, key] of frame.apply(this.#stores)) {
      if (rows.has(key)) this.tables[name].set(key, this.#rules[name].decode(rows.get(key)));
      else this.tables[name].delete(key);
    }
    const taken = new Map(frame.acknowledged);
    this.#reconcile(({ member, sequence }) => !isUpTo(sequence, taken.get(member)));
    return true;
  }

  /** Plays the guesses that still stand over the hub's rows again. */
  #reconcile(stands) {
    const standing = this.#guesses.filter(stands);
    this.#guesses = [];
    for (const guess of standing) this.guess(guess.member, guess.sequence, guess);
  }
}

/** Sequence numbers go round, and skip zero. */
const isUpTo = (sequence, last) => last > 0 && ((last - sequence) & 0xffff) < 0x8000;
