// Everything on the page that is text or a button.

import { h, range, render } from "../static/dom.js";
import { CHARACTERS, HEART, drawFighter } from "./figures.js";

const BOT_NAMES = ["Ember", "Moss", "Bolt", "Dusk", "Pip", "Fern", "Cog", "Luna"];
const REDRAW_MS = 100;
const FEED_MS = 6000;
const CHAT_MS = 20000;

export function nameOf(room, seat) {
  const member = room.tables.scores.get(seat)?.member;
  return member ? (room.members.get(member)?.name ?? "") : `${BOT_NAMES[seat]} (bot)`;
}

const failure = (reason) =>
  h(
    "div.card",
    { role: "alert", key: "failure" },
    h("h1", null, "Psi2d"),
    h("p.problem", null, reason),
    h("a.button", { href: "./" }, "Find another room"),
  );

export const showFailure = (root, reason) => render(root, failure(reason));

export class Hud {
  #root;
  #room;
  #pilot;
  #controls;
  #play;
  #drawn = -Infinity;
  #character = "fox";
  #name = localStorage.getItem("psi2d name") ?? "";
  #choosing = true;
  #scores = false;
  #problem = "";
  #feed = [];
  #lines = [];

  constructor(root, room, pilot, controls, play) {
    [this.#root, this.#room, this.#pilot, this.#controls] = [root, room, pilot, controls];
    this.#play = play;
    const note = (list, ...content) => [...list.slice(-4), { at: performance.now(), content }];
    const say = (...content) => (this.#lines = note(this.#lines, ...content));
    const heard = ({ member, text }) => say(h("b", null, member.name), " ", text);
    room.chat.forEach(heard);
    room.on("chat", heard);
    // Controls are dropped in any stall of the network, which is not worth a line.
    room.on("refused", (reason) => reason.includes("chat") && say(h("i", null, reason)));
    room.on("notice", ({ killer, victim }) => {
      this.#feed = note(
        this.#feed,
        h("b", null, nameOf(room, killer)),
        " ▸ ",
        nameOf(room, victim),
      );
    });
    room.on("unseated", (_, reason) => ([this.#problem, this.#choosing] = [reason, true]));
    root.onclick = root.onchange = () => (this.#drawn = -Infinity);
    addEventListener("keydown", (event) => {
      if (event.key === "Escape") document.activeElement.blur();
      if (event.key !== "Enter" || event.target !== document.body) return;
      event.preventDefault();
      root.querySelector(".chat input")?.focus();
    });
  }

  async join(name, character) {
    [this.#name, this.#character] = [name, character];
    localStorage.setItem("psi2d name", name);
    try {
      await this.#play(name, character);
      [this.#problem, this.#choosing] = ["", false];
    } catch (error) {
      this.#problem = error.message;
    }
  }

  draw(now) {
    if (now - this.#drawn < REDRAW_MS) return;
    this.#drawn = now;
    const room = this.#room;
    if (room.status === "closed") return showFailure(this.#root, room.reason);
    const { playing, until } = room.tables.clock.get(0);
    const seconds = Math.max(0, Math.ceil((until - room.tick) / room.rate));
    const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    const recent = (list, span) =>
      list.filter(({ at }) => now - at < span).map(({ content }) => h("li", null, content));
    const me = this.#pilot.shown;
    render(
      this.#root,
      me && this.#kit(me),
      h("div.clock", { role: "timer" }, playing ? clock : "0:00"),
      h(
        "div.corner",
        null,
        this.#tools(),
        playing && this.#board(),
        h("ul.feed", null, recent(this.#feed, FEED_MS)),
      ),
      h(
        "div.chat",
        null,
        h("ul", { role: "log" }, recent(this.#lines, CHAT_MS)),
        me && this.#chatBox(),
      ),
      me && this.#controls.touch && h("p.thumbs", null, "Swipe here to move · tap above to shoot"),
      playing &&
        me?.timer > 0 &&
        !me.health &&
        h("p.banner", null, `Back in ${Math.ceil(me.timer / room.rate)}`),
      this.#choosing ? this.#door() : !playing && this.#result(seconds),
      room.status === "connecting" && h("p.notice", { role: "alert" }, "Reconnecting…"),
    );
    this.#root.querySelectorAll(".cast canvas").forEach((canvas) => portrait(canvas, now));
  }

  #kit({ character, health, ammo }) {
    const heart = (index) =>
      h(
        "svg",
        { viewBox: "-10 -9 20 18" },
        h("path.lost", { d: HEART }),
        health > 2 * index &&
          h("path.left", { d: HEART, class: health === 2 * index + 1 && "half" }),
      );
    const hearts = range(CHARACTERS[character].health / 2).map(heart);
    const { gun } = this.#controls;
    return h(
      "div.kit",
      null,
      h("div.hearts", { role: "img", "aria-label": `Health ${health}` }, hearts),
      tool(
        () => this.#controls.switchGun(),
        { class: ["gun", gun], title: "Switch gun (Q)" },
        gun,
        " ",
        h("b", { class: !ammo && "empty" }, ammo),
      ),
    );
  }

  #tools() {
    const { code, ping } = this.#room;
    const copy = () => navigator.clipboard?.writeText(new URL(`?code=${code}`, location.href));
    return h(
      "div.tools",
      null,
      h("span.ping", null, `${ping ?? "–"} ms`),
      tool(copy, { class: "code", title: "Copy a link to this room" }, code),
      tool(
        () => (this.#scores = !this.#scores),
        { class: "toggle", "aria-pressed": this.#scores },
        "Scores",
      ),
      tool(() => (this.#choosing = !this.#choosing), { class: "menu" }, "Menu"),
    );
  }

  #ranked() {
    return [...this.#room.tables.scores].sort(
      ([, a], [, b]) => b.kills - a.kills || a.deaths - b.deaths,
    );
  }

  #board() {
    const room = this.#room;
    const row = ([seat, { member, kills, deaths }]) => {
      const { colour } = CHARACTERS[room.tables.fighters.get(seat).character];
      const marks = [seat === this.#pilot.seat && "mine", room.members.get(member)?.away && "away"];
      return h(
        "tr",
        { class: marks, key: seat },
        h("th", { style: { "--dot": colour } }, nameOf(room, seat)),
        [kills, deaths].map((count) => h("td", null, count)),
      );
    };
    const titles = ["Player", "Kills", "Deaths"].map((title) => h("th", null, title));
    return h(
      "table.board",
      { class: this.#scores && "open" },
      h("thead", null, h("tr", null, titles)),
      h("tbody", null, this.#ranked().map(row)),
    );
  }

  #result(seconds) {
    const [first, second] = this.#ranked();
    const tied =
      !first || ["kills", "deaths"].every((count) => first[1][count] === second?.[1][count]);
    return h(
      "div.card",
      { key: "result" },
      h("h1", null, tied ? "A draw" : `${nameOf(this.#room, first[0])} wins`),
      this.#board(),
      h("p.hint", null, `Next match in ${seconds}`),
    );
  }

  #chatBox() {
    const onsubmit = (event) => {
      event.preventDefault();
      const [input] = event.target.elements;
      this.#room.say(this.#pilot.member, input.value);
      input.value = "";
      input.blur();
    };
    return h(
      "form",
      { onsubmit },
      h("input", { "aria-label": "Chat", placeholder: "Chat", maxlength: 300 }),
    );
  }

  #door() {
    const onsubmit = (event) => {
      event.preventDefault();
      this.join(this.#name, this.#character);
    };
    const choice = ([name, { knack }]) =>
      h(
        "label",
        { class: name === this.#character && "chosen" },
        h("input", {
          type: "radio",
          name: "character",
          checked: name === this.#character && "",
          onchange: () => (this.#character = name),
        }),
        h("canvas", { width: 144, height: 132, "data-character": name }),
        h("b", null, name),
        h("small", null, knack),
      );
    const onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      location.search = new URLSearchParams({ code: event.target.value });
    };
    return h(
      "form.card",
      { onsubmit, key: "door" },
      h("h1", null, "Psi2d"),
      h("div.cast", null, Object.entries(CHARACTERS).map(choice)),
      h(
        "div.entry",
        null,
        h("input", {
          "aria-label": "Your name",
          placeholder: "Your name",
          maxlength: 24,
          value: this.#name,
          disabled: Boolean(this.#pilot.member),
          oninput: ({ target }) => (this.#name = target.value),
        }),
        h("button.primary", null, "Play"),
      ),
      this.#problem && h("p.problem", { role: "alert" }, this.#problem),
      h(
        "p.hint",
        null,
        this.#controls.touch
          ? "Swipe low to run, up to jump and down to drop. Tap high to shoot."
          : "A and D run, W jumps, S drops. Click to shoot. Q switches guns.",
      ),
      h(
        "div.row",
        null,
        !this.#pilot.member && tool(() => (this.#choosing = false), null, "Watch"),
        h("a.button", { href: "?private" }, "Private room"),
        h("input.by-code", { "aria-label": "Room code", placeholder: "Room code", onkeydown }),
      ),
    );
  }
}

/** A button that gives the keyboard back to the game after a click. */
function tool(action, props, ...content) {
  const onclick = ({ currentTarget, detail }) => {
    if (detail) currentTarget.blur();
    action();
  };
  return h("button", { ...props, type: "button", onclick }, content);
}

function portrait(canvas, now) {
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.setTransform(3.2, 0, 0, 3.2, 66, 127);
  const { character } = canvas.dataset;
  drawFighter(pen, { character, aim: 0, gun: "blaster", x: 0, vx: 0, vy: 0, standing: true }, now);
}
