// The parts that playing, watching and replaying have in common.

import { h, loadStyle, money, render } from "./dom.js";

export const topBar = (title, status, ...buttons) =>
  h(
    "header.bar",
    null,
    h("img", { src: "/static/icon.svg", alt: "channelkit", width: 26, height: 26 }),
    h("h1", null, title),
    status && h("span.pill", { class: status.tone, id: "status" }, status.text),
    h("nav", null, buttons),
  );

export const headline = ({ text, tone }, ...buttons) =>
  h(".headline", { class: tone }, h("span", { id: "headline", role: "status" }, text), buttons);

const clockText = (left) => `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;

/** Both players, with `me` on the left, and the pot between them. */
export function players({ me, names, balances, pot }, table) {
  const side = (seat) => {
    const moving = table?.mover === seat;
    const left = moving ? table.secondsLeft : undefined;
    return h(
      ".player",
      { key: seat, class: [seat === me ? "mine" : "theirs", moving && "moving"] },
      h("strong", null, names[seat]),
      balances && h("span.balance", null, "balance ", h("b", null, money(balances[seat]))),
      left !== undefined && [
        h("span.clock", { class: left <= 10 && "hurry", role: "timer" }, clockText(left)),
        h(".fuse", { style: { "--left": Math.min(1, left / table.moveTimeout) } }),
      ],
    );
  };
  const middle = h(".pot", null, h("small", null, "pot"), h("b", null, money(pot)));
  return h("section.players", null, side(me), middle, side(1 - me));
}

export const tabs = (labels, current, pick) =>
  labels.length > 1 &&
  h(
    "nav.tabs",
    { "aria-label": "Games" },
    labels.map((label, index) =>
      h("button", { "aria-pressed": index === current, onclick: () => pick(index) }, label),
    ),
  );

/** The newest line comes first. */
export const story = (title, detail, lines) =>
  h(
    "aside.story.panel",
    null,
    h("h2", null, title),
    h("p.detail", null, detail),
    h(
      "ol",
      { role: "log" },
      lines.map(({ text, tone }, key) => h("li", { key, class: tone }, text)).reverse(),
    ),
  );

export const boardSlot = () => h(".stage", { opaque: true });

/** Keeps each table's board alive, so that a half-made choice survives a look at another. */
export class Boards {
  #boards = new Map();

  /** `actions(id)` gives what that table's board may do. */
  constructor(actions = () => ({})) {
    this.actions = actions;
  }

  show(slot, tables, current) {
    for (const [id, board] of this.#boards) {
      if (!tables.some((table) => table.id === id)) {
        board.root.remove();
        this.#boards.delete(id);
      }
    }
    for (const table of tables.filter((each) => each.script)) {
      const board = this.#boards.get(table.id) ?? this.#mount(slot, table);
      board.root.hidden = table.id !== current?.id;
      board.table = table;
      if (!board.root.hidden) board.update?.(table);
    }
  }

  #mount(slot, { id, script, style }) {
    const board = { root: slot.appendChild(document.createElement("div")) };
    board.root.className = "board";
    this.#boards.set(id, board);
    Promise.all([import(script), loadStyle(style)])
      .then(([{ default: mount }]) => {
        board.update = mount(board.root, this.actions(id));
        board.update(board.table);
      })
      .catch((error) => {
        board.root.textContent = `This game's board failed: ${error}`;
        reportError(error);
      });
    return board;
  }
}

/** Resolves to the index of the chosen answer, or to -1 for staying. */
export function ask(title, text, answers) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  const button = (label, value) => h("button", { onclick: () => dialog.close(value) }, label);
  const menu = h("menu", null, button("Stay", ""), answers.map(button));
  render(dialog, h("h2", null, title), h("p", null, text), menu);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(Number(dialog.returnValue || -1));
    };
  });
}
