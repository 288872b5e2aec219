// Playing cards, for any board that deals them. Set `--card` to a card's width.

import { h } from "./dom.js";

const RANKS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"];

/** `rank` runs from 2 to 14. With an `onclick` among its `props`, the card is a button. */
export const card = (rank, symbol, props = {}) =>
  h(
    props.onclick ? "button.card" : ".card",
    props,
    h("span", null, RANKS[rank - 2]),
    h("span.symbol", null, symbol),
  );

export const cardBack = (key) => h(".card.back", { key: `back ${key}` });
export const cardSpace = (key) => h(".card.empty", { key: `space ${key}` });

/** "TWO_PAIR" or "two_pair" as "two pair". */
export const handName = (name) => name.toLowerCase().replaceAll("_", " ");
