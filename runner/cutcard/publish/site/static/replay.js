// The replay viewer: its page, its controls and its address.
"use strict";

const STEP_MILLISECONDS = 900;
const EVENTS_LISTED = 300;
const LINES_UNFOLDED = 4; // of a fault's reason
const SMALLEST_TEXT = 11; // pixels
const byId = (id) => document.getElementById(id);
const plural = (number, noun) => `${amount(number)} ${noun}${number === 1 ? "" : "s"}`;
const unitOf = (number) => (Math.abs(number) === 1 ? timeline.match.unit.replace(/^(point|chip)s$/, "$1") : timeline.match.unit);
const isProjected = () => document.documentElement.classList.contains("projected");

let timeline = null;
let boards = null;
let timer = null;

// Drawing

function drawSeat({ label, page, piece, role }, number, things, frame) {
  const chips = timeline.match.chips + timeline.score(number);
  const name = element(page ? "a" : "span", "name", element("bdi", "", label));
  if (page) name.href = `players/${page}.html`;
  // A game of one round pays at its end, and "0 points" until then would pass for the score.
  const isPaid = chips || timeline.isOver || timeline.match.rounds.at(-1).number > 1;
  const paid = isPaid ? [role ? ", " : "", element("b", "chips", amount(chips)), ` ${unitOf(chips)}`] : [];
  const balance = element("span", "balance", role ?? "", ...paid);
  const expelled = timeline.isExpelled(number) ? element("span", "tag expelled", "\u2717 expelled") : "";
  const who = element("div", "who", boards.sample(piece), element("div", "", name, " ", balance, " ", expelled));
  return element("div", number === frame.seat ? "seat active" : "seat", who, drawThings(boards, things));
}

function describe({ caption, safe, ruling }) {
  const tag = ruling === "substitution" ? "substituted" : safe && "safe move";
  return tag ? [caption, " ", element("span", "tag safe", tag)] : [caption];
}

function drawPrints({ printed = [] }) {
  return printed.map(([seat, text]) => element("pre", "printed", element("b", "", `${timeline.match.seats[seat - 1].label} printed\n`), text));
}

function drawEvent(frame) {
  return element("li", frame.ruling ? "bad" : "", ...describe(frame), frame.reason ? element("pre", "", frame.reason) : "", ...drawPrints(frame));
}

// A long one is folded, so that the table keeps its size.
function drawReason(reason = "") {
  const isShort = reason.split("\n").length <= LINES_UNFOLDED && reason.length < 100 * LINES_UNFOLDED;
  setText("reason", reason);
  byId("why").hidden = !reason;
  byId("why").open = isShort;
}

function drawSummary() {
  const rows = timeline.match.seats.map((seat, index) => ({ ...seat, isExpelled: timeline.isExpelled(index + 1) }));
  rows.sort((one, other) => other.score - one.score);
  return rows.map(({ label, score, isExpelled }) => {
    const row = element("li", "", element("bdi", "", label), ` ${signed(score)} ${unitOf(score)}${isExpelled ? ", expelled" : ""}`);
    row.value = rows.findIndex((each) => each.score === score) + 1;
    return row;
  });
}

function setText(id, text = "") {
  byId(id).textContent = text;
  byId(id).hidden = !text;
}

function whereWeAre() {
  const { match, number, position, moments } = timeline;
  const rounds = match.rounds.at(-1).number;
  if (rounds <= 1) return `Step ${position + 1} of ${moments.length}`;
  return number ? `Round ${number} of ${rounds}` : "Before play";
}

// A full table is taller than a phone. The seat that is playing comes next to the caption, and both stay on the screen.
function keepInSight() {
  const overhang = (document.querySelector(".seat.active") ?? byId("words")).getBoundingClientRect().bottom - innerHeight;
  if (overhang > 0 && overhang < innerHeight) scrollBy(0, overhang + 4);
}

