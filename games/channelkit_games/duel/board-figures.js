// What the duel's board is drawn from. A side is "mine" or "theirs".

import { h } from "/static/dom.js";

export const at = ([x, y]) => ({ transform: `translate(${x + 0.5}px, ${y + 0.5}px)` });

export function fighter(side, tile, facing) {
  const angle = Math.atan2(facing[1] - tile[1], facing[0] - tile[0]);
  return h(
    "g.fighter",
    { key: side, class: side, style: at(tile) },
    h("circle.glow", { r: 0.55 }),
    h("rect.barrel", {
      y: -0.07,
      width: 0.52,
      height: 0.14,
      rx: 0.05,
      style: { rotate: `${angle}rad` },
    }),
    h("circle.body", { r: 0.33 }),
    side === "mine"
      ? h("circle.core", { r: 0.12 })
      : h("path.core", { d: "M0-.17.17 0 0 .17-.17 0z" }),
  );
}

export function shotFired(side, { key, from, to, hit }, damage) {
  const ends = { x1: from[0] + 0.5, y1: from[1] + 0.5, x2: to[0] + 0.5, y2: to[1] + 0.5 };
  return h(
    "g.shot",
    { key: side + key, class: [side, hit && "hit"] },
    h("line.trail", ends),
    h("line.bolt", { ...ends, pathLength: 1 }),
    h(
      "g",
      { style: at(to) },
      h("circle.burst", { r: 0.5 }),
      h("path.scar", { d: "M-.2-.2.2.2M.2-.2-.2.2" }),
      h("text.verdict", { y: -0.7 }, hit ? `−${damage}` : "miss"),
    ),
  );
}

export const zone = (side, tiles, live) =>
  h(
    "g.zone",
    { key: `${side} zone`, class: [side, live && "live"] },
    tiles.map(([x, y]) =>
      h("rect", {
        key: `${x},${y}`,
        x: x + 0.05,
        y: y + 0.05,
        width: 0.9,
        height: 0.9,
        rx: 0.12,
        "data-tile": `${x},${y}`,
      }),
    ),
  );

export const floor = (size) => [
  h(
    "pattern",
    { id: "duel-floor", width: 2, height: 2, patternUnits: "userSpaceOnUse" },
    h("path.chequer", { d: "M0 0h1v2h1V1H0z" }),
  ),
  h("rect.floor", { width: size, height: size }),
  h("rect", { width: size, height: size, fill: "url(#duel-floor)" }),
];

export function healthBar(side, name, health, full, landing) {
  const style = { "--health": health / full, "--after": (health - landing) / full };
  return h(
    ".health",
    {
      key: side,
      class: side,
      role: "meter",
      "aria-label": `Health: ${name}`,
      "aria-valuenow": health,
      "aria-valuemax": full,
    },
    h("b", null, health, landing > 0 && h("i", null, ` −${landing}`)),
    h(".gauge", { style }, h(".landing"), h(".left")),
  );
}

export function minimap({ scale, corner, room }, size, me, them) {
  const dot = (side, [x, y]) =>
    h("circle", { key: side, class: side, cx: x + 0.5, cy: y + 0.5, r: size / 24 });
  const [width, height] = room.map((pixels) => pixels / scale);
  return (
    Math.min(width, height) < size - 0.01 &&
    h(
      "svg.minimap",
      { viewBox: `0 0 ${size} ${size}`, "aria-hidden": true },
      h("rect", { x: corner[0], y: corner[1], width, height }),
      dot("mine", me),
      dot("theirs", them),
    )
  );
}
