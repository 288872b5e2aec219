// The player's page, served by their own process, which holds the keys and talks to the hub.

import * as dom from "/static/dom.js";
import { mountLayout } from "./layout.js";
import { healthOf } from "./stage.js";
import { Steering } from "./steering.js";
import { readMap } from "./terrain.js";

const { h, ARROWS } = dom;
const DIRECTIONS = { ...ARROWS, a: [-1, 0], d: [1, 0], w: [0, -1], s: [0, 1] };
const DOING = {
  queued: "Waiting for its landing tile",
  roaming: "Roaming",
  registered: "Waiting in the arena",
  fighting: "In a duel",
  dead: "Knocked out",
  escaped: "Going home",
};

await dom.loadStyle(new URL("world.css", import.meta.url).pathname);

const numbered = (rows) => new Map(Object.entries(rows).map(([key, row]) => [Number(key), row]));

export default function mount(root, send) {
  let latest;
  let page;
  return async (data) => {
    latest = data;
    page ??= import(data.rules).then((rules) => open(root, send, data.terms, rules));
    (await page)(latest);
  };
}

function open(root, send, terms, rules) {
  const map = readMap(terms);
  const { stage, icon, panel, show } = mountLayout(root, dom, map);
  const step = (row, move) => rules.tables.monsters.step(terms, row, move);
  const steerings = new Map();
  let data, view, chosen;

  function choose(id) {
    chosen = stage.marks.follow = stage.marks.chosen = id;
  }

  /** Runs something on the chosen monster, if it is in the world. */
  function steer(order) {
    if (steerings.has(chosen)) order(steerings.get(chosen));
    choose(chosen);
    draw();
    return true;
  }

  stage.onTile = (tile) => {
    const here = ([, row]) => row.status !== "queued" && String(row.tile) === String(tile);
    const [id, row] = [...view.monsters].find(here) ?? [];
    if (row?.member === view.me) choose(id);
    steer((it) => (row ? row.member !== view.me && it.hunt(id) : it.walkTo(tile)));
  };

  dom.onKeys(root, (key) => {
    const direction = DIRECTIONS[key] ?? DIRECTIONS[key.toLowerCase()];
    if (direction) return steer((it) => it.nudge(direction));
    if (key === " ") return steer((it) => it.shootNearest());
    if (key === "g") return steer((it) => it.walkTo(map.arena[0].map((at) => at + 3)));
    if (!data.owned[key - 1]) return false;
    choose(data.owned[key - 1].id);
    return steer(() => {});
  });

  function card(owned) {
    const { id } = owned;
    const row = steerings.get(id)?.row ?? view.monsters.get(id);
    const { level, score, equipment } = row ?? owned;
    const off = (slot) => send({ type: "Equip", monster: id, slot, item: 0 });
    const slots = equipment.map((item, slot) =>
      item === "none"
        ? h("span.slot.empty", { key: slot })
        : h(
            "button.slot",
            { key: item + slot, "aria-label": `Take off ${item}`, onclick: () => off(slot) },
            icon(item),
          ),
    );
    const facts =
      row && `${healthOf(row)}/${row.health} ♥ · moves ${row.stride} · shoots ${row.reach}`;
    return h(
      "li.pet",
      { key: id, "aria-current": id === chosen, "data-tile": row?.tile.join() },
      h(
        "button.portrait",
        { "aria-label": `Choose monster ${id}`, onclick: () => (choose(id), draw()) },
        icon(id),
      ),
      h(
        "div",
        {},
        h("b", {}, `Level ${level} · ${score} points`),
        h("p.doing", {}, row ? DOING[row.status] : "At home"),
      ),
      id === chosen &&
        h(
          "div.detail",
          {},
          h("div.slots", {}, slots),
          h("p.facts", {}, facts),
          !row &&
            h(
              "button.primary",
              { onclick: () => send({ type: "Onboard", monster: id }) },
              "Enter the world",
            ),
        ),
    );
  }

  function bag() {
    const worn = data.owned.find(({ id }) => id === chosen)?.equipment ?? [];
    const slot = worn.includes("none") ? worn.indexOf("none") : worn.length - 1;
    const items = data.bag.map(({ kind, name, count, effect }) => {
      const onclick = () => send({ type: "Equip", monster: chosen, slot, item: kind });
      return h(
        "button.item",
        { key: name, onclick, "aria-label": `Wear ${name}`, disabled: data.busy !== "" },
        icon(name),
        h("span", {}, `${count} × ${effect}`),
      );
    });
    return items.length ? h("div.bag", {}, items) : h("p", {}, "Step on an item to own it.");
  }

  function question({ rows }) {
    const answer = (label, yes) =>
      h("button", { class: yes && "primary", onclick: () => send({ type: "Answer", yes }) }, label);
    return h(
      "section.panel.question",
      { role: "alertdialog", "aria-label": "A duel" },
      h("h2", {}, "A duel"),
      h(
        "dl",
        {},
        rows.map(([term, text]) => [h("dt", {}, term), h("dd", {}, text)]),
      ),
      h("div.row", {}, answer("Decline", false), answer("Fight", true)),
    );
  }

  function say(event) {
    event.preventDefault();
    const { text } = event.target.elements;
    send({ type: "Say", text: text.value });
    text.value = "";
    text.blur();
  }

  function draw() {
    const steering = steerings.get(chosen);
    Object.assign(stage.marks, { tiles: steering?.reachable ?? [], goal: steering?.goal });
    const predicted = [...steerings].map(([id, { row }]) => [id, row]);
    const monsters = new Map([...view.monsters, ...predicted]);
    const adopt = { onclick: () => send({ type: "Adopt" }), disabled: !data.canAdopt };
    const news = data.busy || data.news;
    show(
      { ...view, monsters },
      {
        buttons: [
          h("button", adopt, "Adopt"),
          h("button", { onclick: () => send({ type: "Leave" }) }, "Leave"),
        ],
        overlay: data.question
          ? question(data.question)
          : news && h("p.news", { role: "status", key: news }, news),
        panels: [
          panel(
            "Your monsters",
            h("ol.pets", {}, data.owned.map(card)),
            h("p", {}, "Click a tile to walk, a rival to shoot, a gatehouse to go home."),
            h("p.keys", {}, "Arrows move · Space shoots · G goes to the arena"),
          ),
          panel("Your items on chain", bag()),
        ],
        form: h(
          "form",
          { onsubmit: say },
          h("input", {
            name: "text",
            maxlength: 200,
            required: true,
            autocomplete: "off",
            "aria-label": "Chat",
            placeholder: "Say something",
          }),
        ),
      },
    );
  }

  return (next) => {
    data = next;
    const name = (row) => data.names[row.member] ?? "Away";
    view = { ...data, monsters: numbered(data.monsters), loot: numbered(data.loot), name };
    if (!chosen && data.owned.length) choose(data.owned[0].id);
    for (const { id } of data.owned) {
      if (view.monsters.get(id)?.member !== view.me) steerings.delete(id);
      else if (!steerings.has(id)) steerings.set(id, new Steering(id, map, step, send));
      steerings.get(id)?.update(view);
    }
    draw();
  };
}
