// A match that this player is in.

import { h, render } from "./dom.js";
import { Boards, ask, boardSlot, headline, players, story, tabs, topBar } from "./frame.js";

export default function mount(root, send) {
  let data;
  let chosenId;
  const sending = new Set();
  const find = (id) => data.tables.find((table) => table.id === id);

  const boards = new Boards((id) => ({
    async choose(choice) {
      if (sending.has(id)) return false;
      const obeyed = send({ type: "choose", table: id, moves: find(id).moves, choice });
      sending.add(id);
      draw();
      await obeyed;
      sending.delete(id);
      draw();
      return obeyed;
    },
    browse: (start) => send({ type: "browse", table: id, start }),
  }));

  async function resign() {
    const answer = await ask("Resign the match?", data.words.resigning, ["Resign"]);
    if (answer === 0) send({ type: "resign" });
  }

  async function leave() {
    if (!data.atStake) return send({ type: "leave" });
    const answers = [
      (data.canResign || !data.canWalkAway) && {
        label: data.canResign ? "Resign, then leave" : "Leave when paid",
        resign: true,
      },
      data.canWalkAway && { label: "Leave now", resign: false },
    ].filter(Boolean);
    const answer = await ask(
      ...data.words.leaving,
      answers.map(({ label }) => label),
    );
    if (answer >= 0) send({ type: "leave", resign: answers[answer].resign });
  }

  function pick(index) {
    chosenId = data.tables[index].id;
    draw();
  }

  function draw() {
    const { me, names, status } = data;
    const tables = data.tables.map((table) => {
      const busy = sending.has(table.id);
      return { ...table, me, names, busy, canChoose: table.canChoose && !busy };
    });
    const table = tables.find((each) => each.id === chosenId) ?? tables[0];
    const mark = (each) => (each.shares ? " ✓" : each.canChoose ? " ●" : "");
    const rematch = h("button.primary", { onclick: () => send({ type: "rematch" }) }, "Rematch");
    const due = tables.some((each) => each.canChoose);
    document.title = `${due ? "Your move · " : ""}${data.game} · channelkit`;
    root.className = "match";
    render(
      root,
      topBar(
        data.game,
        { ...status, text: [h("span.roomy", null, "channel "), status.text] },
        data.canResign && h("button", { key: "resign", onclick: resign }, "Resign"),
        h("button", { key: "leave", onclick: leave }, data.words.exit),
      ),
      players(data, table),
      h(
        "main",
        null,
        headline((table ?? data).headline, data.canRematch && rematch),
        tabs(
          tables.map((each, index) => `Game ${index + 1}${mark(each)}`),
          tables.indexOf(table),
          pick,
        ),
        boardSlot(),
      ),
      story("Channel", `${data.backend} · ${data.channel.slice(0, 12)}`, data.news),
    );
    boards.show(root.querySelector(".stage"), tables, table);
  }

  return (snapshot) => {
    data = snapshot;
    if (!find(chosenId)) chosenId = data.tables.find((table) => table.canChoose)?.id;
    draw();
  };
}
