// Somebody else's match, from its signed public states.

import { h, render } from "./dom.js";
import { Boards, boardSlot, headline, players, story, tabs, topBar } from "./frame.js";

export default function mount(root, send) {
  const boards = new Boards();
  let data;
  let current = 0;

  function pick(index) {
    current = index;
    draw();
  }

  function draw() {
    const { names, game } = data;
    const tables = data.tables.map((table) => ({ ...table, me: 0, names, canChoose: false }));
    const table = tables[current];
    document.title = `Watching ${game} · channelkit`;
    root.className = "match";
    render(
      root,
      topBar(
        game,
        { text: "watching" },
        h("button", { onclick: () => send({ type: "leave" }) }, "Lobby"),
      ),
      players({ ...data, me: 0 }, table),
      h(
        "main",
        null,
        headline(data.headline),
        tabs(
          tables.map((_, index) => `Game ${index + 1}`),
          current,
          pick,
        ),
        boardSlot(),
      ),
      story("Spectator", data.detail, data.news),
    );
    boards.show(root.querySelector(".stage"), tables, table);
  }

  return (snapshot) => {
    data = snapshot;
    draw();
  };
}
