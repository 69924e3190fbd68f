// Draws the things that a frame shows. Text only ever enters the page as a text node.
"use strict";

const SUITS = { C: ["\u2663", "clubs"], D: ["\u2666", "diamonds"], H: ["\u2665", "hearts"], S: ["\u2660", "spades"] };
const RANKS = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king" };

const amount = (number) => number.toLocaleString("en").replace("-", "\u2212");
const signed = (number) => (number > 0 ? "+" : "") + amount(number);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function asImage(drawn, description) {
  drawn.setAttribute("role", "img");
  drawn.setAttribute("aria-label", description);
  return drawn;
}

function drawCard(card) {
  if (card === null) return asImage(element("span", "card down"), "a card face down");
  if (!/^[A2-9TJQK][CDHS]$/.test(card)) return element("span", "card", card);
  const [symbol, suit] = SUITS[card[1]];
  const drawn = element("span", `card ${suit}`, element("b", "", card[0].replace("T", "10")), `${symbol}\ufe0e`);
  return asImage(drawn, `${RANKS[card[0]] ?? card[0]} of ${suit}`);
}

const THINGS = {
  cards: (cards, label) => element("div", "hand", ...cards.map(drawCard), element("span", "total", label)),
  stack: (size, label) => element("span", "tag stake", `${label} ${amount(size)}`.trim()),
  text: (text) => (text.includes("\n") ? element("pre", "block", text.trimEnd()) : element("span", "tag", text)),
};

function drawThings(boards, things = []) {
  const drawn = things.map(([kind, ...fields]) => (kind === "grid" ? boards.draw(...fields) : THINGS[kind](...fields)));
  return element("div", "things", ...drawn);
}
