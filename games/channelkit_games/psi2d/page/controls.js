// Keyboard, mouse and touch, as the controls that the rules take.

export const LOW_ZONE = 0.66; // below this share of the height a touch moves; above it, it shoots
const RUN_SWIPE = 12;
const JUMP_SWIPE = 28;
const STICK_RADIUS = 44;
const KEYS = {
  left: ["KeyA", "ArrowLeft"],
  right: ["KeyD", "ArrowRight"],
  jump: ["KeyW", "ArrowUp", "Space"],
  drop: ["KeyS", "ArrowDown"],
  fire: ["KeyF"],
};

export class Controls {
  gun = "blaster";
  touch = matchMedia("(pointer: coarse)").matches;
  /** Where the pointer aims, on the screen. Null means straight ahead. */
  target = null;
  /** The finger that moves: where it is, and the centre that it pulls away from. */
  stick = null;
  #held = new Map(); // what each key or pointer does
  #tapped = new Set(); // since the last tick, so that a quick tap is not missed
  #facing = 0;

  constructor(canvas) {
    addEventListener("keydown", (event) => this.#keyDown(event));
    addEventListener("keyup", ({ code }) => this.#held.delete(code));
    addEventListener("blur", () => this.#held.clear());
    canvas.onpointerdown = (event) => this.#pointerDown(event, canvas);
    canvas.onpointermove = (event) => this.#pointerMove(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.#pointerUp(event);
    canvas.oncontextmenu = (event) => event.preventDefault();
  }

  /** `gun` is where the player's gun is on the screen. */
  read(gun) {
    const active = new Set([...this.#held.values(), ...this.#tapped, ...this.#swipes()]);
    const run = active.has("right") - active.has("left");
    if (run) this.#facing = run > 0 ? 0 : 128;
    if (run && this.touch && !active.has("fire")) this.target = null;
    const angle = this.target && Math.atan2(this.target.y - gun.y, this.target.x - gun.x);
    const aim = this.target ? Math.round((angle / Math.PI) * 128) & 255 : this.#facing;
    const [jump, drop, fire] = ["jump", "drop", "fire"].map((action) => active.has(action));
    return { run, jump, drop, fire, aim, gun: this.gun };
  }

  spend() {
    this.#tapped.clear();
  }

  switchGun() {
    this.gun = this.gun === "blaster" ? "scatter" : "blaster";
  }

  #swipes() {
    if (!this.stick) return [];
    const [dx, dy] = [this.stick.x - this.stick.centre.x, this.stick.y - this.stick.centre.y];
    const sideways = Math.abs(dx) > RUN_SWIPE && (dx > 0 ? "right" : "left");
    return [sideways, Math.abs(dy) > JUMP_SWIPE && (dy > 0 ? "drop" : "jump")];
  }

  #press(source, action) {
    this.#held.set(source, action);
    this.#tapped.add(action);
  }

  #keyDown(event) {
    const { code, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest("form, a")) return;
    if (target.closest("button") && code === "Space") return;
    if (code === "KeyQ" && !event.repeat) this.switchGun();
    const action = Object.keys(KEYS).find((each) => KEYS[each].includes(code));
    if (!action) return;
    event.preventDefault();
    if (action === "fire") this.target = null;
    this.#press(code, action);
  }

  #pointerDown(event, canvas) {
    const { pointerId: id, clientX: x, clientY: y } = event;
    canvas.setPointerCapture(id);
    this.touch = event.pointerType === "touch";
    if (this.touch && y > innerHeight * LOW_ZONE) this.stick = { id, x, y, centre: { x, y } };
    else if (event.button === 2) this.switchGun();
    else {
      this.target = { x, y };
      this.#press(id, "fire");
    }
  }

  #pointerMove({ pointerId: id, pointerType, clientX: x, clientY: y }) {
    if (id === this.stick?.id) {
      const { centre } = Object.assign(this.stick, { x, y });
      const follow = (from, to) => Math.max(to - STICK_RADIUS, Math.min(from, to + STICK_RADIUS));
      Object.assign(centre, { x: follow(centre.x, x), y: follow(centre.y, y) });
    } else if (pointerType !== "touch" || this.#held.has(id)) this.target = { x, y };
  }

  #pointerUp({ pointerId: id }) {
    this.#held.delete(id);
    if (id !== this.stick?.id) return;
    this.#swipes().forEach((action) => this.#tapped.add(action));
    this.stick = null;
  }
}
