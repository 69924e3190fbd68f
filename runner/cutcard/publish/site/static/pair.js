// Two players side by side. The address names them, and each has a file that calls addPlayer.
"use strict";

const byId = (id) => document.getElementById(id);
const menus = [byId("a"), byId("b")];
const leaders = byId("pair").dataset.leaders.split(" ");
const players = new Map();
const replayed = new Set(MATCHES);
const matchesText = (count) => `${count} ${count === 1 ? "match" : "matches"}`;

function addPlayer(player) {
  players.set(player.page, player);
}

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// A script, since a page that is opened from disk may not fetch.
async function load(page) {
  if (!players.has(page)) {
    await new Promise((done) => document.head.append(make("script", { src: `players/${page}.js`, onload: done, onerror: done })));
  }
  return players.get(page);
}

const nameOf = (player) => make("bdi", {}, player.label);

function fill(id, corner, pair, rows) {
  const links = pair.map((each) => make("a", { href: `players/${each.page}.html` }, nameOf(each)));
  const headings = links.map((link) => make("th", { scope: "col", className: "number" }, link));
  byId(id).tHead.replaceChildren(make("tr", {}, make("td", {}, corner), ...headings));
  byId(id).tBodies[0].replaceChildren();
  for (const [title, ...cells] of rows) {
    const figures = cells.map((parts) => make("td", { className: "number" }, ...parts));
    byId(id).tBodies[0].append(make("tr", {}, make("th", { scope: "row" }, title), ...figures));
  }
}

function verdict(pair) {
  const [first, second] = [...pair].sort((one, other) => one.order - other.order);
  if (first.group !== second.group) return ["No chain of matches links these two, so their scores cannot be compared."];
  if (!first.tied || !second.tied) return [];
  const gap = first.gaps[second.order];
  const lead = gap ? [" On the same deals, the lead of ", nameOf(first), ` is ${gap}.`] : [];
  if (first.tied.includes(second.order)) return ["These two are too close to call: luck alone could explain the gap.", ...lead];
  return [nameOf(first), " is clearly ahead of ", nameOf(second), " in the standings.", ...lead];
}

function record([one, other]) {
  const met = one.met[other.order];
  if (!met) return ["They have not shared a table."];
  const [matches, ahead, behind] = met;
  const level = matches - ahead - behind;
  return [
    `They shared ${matchesText(matches)}. `, nameOf(one), ` finished ahead in ${ahead}, and `, nameOf(other), ` in ${behind}.`,
    level ? ` They were level in ${level}.` : "",
  ];
}

function sharedMatches([one, other]) {
  const theirs = new Map(other.matches.map((each) => [each[0], each]));
  const result = ([, seat, score, expelled]) => [score, make("small", { className: expelled ? "bad" : "" }, `seat ${seat}${expelled ? ", expelled" : ""}`)];
  return one.matches.filter(([id]) => theirs.has(id)).map((own) => {
    const [id] = own;
    const title = replayed.has(id) ? make("a", { href: `replay.html#match=${id}` }) : make("span");
    return [Object.assign(title, { className: "id", textContent: id.slice(0, 8) }), result(own), result(theirs.get(id))];
  });
}

function say(parts, isShown) {
  byId("verdict").replaceChildren(...parts);
  byId("verdict").hidden = !parts.length;
  byId("pair").hidden = !isShown;
}

async function show() {
  const hash = location.hash;
  const address = new URLSearchParams(hash.slice(1));
  const a = address.get("a") || leaders[0];
  const b = address.get("b") || leaders.find((each) => each !== a) || a;
  [menus[0].value, menus[1].value] = [a, b];
  if (menus.some((menu) => !menu.value)) return say(["That link names a player who is not in this report. Choose one above."], false);
  if (a === b) return say(["Choose two different players."], false);

  const pair = await Promise.all([a, b].map(load));
  if (hash !== location.hash) return; // another two have been chosen meanwhile
  if (pair.includes(undefined)) return say(["A player's file could not be loaded. Try again."], false);
  fill("figures", "", pair, pair[0].figures.map(([title, figure], n) => [title, [figure], [pair[1].figures[n][1]]]));
  const shared = sharedMatches(pair);
  fill("matches", "Match", pair, shared);
  byId("shared").hidden = !shared.length;
  byId("record").replaceChildren(...record(pair));
  say(verdict(pair), true);
}

for (const menu of menus) menu.addEventListener("change", () => location.replace(`#a=${menus[0].value}&b=${menus[1].value}`));
// Other parts of the address, such as the link that skips to the content, choose nobody.
addEventListener("hashchange", () => location.hash.includes("=") && show());
show();
