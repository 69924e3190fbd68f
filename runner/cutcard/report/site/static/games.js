// What each event does to the table, for each game. A handler changes the scene, which starts
// each round empty, and gives a sentence that says what happened.
"use strict";

const SUITS = { C: ["\u2663", "clubs"], D: ["\u2666", "diamonds"], H: ["\u2665", "hearts"], S: ["\u2660", "spades"] };
const RANKS = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king" };
const FACE_DOWN = "??";

const cardName = (card) => `${RANKS[card[0]] ?? card[0]} of ${SUITS[card[1]][1]}`;
const amount = (chips) => chips.toLocaleString("en").replace("-", "\u2212");
const signed = (chips) => (chips > 0 ? "+" : "") + amount(chips);

function blackjackTotal(hand) {
  const cards = hand.filter((card) => card !== FACE_DOWN);
  const hard = cards.reduce((sum, card) => sum + Math.min("A23456789TJQK".indexOf(card[0]) + 1, 10), 0);
  if (hard <= 11 && cards.some((card) => card[0] === "A")) return hard === 11 ? "21" : `soft ${hard + 10}`;
  return hard > 21 ? `bust, ${hard}` : `${hard}`;
}

const COMMON = {
  text: (scene, text) => text,
  shuffle: () => "The deck is shuffled.",
  new_round: (scene, number) => `Round ${number} begins.`,
  result(scene, change, number) {
    const seat = scene.seat(number);
    seat.change = change;
    if (!seat.expelled) seat.score += change;
    return `${seat.label} ${change ? `${change > 0 ? "wins" : "loses"} ${amount(Math.abs(change))}` : "breaks even"}.`;
  },
  expelled(scene, number, kind, detail) {
    const seat = scene.seat(number);
    seat.expelled = true;
    seat.score = seat.finalScore;
    return `${seat.label} is expelled (${kind.replace("_", " ")}).\n${detail}`;
  },
};

const GAMES = {
  blackjack: {
    centre: "Dealer",
    total: blackjackTotal,
    bet(scene, bet, number) {
      Object.assign(scene.seat(number), { bet, stake: `bet ${amount(bet)}`, staked: bet });
      return `${scene.seat(number).label} bets ${amount(bet)}.`;
    },
    card(scene, card, number, index) {
      const seat = scene.seat(number);
      if (!seat.hands.length) {
        seat.hands.push([card, FACE_DOWN]);
        return `${seat.label} shows the ${cardName(card)}.`;
      }
      const hand = seat.hands[index];
      const turning = hand[1] === FACE_DOWN;
      hand[turning ? 1 : hand.length] = card;
      return `${seat.label} ${turning ? "turns up" : "draws"} the ${cardName(card)}: ${blackjackTotal(hand)}.`;
    },
    action(scene, action, number) {
      const seat = scene.seat(number);
      if (action === "split") seat.hands = seat.hands[0].map((card) => [card]);
      if (action === "split" || action === "double") seat.stake = `bet ${amount((seat.staked += seat.bet))}`;
      const done = { insure: "insured", surrender: "surrendered", split: "split", double: "doubled" }[action];
      if (done && !seat.notes.includes(done)) seat.notes.push(done);
      return `${seat.label} ${action}s.`;
    },
  },

  highlow: {
    centre: "Face up",
    receive_card(scene, card, number) {
      scene.seat(number).hands = [[card]];
      return `${scene.seat(number).label} is dealt the ${cardName(card)}.`;
    },
    dealer_card(scene, card) {
      scene.seat(0).hands = [[card]];
      return `The ${cardName(card)} lies face up.`;
    },
    pass_by: (scene, number) => `${scene.seat(number).label} keeps its card.`,
    swap(scene, card, number) {
      const [seat, centre] = [scene.seat(number), scene.seat(0)];
      [seat.hands, centre.hands] = [centre.hands, seat.hands];
      seat.notes.push("swapped");
      return `${seat.label} swaps the ${cardName(card)} for the ${cardName(seat.hands[0][0])}.`;
    },
    bid(scene, bid, number) {
      scene.seat(number).stake = bid === null ? "quit" : `bid ${amount(bid)}`;
      return `${scene.seat(number).label} ${bid === null ? "quits" : `bids ${amount(bid)}`}.`;
    },
    card: (scene, card, number) => `${scene.seat(number).label} shows the ${cardName(card)}.`,
  },
};