function draw() {
  const { match, things, framesSoFar, isOver } = timeline;
  const frame = framesSoFar.at(-1);
  byId("centre").replaceChildren(drawThings(boards, things[0]));
  byId("seats").replaceChildren(...match.seats.map((seat, index) => drawSeat(seat, index + 1, things[index + 1], frame)));
  byId("caption").replaceChildren(...describe(frame), isOver ? element("b", "over", match.ending) : "");
  byId("caption").className = frame.ruling ?? "";
  setText("note", frame.note);
  drawReason(frame.reason);
  byId("printed").replaceChildren(...drawPrints(frame));
  byId("summary").replaceChildren(...(isOver ? drawSummary() : []));
  byId("summary").hidden = !isOver;

  const events = byId("events");
  events.start = Math.max(framesSoFar.length - EVENTS_LISTED, 0) + 1;
  events.replaceChildren(...framesSoFar.slice(-EVENTS_LISTED).map(drawEvent));
  byId("round").textContent = whereWeAre();
  byId("slider").value = timeline.position;
  byId("slider").setAttribute("aria-valuetext", `${whereWeAre()}: ${frame.caption}`);
  byId("viewer").dataset.ended = isOver;
  fitToScreen();
  keepInSight();
  events.scrollTop = events.lastChild.offsetTop; // its start, since an expulsion's reason is long
  writeAddress();
}

// On a wide screen the viewer ends where the screen does, and the table's text shrinks until every seat is in sight.
function fitToScreen() {
  const [viewer, table] = [byId("viewer"), byId("table")];
  viewer.style.setProperty("--above", `${viewer.getBoundingClientRect().top + scrollY}px`);
  table.style.fontSize = "";
  let size = Number.parseFloat(getComputedStyle(table).fontSize);
  while (table.scrollHeight > table.clientHeight && (size *= 0.94) >= SMALLEST_TEXT) table.style.fontSize = `${size}px`;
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
  setText("message");
  draw();
}

function jump(move) {
  pause();
  setText("message");
  move();
  draw();
}

const jumpTo = ({ round, step }) => jump(() => timeline.go(round, step));

function project(isOn) {
  document.documentElement.classList.toggle("projected", isOn);
  byId("projector").setAttribute("aria-pressed", isOn);
}

function toggleProjector() {
  project(!isProjected());
  scrollTo(0, 0);
  byId("play").focus(); // or Space would press the projector's button again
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
  projector: toggleProjector,
};

function actionOf(event) {
  if (!timeline || event.altKey || event.ctrlKey || event.metaKey) return undefined;
  if (event.key === " " && event.target.matches("button, select, summary")) return undefined; // it does what it says
  const [back, forward] = event.shiftKey ? ["previous-round", "next-round"] : ["back", "forward"];
  return {
    ArrowLeft: back,
    PageUp: back,
    ArrowRight: forward,
    PageDown: forward,
    Home: "first",
    End: "last",
    " ": "play",
    p: "projector",
    P: "projector",
    Escape: isProjected() ? "projector" : undefined,
  }[event.key];
}

for (const [name, action] of Object.entries(ACTIONS)) byId(name).addEventListener("click", action);
byId("slider").addEventListener("input", (event) => jumpTo(timeline.moments[event.target.value]));
byId("speed").addEventListener("change", () => timer && play());
window.addEventListener("resize", () => timeline && fitToScreen());
document.addEventListener("keydown", (event) => {
  const name = actionOf(event);
  if (!name) return;
  event.preventDefault();
  if (!event.repeat || !["play", "projector"].includes(name)) ACTIONS[name]();
});

function drawExpulsionMark(moment) {
  const { rounds, seats } = timeline.match;
  const when = rounds[moment.round].number ? `in round ${rounds[moment.round].number}` : "before play";
  const mark = element("button", "bad", "\u2717 ", element("bdi", "", seats[moment.frame.seat - 1].label), ` is expelled ${when}`);
  mark.addEventListener("click", () => jumpTo(moment));
  return mark;
}

// Each press goes on to the seat's next one.
function drawSubstitutionMark({ label }, index) {
  const own = timeline.substitutions.filter(({ frame }) => frame.seat === index + 1);
  if (!own.length) return "";
  const mark = element("button", "slip", element("bdi", "", label), ` has ${plural(own.length, "move")} substituted`);
  mark.addEventListener("click", () => jumpTo(own.find((each) => !timeline.hasReached(each)) ?? own[0]));
  return mark;
}

