// The canvas: a camera over the map, with everything that moves.

import { TILE, itemSprite, monsterSprite, picture } from "./sprites.js";
import { distance, paintMap } from "./terrain.js";

const HOP_MS = 320;
const SHOT_MS = 380;
const FADE_MS = 800;
const IDLE_FRAME_MS = 150; // while only breathing and bobbing go on
const DRAG_PIXELS = 8;
const [MINE, THEIRS, GOLD, INK] = ["#4fd6be", "#ff7a93", "#ffc777", "#1b1730"];

const mix = (from, to, part) => from.map((value, axis) => value + (to[axis] - value) * part);
const since = (start, length) => Math.min(1, (performance.now() - start) / length);

export class Stage {
  /** Tiles to tint, the tile being walked to, and the monster that the camera follows. */
  marks = { tiles: [], goal: null, follow: null };
  onTile = () => {};
  #actors = new Map();
  #shots = [];
  #view;
  #half = [0, 0]; // tiles from the middle of the canvas to its edges
  #stirred = 0;
  drawn = 0;

  constructor(canvas, minimap, map) {
    Object.assign(this, { canvas, map, pen: canvas.getContext("2d"), ground: paintMap(map) });
    this.minimap = minimap.getContext("2d");
    minimap.width = minimap.height = 2 * map.side;
    [this.thumbnail] = picture(minimap.width, minimap.height);
    this.thumbnail.getContext("2d").drawImage(this.ground, 0, 0, minimap.width, minimap.height);
    minimap.onclick = ({ offsetX, offsetY }) =>
      this.look([offsetX, offsetY].map((at) => (at / minimap.clientWidth) * map.side));
    this.camera = this.wanted = mix(...map.arena, 0.5);
    this.#listen();
    const frame = () => {
      if (!canvas.isConnected) return;
      const idle = since(this.#stirred, FADE_MS) === 1 && since(this.drawn, IDLE_FRAME_MS) < 1;
      if (this.#view && !idle) this.#draw();
      requestAnimationFrame(frame);
    };
    requestAnimationFrame(frame);
  }

  /** CSS pixels to a tile. */
  get scale() {
    return this.canvas.clientWidth < 700 ? 2 * TILE : 3 * TILE;
  }

  look(tile) {
    this.marks.follow = null;
    this.#stirred = performance.now();
    this.wanted = tile.map((at) => Math.max(0, Math.min(this.map.side - 1, at)));
  }

  /** `view` has `monsters` and `loot` (Maps), `fight`, `name(monster)` and, for a player, `me`. */
  show(view) {
    this.#view = view;
    const now = performance.now();
    for (const id of this.#actors.keys()) if (!view.monsters.has(id)) this.#actors.delete(id);
    for (const [id, row] of view.monsters) {
      const tile = this.#placeOf(id, row);
      const actor = this.#actors.get(id) ?? { id, row, from: tile, tile, hopped: 0, hurt: 0 };
      if (String(tile) !== String(actor.tile)) {
        Object.assign(actor, { from: where(actor), tile, hopped: now });
      }
      if (row.shots !== actor.row.shots) this.#shots.push({ from: tile, to: row.aim, fired: now });
      if (row.wounds > actor.row.wounds) actor.hurt = now;
      if (row.status !== actor.row.status) actor.changed = now;
      const changed = [actor.hopped, actor.hurt, actor.changed, this.#shots.at(-1)?.fired].includes(
        now,
      );
      if (changed && this.#sees(tile)) this.#stirred = now;
      this.#actors.set(id, Object.assign(actor, { row }));
    }
  }

  /** Fighters are shown where their duel has them. */
  #placeOf(id, row) {
    const fight = this.#view.fight;
    const inDuel = fight?.positions[fight.fighters.indexOf(id)];
    return inDuel ? inDuel.map((at, axis) => at + this.map.arena[0][axis]) : row.tile;
  }

  #sees(tile) {
    return tile.every((at, axis) => Math.abs(at - this.camera[axis]) < this.#half[axis] + 2);
  }

  #listen() {
    const { canvas } = this;
    let press;
    canvas.onpointerdown = ({ clientX, clientY, pointerId }) => {
      canvas.setPointerCapture(pointerId);
      press = { at: [clientX, clientY], camera: this.camera };
    };
    canvas.onpointermove = ({ clientX, clientY }) => {
      if (!press) return;
      const moved = [clientX - press.at[0], clientY - press.at[1]];
      if (!(press.dragged ||= Math.hypot(...moved) > DRAG_PIXELS)) return;
      this.look(press.camera.map((at, axis) => at - moved[axis] / this.scale));
      this.camera = this.wanted;
    };
    canvas.onpointercancel = () => (press = null);
    canvas.onpointerup = ({ offsetX, offsetY }) => {
      const away = [offsetX - canvas.clientWidth / 2, offsetY - canvas.clientHeight / 2];
      const tile = this.camera.map((at, axis) => Math.round(at + away[axis] / this.scale));
      if (press && !press.dragged) this.onTile(tile);
      press = null;
    };
  }

  #draw() {
    const { canvas, pen, marks } = this;
    const density = Math.round(devicePixelRatio) || 1;
    const [width, height] = [canvas.clientWidth * density, canvas.clientHeight * density];
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    this.wanted = this.#actors.get(marks.follow)?.tile ?? this.wanted;
    if (distance(this.camera, this.wanted) > 0.02) this.#stirred = performance.now();
    this.camera = mix(this.camera, this.wanted, Math.min(0.5, since(this.drawn, 160)));
    this.drawn = performance.now();
    canvas.dataset.camera = this.camera.map((at) => at.toFixed(1));

    const size = this.scale * density;
    const [left, top] = [width, height].map(
      (all, axis) => all / 2 - (this.camera[axis] + 0.5) * size,
    );
    pen.resetTransform();
    this.#box("#3d7fd1", 0, 0, width, height);
    pen.setTransform(size / TILE, 0, 0, size / TILE, Math.round(left), Math.round(top));
    pen.imageSmoothingEnabled = false;
    pen.drawImage(this.ground, 0, 0);

    this.#half = [width, height].map((all) => all / size / 2);
    this.#drawMarks();
    for (const [index, { item }] of this.#view.loot) {
      if (this.#sees(this.map.tile(index))) this.#drawLoot(this.map.tile(index), item);
    }
    const cast = [...this.#actors.values()].filter(
      (it) => it.row.status !== "queued" && this.#sees(it.tile),
    );
    cast.sort((one, other) => one.tile[1] - other.tile[1]);
    cast.forEach((actor) => this.#drawMonster(actor));
    cast.forEach((actor) => this.#drawLabel(actor, cast.length < 40));
    this.#shots = this.#shots.filter(({ fired }) => since(fired, SHOT_MS) < 1);
    this.#shots.forEach((shot) => this.#sees(shot.to) && this.#drawShot(shot));
    if (since(this.mapped ?? 0, 200) === 1) this.#drawMinimap();
  }

  #box(colour, ...area) {
    this.pen.fillStyle = colour;
    this.pen.fillRect(...area);
  }

  #drawMarks() {
    const { pen, marks, map } = this;
    for (const [x, y] of marks.tiles) this.#box("#ffffff2b", x * TILE + 1, y * TILE + 1, 14, 14);
    pen.lineWidth = 1;
    pen.strokeStyle = GOLD;
    if (marks.goal) pen.strokeRect(marks.goal[0] * TILE + 1.5, marks.goal[1] * TILE + 1.5, 13, 13);
    const [[x, y], [farX]] = map.arena;
    const size = (farX - x + 1) * TILE;
    if (this.#view.fight) {
      Object.assign(pen, { strokeStyle: THEIRS, lineWidth: 2 });
      pen.strokeRect(x * TILE - 1, y * TILE - 1, size + 2, size + 2);
    }
    const sign = this.#view.fight ? "DUEL IN PROGRESS" : "ARENA";
    this.#write(sign, x * TILE + size / 2, y * TILE - 6, GOLD, 7);
  }

  #drawLoot([x, y], item) {
    this.#box("#0003", x * TILE + 4, y * TILE + 13, 8, 2);
    const bob = Math.round(Math.sin(this.drawn / 300 + x + y)) - 1;
    this.pen.drawImage(itemSprite(item), x * TILE, y * TILE + bob);
  }

  #drawMonster(actor) {
    const { pen } = this;
    const [x, y] = where(actor).map((at) => at * TILE);
    const { status } = actor.row;
    const gone = status === "dead" || status === "escaped" ? since(actor.changed ?? 0, FADE_MS) : 0;
    const leap = Math.sin(since(actor.hopped, HOP_MS) * Math.PI) * 7;
    const breath = Math.floor(this.drawn / 450 + actor.id) % 2;
    const squash = breath + (status === "dead" ? 12 * gone : 0);
    pen.globalAlpha = 1 - gone;
    this.#box(actor.id === this.marks.chosen ? GOLD : "#0004", x + 2, y + 13, 12, 3);
    if (since(actor.hurt, 500) < 1 && Math.floor(this.drawn / 70) % 2) pen.globalAlpha *= 0.3;
    pen.drawImage(monsterSprite(actor.id), x, y - 1 - leap + squash, TILE, TILE - squash);
    pen.globalAlpha = 1;
  }

