// The sky and the level. Neither changes, so both are painted once and then copied.

import { at, box, disc, glow, noise, shape } from "./paint.js";

export const TILE = 32;
const CHUNK = 8 * TILE;
const [SOLID, LEDGE, BUSH, FLOWER, CRYSTAL, SIGN] = [1, 2, 3, 4, 5, 6];
const [KIND, FLIP_X, FLIP_Y, FLIP_DIAGONAL] = [15, 128, 64, 32];
const SKY = ["#171238", "#3b2566", "#92457e", "#ee8570", "#ffc98a"];
const RIDGES = [
  { colour: "#ad5b82", top: 0.5, depth: 0.08 },
  { colour: "#6b3c7a", top: 0.62, depth: 0.16 },
  { colour: "#472f6b", top: 0.75, depth: 0.28 },
];

function picture(width, height, paint) {
  const canvas = new OffscreenCanvas(width, height);
  paint(canvas.getContext("2d"));
  return canvas;
}

export class Scenery {
  #level;
  #sky;
  #scale;
  #chunks = new Map();

  /** `scale` is in device pixels for each unit, and makes a tile a whole number of them. */
  constructor(level, width, height, scale) {
    this.#level = level;
    this.#scale = scale;
    this.#sky = picture(width, height, (pen) => paintSky(pen, width, height));
  }

