// Sorting and searching. Without this script the tables are still complete.
"use strict";

const collator = new Intl.Collator(undefined, { numeric: true });
// These have no accent to take off, but people type them as the plain letters.
const PLAIN_LETTERS = { "\u00f8": "o", "\u0142": "l", "\u0111": "d", "\u0131": "i", "\u00df": "ss", "\u00e6": "ae" };

function compare(one, other) {
  if (one.dataset.value !== undefined) return one.dataset.value - other.dataset.value;
  return collator.compare(one.textContent.trim(), other.textContent.trim());
}

function sortBy(heading, mayReverse) {
  const body = heading.closest("table").tBodies[0];
  const column = heading.cellIndex;
  const largestFirst = heading.classList.contains("number") && heading.dataset.order !== "rising";
  const current = mayReverse && heading.getAttribute("aria-sort");
  const descending = current ? current === "ascending" : largestFirst;

  for (const each of heading.parentElement.cells) each.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const sign = descending ? -1 : 1;
  body.append(...[...body.rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column])));
}

// A phone has no room for some columns, so their headings come as a menu.
function addMenu(table, headings) {
  const menu = document.createElement("select");
  menu.append(...headings.map((heading) => new Option(heading.textContent)));
  menu.addEventListener("change", () => sortBy(headings[menu.selectedIndex], false));
  const label = document.createElement("label");
  label.className = "narrow note";
  label.append("Sort by ", menu);
  table.parentElement.before(label);
}

for (const table of document.querySelectorAll(".sortable")) {
  const headings = [...table.querySelectorAll("thead th")].filter((each) => each.querySelector("button"));
  for (const heading of headings) heading.querySelector("button").addEventListener("click", () => sortBy(heading, true));
  if (table.querySelector("th.wide")) addMenu(table, headings);
}

function plain(text) {
  const letters = text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "");
  return letters.replace(/./gu, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

function holds(row, word) {
  const names = [...row.querySelectorAll("bdi, .bad")].map((each) => each.textContent);
  return plain(names.join(" ")).includes(word) || row.dataset.match?.startsWith(word);
}

for (const box of document.querySelectorAll("input[data-filters]")) {
  const rows = [...document.getElementById(box.dataset.filters).tBodies[0].rows];
  const status = document.getElementById(`${box.dataset.filters}-status`);
  box.addEventListener("input", () => {
    const words = plain(box.value).match(/[^\s,]+/g) ?? [];
    for (const row of rows) row.hidden = !words.every((word) => holds(row, word));
    const shown = rows.filter((row) => !row.hidden).length;
    status.textContent = words.length ? `${shown} of ${rows.length} ${box.dataset.noun} found.` : "";
  });
}
