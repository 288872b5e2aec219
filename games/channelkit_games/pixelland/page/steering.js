// From what the player wants to one order a tick. An order shows at once, as the rules predict it.

import { ARENA, LAND, TREE, WATER, distance } from "./terrain.js";

const FREE = ["roaming", "registered"];
const PATIENCE_TICKS = 2; // an order that just misses a tick is obeyed in the next

const same = (one, other) => distance(one, other) === 0;

function around([x, y], radius) {
  const offsets = Array.from({ length: 2 * radius + 1 }, (_, index) => index - radius);
  return offsets.flatMap((dy) => offsets.map((dx) => [x + dx, y + dy]));
}

/** Steers one monster. `step(row, move)` is the rules: the row after a move, or null. */
export class Steering {
  goal = null;
  prey = null;
  #hop = null;
  #shot = null;

  constructor(id, map, step, send) {
    Object.assign(this, { id, map, step, send });
  }

  /** The server's row, with the orders that it has not answered yet. */
  get row() {
    const moves = [this.#hop, this.#shot].filter(Boolean).map(({ move }) => move);
    const known = this.view.monsters.get(this.id);
    return moves.reduce((row, move) => this.step(row, move) ?? row, known);
  }

  get reachable() {
    const row = this.row;
    return around(row.tile, row.stride).filter((to) => this.step(row, this.#hopTo(to)));
  }

  update(view) {
    this.view = view;
    this.occupants = new Map();
    for (const [id, { tile, status }] of view.monsters) {
      if (id !== this.id && status !== "queued") this.occupants.set(this.map.index(tile), id);
    }
    const known = view.monsters.get(this.id);
    const open = (order) => order && view.tick < order.until;
    if (!open(this.#hop) || same(known.tile, this.#hop.move.hop.to)) this.#hop = null;
    if (!open(this.#shot) || known.shots !== this.#shot.before) this.#shot = null;
    if (!FREE.includes(known.status)) this.goal = this.prey = null;
    this.#act();
  }

  walkTo(tile) {
    Object.assign(this, { goal: tile, prey: null });
    this.#act();
  }

  /** Presses add up, to as much as one move. */
  nudge([dx, dy]) {
    const { tile, stride } = this.row;
    const [x, y] = this.goal && distance(this.goal, tile) <= stride ? this.goal : tile;
    if (distance([x + dx, y + dy], tile) <= stride) this.walkTo([x + dx, y + dy]);
  }

  hunt(prey) {
    Object.assign(this, { goal: null, prey });
    this.#act();
  }

  shootNearest() {
    const row = this.row;
    const enemies = [...this.occupants.values()]
      .map((id) => this.view.monsters.get(id))
      .filter(({ member, tile }) => member !== row.member && distance(tile, row.tile) <= row.reach)
      .sort((one, other) => distance(one.tile, row.tile) - distance(other.tile, row.tile));
    enemies.some(({ tile }) => this.#fire(tile));
  }

  #act() {
    const prey = this.view.monsters.get(this.prey);
    if (prey?.status !== "roaming") this.prey = null;
    else if (distance(prey.tile, this.row.tile) <= this.row.reach) this.#fire(prey.tile);
    else this.#advance(prey.tile);
    if (this.goal && !this.#advance(this.goal)) this.goal = null;
  }

  #fire(at) {
    const move = { fire: { at } };
    if (this.#shot || !this.step(this.row, move)) return false;
    this.#shot = { move, before: this.row.shots, until: this.view.tick + PATIENCE_TICKS };
    this.send({ type: "Shoot", monster: this.id, at });
    return true;
  }

  /** False once it can get no nearer. */
  #advance(goal) {
    if (this.#hop) return !same(this.row.tile, goal);
    const to = this.#route(this.row, goal);
    if (!to || !this.step(this.row, this.#hopTo(to))) return false;
    this.#hop = { move: this.#hopTo(to), until: this.view.tick + PATIENCE_TICKS };
    this.send({ type: "Walk", monster: this.id, to });
    return true;
  }

  #hopTo(to) {
    const { loot, fight } = this.view;
    const place = this.map.index(to);
    const taken = this.occupants.has(place);
    return { hop: { to, taken, loot: loot.has(place), arena_shut: Boolean(fight) } };
  }

  /** The first hop towards the goal. It enters no land, nor the arena, unless the goal is there. */
  #route({ tile: start, stride }, goal) {
    const { map, occupants, view } = this;
    const open = (tile) => {
      const ground = map.ground(tile);
      if (ground === WATER || ground === TREE || occupants.has(map.index(tile))) return false;
      if (ground === ARENA && view.fight) return false;
      return ground >= LAND || ground === ARENA ? ground === map.ground(goal) : true;
    };
    const gap = ([x, y]) => Math.hypot(x - goal[0], y - goal[1]);
    const firstHops = new Map([[map.index(start), null]]);
    let nearest = start;
    for (const [index, first] of firstHops) {
      const here = map.tile(index);
      if (gap(here) < gap(nearest)) nearest = here;
      if (gap(here) === 0) break;
      const onward = around(here, stride).filter((to) => !firstHops.has(map.index(to)) && open(to));
      onward.sort((one, other) => gap(one) - gap(other));
      for (const to of onward) firstHops.set(map.index(to), first ?? to);
    }
    return firstHops.get(map.index(nearest));
  }
}
