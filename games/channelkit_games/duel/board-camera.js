// What part of the grid is on screen.

import { clamp } from "/static/dom.js";

/** A scale in pixels a tile, and the tile at the top left, that bring `tiles` into view. */
export function framing(tiles, size, [width, height], margin) {
  const spans = [0, 1].map((axis) => {
    const values = tiles.map((tile) => tile[axis]);
    const [low, high] = [Math.min(...values) - margin, Math.max(...values) + 1 + margin];
    return [Math.max(0, low), Math.min(size, high)];
  });
  const [across, down] = spans.map(([low, high]) => Math.max(high - low, Math.min(size, 9)));
  const scale = Math.min(width / across, height / down);
  const corner = [width, height].map((pixels, axis) => {
    const shown = pixels / scale;
    const start = (spans[axis][0] + spans[axis][1] - shown) / 2;
    return shown >= size ? (size - shown) / 2 : clamp(start, 0, size - shown);
  });
  return { scale, corner, room: [width, height] };
}

export const sees = ({ scale, corner, room }, tile) =>
  [0, 1].every((axis) => {
    const offset = tile[axis] - corner[axis];
    return offset > -0.01 && offset + 1 < room[axis] / scale + 0.01;
  });
