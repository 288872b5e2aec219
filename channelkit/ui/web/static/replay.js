// A recorded match, one move at a time.

import { clamp, h, money, onKeys, render } from "./dom.js";
import { Boards, boardSlot, headline, players, story, tabs, topBar } from "./frame.js";

const STEP_MS = 600;
const NAMES = ["Seat A", "Seat B"];

export default function mount(root, send) {
  const boards = new Boards();
  let data;
  let wanted = null; // ahead of the table while a seek is on its way
  let timer = null;

  const length = () => data.games[data.game].length;
  const at = () => wanted ?? data.table.moves;

  async function seek(to, game = data.game) {
    const moves = (wanted = clamp(to, 0, data.games[game].length));
    if (moves === length()) stop();
    draw();
    await send({ type: "seek", game, moves });
    if (wanted === moves) wanted = null;
  }

  function stop() {
    clearInterval(timer);
    timer = null;
  }

  function toggle() {
    if (timer) stop();
    else {
      if (at() === length()) seek(0);
      timer = setInterval(() => seek(at() + 1), STEP_MS);
    }
    draw();
  }

  const keys = {
    Home: () => seek(0),
    ArrowLeft: () => seek(at() - 1),
    " ": toggle,
    ArrowRight: () => seek(at() + 1),
    End: () => seek(length()),
  };
  onKeys(root, (key) => data.table && key in keys && (keys[key](), true));

  function controls() {
    const button = (key, name, label) =>
      h("button", { key, "aria-label": name, onclick: keys[key] }, label);
    const oninput = (event) => seek(Number(event.target.value));
    return h(
      ".transport",
      null,
      button("Home", "First move", "«"),
      button("ArrowLeft", "Previous move", "‹"),
      button(" ", timer ? "Pause" : "Play", timer ? "Pause" : "Play"),
      button("ArrowRight", "Next move", "›"),
      button("End", "Last move", "»"),
      h("input", { type: "range", max: length(), value: at(), "aria-label": "Move", oninput }),
    );
  }

  function caption({ moves, recent, shares, onChain }) {
    const last = recent.at(-1);
    const made = last ? `: ${NAMES[last.mover]}, ${last.kind.toLowerCase()}` : "";
    const result = shares ? ` The pot splits ${shares.map(money).join(" to ")}.` : "";
    return `Move ${moves} of ${length()}${made}${onChain ? ", on chain" : ""}.${result}`;
  }

  function facts({ deposits, settlement }) {
    const pair = ([a, b]) => `${money(a)} for seat A and ${money(b)} for seat B`;
    return [
      { text: "Every signature and move in this record has been checked.", tone: "good" },
      { text: `The deposits were ${pair(deposits)}.` },
      {
        text: settlement
          ? `The recorded payouts are ${pair(settlement.payouts)} (${settlement.ended}).`
          : "The channel had not settled.",
      },
    ];
  }

  function draw() {
    const table = data.table && { ...data.table, me: 0, names: NAMES, canChoose: false };
    const name = data.games[data.game]?.name ?? "no game";
    const pot = table ? BigInt(table.stakes[0]) + BigInt(table.stakes[1]) : 0;
    const labels = data.games.map((game, index) => `${game.name} ${index + 1}`);
    document.title = `${name} replay · channelkit`;
    root.className = "match";
    render(
      root,
      topBar(
        name,
        { text: "verified replay", tone: "good" },
        h("button", { onclick: () => send({ type: "leave" }) }, "Leave"),
      ),
      players({ me: 0, names: NAMES, pot }, table),
      h(
        "main",
        null,
        headline({ text: table ? caption(table) : "No game was played in this channel." }),
        tabs(labels, data.game, (game) => seek(0, game)),
        table && controls(),
        boardSlot(),
      ),
      story("Record", `${data.backend} · ${data.channel.slice(0, 12)}`, facts(data).reverse()),
    );
    boards.show(root.querySelector(".stage"), table ? [table] : [], table);
  }

  return (snapshot) => {
    data = snapshot;
    draw();
  };
}
