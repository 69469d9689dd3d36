
const blocks = all(".block"), chooser = byId("block");

function showBlock(index) {
  index = clamp(index, 0, blocks.length - 1);
  blocks.forEach((block, number) => block.classList.toggle("current", number === index));
  if (chooser) chooser.selectedIndex = index;
}
chooser?.addEventListener("change", () => showBlock(chooser.selectedIndex));
byId("earlier")?.addEventListener("click", () => showBlock(chooser.selectedIndex - 1));
byId("later")?.addEventListener("click", () => showBlock(chooser.selectedIndex + 1));

// Shows one person if the name is whole, and otherwise all whose names hold the text.
onFind((text) => {
  const rows = all(".people tr"), sought = folded(text), nameOf = (row) => folded(row.cells[0].textContent);
  const whole = rows.some((row) => nameOf(row) === sought);
  for (const row of rows) row.hidden = whole ? nameOf(row) !== sought : !nameOf(row).includes(sought);
  return rows.some((row) => !row.hidden);
});

byId("picture").addEventListener("pointermove", (event) => {
  const cell = event.target.closest("tbody td");
  const day = cell?.closest("table").tHead.rows[1].cells[cell.cellIndex].dataset.day;
  if (!day) return showTip();
  const duty = cell.closest(".people") && (cell.textContent || (cell.matches(".leave") ? "Leave" : "Off"));
  showTip([`${cell.parentNode.cells[0].textContent}, ${day}`, duty, titleOf(cell)].filter(Boolean).join("\n"), event);
});
