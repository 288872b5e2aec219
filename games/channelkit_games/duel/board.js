// The duel in the browser. One unit of the drawing is one tile.

import { ARROWS, h, onKeys, render } from "/static/dom.js";
import { framing, sees } from "./board-camera.js";
import { at, fighter, floor, healthBar, minimap, shotFired, zone } from "./board-figures.js";

const NO_SHOT = 255;
const SMALLEST_TILE_PX = 20; // below this the camera shows one duellist at a time
const MARGIN_TILES = 2;
const PADS = ["qweasdzxc", "789456123"];

const same = (a, b) => a[0] === b[0] && a[1] === b[1];
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const nearest = (tiles, to) =>
  tiles.reduce((best, tile) => (distance(tile, to) < distance(best, to) ? tile : best));

function around([x, y], size) {
  const tiles = [-1, 0, 1].flatMap((dy) => [-1, 0, 1].map((dx) => [x + dx, y + dy]));
  return tiles.filter((tile) => tile.every((value) => value >= 0 && value < size));
}

/** The latest shot that `seat` has revealed. */
function revealedShot({ recent, state }, seat) {
  const last = recent.findLast((each) => each.mover === seat && each.kind === "Act");
  const { positions, shots, sealed } = last?.state ?? state;
  if (shots[seat][0] === NO_SHOT) return null;
  const hit = Boolean(last) && same(shots[seat], positions[1 - seat]);
  return { key: sealed[seat], from: positions[seat], to: shots[seat], hit };
}