  /** `left` and `top` are the camera's corner, in device pixels. */
  draw(pen, left, top) {
    const { width, height } = pen.canvas;
    pen.drawImage(this.#sky, 0, 0);
    RIDGES.forEach((ridge, index) => this.#ridge(pen, ridge, index, left));
    const size = CHUNK * this.#scale;
    for (let y = Math.floor(top / size); y * size < top + height; y++) {
      for (let x = Math.floor(left / size); x * size < left + width; x++) {
        pen.drawImage(this.#chunk(x, y), x * size - left, y * size - top);
      }
    }
  }

  #ridge(pen, { colour, top, depth }, index, left) {
    const { width, height } = pen.canvas;
    const step = (74 - 14 * index) * this.#scale;
    const first = Math.floor((left * depth) / step);
    pen.beginPath();
    pen.moveTo(0, height);
    for (let peak = first; peak <= first + width / step + 2; peak++) {
      const rise = (noise(peak, index) + (peak & 1) * 0.8) * step * 0.55;
      pen.lineTo(peak * step - left * depth, height * (top + 0.08) - rise);
    }
    pen.lineTo(width, height);
    pen.fillStyle = colour;
    pen.fill();
  }

  #chunk(x, y) {
    const size = CHUNK * this.#scale;
    const paint = (pen) => {
      pen.scale(this.#scale, this.#scale);
      const count = CHUNK / TILE;
      for (let row = -1; row <= count; row++) {
        for (let column = -1; column <= count; column++) {
          const draw = () => this.#paintTile(pen, x * count + column, y * count + row);
          at(pen, column * TILE, row * TILE, draw);
        }
      }
    };
    const name = `${x} ${y}`;
    if (!this.#chunks.has(name)) this.#chunks.set(name, picture(size, size, paint));
    return this.#chunks.get(name);
  }

  #tile(column, row) {
    const { columns, rows, tiles } = this.#level;
    if (column < 0 || column >= columns || row >= rows) return SOLID;
    const index = 2 * (row * columns + column);
    return row < 0 ? 0 : parseInt(tiles.slice(index, index + 2), 16);
  }

  #paintTile(pen, column, row) {
    const tile = this.#tile(column, row);
    const differs = (dx, dy) => this.#tile(column + dx, row + dy) !== tile;
    const edges = { left: differs(-1, 0), right: differs(1, 0) };
    const chance = (salt) => noise(column + salt * 0.37, row - salt);
    if (tile === SOLID) ground(pen, { ...edges, up: differs(0, -1), down: differs(0, 1) }, chance);
    else if (tile === LEDGE) ledge(pen, edges);
    else if (tile) {
      pen.translate(TILE / 2, TILE / 2);
      pen.scale(tile & FLIP_X ? -1 : 1, tile & FLIP_Y ? -1 : 1);
      if (tile & FLIP_DIAGONAL) pen.transform(0, 1, 1, 0, 0, 0);
      ORNAMENTS[tile & KIND](pen);
    }
  }
}

function paintSky(pen, width, height) {
  const wash = pen.createLinearGradient(0, 0, 0, height * 0.75);
  SKY.forEach((colour, index) => wash.addColorStop(index / (SKY.length - 1), colour));
  box(pen, wash, 0, 0, width, height);
  const unit = Math.sqrt(width * height) / 100;
  for (let star = 0; star < 110; star++) {
    const [x, y] = [noise(star, 1) * width, noise(star, 2) ** 1.6 * height * 0.42];
    disc(pen, star % 3 ? "#ffffff55" : "#ffffffbb", x, y, unit * (0.06 + noise(star, 3) * 0.09));
  }
  glow(pen, "#ffd9a0", width * 0.7, height * 0.5, unit * 34);
  disc(pen, "#ffe9c4", width * 0.7, height * 0.5, unit * 8);
  for (let cloud = 0; cloud < 9; cloud++) {
    const [x, y] = [noise(cloud, 4) * width, (0.2 + noise(cloud, 5) * 0.28) * height];
    box(pen, "#ffb3a722", x - unit * 9, y, unit * (12 + noise(cloud, 6) * 14), unit * 1.5, unit);
  }
}

function ground(pen, { left, right, up, down }, chance) {
  const round = (...corners) => corners.map((open) => (open ? 9 : 0));
  box(
    pen,
    "#231a3d",
    0,
    0,
    TILE,
    TILE,
    round(up && left, up && right, down && right, down && left),
  );
  for (let stone = 0; stone < 2; stone++) {
    const [x, y] = [3 + chance(stone) * 17, 4 + stone * 13 + chance(stone + 2) * 6];
    if (chance(stone + 4) > 0.35) box(pen, "#2f2450", x, y, 5 + chance(stone + 6) * 5, 4, 2);
  }
  if (down && !left && !right)
    box(pen, "#2a8a7a", 6 + chance(8) * 20, 28, 2, 8 + chance(9) * 14, 1);
  if (!up) return;
  for (let x = 4; x < TILE; x += 8) disc(pen, "#25877a", x, 7, 4, 2.5 + chance(x) * 4);
  box(pen, "#3cc6a0", 0, 0, TILE, 7, round(left, right, false, false));
  box(pen, "#a6f5c9", left ? 5 : 0, 0, TILE - 5 * (left + right), 2);
  at(pen, 6 + chance(10) * 18, 0.5, () =>
    shape(pen, "#a6f5c9", "M-3 0L-3-4L-1-1L1-6L2-1L4-3L4 0Z"),
  );
}

function ledge(pen, { left, right }) {
  const ends = [left, right, right, left].map((open) => (open ? 3 : 0));
  if (left || right) at(pen, left ? 8 : 24, 8, () => shape(pen, "#6b3f3f", "M-4 0H4L0 7Z"));
  box(pen, "#8a5242", 0, 0, TILE, 9, ends);
  box(pen, "#e2a36b", 0, 0, TILE, 5, ends);
  [8, 24].forEach((x) => box(pen, "#8a5242", x, 0, 1, 5));
}

const ORNAMENTS = {
  [BUSH](pen) {
    shape(pen, "#1f7770", "M-17 16A9 9 0 0 1-9 3A10 10 0 0 1 9 2A9 9 0 0 1 17 16Z");
    shape(pen, "#2fa389", "M-11 16A7 7 0 0 1-2 7A7 7 0 0 1 9 16Z");
    [-8, 2, 10].forEach((x, index) => disc(pen, "#ff9ecb", x, 8 - 6 * (index % 2), 1.4));
  },
  [FLOWER](pen) {
    for (const [x, y, colour] of [
      [-5, 2, "#ff9ecb"],
      [5, 7, "#ffe08a"],
    ]) {
      box(pen, "#2fa389", x - 0.7, y, 1.4, 16 - y);
      for (let turn = 0; turn < 5; turn++) {
        disc(pen, colour, x + 2.6 * Math.sin(turn * 1.257), y - 2.6 * Math.cos(turn * 1.257), 2);
      }
      disc(pen, "#fff3df", x, y, 1.4);
    }
  },
  [CRYSTAL](pen) {
    glow(pen, "#7df9ff", 0, 8, 22);
    shape(pen, "#5aa9f0", "M-7 16L-13 5L-7 6L-2 16ZM3 16L8 3L13 2L9 16Z");
    shape(pen, "#8fe3ff", "M-4 16L-5 0L0-7L5 0L4 16Z");
    shape(pen, "#e4fbff", "M0 16V-7L5 0L4 16Z");
  },
  [SIGN](pen) {
    box(pen, "#8a5242", -1.5, -6, 3, 22, 1);
    shape(pen, "#e2a36b", "M-11-4H7L13 1L7 6H-11Z");
    shape(pen, "#8a5242", "M-7 0H3V-2L7 1L3 4V2H-7Z");
  },
};
