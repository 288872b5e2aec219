// The characters, guns and pickups. A figure stands on the origin and faces right.

import { TAU, at, box, disc, glow, shape } from "./paint.js";

export const GUN_HEIGHT = 13;
export const HEART = "M0 8C-13-1-8-11 0-4C8-11 13-1 0 8Z";
export const SHOT_COLOURS = { blaster: "#7df9ff", scatter: "#ffc777" };
const INK = "#1d1533";
const CREAM = "#fff3df";

export const CHARACTERS = {
  fox: { colour: "#ff8a3d", dark: "#b9501f", health: 8, knack: "Runs fastest", draw: fox },
  frog: { colour: "#7bdc5a", dark: "#3f9440", health: 10, knack: "Jumps highest", draw: frog },
  robot: { colour: "#a9c4e8", dark: "#5c74a3", health: 12, knack: "Takes most hits", draw: robot },
  owl: { colour: "#c792ff", dark: "#8152c4", health: 10, knack: "Glides down", draw: owl },
};

function fox(pen, { colour, dark }, sway) {
  at(pen, -7, -8, () => {
    pen.rotate(sway * 0.25);
    shape(pen, colour, "M0 2C-9 4-16-3-15-12C-8-11-2-8 1-3Z");
    shape(pen, CREAM, "M-15-12C-15.4-8-14.5-5-12.5-3L-9-10.3Z");
  });
  box(pen, dark, -7, -15, 14, 12, 5);
  shape(pen, colour, "M-9-23L-8-35L-1-28ZM2-28L9-35L10-23Z");
  shape(pen, INK, "M-7-27L-6.7-32L-3.5-28ZM4.5-28L8-32L8.3-27Z");
  disc(pen, colour, 0, -21, 10.5, 8.5);
  shape(pen, CREAM, "M-6-18C0-21 8-21 14-19C10-11-2-11-6-18Z");
  disc(pen, INK, 13, -19, 1.7);
  [0, 6.5].forEach((x) => disc(pen, INK, x, -23, 1.4, 2));
}

function frog(pen, { colour, dark }) {
  box(pen, dark, -8, -15, 16, 12, 6);
  disc(pen, colour, 1, -19, 12, 8);
  for (const x of [-4, 6]) {
    disc(pen, colour, x, -27, 5);
    disc(pen, CREAM, x + 0.5, -27.5, 3.4);
    disc(pen, INK, x + 1.6, -27.5, 1.8);
  }
  shape(pen, INK, "M-2-19Q5-17 12-20Q6-14.5-2-19Z");
  disc(pen, "#ff9ecb", -6, -18, 2.2, 1.5);
}

function robot(pen, { colour, dark }, sway) {
  box(pen, dark, -12, -16, 6, 10, 2);
  box(pen, dark, -7, -15, 14, 12, 3);
  box(pen, dark, -3, -34, 1.6, 7);
  disc(pen, "#ff7a93", -2.2 + sway * 0.6, -35, 2.3);
  box(pen, colour, -10, -29, 21, 15, 4);
  box(pen, INK, -4, -26, 13.5, 8, 3);
  [-1, 4.5].forEach((x) => box(pen, "#7df9ff", x, -24.3, 2.6, 4.6, 1));
  disc(pen, dark, -7, -21.5, 1.6);
}

function owl(pen, { colour, dark }, sway, airborne) {
  shape(pen, dark, "M-9-24L-10-34L-2-29ZM3-29L11-34L10-24Z");
  box(pen, colour, -10, -30, 21, 27, 10);
  disc(pen, "#ead6ff", 2, -9, 6, 5.5);
  for (const x of [-2, 6.5]) {
    disc(pen, CREAM, x, -22, 4.6);
    disc(pen, INK, x + 1, -22, 2.1);
  }
  shape(pen, "#ffc777", "M.5-19H4.5L2.7-14.5Z");
  at(pen, -7, -16, () => {
    pen.rotate(airborne ? 1.3 + sway * 0.5 : 0.15);
    disc(pen, dark, -1, 5, 4, 8);
  });
}

export function drawGun(pen, gun) {
  const wide = gun === "scatter";
  box(pen, INK, 2, 0, 4, 6, 1);
  if (wide) shape(pen, "#8a5a44", "M0-3H12L19-5V5L12 3H0Z");
  else box(pen, "#e8ecff", 0, -2.8, 15, 5.6, 2.5);
  box(pen, SHOT_COLOURS[gun], wide ? 17 : 13, wide ? -5 : -1.8, wide ? 3 : 5, wide ? 10 : 3.6, 1.2);
}

export function drawFighter(pen, { character, aim, gun, vx, vy, standing, x }, now) {
  const look = CHARACTERS[character];
  const angle = (aim / 256) * TAU;
  const side = Math.cos(angle) < 0 ? -1 : 1;
  const stride = standing ? (vx ? Math.sin(x / 7) : 0) : 0.7;
  const stretch = 1 + Math.min(Math.abs(vy), 20) / 160 + Math.sin(now / 260) * 0.015;
  at(pen, 0, 0, () => {
    pen.scale(side / stretch, stretch);
    for (const leg of [-1, 1]) {
      const lift = Math.max(0, leg * stride) * 2;
      box(pen, look.dark, leg * (3.5 + stride * 2.5) - 3, -5 - lift, 7, 5, 2.4);
    }
    look.draw(pen, look, Math.sin(now / (standing ? 300 : 60)), !standing);
  });
  at(pen, side * 3, 3 - GUN_HEIGHT, () => {
    pen.rotate(angle);
    pen.scale(1, side);
    drawGun(pen, gun);
    disc(pen, look.colour, 3, 2, 2.8);
  });
}

export function drawPickup(pen, supply) {
  glow(pen, supply === "heart" ? "#ff5c8a" : "#ffc777", 0, 0, 22);
  if (supply === "heart") {
    shape(pen, "#ff5c8a", HEART);
    disc(pen, "#ffd6e2", -4, -3, 1.8, 1.3);
    return;
  }
  for (const x of [-6, -1.8, 2.4]) box(pen, "#ffe2a8", x, -9, 3.6, 10, [3, 3, 0, 0]);
  box(pen, "#d9822b", -9, -2, 18, 11, 2);
  shape(pen, INK, "M1-.5L-3 4H0L-1 7.5L3 3H0Z");
}
