// What the watchers' page and the player's page share. Each serves `dom` from its own address.

import { itemSprite, monsterSprite } from "./sprites.js";
import { Stage } from "./stage.js";

const RANKED = 5;

export function mountLayout(root, { h, render }, map) {
  const label = "The world. Arrow keys move; drag to look around.";
  render(
    root,
    h(
      "main.pixelland",
      {},
      h("header.bar"),
      h(
        "section.scenery",
        {},
        h("canvas.land", { role: "img", "aria-label": label }),
        h("canvas.minimap", { "aria-hidden": true }),
        h("div.overlay"),
      ),
      h("aside"),
    ),
  );
  const part = (selector) => root.querySelector(selector);
  const stage = new Stage(part(".land"), part(".minimap"), map);

  const icon = (key) => h("canvas.icon", { key, width: 16, height: 16, "data-icon": key });

  function paintIcons() {
    for (const canvas of root.querySelectorAll("[data-icon]")) {
      const key = canvas.dataset.icon;
      canvas.getContext("2d").drawImage(Number(key) ? monsterSprite(+key) : itemSprite(key), 0, 0);
    }
  }

  function arena({ monsters, fight, charter, name }) {
    if (!charter) return h("p", {}, "The world is waiting for its chain.");
    if (fight) {
      const sides = fight.fighters.map((id, seat) =>
        h(
          "li",
          {},
          icon(id),
          h("span", {}, name(monsters.get(id))),
          h("b", {}, fight.health.length ? `${fight.health[seat]} ♥` : "getting ready"),
        ),
      );
      return h("ol.list.fighters", {}, sides);
    }
    const waiting = [...monsters.values()].find(({ status }) => status === "registered");
    return h(
      "p",
      {},
      waiting ? `${name(waiting)} is waiting for a rival. ` : "Walk in to find a rival. ",
      `A duel is played in a channel, for a stake of ${charter.stake} on ${charter.backend}.`,
    );
  }

  function ranking({ monsters, name }) {
    const best = [...monsters].sort(([, one], [, other]) => other.score - one.score);
    const rows = best
      .slice(0, RANKED)
      .map(([id, row]) =>
        h("li", { key: id }, icon(id), h("span", {}, name(row)), h("b", {}, row.score)),
      );
    return rows.length ? h("ol.list.ranking", {}, rows) : h("p", {}, "Nobody is out yet.");
  }

  const panel = (title, ...content) =>
    h("section.panel", { key: title }, h("h2", {}, title), content);

  /** `own` has the page's own `buttons`, `overlay`, `panels` and chat `form`. */
  function show(view, own) {
    stage.show(view);
    const count = `${view.monsters.size.toLocaleString("en")} in the world`;
    render(
      part("header"),
      h("h1", {}, "Pixelland"),
      h(
        "span.pill",
        { class: view.connected ? "good" : "bad" },
        view.connected ? count : "reconnecting",
      ),
      h("nav", {}, own.buttons),
    );
    render(part(".overlay"), own.overlay);
    const lines = view.chat.map(({ name, text }) => h("li", {}, h("b", {}, name), " ", text));
    render(
      part("aside"),
      own.panels,
      panel("Arena", arena(view)),
      panel("Top scores", ranking(view)),
      (lines.length > 0 || own.form) && panel("Chat", h("ol.chat", {}, lines.reverse()), own.form),
    );
    paintIcons();
  }

  return { stage, icon, panel, show };
}
