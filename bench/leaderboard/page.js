const form = document.querySelector("form");
const boards = [...document.querySelectorAll("section")];

function filter() {
  const chosen = Object.fromEntries(new FormData(form));
  for (const board of boards) {
    board.hidden = ["dataset", "split"].some((name) => chosen[name] && chosen[name] !== board.dataset[name]);
  }
  for (const figure of document.querySelectorAll("figure")) {
    figure.hidden = figure.dataset.cost !== chosen.cost;
  }
  const shown = boards.filter((board) => !board.hidden).length;
  document.querySelector("[role=status]").textContent = `Showing ${shown} of ${boards.length} rankings.`;
}

// Entries without a figure stay last in either direction.
function sort(button) {
  const heading = button.parentElement;
  const table = heading.closest("table");
  const direction = { ascending: "descending", descending: "ascending" }[heading.ariaSort] ?? button.dataset.first;
  for (const other of heading.parentElement.cells) other.ariaSort = other === heading ? direction : null;
  const cell = (entry) => entry.rows[0].cells[heading.cellIndex];
  const entries = [...table.tBodies].sort((first, second) => {
    const [a, b] = [cell(first).dataset.value, cell(second).dataset.value];
    if (a === "" || b === "") return (a === "") - (b === "");
    const order = cell(first).scope === "row" ? a.localeCompare(b) : a - b;
    return direction === "ascending" ? order : -order;
  });
  table.append(...entries);
}

form.addEventListener("change", filter);
addEventListener("pageshow", filter);
for (const button of document.querySelectorAll("th button")) button.addEventListener("click", () => sort(button));
