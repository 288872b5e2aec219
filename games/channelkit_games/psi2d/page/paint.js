// Small words for drawing on a canvas.

export const TAU = 2 * Math.PI;

export function disc(pen, colour, x, y, radius, radiusY = radius) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.ellipse(x, y, radius, radiusY, 0, 0, TAU);
  pen.fill();
}

export function box(pen, colour, x, y, width, height, corners = 0) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(x, y, width, height, corners);
  pen.fill();
}

const shapes = new Map();

/** Fills an SVG path. */
export function shape(pen, colour, path) {
  if (!shapes.has(path)) shapes.set(path, new Path2D(path));
  pen.fillStyle = colour;
  pen.fill(shapes.get(path));
}

export function glow(pen, colour, x, y, radius) {
  const light = pen.createRadialGradient(x, y, 0, x, y, radius);
  light.addColorStop(0, `${colour}88`);
  light.addColorStop(1, `${colour}00`);
  disc(pen, light, x, y, radius);
}

/** Draws with the origin moved, and leaves the pen as it was. */
export function at(pen, x, y, draw) {
  pen.save();
  pen.translate(x, y);
  draw();
  pen.restore();
}

/** From 0 to 1, and always the same for the same numbers. */
export const noise = (a, b = 0) => Math.abs(Math.sin(a * 127.1 + b * 311.7) * 43758.5453) % 1;
