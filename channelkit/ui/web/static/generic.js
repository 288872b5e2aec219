// The board of a game that brings none: its view, and its choices to click or type.

import { h, money, render } from "./dom.js";

const isSimple = (value) => value === null || typeof value !== "object";

function word(value) {
  const text = value === null || value === "empty" ? "·" : String(value);
  return text.length > 24 && !text.includes(" ") ? `${text.slice(0, 8)}…` : text;
}

/** Records as labelled rows, and a square number of simple values as a board. */
function picture(value) {
  if (isSimple(value)) return h("span", null, word(value));
  if (!Array.isArray(value)) {
    const row = ([name, item]) => [
      h("dt", null, name.replaceAll("_", " ")),
      h("dd", null, picture(item)),
    ];
    return h("dl", null, Object.entries(value).map(row));
  }
  const side = Math.sqrt(value.length);
  if (side >= 3 && Number.isInteger(side) && value.every(isSimple)) {
    return h(".square", { style: { "--side": side } }, value.map(picture));
  }
  return h(".items", null, value.length ? value.map(picture) : "·");
}

export default function mount(root, { choose, browse }) {
  async function onsubmit(event) {
    event.preventDefault();
    const form = event.target;
    if (await choose(form.elements.move.value)) form.reset();
  }

  function menu({ start, size, count, labels }, enabled) {
    const choice = (label, index) =>
      h("button", { disabled: !enabled, onclick: () => choose(start + index) }, label);
    const turn = (label, to) =>
      h("button", { disabled: to < 0 || to >= count, onclick: () => browse(to) }, label);
    const place = `${money(start + 1)} to ${money(start + labels.length)} of ${money(count)}`;
    return [
      h(".choices", { role: "group", "aria-label": "Choices" }, labels.map(choice)),
      count > size &&
        h(".row", null, turn("Earlier", start - size), place, turn("Later", start + size)),
    ];
  }

  const entry = (enabled) =>
    h(
      "form.row",
      { onsubmit },
      h("input", {
        name: "move",
        placeholder: "or type a move",
        "aria-label": "Move",
        autocomplete: "off",
        maxlength: 200,
      }),
      h("button.primary", { disabled: !enabled }, "Play"),
    );

  return (table) =>
    render(
      root,
      h(
        ".generic.panel",
        null,
        picture(table.view ?? table.state),
        table.menu && menu(table.menu, table.canChoose),
        choose && !table.shares && entry(table.canChoose),
      ),
    );
}
