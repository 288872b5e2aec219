// Krunk in the browser.

import { h, money, onKeys, range, render } from "/static/dom.js";

const LETTERS = 5;
const KEYBOARD = [[..."qwertyuiop"], [..."asdfghjkl"], ["Enter", ..."zxcvbnm", "Backspace"]];
const MARKS = ["grey", "yellow", "green"];
const MEANINGS = { grey: "absent", yellow: "elsewhere", green: "in place" };

function word(text, marks) {
  const tile = (at) => {
    const [letter, mark] = [text[at], marks?.[at]];
    const label = mark && `${letter}, ${MEANINGS[mark]}`;
    const props = { class: [letter && "filled", mark], style: { "--at": at } };
    return h(".letter", { ...props, role: mark && "img", "aria-label": label }, letter);
  };
  return range(LETTERS).map(tile);
}

/** The best that the clues have said of a letter. */
function markOf(letter, { guesses, clues }) {
  const marks = clues.flatMap((clue, row) => clue.filter((_, at) => guesses[row][at] === letter));
  return MARKS.findLast((mark) => marks.includes(mark));
}

export default function mount(root, { choose }) {
  let table;
  let typed = "";

  function press(key) {
    if (!table.canChoose) return false;
    if (/^[a-z]$/i.test(key)) typed = (typed + key.toLowerCase()).slice(0, LETTERS);
    else if (key === "Backspace") typed = typed.slice(0, -1);
    else if (key === "Enter") choose(typed);
    else return false;
    draw();
    return true;
  }
  onKeys(root, press);

  const keyButton = (key) =>
    h(
      "button",
      {
        key,
        class: [key.length > 1 && "wide", markOf(key, table.details)],
        "aria-label": key,
        disabled: !table.canChoose,
        onclick: () => press(key),
      },
      key === "Backspace" ? "⌫" : key,
    );

  function draw() {
    const { view, details, names, terms, stakes, shares } = table;
    const picker = terms.picker === "a" ? 0 : 1;
    const [picking, guessing] = [view?.picking, view && !view.picking];
    const secret = view?.word ?? details.word;
    const line = (percent, row) => {
      const draft = guessing && row === details.guesses.length ? typed : "";
      const prize = (BigInt(stakes[picker]) / 100n) * BigInt(percent);
      const tiles = word(details.guesses[row] ?? draft, details.clues[row]);
      return h(".word", { key: row }, tiles, h("small", null, money(prize)));
    };
    const title = picking
      ? `${secret ? "Your word" : "Pick a word"} for ${names[1 - picker]} to guess`
      : `${names[picker]}'s word${guessing && !shares ? ": five guesses" : ""}`;
    render(
      root,
      h(
        ".krunk",
        null,
        h("h2", null, title),
        h(".word.secret", null, word(secret ?? (picking ? typed : "?????"))),
        h(".guesses", null, details.percent.map(line)),
        view &&
          !shares &&
          !(picking && secret) &&
          h(
            ".keyboard",
            null,
            KEYBOARD.map((keys) => h(".keys", null, keys.map(keyButton))),
          ),
      ),
    );
  }

  return (latest) => {
    if (latest.moves !== table?.moves) typed = "";
    table = latest;
    draw();
  };
}
