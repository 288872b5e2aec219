// The map: reading it, and painting it once.

import { TILE, picture } from "./sprites.js";

export const [GRASS, PATH, ARENA, WATER, TREE, LAND] = [0, 1, 2, 3, 4, 5];

export const distance = ([x, y], [toX, toY]) => Math.max(Math.abs(x - toX), Math.abs(y - toY));

export function readMap(terms) {
  const bytes = Uint8Array.from(terms.ground.match(/../g), (pair) => parseInt(pair, 16));
  const side = Math.sqrt(bytes.length);
  const inside = (x, y) => x >= 0 && y >= 0 && x < side && y < side;
  const tile = (index) => [index % side, Math.floor(index / side)];
  return {
    side,
    tile,
    landings: terms.landings,
    arena: [tile(bytes.indexOf(ARENA)), tile(bytes.lastIndexOf(ARENA))],
    index: ([x, y]) => y * side + x,
    ground: ([x, y]) => (inside(x, y) ? bytes[y * side + x] : WATER),
  };
}

export function paintMap(map) {
  const [canvas, pen] = picture(map.side * TILE, map.side * TILE);
  const brush = (x, y) => (colour, left, top, width, height) => {
    pen.fillStyle = colour;
    pen.fillRect(x * TILE + left, y * TILE + top, width, height);
  };
  for (let index = 0; index < map.side ** 2; index++) {
    const [x, y] = map.tile(index);
    const beside = (dx, dy) => map.ground([x + dx, y + dy]);
    const paint = [grass, path, floor, water, tree][map.ground([x, y])] ?? path;
    paint(brush(x, y), dice(index), beside, (x + y) % 2);
  }
  map.landings.forEach(([x, y], land) => gate(brush(x - 1, y - 3), land));
  walls(brush(...map.arena[0]), (map.arena[1][0] - map.arena[0][0] + 1) * TILE);
  return canvas;
}

function dice(seed) {
  return (sides) => {
    seed = Math.imul(seed ^ (seed >>> 13), 0x5bd1e995) + 0x9e3779b9;
    return (seed >>> 11) % sides;
  };
}

function grass(dab, roll, _, odd) {
  dab(odd ? "#5fae5b" : "#5ba958", 0, 0, TILE, TILE);
  for (let tufts = roll(3); tufts > 0; tufts--) {
    const [x, y] = [roll(12) + 1, roll(12) + 2];
    dab("#4b9651", x, y, 1, 2);
    dab("#4b9651", x + 2, y - 1, 1, 3);
    dab("#7cc66a", x + 1, y + 1, 1, 1);
  }
  if (roll(11) === 0) {
    const [x, y, petal] = [roll(10) + 2, roll(10) + 2, ["#fff", "#ffc2d6", "#ffe9a3"][roll(3)]];
    dab(petal, x, y + 1, 3, 1);
    dab(petal, x + 1, y, 1, 3);
    dab("#f0a93c", x + 1, y + 1, 1, 1);
  }
}

/** Paints a border on each side where the neighbour passes the test. */
function edges(dab, beside, test, colour, width) {
  if (test(beside(0, -1))) dab(colour, 0, 0, TILE, width);
  if (test(beside(0, 1))) dab(colour, 0, TILE - width, TILE, width);
  if (test(beside(-1, 0))) dab(colour, 0, 0, width, TILE);
  if (test(beside(1, 0))) dab(colour, TILE - width, 0, width, TILE);
}

function path(dab, roll, beside) {
  dab("#d9bd88", 0, 0, TILE, TILE);
  for (const colour of ["#c7a873", "#e8d2a3", "#c7a873"]) dab(colour, roll(14), roll(15), 2, 1);
  const green = (ground) => ground === GRASS || ground === TREE;
  edges(dab, beside, green, "#c2a26c", 2);
  edges(dab, beside, green, "#4b9651", 1);
}