// The address

// A report lists its matches in a script. A page of one's own holds them, and has a menu of them.
const menu = byId("matches");
const matchIds = menu ? [...menu.options].map((option) => option.value) : MATCHES;
const address = () => new URLSearchParams(location.hash.slice(1));
const addressedMatch = () => address().get("match")?.toLowerCase() || (menu && matchIds[0]);
const addressedMatches = () => matchIds.filter((id) => id.startsWith(addressedMatch()));
const view = () => (isProjected() ? "&view=projector" : "");

function writeAddress() {
  try {
    history.replaceState(null, "", `#match=${timeline.match.id}&round=${timeline.number}&step=${timeline.step + 1}${view()}`);
  } catch {
    // Safari limits how often the address may change. A later step will catch up.
  }
}

// It goes as near as it can, and gives a message if that is not where the address leads.
function goToAddress() {
  const [number, step, seat] = ["round", "step", "expelled"].map((key) => address().get(key) || null);
  const { rounds } = timeline.match;
  timeline.go(0, 0);
  if (seat) {
    const expulsion = timeline.expulsions.find(({ frame }) => frame.seat === Number(seat));
    if (expulsion) return timeline.go(expulsion.round, expulsion.step);
    return `Nobody is expelled from seat ${seat} in this match, so here is its start.`;
  }
  const round = Number(number) === 0 ? 0 : rounds.findIndex((each) => each.number === Number(number));
  if (round < 0) return `This match has no round ${number}. It has ${plural(rounds.at(-1).number, "round")}, and here is its start.`;
  if (!step) return Number(number) ? timeline.openRound(round) : undefined;
  timeline.go(round, Number.parseInt(step) - 1 || 0);
  if (timeline.step + 1 !== Number(step)) return `This round has no step ${step}. It has ${plural(rounds[round].frames.length, "step")}.`;
}

function followAddress() {
  project(address().get("view") === "projector");
  jump(() => setText("message", goToAddress()));
}

// Each file in replays/ calls this.
function showReplay(match) {
  if (addressedMatches()[0] !== match.id) return;
  timeline = new Timeline(match);
  boards = new Boards(match);
  const isLarge = ([kind, text]) => kind === "grid" || (kind === "text" && text.includes("\n"));
  byId("table").classList.toggle("with-board", timeline.moments.some(({ frame }) => frame.show?.[0]?.some(isLarge)));
  byId("table").style.setProperty("--columns", Math.ceil(match.seats.length / Math.ceil(match.seats.length / 3)));
  byId("table").style.setProperty("--seats", match.seats.length);
  byId("match").textContent = match.id.slice(0, 8);
  byId("slider").max = timeline.moments.length - 1;
  byId("previous-round").hidden = byId("next-round").hidden = match.rounds.at(-1).number <= 1;
  byId("marks").replaceChildren(...timeline.expulsions.map(drawExpulsionMark), ...match.seats.map(drawSubstitutionMark));
  byId("viewer").hidden = false;
  if (menu) menu.value = match.id;
  followAddress();
}

function say(text) {
  timeline = null;
  project(false);
  byId("viewer").hidden = true;
  setText("message", text);
}

function load() {
  if (!addressedMatch()) return;
  pause();
  const [id, ...others] = addressedMatches();
  if (!id) return say(`This ${menu ? "page" : "report"} does not include that match.`);
  if (others.length) return say("More than one match starts like that. Give more of its id.");
  if (id === timeline?.match.id) return followAddress();
  if (menu) return showReplay(JSON.parse(byId(`match-${id}`).textContent));
  say("Loading the match\u2026");
  const script = document.createElement("script");
  script.src = `replays/${id}.js`;
  script.addEventListener("error", () => say("The file of that match is missing."));
  document.head.append(script);
}

menu?.addEventListener("change", () => (location.hash = `match=${menu.value}${view()}`));
window.addEventListener("hashchange", load);
load();
