// Sorting and searching. Without this script the tables are still complete.
"use strict";

const collator = new Intl.Collator(undefined, { numeric: true });

function compare(one, other) {
  if (one.dataset.value !== undefined) return one.dataset.value - other.dataset.value;
  return collator.compare(one.textContent.trim(), other.textContent.trim());
}

for (const button of document.querySelectorAll(".sortable thead button")) {
  button.addEventListener("click", () => {
    const heading = button.closest("th");
    const body = button.closest("table").tBodies[0];
    const column = heading.cellIndex;
    const largestFirst = heading.classList.contains("number") && column > 0;
    const current = heading.getAttribute("aria-sort");
    const descending = current ? current === "ascending" : largestFirst;

    for (const each of heading.parentElement.cells) each.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const sign = descending ? -1 : 1;
    body.append(...[...body.rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column])));
  });
}

for (const box of document.querySelectorAll("input[data-filters]")) {
  box.addEventListener("input", () => {
    const rows = [...document.getElementById(box.dataset.filters).tBodies[0].rows];
    const wanted = box.value.trim().toLowerCase();
    for (const row of rows) {
      const names = [...row.querySelectorAll("bdi")].map((name) => name.textContent).join(" ");
      row.hidden = !names.toLowerCase().includes(wanted);
    }
    const shown = rows.filter((row) => !row.hidden).length;
    document.getElementById(`${box.dataset.filters}-status`).textContent = wanted
      ? `${shown} of ${rows.length} players match.`
      : "";
  });
}
