"use strict";
// The page is whole without scripts. They add finding, sorting and zooming, and write only text.
document.documentElement.classList.add("live");
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const data = JSON.parse(byId("data").textContent);
const folded = (text) => text.trim().toLowerCase();
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

function showTip(text, event) {
  const tip = byId("tip");
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  const below = event.clientY + 16 + tip.offsetHeight < innerHeight;
  tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 24)}px`;
  tip.style.top = `${below ? event.clientY + 16 : event.clientY - tip.offsetHeight - 8}px`;
}
byId("picture")?.addEventListener("pointerleave", () => showTip());
addEventListener("scroll", () => showTip(), true);

// Moves a title into the tip, so that the browser does not show it as well.
function titleOf(element) {
  if (element.title) element.dataset.about = element.title;
  element.removeAttribute("title");
  return element.dataset.about;
}

// The position of the name that fits best: the same, then in any letter case, then a part.
function bestMatch(names, text) {
  const sought = folded(text);
  if (!sought) return -1;
  const tests = [(name) => name === text, (name) => folded(name) === sought, (name) => folded(name).includes(sought)];
  return tests.map((test) => names.findIndex(test)).find((index) => index >= 0) ?? -1;
}

// `show` is given the text in the box, and says whether it found anything.
function onFind(show) {
  const box = byId("find");
  box.addEventListener("input", () => box.classList.toggle("unknown", !show(box.value) && box.value !== ""));
}

function find(text) {
  byId("find").value = text;
  byId("find").dispatchEvent(new Event("input"));
}

function sortBy(heading, body) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const words = new Intl.Collator(undefined, { numeric: true });
  const numeric = heading.matches(".number, .date");
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return [numeric ? Number(cell.dataset.value ?? -Number.MAX_VALUE) : cell.textContent, row];
  });
  keyed.sort(([one], [other]) => sign * (numeric ? one - other : words.compare(one, other)));
  body.replaceChildren();
  for (const [, row] of keyed) body.append(row);
}

function filter(section, text) {
  const rows = all("tbody tr", section), sought = folded(text);
  for (const row of rows) row.hidden = ![...row.cells].some((cell) => folded(cell.textContent).includes(sought));
  const [shown, total] = [rows.filter((row) => !row.hidden), rows].map((each) => each.length.toLocaleString("en"));
  section.querySelector("h2 small").textContent = sought ? `${shown} of ${total}` : total;
}

for (const section of all(".listing")) {
  section.querySelector(".filter")?.addEventListener("input", (event) => filter(section, event.target.value));
  section.addEventListener("click", (event) => {
    const heading = event.target.closest("th"), row = event.target.closest("tr[data-find]");
    if (heading) sortBy(heading, section.querySelector("tbody"));
    if (row && getSelection().isCollapsed) {
      find(row.dataset.find);
      byId("picture").scrollIntoView();
    }
  });
}
