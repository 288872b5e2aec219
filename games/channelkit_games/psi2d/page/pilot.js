// The player's own fighter, which moves at once rather than when the hub has answered.

const MAX_STEPS = 3; // in one frame, after a stall
const SNAP_DISTANCE = 96; // a larger correction is shown at once
const EASING_MS = 90;

export class Pilot {
  member = null;
  character = null;
  /** The fighter to draw in this frame, if any. */
  shown = null;
  /** Own bullets, each with the time at which it was `fired`. */
  bullets = [];
  #room;
  #controls;
  #stepped = 0;
  #sent = "";
  #believed = null;
  #error = { x: 0, y: 0, since: 0 };

  constructor(room, controls) {
    this.#room = room;
    this.#controls = controls;
    room.on("tick", () => this.#reconcile());
    room.on("unseated", () => (this.member = null));
  }

  get seat() {
    const scores = [...this.#room.tables.scores];
    return scores.find(([, score]) => score.member === this.member?.id)?.[0];
  }

  board(member, character) {
    Object.assign(this, { member, character });
  }

  /** Between lives there is nothing to control, so the pilot names its character instead. */
  advance(now, gun) {
    const room = this.#room;
    const period = 1000 / room.rate;
    this.#stepped = Math.max(this.#stepped, now - MAX_STEPS * period);
    for (; now - this.#stepped >= period; this.#stepped += period) {
      if (this.#fighting) this.#step(this.#controls.read(gun), now);
      else if (this.member) room.send(this.member, { choose: { character: this.character } });
      this.#controls.spend();
    }
    const fighter = room.predicted("fighters", this.seat);
    if (!fighter) return (this.shown = null);
    // Between ticks, lean towards the step that the keys held right now would make.
    const move = { controls: this.#controls.read(gun) };
    const next = this.#fighting ? room.simulate("fighters", fighter, move) : fighter;
    const part = (now - this.#stepped) / period;
    const place = (axis) =>
      fighter[axis] + (next[axis] - fighter[axis]) * part + this.#errorAt(now, axis);
    this.shown = { ...fighter, aim: next.aim, gun: next.gun, x: place("x"), y: place("y") };
  }

  get #fighting() {
    const { status, tables } = this.#room;
    const alive = tables.fighters.get(this.seat)?.health > 0;
    return status === "connected" && tables.clock.get(0).playing && alive;
  }

  #step(controls, now) {
    const [room, key, move] = [this.#room, this.seat, { controls }];
    const before = room.predicted("fighters", key);
    const after = room.simulate("fighters", before, move);
    // Saying nothing while at rest lets the hub use up any inputs that are waiting.
    const resting = !(controls.run || controls.jump || controls.drop || controls.fire);
    const unchanged = JSON.stringify(after) === JSON.stringify(before);
    if (resting && unchanged && JSON.stringify(controls) === this.#sent) return;
    if (!room.send(this.member, move, { table: "fighters", key, move })) return;
    this.#sent = JSON.stringify(controls);
    this.#believed = after;
    if (after.shots !== before.shots) this.#fire(after, now);
  }

  #fire(shooter, fired) {
    const blank = {
      owner: this.seat,
      born: 0,
      x: 0,
      y: 0,
      vx: 0,
      vy: 0,
      life: 0,
      gun: shooter.gun,
    };
    for (let pellet = 0; ; pellet++) {
      const bullet = this.#room.simulate("bullets", blank, { shooter, pellet });
      if (!bullet) return;
      this.bullets.push({ ...bullet, fired });
    }
  }

  /** Where the guess was wrong, the picture slides to the truth rather than jumps. */
  #reconcile() {
    const [was, is] = [this.#believed, this.#room.predicted("fighters", this.seat)];
    this.#believed = is;
    if (!was || !is || (was.x === is.x && was.y === is.y)) return;
    const since = performance.now();
    const [x, y] = ["x", "y"].map((axis) => was[axis] - is[axis] + this.#errorAt(since, axis));
    const slides = was.health && Math.hypot(x, y) < SNAP_DISTANCE;
    this.#error = slides ? { x, y, since } : { x: 0, y: 0, since };
  }

  #errorAt(now, axis) {
    const left = this.#error[axis] * Math.exp(Math.min(0, this.#error.since - now) / EASING_MS);
    return Math.abs(left) < 0.05 ? 0 : left;
  }
}
