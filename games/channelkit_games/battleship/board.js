// Battleship in the browser.

import { ARROWS, clamp, h, onKeys, range, render } from "/static/dom.js";

const SIZE = 10;
const COLUMNS = [..."ABCDEFGHIJ"];
const LENGTHS = [5, 4, 3, 3, 2];
const NAMES = ["carrier", "battleship", "cruiser", "submarine", "destroyer"];
const FLEET_TILES = 17;

const nameOf = ({ x, y }) => COLUMNS[x] + (y + 1);
const among = (tiles, tile) => tiles.some((each) => each?.x === tile.x && each.y === tile.y);
const area = ({ x, y }, wide = 1, tall = 1) => ({
  "grid-area": `${y + 2} / ${x + 2} / span ${tall} / span ${wide}`,
});
const tilesOf = ({ x, y, z }, index) =>
  range(LENGTHS[index]).map((step) => ({ x: x + step * (1 - z), y: y + step * z }));

/** The fleet's next ship, pushed back onto the board if it would run off. */
function berth(fleet, { x, y }, z) {
  const last = SIZE - LENGTHS[fleet.length];
  return { x: z ? x : Math.min(x, last), y: z ? Math.min(y, last) : y, z };
}

const isClear = (fleet, ship) =>
  !tilesOf(ship, fleet.length).some((tile) => among(fleet.flatMap(tilesOf), tile));

/** The placement is a secret worth money, so it comes from the secure generator. */
function randomFleet() {
  for (;;) {
    const draws = crypto.getRandomValues(new Uint32Array(LENGTHS.length));
    const fleet = LENGTHS.map((length, index) => {
      const [z, across] = [draws[index] % 2, (draws[index] >>> 1) % SIZE];
      const along = (draws[index] >>> 12) % (SIZE - length + 1);
      return z ? { x: across, y: along, z } : { x: along, y: across, z };
    });
    if (fleet.every((ship, index) => isClear(fleet.slice(0, index), ship))) return fleet;
  }
}

function hull(ship, index, ...classes) {
  const style = ship.z ? area(ship, 1, LENGTHS[index]) : area(ship, LENGTHS[index], 1);
  return h(".ship", { key: `ship ${index}`, class: classes, style });
}

const peg = (kind) => (tile) =>
  h(".peg", { key: kind + nameOf(tile), class: kind, style: area(tile) });

export default function mount(root, { choose }) {
  let table;
  let draft = [];
  let cursor = { x: 4, y: 4 };
  let down = 0;
  let fired = null;

  const placing = () => Boolean(table.view) && !table.view.fleet && !table.shares;
  const complete = () => draft.length === LENGTHS.length;
  const shot = (tile) => among(Object.values(table.view.theirs).flat(), tile);

  function change(action) {
    action();
    draw();
  }

  const commands = {
    r: ["Rotate", () => (down = 1 - down)],
    u: ["Undo", () => draft.pop()],
    n: ["Random", () => (draft = randomFleet())],
  };

  function sail() {
    const words = draft.map((ship) => `${nameOf(ship)} ${ship.z ? "down" : "right"}`);
    if (complete() && table.canChoose) choose(words.join(", "));
  }

  async function act(tile) {
    cursor = tile;
    if (placing()) {
      if (!complete() && isClear(draft, berth(draft, tile, down)))
        draft.push(berth(draft, tile, down));
    } else if (table.canChoose && !shot(tile)) {
      fired = tile;
      await choose(nameOf(tile));
      fired = null;
    }
    draw();
  }

  onKeys(root, (key) => {
    if (!table.view || table.shares) return false;
    const command = placing() && commands[key.toLowerCase()];
    if (key in ARROWS) {
      const [dx, dy] = ARROWS[key];
      cursor = { x: clamp(cursor.x + dx, 0, SIZE - 1), y: clamp(cursor.y + dy, 0, SIZE - 1) };
      draw();
    } else if (key === "Enter" || key === " ") placing() && complete() ? sail() : act(cursor);
    else if (command) change(command[1]);
    else return false;
    return true;
  });

  function grid(live) {
    const cell = (number) => {
      const tile = { x: number % SIZE, y: Math.floor(number / SIZE) };
      const onpointermove = () => among([cursor], tile) || change(() => (cursor = tile));
      const input = live && { onclick: () => act(tile), onpointermove, "data-tile": nameOf(tile) };
      return h(".water", { style: area(tile), ...input });
    };
    return [
      COLUMNS.map((letter, x) => h("small", { style: area({ x, y: -1 }) }, letter)),
      range(SIZE).map((y) => h("small", { style: area({ x: -1, y }) }, y + 1)),
      range(SIZE * SIZE).map(cell),
    ];
  }

  // Described once: going through every tile again would be most of a click's work.
  const [idleGrid, liveGrid] = [false, true].map(grid);

  function sea(seat, live, ...afloat) {
    const { me, view, details, names } = table;
    const waters = view ? [view.mine, view.theirs][seat ^ me] : details[seat];
    return h(
      "section.sea",
      { key: seat, class: [seat === me ? "mine" : "theirs", live && "live"] },
      h("h3", null, names[seat], h("small", null, ` ${FLEET_TILES - waters.hits.length} afloat`)),
      h(
        ".chart",
        null,
        live ? liveGrid : idleGrid,
        afloat,
        waters.misses.map(peg("miss")),
        waters.hits.map(peg("hit")),
      ),
    );
  }

  function harbour() {
    const next = !complete() && berth(draft, cursor, down);
    const ghost = next && hull(next, draft.length, "ghost", !isClear(draft, next) && "blocked");
    const button = ([label, action]) => h("button", { onclick: () => change(action) }, label);
    const ready = complete() && table.canChoose;
    const advice = `Place your ${NAMES[draft.length]}. Arrows and Enter; R rotates, N is random.`;
    return [
      h(
        ".seas.single",
        null,
        sea(
          table.me,
          true,
          draft.map((it, at) => hull(it, at)),
          ghost,
        ),
      ),
      h(
        ".row",
        null,
        Object.values(commands).map(button),
        h("button.primary", { disabled: !ready, onclick: sail }, "Set sail"),
      ),
      h("p.hint", null, table.busy ? "Proving your fleet…" : next ? advice : "The fleet is ready."),
    ];
  }

  function battle() {
    const { me, view, state, canChoose, mover, recent } = table;
    const unanswered = !view && state.stage === "firing" && state.target;
    const opening = recent.findLast((each) => each.kind === "Open");
    const marks = (seat) => {
      const fleet =
        (seat === me && view?.fleet) || (opening?.mover === seat && opening.move.fleet.value);
      const known = seat === me ? view?.incoming : (fired ?? view?.outgoing);
      const aimed = known ?? (mover === seat && unanswered);
      return [fleet && fleet.map((it, at) => hull(it, at)), aimed && peg("aimed")(aimed)];
    };
    const sight = canChoose && h(".sight", { style: area(cursor) });
    const hint = canChoose ? `Fire: click, or arrows and Enter. Aiming at ${nameOf(cursor)}.` : "";
    return [
      h(
        ".seas",
        { class: view && "playing" },
        sea(me, false, marks(me)),
        sea(1 - me, canChoose, marks(1 - me), sight),
      ),
      h("p.hint", null, table.busy ? "Proving your answer…" : hint),
    ];
  }

  const draw = () => render(root, h(".battleship", null, placing() ? harbour() : battle()));

  return (latest) => {
    table = latest;
    draw();
  };
}
