// Sorting and searching. Without this script the tables are still complete.
"use strict";

const collator = new Intl.Collator(undefined, { numeric: true });
// These have no accent to take off, but people type them as the plain letters.
const PLAIN_LETTERS = { "\u00f8": "o", "\u0142": "l", "\u0111": "d", "\u0131": "i", "\u00df": "ss", "\u00e6": "ae" };
// Keyboards, phones and rosters each have their own, and people leave them out.
const QUOTES = /['"`\u00b4\u02b9-\u02bf\u2018-\u201f\u2032\uff07]/g;

// Choices are kept with the page's place in the history, so Back finds it as it was left.
function remember(key, choice) {
  history.replaceState({ ...history.state, [key]: choice }, "");
}

const valueOf = (cell) => cell.dataset.value ?? cell.textContent.trim();

// Empty cells come last, whichever way the column is sorted.
function compare(one, other, sign) {
  const [a, b] = [valueOf(one), valueOf(other)];
  if (a === "" || b === "") return (a === "") - (b === "");
  return sign * (one.dataset.value === undefined ? collator.compare(a, b) : a - b);
}

// A phone has no room for some columns, so their headings come as a menu.
function addMenu(table, headings) {
  const menu = document.createElement("select");
  menu.autocomplete = "off";
  menu.append(...headings.map((heading) => new Option(heading.textContent)));
  menu.selectedIndex = headings.findIndex((heading) => heading.hasAttribute("aria-sort"));
  const label = document.createElement("label");
  label.className = "narrow note";
  label.append("Sort by ", menu);
  table.parentElement.before(label);
  return menu;
}

function makeSortable(table, number) {
  const key = `sort${number}`;
  const headings = [...table.querySelectorAll("thead th")].filter((each) => each.querySelector("button"));
  const menu = table.querySelector("th.wide") && addMenu(table, headings);
  const rows = [...table.tBodies[0].rows];

  function sort(index, descending) {
    const heading = headings[index];
    descending ??= heading.classList.contains("number") && heading.dataset.order !== "rising";
    for (const each of headings) each.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    if (menu) menu.selectedIndex = index;
    const cell = (row) => row.cells[heading.cellIndex];
    table.tBodies[0].append(...[...rows].sort((a, b) => compare(cell(a), cell(b), descending ? -1 : 1)));
    remember(key, [index, descending]);
  }

  headings.forEach((heading, index) => heading.querySelector("button").addEventListener("click", () => {
    const current = heading.getAttribute("aria-sort");
    sort(index, current ? current === "ascending" : undefined);
  }));
  menu?.addEventListener("change", () => sort(menu.selectedIndex));
  if (headings[history.state?.[key]?.[0]]) sort(...history.state[key]);
}

function plain(text) {
  const letters = text.toLowerCase().replace(QUOTES, "").normalize("NFKD").replace(/\p{M}/gu, "");
  return letters.replace(/\p{Pd}/gu, " ").replace(/./gu, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

const namesIn = (item) => plain([...item.querySelectorAll("bdi, .bad")].map((each) => each.textContent).join(" "));
const wordsOf = (text) => text.match(/[^\s,]+/g) ?? [];
const holds = (item, word) => namesIn(item).includes(word) || item.dataset.match?.startsWith(word);
const holdsWhole = (item, word) => wordsOf(namesIn(item)).includes(word);

// At a contest's table, all the words must be of one player.
const playersAt = (item) => [...item.querySelectorAll("[data-player]")];
const partsOf = (item) => (playersAt(item).length ? playersAt(item) : [item]);

function makeSearch(box) {
  const id = box.dataset.filters;
  const items = [...document.getElementById(id).querySelectorAll("tbody > tr, [data-item]")];

  function search() {
    const words = wordsOf(plain(box.value));
    // Someone's full name finds them alone: "Ann Lee" does not want Joanna Leeson too.
    const isNamed = (part) => words.every((word) => holdsWhole(part, word));
    const isFullName = words.length > 1 && items.flatMap(partsOf).some(isNamed);
    const isFound = isFullName ? isNamed : (part) => words.every((word) => holds(part, word));
    for (const item of items) {
      for (const each of playersAt(item)) each.classList.toggle("found", words.length > 0 && isFound(each));
      item.hidden = !partsOf(item).some(isFound);
    }
    const shown = items.filter((item) => !item.hidden).length;
    document.getElementById(`${id}-status`).textContent = words.length ? `${shown} of ${items.length} ${box.dataset.noun} found.` : "";
  }

  box.addEventListener("input", () => {
    search();
    remember(id, box.value);
  });
  // A link to a row must show it, whatever was searched for.
  document.addEventListener("click", ({ target }) => {
    const row = document.getElementById(decodeURIComponent(target.closest("a[href^='#']")?.hash.slice(1) ?? ""));
    if (!row?.hidden || !items.includes(row)) return;
    box.value = "";
    box.dispatchEvent(new Event("input"));
  });
  box.value = history.state?.[id] ?? box.value;
  if (box.value) search();
}

document.querySelectorAll(".sortable").forEach(makeSortable);
document.querySelectorAll("input[data-filters]").forEach(makeSearch);
