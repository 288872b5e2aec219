// Space Poker in the browser. Amounts are BigInts, since a stake may pass 2^53.

import { card, cardBack, cardSpace, handName } from "/static/cards.js";
import { clamp, h, money, onKeys, range, render } from "/static/dom.js";

const face = (rank, index) => card(rank, "✦", { key: `${index} ${rank}` });

function lastAction({ recent }, seat) {
  const last = recent.findLast((each) => each.kind !== "Show");
  if (last?.mover !== seat || last.kind === "Commit") return null;
  if (last.kind !== "Bet") return last.kind.toLowerCase();
  return BigInt(last.move.amount) ? `bet ${money(last.move.amount)}` : "check";
}

export default function mount(root, { choose }) {
  let table;
  let units = 1;

  function mostUnits() {
    const { matched, bet, stake, unit } = table.view;
    return Number((BigInt(stake) - BigInt(matched) - BigInt(bet ?? 0)) / BigInt(unit));
  }

  /** Each is a key, a label and the choice in the Seat's words. */
  function actions() {
    const { bet, unit } = table.view;
    const [verb, amount] = [bet === null ? "bet" : "raise", BigInt(unit) * BigInt(units)];
    const call = BigInt(bet ?? 0) ? `call ${money(bet)}` : "check";
    return [
      bet !== null && ["f", "fold", "fold"],
      ["c", call, bet === null ? "check" : "call"],
      mostUnits() > 0 && ["b", `${verb} ${money(amount)}`, `${verb} ${amount}`],
    ].filter(Boolean);
  }

  function setUnits(count) {
    units = clamp(count, 1, Math.max(1, mostUnits()));
    draw();
  }

  onKeys(root, (key) => {
    if (!table.canChoose) return false;
    const action = actions().find(([shortcut]) => shortcut === key.toLowerCase());
    const change = { ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1 }[key];
    if (action) choose(action[2]);
    else if (change) setUnits(units + change);
    return Boolean(action || change);
  });

  function controls() {
    if (!table.canChoose) return null;
    const button = ([key, label, choice]) =>
      h("button", { key, class: key === "c" && "primary", onclick: () => choose(choice) }, label);
    const oninput = (event) => setUnits(Number(event.target.value));
    return [
      h(".row", null, actions().map(button)),
      mostUnits() > 1 &&
        h("input", {
          type: "range",
          min: 1,
          max: mostUnits(),
          value: units,
          "aria-label": "Units to bet",
          oninput,
        }),
      h("p.hint", null, "F folds, C checks or calls, B bets; arrows set the amount."),
    ];
  }

  function side(seat) {
    const { me, view, state, details, names } = table;
    const hole = state.holes?.[seat] ?? (seat === me && view?.hole);
    const category = details.shown[seat] ?? (seat === me && details.mine);
    const action = lastAction(table, seat);
    return h(
      "section",
      { key: seat, class: seat === me ? "mine" : "theirs" },
      h(
        "h3.row",
        null,
        names[seat] + (category ? `: ${handName(category)}` : ""),
        hole?.boost && h("span.pill.turn", { key: "boost" }, "boost"),
        action && h("span.pill", { key: "action" }, action),
      ),
      h(".cards", null, hole ? hole.cards.map(face) : range(2).map(cardBack)),
    );
  }

  function draw() {
    const { board, matched, bet } = table.view ?? table.state;
    const unmatched = BigInt(bet ?? 0) && !table.shares ? `, and ${money(bet)} to call` : "";
    const shared = range(5).map((at) => (board[at] ? face(board[at], at) : cardSpace(at)));
    render(
      root,
      h(
        ".spacepoker.felt",
        null,
        side(1 - table.me),
        h(
          "section.shared",
          null,
          h(".cards", null, shared),
          h("p.wager", null, `${money(matched)} matched by each${unmatched}`),
        ),
        side(table.me),
        table.view && h("section.controls", null, controls()),
      ),
    );
  }

  return (latest) => {
    if (latest.moves !== table?.moves) units = 1;
    table = latest;
    draw();
  };
}
