// The replay viewer. Text from a match only ever enters the page as a text node.
"use strict";

const STEP_MILLISECONDS = 600;
const byId = (id) => document.getElementById(id);

let match = null;
let at = { round: 0, step: 0 }; // an index into the rounds, and one into that round's steps
let timer = null;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

const lastStep = (round) => Math.max(match.rounds[round].steps.length - 1, 0);
const atEnd = () => at.round === match.rounds.length - 1 && at.step === lastStep(at.round);
const expulsions = (round) => round.steps.filter((step) => step[0] === "expelled");

// The table after the current step, worked out from the start of its round.
function currentScene() {
  const game = GAMES[match.viewer] ?? {};
  const round = match.rounds[at.round];
  const gone = match.rounds.slice(0, at.round).flatMap(expulsions).map((step) => step[1]);
  const seats = [{ label: game.centre }, ...match.seats].map((seat, number) => ({
    label: seat.label,
    page: seat.page,
    finalScore: seat.score,
    expelled: gone.includes(number),
    score: gone.includes(number) ? seat.score : (match.rounds[at.round - 1]?.scores[number - 1] ?? 0),
    hands: [],
    notes: [],
  }));
  const scene = { game, seats, said: [], seat: (number) => (scene.active = seats[number]) };
  for (const [name, ...fields] of round.steps.slice(0, at.step + 1)) {
    scene.active = null;
    scene.said.push({ name, text: (game[name] ?? COMMON[name])(scene, ...fields) });
  }
  if (at.step === lastStep(at.round)) {
    seats.slice(1).forEach((seat, index) => seat.expelled || (seat.score = round.scores[index]));
  }
  return scene;
}

function drawCard(card) {
  const hidden = card === FACE_DOWN;
  const face = hidden ? [] : [element("b", "", card[0].replace("T", "10")), `${SUITS[card[1]][0]}\ufe0e`];
  const drawn = element("span", `card ${hidden ? "down" : SUITS[card[1]][1]}`, ...face);
  drawn.setAttribute("role", "img");
  drawn.setAttribute("aria-label", hidden ? "a card face down" : cardName(card));
  return drawn;
}

function drawHands(seat, game) {
  const hands = seat.hands.map((hand) => {
    const total = game.total && !hand.includes(FACE_DOWN) ? game.total(hand) : "";
    return element("div", "hand", ...hand.map(drawCard), element("span", "total", total));
  });
  return match.viewer ? element("div", "hands", ...hands) : "";
}

function drawSeat(seat, scene) {
  const name = element(seat.page ? "a" : "span", "name", element("bdi", "", seat.label));
  if (seat.page) name.href = `players/${seat.page}.html`;
  const tags = [
    seat.expelled && element("span", "tag expelled", "\u2717 expelled"),
    seat.stake && element("span", "tag stake", seat.stake),
    ...seat.notes.map((note) => element("span", "tag", note)),
    seat.change !== undefined && element("span", `tag ${seat.change > 0 ? "won" : "lost"}`, signed(seat.change)),
  ];
  return element(
    "div",
    `seat${seat === scene.active ? " active" : ""}`,
    name,
    element("span", "balance", element("b", "chips", amount(match.chips + seat.score)), " chips"),
    drawHands(seat, scene.game),
    element("div", "tags", ...tags.filter(Boolean)),
  );
}

function drawEvent({ name, text }) {
  const [headline, ...detail] = text.split("\n");
  const more = detail.length ? [element("pre", "", detail.join("\n"))] : [];
  return element("li", name === "expelled" ? "bad" : "", headline, ...more);
}

function draw() {
  const scene = currentScene();
  const [centre, ...seats] = scene.seats;
  const { number } = match.rounds[at.round];
  const last = scene.said.at(-1) ?? { text: "" };
  byId("centre").replaceChildren(centre.label ?? "", drawHands(centre, scene.game));
  byId("seats").replaceChildren(...seats.map((seat) => drawSeat(seat, scene)));
  byId("caption").textContent = last.text.split("\n")[0] + (atEnd() ? " The match is over." : "");
  byId("caption").classList.toggle("expelled", last.name === "expelled");
  byId("events").replaceChildren(...scene.said.map(drawEvent));
  byId("events").scrollTop = byId("events").scrollHeight;
  byId("round").textContent = number ? `Round ${number} of ${match.rounds.at(-1).number}` : "Before play";
  byId("slider").value = at.round;
  byId("slider").setAttribute("aria-valuetext", byId("round").textContent);
  byId("link").href = `#match=${match.id}&round=${number}`;
  byId("viewer").dataset.ended = atEnd();
}

