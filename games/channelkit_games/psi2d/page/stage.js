// Draws one frame of the arena, through a camera that follows the player.

import { clamp } from "../static/dom.js";
import { LOW_ZONE } from "./controls.js";
import { CHARACTERS, GUN_HEIGHT, SHOT_COLOURS, drawFighter, drawPickup } from "./figures.js";
import { nameOf } from "./hud.js";
import { TAU, at, box, disc, glow } from "./paint.js";
import { Scenery, TILE } from "./scenery.js";
import { Timeline } from "./timeline.js";

const VIEW = 660; // the square root of the area in view, so that no screen sees more than another
const WALL = 2 * TILE; // how much of the level's sides may show
const CAMERA_MS = 140;
const SPARK_MS = 550;

export class Stage {
  gunOnScreen = { x: 0, y: 0 };
  #pen;
  #room;
  #pilot;
  #timeline;
  #scenery;
  #scale;
  #camera = null;
  #drawn = 0;
  #sparks = [];
  #health = new Map();

  constructor(canvas, room, pilot) {
    this.#pen = canvas.getContext("2d", { alpha: false });
    this.#room = room;
    this.#pilot = pilot;
    this.#timeline = new Timeline(room);
    this.#fit();
    addEventListener("resize", () => this.#fit());
    room.on("status", (status) => status === "connected" && this.#fit());
  }

  draw(now, controls) {
    const [pen, { seat, shown }] = [this.#pen, this.#pilot];
    const { fighters, bullets } = this.#timeline.at(this.#timeline.tickAt(now));
    if (shown) fighters.set(seat, shown);
    const [left, top] = this.#aim(now, fighters, controls.touch);
    pen.resetTransform();
    this.#scenery.draw(pen, left, top);
    pen.setTransform(this.#scale, 0, 0, this.#scale, -left, -top);
    for (const [key, { x, y, supply }] of this.#room.tables.pickups) {
      at(pen, x, y - 16 + 3 * Math.sin(now / 350 + key), () => drawPickup(pen, supply));
    }
    for (const [key, fighter] of fighters) this.#drawFighter(key, fighter, now);
    for (const bullet of bullets) if (bullet.owner !== seat) this.#drawBullet(bullet, bullet.age);
    this.#drawOwnBullets(now, fighters);
    this.#drawSparks(now);
    const density = pen.canvas.width / innerWidth;
    if (shown) {
      const [x, y] = [shown.x * this.#scale - left, (shown.y - GUN_HEIGHT) * this.#scale - top];
      this.gunOnScreen = { x: x / density, y: y / density };
    }
    pen.setTransform(density, 0, 0, density, 0, 0);
    if (controls.stick) drawStick(pen, controls.stick);
    this.#drawn = now;
  }

  #fit() {
    const density = Math.min(devicePixelRatio, 2);
    const [width, height] = [innerWidth, innerHeight].map((size) => Math.ceil(size * density) || 1);
    Object.assign(this.#pen.canvas, { width, height });
    this.#scale = Math.ceil((Math.sqrt(width * height) / VIEW) * TILE) / TILE;
    this.#scenery = new Scenery(this.#room.terms.fighters, width, height, this.#scale);
  }

  /** Moves the camera, and returns its corner in device pixels. A watcher follows the leader. */
  #aim(now, fighters, touch) {
    const { columns, rows } = this.#room.terms.fighters;
    const [width, height] = ["width", "height"].map((side) => this.#pen.canvas[side] / this.#scale);
    const ranked = [...this.#room.tables.scores].sort(([, a], [, b]) => b.kills - a.kills);
    const seats = [this.#pilot.seat, ...ranked.map(([seat]) => seat)];
    const middle = { x: (columns * TILE) / 2, y: (rows * TILE) / 2 };
    const focus = seats.map((seat) => fighters.get(seat)).find((each) => each?.x) ?? middle;
    const thumbs = touch ? Math.max(0, (1 - LOW_ZONE) * height - 2 * TILE) : 0;
    const spare = columns * TILE - width;
    const x = spare < 0 ? spare / 2 : clamp(focus.x - width / 2, -WALL, spare + WALL);
    const y = Math.min(focus.y - height * (touch ? 0.45 : 0.55), rows * TILE - height + thumbs);
    const camera = (this.#camera ??= { x, y });
    const part = 1 - Math.exp((this.#drawn - now) / CAMERA_MS);
    Object.assign(camera, {
      x: camera.x + (x - camera.x) * part,
      y: camera.y + (y - camera.y) * part,
    });
    return [Math.round(camera.x * this.#scale), Math.round(camera.y * this.#scale)];
  }

  #drawFighter(seat, fighter, now) {
    const [pen, { x, y, health, timer }] = [this.#pen, fighter];
    const look = CHARACTERS[fighter.character];
    if (health < this.#health.get(seat) && x)
      this.#burst(x, y - 15, look.colour, health ? 6 : 26, now);
    this.#health.set(seat, health);
    if (!health) return;
    const mine = seat === this.#pilot.seat;
    at(pen, x, y, () => {
      drawFighter(pen, fighter, now);
      if (timer) disc(pen, `rgb(160 240 255 / ${0.1 + Math.min(timer, 20) / 100})`, 0, -15, 23);
      box(pen, "#171238aa", -12, -42, 24, 3.5, 2);
      box(pen, mine ? "#4fd6be" : "#ff7a93", -12, -42, (24 * health) / look.health, 3.5, 2);
      Object.assign(pen, { font: "600 9px system-ui", textAlign: "center", lineJoin: "round" });
      Object.assign(pen, { fillStyle: mine ? "#a6f5c9" : "#fff", strokeStyle: "#171238aa" });
      pen.lineWidth = 2.5;
      pen.strokeText(nameOf(this.#room, seat), 0, -46);
      pen.fillText(nameOf(this.#room, seat), 0, -46);
    });
  }

  #drawBullet({ x, y, vx, vy, gun, life }, age) {
    const pen = this.#pen;
    if (age > life) return;
    at(pen, x + vx * age, y + vy * age, () => {
      pen.rotate(Math.atan2(vy, vx));
      const tail = Math.min(age * 14, 26);
      glow(pen, SHOT_COLOURS[gun], 0, 0, 12);
      box(pen, `${SHOT_COLOURS[gun]}66`, -tail, -1.5, tail, 3, 2);
      box(pen, SHOT_COLOURS[gun], -7, -2.2, 11, 4.4, 3);
      box(pen, "#fff", -3, -1.1, 6, 2.2, 2);
    });
  }

  /** These are only pictures: whether they hit is for the hub to say. */
  #drawOwnBullets(now, fighters) {
    this.#pilot.bullets = this.#pilot.bullets.filter((bullet) => {
      const age = ((now - bullet.fired) * this.#room.rate) / 1000;
      const [x, y] = [bullet.x + bullet.vx * age, bullet.y + bullet.vy * age];
      const meets = ([seat, it]) =>
        seat !== bullet.owner && it.health && Math.hypot(it.x - x, it.y - GUN_HEIGHT - y) < 15;
      const spent = age > bullet.life || [...fighters].some(meets);
      if (spent) this.#burst(x, y, SHOT_COLOURS[bullet.gun], 4, now);
      else this.#drawBullet(bullet, age);
      return !spent;
    });
  }

  #burst(x, y, colour, count, born) {
    for (let spark = 0; spark < count; spark++) {
      const [angle, reach] = [Math.random() * TAU, (14 + 2 * count) * (0.4 + Math.random())];
      this.#sparks.push({
        x,
        y,
        colour,
        born,
        dx: Math.cos(angle) * reach,
        dy: Math.sin(angle) * reach,
      });
    }
  }

  #drawSparks(now) {
    this.#sparks = this.#sparks.filter(({ born }) => now - born < SPARK_MS);
    for (const { x, y, dx, dy, colour, born } of this.#sparks) {
      const part = (now - born) / SPARK_MS;
      const out = Math.sqrt(part);
      disc(this.#pen, colour, x + dx * out, y + dy * out + 24 * part ** 2, 3 * (1 - part));
    }
  }
}

function drawStick(pen, { x, y, centre }) {
  disc(pen, "#ffffff22", centre.x, centre.y, 56);
  disc(pen, "#ffffff66", x, y, 24);
}
