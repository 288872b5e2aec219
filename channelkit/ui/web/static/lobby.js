// A hub's lobby. Everything here but `games` and `errand` is the hub's word, and stays text.

import { h, loadStyle, money, render } from "./dom.js";
import { topBar } from "./frame.js";

await loadStyle("/static/lobby.css");

const TERM = "term:";

const panel = (name, title, ...content) =>
  h(`section.${name}.panel`, { "aria-label": title }, h("h2", null, title), content);
const field = (label, control) => h("label.field", { key: label }, h("span", null, label), control);
const nothing = (text) => h("p.nothing", null, text);

function listing(rows, empty) {
  const row = ({ key, title, detail, action }) =>
    h("li", { key }, h("div", null, h("strong", null, title), h("small", null, detail)), action);
  return rows.length ? h("ul.listing", null, rows.map(row)) : nothing(empty);
}

function leaderboard(leaders) {
  const columns = ["Player", "Game", "Rating", "Won", "Lost"];
  const row = ({ name, game, rating, wins, losses, mine }) =>
    h(
      "tr",
      { class: mine && "mine" },
      [name, game, rating, wins, losses].map((value) => h("td", null, value)),
    );
  const heading = h(
    "tr",
    null,
    columns.map((name) => h("th", null, name)),
  );
  return leaders.length
    ? h("table", null, h("thead", null, heading), h("tbody", null, leaders.map(row)))
    : nothing("No verified results yet.");
}

export default function mount(root, send) {
  let data;
  let gameName = "duel";
  let presetName = "";
  let spectators = false;

  /** A form of one box, which empties once its command is obeyed. */
  function oneLine(label, verb, command, props) {
    async function onsubmit(event) {
      event.preventDefault();
      const form = event.target;
      const text = form.elements.text.value;
      if (text.trim() && (await send(command(text)))) form.reset();
    }
    const box = { name: "text", placeholder: label, "aria-label": label, autocomplete: "off" };
    return h("form.line", { onsubmit }, h("input", { ...box, ...props }), h("button", null, verb));
  }

  function start(event) {
    event.preventDefault();
    const entries = [...new FormData(event.target)];
    const { game, preset, stake } = Object.fromEntries(entries);
    const typed = entries.filter(([name, text]) => name.startsWith(TERM) && text.trim());
    const terms = Object.fromEntries(typed.map(([name, text]) => [name.slice(TERM.length), text]));
    send({ type: "start", how: event.submitter.value, game, preset, stake, terms, spectators });
  }

  function newMatch() {
    const game = data.games.find((each) => each.name === gameName) ?? data.games[0];
    const option = (name) => h("option", { key: name, selected: name === game.name }, name);
    const go = (how, label) =>
      h("button", { value: how, class: how === "match" && "primary" }, label);
    const onchange = ({ target: { name, value } }) => {
      [gameName, presetName] = name === "game" ? [value, ""] : [game.name, value];
      draw();
    };
    const term = ([name, usual]) => {
      const placeholder = String(game.presets[presetName]?.[name] ?? usual ?? "");
      return field(name, h("input", { name: TERM + name, placeholder, autocomplete: "off" }));
    };
    const terms = Object.entries(game.terms).map(term);
    const consent = (event) => (spectators = event.target.checked);
    return [
      h(
        "form.fields",
        { onsubmit: start },
        field(
          "Game",
          h(
            "select",
            { name: "game", onchange },
            data.games.map((it) => option(it.name)),
          ),
        ),
        field(
          "Preset",
          h(
            "select",
            { name: "preset", key: game.name, onchange },
            h("option", { value: "" }, "standard"),
            Object.keys(game.presets).map(option),
          ),
        ),
        field("Stake", h("input", { name: "stake", value: "100", inputmode: "numeric" })),
        terms.length > 0 &&
          h("details", { key: game.name }, h("summary", null, "Terms"), h(".terms", null, terms)),
        h(
          "label.consent",
          null,
          h("input", { type: "checkbox", onchange: consent }),
          "Let others watch, if my opponent agrees",
        ),
        h(
          ".actions",
          null,
          go("match", "Find an opponent"),
          go("offer", "Post an offer"),
          go("code", "Invite by code"),
        ),
      ),
      oneLine("An invitation's code", "Join by code", (code) => ({
        type: "join",
        code,
        spectators,
      })),
    ];
  }

  /** What this player has under way: waiting, searching, or reading the terms. */
  function errand({ text, code, terms, asking, committed }) {
    return h(
      ".errand",
      { role: "status" },
      h("p", { class: !asking && "working" }, text),
      code && h("code", null, code),
      terms.length > 0 &&
        h(
          "dl",
          null,
          terms.map(([name, value]) => [h("dt", null, name), h("dd", null, value)]),
        ),
      h(
        ".actions",
        null,
        asking &&
          h("button.primary", { onclick: () => send({ type: "accept" }) }, "Accept and pay"),
        !committed && h("button", { onclick: () => send({ type: "cancel" }) }, "Cancel"),
      ),
    );
  }

  function draw() {
    const action = (label, command, usable) =>
      h(
        "button",
        { disabled: !usable || Boolean(data.errand), onclick: () => send(command()) },
        label,
      );
    const offers = data.offers.map(({ code, host, game, stake, terms, playable }) => ({
      key: code,
      title: `${game} for ${money(stake)} with ${host}`,
      detail: terms,
      action: action("Join", () => ({ type: "join", code, spectators }), playable),
    }));
    const matches = data.matches.map(({ id, game, names, playable }) => ({
      key: id,
      title: names.join(" against "),
      detail: game,
      action: action("Watch", () => ({ type: "watch", id }), playable),
    }));
    const said = ({ name, text }) => h("li", null, h("b", null, name), " ", text);
    document.title = "Lobby · channelkit";
    root.className = "lobby";
    render(
      root,
      topBar("lobby", data.status, h("button", { onclick: () => send({ type: "leave" }) }, "Quit")),
      h("p.who", null, data.who),
      h(
        ".column",
        { key: "left" },
        panel(
          "start",
          "Play",
          data.note && h("p.note", { class: data.note.tone, role: "alert" }, data.note.text),
          data.errand && errand(data.errand),
          h(".new", { hidden: Boolean(data.errand) }, newMatch()),
        ),
        panel("offers", "Open offers", listing(offers, "Nobody is waiting. Post an offer.")),
        panel("live", "Being played", listing(matches, "Nobody is playing just now.")),
      ),
      h(
        ".column",
        { key: "right" },
        panel("leaders", "Leaderboard", leaderboard(data.leaders)),
        panel(
          "chat",
          "Chat",
          h("ol", { role: "log" }, data.chat.map(said).reverse()),
          oneLine("Say something", "Send", (text) => ({ type: "say", text }), { maxlength: 500 }),
        ),
      ),
    );
  }

  return (snapshot) => {
    if (snapshot.errand && !data?.errand) scrollTo(0, 0); // on a phone, Join is far below it
    data = snapshot;
    draw();
  };
}
