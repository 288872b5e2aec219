// Calpoker in the browser.

import { card, cardBack, handName } from "/static/cards.js";
import { h, onKeys, range, render } from "/static/dom.js";

const nameOf = (number) => "23456789TJQKA"[number >> 2] + "cdhs"[number % 4];

function face(number, classes, props) {
  const red = [1, 2].includes(number % 4) && "red";
  const all = { key: number, class: [red, ...classes], ...props };
  return card((number >> 2) + 2, "♣♦♥♠"[number % 4], all);
}

export default function mount(root, { choose }) {
  let table;
  const picked = new Set();
  const canPick = () => table.view?.mine.length > 0 && !table.view.given.length && !table.shares;
  const canPass = () => table.canChoose && picked.size === 4;
  const pass = () => canPass() && choose([...picked].map(nameOf).join(" "));

  function toggle(number) {
    if (!picked.delete(number) && picked.size < 4) picked.add(number);
    draw();
  }

  onKeys(root, (key) => {
    if (!canPick()) return false;
    if (/^[1-8]$/.test(key)) toggle(table.view.mine[key - 1]);
    else if (key === "Enter") pass();
    else return false;
    return true;
  });

  function hand(seat) {
    const { me, view, state, details } = table;
    const dealt = (view ? [view.mine, view.theirs][seat ^ me] : state.hands?.[seat]) ?? [];
    if (details) {
      const { cards, best } = details[seat];
      return cards.map((it) =>
        face(it, [!best.includes(it) && "spare", !dealt.includes(it) && "new"]),
      );
    }
    if (!dealt.length) return range(8).map(cardBack);
    if (seat === me && canPick()) {
      const props = (it) => ({ "aria-pressed": picked.has(it), onclick: () => toggle(it) });
      return dealt.map((it) => face(it, [picked.has(it) && "passed"], props(it)));
    }
    const passed = seat === me && view ? view.given : [state.passed_by_a, state.passed_by_b][seat];
    return dealt.map((it) => face(it, [passed?.includes(it) && "passed"]));
  }

  function side(seat) {
    const ranked = table.details && `: ${handName(table.details[seat].category)}`;
    return h(
      "section",
      { key: seat, class: seat === table.me ? "mine" : "theirs" },
      h("h3", null, table.names[seat], ranked),
      h(".cards", null, hand(seat)),
    );
  }

  function middle() {
    if (table.details)
      return h("p.hint", null, "The best five are lit. A dot marks a card received.");
    if (!canPick())
      return h("p.hint", null, "Four cards cross the table each way. The best five win.");
    return [
      h("p.hint", null, "Pick four cards to give away (keys 1 to 8). You get four of theirs."),
      h("button.primary", { disabled: !canPass(), onclick: pass }, `Pass ${picked.size} of 4`),
    ];
  }

  function draw() {
    const centre = h("section.middle", null, middle());
    render(root, h(".calpoker.felt", null, side(1 - table.me), centre, side(table.me)));
  }

  return (latest) => {
    table = latest;
    draw();
  };
}
