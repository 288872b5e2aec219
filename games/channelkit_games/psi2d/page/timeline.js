// Other fighters are shown a little in the past, between two ticks that have arrived.

const DELAY_TICKS = 1.5;
const KEPT_TICKS = 12;
const TELEPORT = 64;

export class Timeline {
  #room;
  #past = new Map(); // by tick
  #latest; // not the room's tick, which a reconnection moves on before the rows arrive
  #start = null; // when tick 0 would have arrived

  constructor(room) {
    this.#room = room;
    this.#record();
    room.on("tick", () => this.#record());
  }

  /** The tick to show, with its fraction. */
  tickAt(now) {
    return Math.min(((now - this.#start) * this.#room.rate) / 1000 - DELAY_TICKS, this.#latest);
  }

  /** The fighters by seat, and the bullets, each with its `age`. */
  at(tick) {
    const whole = Math.floor(tick);
    const from = this.#past.get(whole) ?? this.#past.get(this.#latest);
    const to = this.#past.get(whole + 1) ?? from;
    const fighters = [...from.fighters].map(([seat, was]) => {
      const is = to.fighters.get(seat) ?? was;
      const part = Math.abs(is.x - was.x) + Math.abs(is.y - was.y) > TELEPORT ? 0 : tick - whole;
      return [seat, { ...was, x: was.x + (is.x - was.x) * part, y: was.y + (is.y - was.y) * part }];
    });
    const aged = (bullet) => ({ ...bullet, age: ((whole - bullet.born) & 255) + tick - whole });
    return { fighters: new Map(fighters), bullets: from.bullets.map(aged) };
  }

  #record() {
    const { tick, rate, tables } = this.#room;
    const start = performance.now() - (tick * 1000) / rate;
    const jumped = this.#start === null || Math.abs(start - this.#start) > 300;
    this.#start = jumped ? start : this.#start + (start - this.#start) * 0.05;
    this.#latest = tick;
    this.#past.set(tick, {
      fighters: new Map(tables.fighters),
      bullets: [...tables.bullets.values()],
    });
    for (const old of this.#past.keys()) {
      if (old < tick - KEPT_TICKS || old > tick) this.#past.delete(old);
    }
  }
}