  #drawLabel(actor, roomy) {
    const { row, id } = actor;
    if (row.status === "dead" || row.status === "escaped") return;
    const { me, fight, charter, name } = this.#view;
    const [x, y] = where(actor).map((at) => at * TILE);
    const inDuel = fight?.health[fight.fighters.indexOf(id)];
    const left = inDuel === undefined ? healthOf(row) / row.health : inDuel / charter.health;
    const colour = row.member === me ? MINE : THEIRS;
    this.#box(INK, x + 1.5, y - 4, 13, 2.5);
    this.#box(colour, x + 2, y - 3.5, 12 * left, 1.5);
    if (roomy || row.member === me) this.#write(name(row), x + 8, y - 5.5, "#fff", 4.5);
  }

  #drawShot({ from, to, fired }) {
    for (const [lag, size, colour] of [
      [0.2, 2, "#ff7a45"],
      [0.1, 3, GOLD],
      [0, 4, "#fff"],
    ]) {
      const [x, y] = mix(from, to, Math.max(0, since(fired, SHOT_MS) - lag));
      this.#box(colour, (x + 0.5) * TILE - size / 2, (y + 0.5) * TILE - size / 2, size, size);
    }
  }

  #write(text, x, y, colour, size) {
    const font = `bold ${size}px system-ui, sans-serif`;
    Object.assign(this.pen, {
      font,
      textAlign: "center",
      lineJoin: "round",
      lineWidth: size / 3.5,
    });
    Object.assign(this.pen, { strokeStyle: INK, fillStyle: colour });
    this.pen.strokeText(text, x, y);
    this.pen.fillText(text, x, y);
  }

  #drawMinimap() {
    const { minimap: pen, map, camera } = this;
    const half = this.#half;
    this.mapped = this.drawn;
    pen.setTransform(2, 0, 0, 2, 0, 0);
    pen.drawImage(this.thumbnail, 0, 0, map.side, map.side);
    for (const { row, tile } of this.#actors.values()) {
      const mine = row.member === this.#view.me;
      pen.fillStyle = mine ? "#fff" : "#e0245e";
      pen.fillRect(tile[0] - mine, tile[1] - mine, 1 + 2 * mine, 1 + 2 * mine);
    }
    pen.strokeStyle = "#fffc";
    pen.strokeRect(camera[0] - half[0], camera[1] - half[1], 2 * half[0], 2 * half[1]);
  }
}

const where = ({ from, tile, hopped }) => mix(from, tile, since(hopped, HOP_MS));

export const healthOf = (row) => (row.status === "dead" ? 0 : Math.max(1, row.health - row.wounds));