function go(round, step) {
  at.round = Math.min(Math.max(round, 0), match.rounds.length - 1);
  at.step = Math.min(step, lastStep(at.round));
  draw();
  if (atEnd()) pause();
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

// A link opens a round at its expulsion if it has one, and otherwise with all its cards down.
function openRound(index) {
  const expulsion = match.rounds[index].steps.findIndex((step) => step[0] === "expelled");
  go(index, expulsion < 0 ? Infinity : expulsion);
}

const ACTIONS = {
  first: () => go(0, 0),
  "previous-round": () => go(at.round - 1, at.round ? Infinity : 0),
  back: () => (at.step ? go(at.round, at.step - 1) : go(at.round - 1, at.round ? Infinity : 0)),
  forward: () => (at.step < lastStep(at.round) || atEnd() ? go(at.round, at.step + 1) : go(at.round + 1, 0)),
  "next-round": () => go(at.round + (at.step === lastStep(at.round)), Infinity),
  last: () => go(Infinity, Infinity),
  play() {
    if (timer) return pause();
    if (atEnd()) go(0, 0);
    timer = setInterval(ACTIONS.forward, STEP_MILLISECONDS);
    byId("play").textContent = "Pause";
  },
};

function act(name) {
  if (name !== "play") pause();
  ACTIONS[name]();
}

for (const name of Object.keys(ACTIONS)) byId(name).addEventListener("click", () => act(name));
byId("slider").addEventListener("input", (event) => {
  pause();
  openRound(Number(event.target.value));
});
document.addEventListener("keydown", (event) => {
  const name = {
    ArrowLeft: event.shiftKey ? "previous-round" : "back",
    ArrowRight: event.shiftKey ? "next-round" : "forward",
    Home: "first",
    End: "last",
    " ": "play",
  }[event.key];
  const theirs = event.target.matches(event.key === " " ? "button, input" : "input");
  if (!match || !name || theirs || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  act(name);
});

const address = () => new URLSearchParams(location.hash.slice(1));

function openAddressedRound() {
  const wanted = address().get("round");
  const index = match.rounds.findIndex((round) => `${round.number}` === wanted);
  if (index < 0) go(0, 0);
  else openRound(index);
}

// Each file in replays/ calls this.
function showReplay(data) {
  if (data.id !== address().get("match")) return;
  match = data;
  byId("match").textContent = match.id.slice(0, 8);
  byId("slider").max = match.rounds.length - 1;
  const marks = match.rounds.flatMap((round, index) =>
    round.steps.flatMap((step, place) => {
      if (step[0] !== "expelled") return [];
      const when = round.number ? `in round ${round.number}` : "before play";
      const mark = element("button", "bad", "\u2717 ", element("bdi", "", match.seats[step[1] - 1].label), ` is expelled ${when}`);
      mark.addEventListener("click", () => {
        pause();
        go(index, place);
      });
      return [mark];
    }),
  );
  byId("marks").replaceChildren(...marks);
  byId("message").hidden = true;
  byId("viewer").hidden = false;
  openAddressedRound();
}

function load() {
  const id = address().get("match");
  if (!id) return;
  pause();
  if (id === match?.id) return openAddressedRound();
  match = null;
  byId("viewer").hidden = true;
  byId("message").hidden = false;
  const missing = () => (byId("message").textContent = "This report does not include that match.");
  if (!/^[0-9a-f]+$/.test(id)) return missing();
  byId("message").textContent = "Loading the match\u2026";
  const script = document.createElement("script");
  script.src = `replays/${id}.js`;
  script.addEventListener("error", missing);
  document.head.append(script);
}

window.addEventListener("hashchange", load);
load();
