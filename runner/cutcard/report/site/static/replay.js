// The replay viewer: its page, its controls and its address.
"use strict";

const STEP_MILLISECONDS = 900;
const byId = (id) => document.getElementById(id);

let timeline = null;
let timer = null;

// Drawing

function drawSeat({ label, page }, number, things, frame) {
  const { chips, unit } = timeline.match;
  const name = element(page ? "a" : "span", "name", element("bdi", "", label));
  if (page) name.href = `players/${page}.html`;
  const balance = element("span", "balance", element("b", "chips", amount(chips + timeline.score(number))), ` ${unit}`);
  const expelled = timeline.isExpelled(number) ? element("span", "tag expelled", "\u2717 expelled") : "";
  return element("div", number === frame.seat ? "seat active" : "seat", name, balance, " ", expelled, drawThings(things));
}

const describe = (frame) => [frame.caption, ...(frame.safe ? [" ", element("span", "tag safe", "safe move")] : [])];

function drawEvent(frame) {
  if (frame.expulsion === undefined) return element("li", "", ...describe(frame));
  return element("li", "bad", frame.caption, element("pre", "", frame.expulsion));
}

function drawSummary() {
  const { seats, unit } = timeline.match;
  const rows = seats.map((seat, index) => ({ ...seat, isExpelled: timeline.isExpelled(index + 1) }));
  rows.sort((one, other) => other.score - one.score);
  return rows.map(({ label, score, isExpelled }) => {
    const row = element("li", "", element("bdi", "", label), ` ${signed(score)} ${unit}${isExpelled ? ", expelled" : ""}`);
    row.value = rows.findIndex((each) => each.score === score) + 1;
    return row;
  });
}

function draw() {
  const { match, things, framesSoFar, isOver, number } = timeline;
  const frame = framesSoFar.at(-1);
  byId("centre").replaceChildren(drawThings(things[0]));
  byId("seats").replaceChildren(...match.seats.map((seat, index) => drawSeat(seat, index + 1, things[index + 1], frame)));
  byId("caption").replaceChildren(...describe(frame), isOver ? element("b", "over", "The match is over.") : "");
  byId("caption").classList.toggle("expelled", frame.expulsion !== undefined);
  byId("reason").textContent = frame.expulsion ?? "";
  byId("reason").hidden = !frame.expulsion;
  byId("summary").replaceChildren(...(isOver ? drawSummary() : []));
  byId("summary").hidden = !isOver;

  const events = byId("events");
  events.replaceChildren(...framesSoFar.map(drawEvent));
  events.scrollTop = events.lastChild.offsetTop; // its start, since an expulsion's reason is long
  byId("round").textContent = number ? `Round ${number} of ${match.rounds.at(-1).number}` : "Before play";
  byId("slider").value = timeline.round;
  byId("slider").setAttribute("aria-valuetext", byId("round").textContent);
  byId("viewer").dataset.ended = isOver;
  writeAddress();
}

// The controls

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function play() {
  clearInterval(timer);
  if (timeline.isOver) timeline.go(0, 0);
  timer = setInterval(() => {
    timeline.forward();
    if (timeline.isOver) pause();
    draw();
  }, STEP_MILLISECONDS / byId("speed").value);
  byId("play").textContent = "Pause";
  draw();
}

function jump(move) {
  pause();
  move();
  draw();
}

const ACTIONS = {
  first: () => jump(() => timeline.go(0, 0)),
  "previous-round": () => jump(() => timeline.go(timeline.round - 1, 0)),
  back: () => jump(() => timeline.back()),
  play: () => (timer ? pause() : play()),
  forward: () => jump(() => timeline.forward()),
  "next-round": () => jump(() => timeline.go(timeline.round + 1, timeline.isLastRound ? Infinity : 0)),
  last: () => jump(() => timeline.go(Infinity, Infinity)),
};

function actionOf(event) {
  if (!timeline || event.altKey || event.ctrlKey || event.metaKey) return undefined;
  return {
    ArrowLeft: event.shiftKey ? "previous-round" : "back",
    ArrowRight: event.shiftKey ? "next-round" : "forward",
    Home: "first",
    End: "last",
    " ": "play",
  }[event.key];
}

for (const [name, action] of Object.entries(ACTIONS)) byId(name).addEventListener("click", action);
byId("slider").addEventListener("input", (event) => jump(() => timeline.openRound(Number(event.target.value))));
byId("speed").addEventListener("change", () => timer && play());
document.addEventListener("keydown", (event) => {
  const name = actionOf(event);
  if (!name) return;
  event.preventDefault();
  if (name !== "play" || !event.repeat) ACTIONS[name]();
});
// Or letting go of Space would also press whichever button has the focus.
document.addEventListener("keyup", (event) => actionOf(event) === "play" && event.preventDefault());

// The address

const address = () => new URLSearchParams(location.hash.slice(1));

function addressedMatches() {
  return MATCHES.filter((id) => id.startsWith(address().get("match")?.toLowerCase()));
}

function writeAddress() {
  try {
    history.replaceState(null, "", `#match=${timeline.match.id}&round=${timeline.number}&step=${timeline.step + 1}`);
  } catch {
    // Safari limits how often the address may change. A later step will catch up.
  }
}

function followAddress() {
  const [number, step, seat] = ["round", "step", "expelled"].map((key) => Number.parseInt(address().get(key)));
  const expulsion = timeline.expulsions.find((each) => each.seat === seat);
  const round = timeline.match.rounds.findIndex((each) => each.number === number);
  if (expulsion) timeline.go(expulsion.round, expulsion.step);
  else if (round < 0) timeline.go(0, 0);
  else if (step) timeline.go(round, step - 1);
  else timeline.openRound(round);
}

function drawMark({ round, step, seat }) {
  const { rounds, seats } = timeline.match;
  const when = rounds[round].number ? `in round ${rounds[round].number}` : "before play";
  const mark = element("button", "bad", "\u2717 ", element("bdi", "", seats[seat - 1].label), ` is expelled ${when}`);
  mark.addEventListener("click", () => jump(() => timeline.go(round, step)));
  return mark;
}

// Each file in replays/ calls this.
function showReplay(match) {
  if (addressedMatches()[0] !== match.id) return;
  timeline = new Timeline(match);
  byId("match").textContent = match.id.slice(0, 8);
  byId("slider").max = match.rounds.length - 1;
  byId("marks").replaceChildren(...timeline.expulsions.map(drawMark));
  byId("message").hidden = true;
  byId("viewer").hidden = false;
  jump(followAddress);
}

function say(text) {
  timeline = null;
  byId("viewer").hidden = true;
  byId("message").hidden = false;
  byId("message").textContent = text;
}

function load() {
  if (!address().get("match")) return;
  pause();
  const [id, ...others] = addressedMatches();
  if (!id) return say("This report does not include that match.");
  if (others.length) return say("More than one match starts like that. Give more of its id.");
  if (id === timeline?.match.id) return jump(followAddress);
  say("Loading the match\u2026");
  const script = document.createElement("script");
  script.src = `replays/${id}.js`;
  script.addEventListener("error", () => say("The file of that match is missing."));
  document.head.append(script);
}

window.addEventListener("hashchange", load);
load();