export default function mount(root, { choose }) {
  let table;
  let step = null; // chosen, with the shot still to come
  let aimed = null; // the shot, while it is being sent
  let pointer = null;
  let ownShot = null;
  let camera = null;
  let room = [1, 1];

  const standing = () => (!table.shares && table.view?.position) || table.state.positions[table.me];
  const opponent = () => table.state.positions[1 - table.me];
  const steps = () => around(standing(), table.terms.size);
  const targets = () =>
    table.view?.opponent_moves === false ? [opponent()] : around(opponent(), table.terms.size);
  const centre = () => (step ? opponent() : standing());
  // A shot at any other tile would be legal, but could not hit.
  const cursor = () => nearest(step ? targets() : steps(), pointer ?? centre());

  async function confirm(tile = pointer) {
    pointer = tile;
    if (!table.canChoose) return;
    const chosen = cursor();
    pointer = null;
    if (step) {
      aimed = chosen;
      await choose(`step ${step} shoot ${aimed}`);
      step = aimed = null;
    } else step = chosen;
    draw();
  }

  function undo() {
    step = pointer = null;
    draw();
  }

  function tileUnder({ clientX, clientY }) {
    const toTiles = root.querySelector(".world").getScreenCTM().inverse();
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toTiles);
    return [x - 0.5, y - 0.5];
  }

  function point(tile) {
    const before = cursor();
    pointer = tile;
    if (!same(before, cursor())) draw();
  }

  onKeys(root, (key) => {
    if (!table.canChoose) return false;
    const place = Math.max(...PADS.map((pad) => [...pad].indexOf(key.toLowerCase())));
    const plus = ([x, y], dx, dy) => [x + dx, y + dy];
    if (key in ARROWS) point(plus(cursor(), ...ARROWS[key]));
    else if (place >= 0) confirm(plus(centre(), (place % 3) - 1, Math.floor(place / 3) - 1));
    else if (key === "Enter" || key === " ") confirm();
    else if (key === "Escape" || key === "Backspace") undo();
    else return false;
    return true;
  });

  /** The camera stays put for as long as it can, so that tiles do not slide from under a finger. */
  function aimCamera() {
    const { size } = table.terms;
    let wanted = [...steps(), ...around(opponent(), size)];
    let fresh = framing(wanted, size, room, room[0] < 600 ? 1 : MARGIN_TILES);
    if (fresh.scale < SMALLEST_TILE_PX && (table.canChoose || table.busy || ownShot)) {
      wanted = around(centre(), size);
      fresh = framing(wanted, size, room, MARGIN_TILES);
    }
    const suits = camera?.room === room && camera.scale > fresh.scale * 0.7;
    if (!suits || !wanted.every((tile) => sees(camera, tile))) camera = { ...fresh, room };
  }

  function world() {
    const { me, state, terms, view, canChoose, shares } = table;
    const { scale, corner } = camera;
    const here = step ?? standing();
    const mine = (!shares && ownShot) || revealedShot(table, me);
    const theirs = revealedShot(table, 1 - me);
    const sealed = aimed ?? (table.mover === 1 - me && view?.pending?.shot);
    const transform = `scale(${scale}) translate(${-corner[0]}px, ${-corner[1]}px)`;
    return h(
      "g.world",
      { key: String(room), style: { transform } },
      floor(terms.size),
      view && !shares && zone("theirs", targets(), canChoose && step),
      canChoose && !step && zone("mine", steps(), true),
      !same(here, state.positions[me]) &&
        h("circle.afterimage.mine", { r: 0.3, style: at(state.positions[me]) }),
      fighter("theirs", opponent(), theirs?.to ?? here),
      fighter("mine", here, sealed || (step ? cursor() : (mine?.to ?? opponent()))),
      theirs && shotFired("theirs", theirs, terms.damage),
      mine && shotFired("mine", mine, terms.damage),
      (sealed || (canChoose && step)) &&
        h(
          "g.sight",
          { style: at(sealed || cursor()) },
          h("circle", { r: 0.36 }),
          h("path", { d: "M0-.55v.3M0 .55v-.3M-.55 0h.3M.55 0h-.3" }),
        ),
      canChoose &&
        !step &&
        h("rect.cursor", {
          x: -0.47,
          y: -0.47,
          width: 0.94,
          height: 0.94,
          rx: 0.14,
          style: at(cursor()),
        }),
    );
  }

  function prompt() {
    if (!table.canChoose)
      return table.view && !table.shares ? "Every action is sealed a move ahead." : "";
    if (!step) return [h("b.mine", null, "1 Step"), " to a green tile, or stay"];
    return [
      h("b.theirs", null, "2 Shoot"),
      " a red tile: they will be on one ",
      h("button", { onclick: undo }, "Undo"),
    ];
  }

  function draw() {
    const { me, names, state, terms, canChoose } = table;
    const landing = canChoose && ownShot?.hit ? Math.min(terms.damage, state.health[1 - me]) : 0;
    aimCamera();
    render(
      root,
      h(
        ".duel",
        { "data-phase": canChoose ? (step ? "shoot" : "step") : "wait" },
        h(
          ".healths",
          null,
          healthBar("mine", names[me], state.health[me], terms.health, 0),
          healthBar("theirs", names[1 - me], state.health[1 - me], terms.health, landing),
        ),
        h(
          ".arena",
          {
            role: "application",
            "aria-label": `Arena. ${names[me]}: ${standing()}. ${names[1 - me]}: ${opponent()}.`,
            onpointerdown: (event) => event.button === 0 && confirm(tileUnder(event)),
            onpointermove: (event) => canChoose && point(tileUnder(event)),
          },
          h("svg.field", null, world()),
          minimap(camera, terms.size, step ?? standing(), opponent()),
        ),
        h("p.prompt", null, prompt()),
        table.view &&
          h(
            "p.hint",
            null,
            "Arrows and Enter, or QWE ASD ZXC. Their shots land a step behind you, on the dashed ring.",
          ),
      ),
    );
  }

  const resizing = new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width) room = [contentRect.width, contentRect.height];
    draw();
  });

  return (latest) => {
    const first = !table;
    if (latest.moves !== table?.moves) step = aimed = null;
    table = latest;
    // The opponent has stepped, so this player already knows what their sealed shot will do.
    const pending = table.canChoose && table.view.pending;
    if (pending) {
      const key = table.state.sealed[table.me];
      ownShot = { key, from: pending.step, to: pending.shot, hit: same(pending.shot, opponent()) };
    }
    draw();
    if (first) resizing.observe(root.querySelector(".arena"));
  };
}