function floor(dab, roll, _, odd) {
  dab("#4d4570", 0, 0, TILE, TILE);
  dab(odd ? "#6f6699" : "#655c8f", 1, 1, 15, 15);
  dab("#8178ab", 1, 1, 15, 1);
  dab("#595182", roll(10) + 2, roll(10) + 4, 3, 1);
}

function water(dab, roll, beside) {
  dab("#3d7fd1", 0, 0, TILE, TILE);
  if (roll(3) === 0) dab("#6aa8ea", roll(9) + 1, roll(12) + 2, 5, 1);
  const dry = (ground) => ground !== WATER;
  edges(dab, beside, dry, "#5b9ee6", 4);
  edges(dab, beside, dry, "#d8f0ff", 2);
  edges(dab, beside, dry, "#e3cf9c", 1);
}

function tree(dab, roll, beside, odd) {
  grass(dab, roll, beside, odd);
  dab("#47894c", 3, 13, 11, 3);
  dab("#6b4226", 7, 10, 3, 5);
  for (const [x, y] of [
    [1, 3],
    [2, 1],
    [4, 0],
  ])
    dab("#1f5238", x, y, 16 - 2 * x, 12 - 2 * y);
  for (const [x, y] of [
    [2, 3],
    [3, 2],
    [5, 1],
  ])
    dab("#2e7646", x, y, 16 - 2 * x, 10 - 2 * y);
  dab("#4a9b54", 5, 2, 4, 2);
  dab("#4a9b54", 3, 4, 3, 2);
  if (roll(4) === 0)
    for (const [x, y] of [
      [10, 4],
      [6, 7],
    ])
      dab("#ff6b6b", x, y, 2, 2);
}

/** A land is three tiles square, and drawn as a gatehouse in its own colour. */
function gate(dab, land) {
  const tone = (light) => `hsl(${(land * 83 + 345) % 360} 62% ${light}%)`;
  dab("#0002", 0, 44, 48, 4);
  dab("#3b3553", 1, 15, 46, 31);
  dab("#b9b4cf", 2, 16, 44, 29);
  for (let row = 0; row < 7; row++) {
    dab("#9a94b6", 2, 19 + 4 * row, 44, 1);
    for (let x = 4 + (row % 2) * 4; x < 46; x += 8) dab("#9a94b6", x, 16 + 4 * row, 1, 3);
  }
  for (let row = 0; row < 6; row++) {
    dab(tone(25), 14 - 3 * row, 1 + 3 * row, 20 + 6 * row, 4);
    dab(tone(row % 2 ? 50 : 58), 15 - 3 * row, 2 + 3 * row, 18 + 6 * row, 2);
  }
  ["#3b3553", tone(45), tone(68), tone(88)].forEach((colour, ring) => {
    dab(colour, 15 + 2 * ring, 28 + 2 * ring, 18 - 4 * ring, 18 - 2 * ring);
    dab(colour, 17 + 2 * ring, 25 + 2 * ring, 14 - 4 * ring, 4);
  });
  for (const x of [6, 37]) {
    dab("#3b3553", x, 26, 5, 8);
    dab("#ffe28a", x + 1, 27, 3, 6);
  }
  dab("#a58d5f", 17, 50, 14, 12);
  dab(tone(72), 18, 51, 12, 10);
  dab(tone(84), 21, 54, 6, 4);
}

function walls(dab, size) {
  for (const [colour, out, width] of [
    ["#3b3553", 3, 4],
    ["#ffc777", 2, 2],
  ]) {
    for (const far of [-out, size + out - width]) {
      dab(colour, -out, far, size + 2 * out, width);
      dab(colour, far, -out, width, size + 2 * out);
    }
  }
  for (const x of [-9, size + 1]) {
    for (const y of [-12, size - 2]) {
      dab("#3b3553", x, y, 8, 12);
      dab("#b9b4cf", x + 1, y + 1, 6, 10);
      dab("#ff7a45", x + 1, y - 5, 6, 6);
      dab("#ffe28a", x + 3, y - 7, 2, 7);
    }
  }
}
