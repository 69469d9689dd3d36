
const gantt = byId("gantt"), axis = byId("ticks"), hint = byId("found").textContent;
const jobs = data.jobs.map(([name, about, due]) => ({ name, about, due, bars: [] }));
for (const bar of all(".op")) jobs[bar.dataset.job].bars.push(bar);
const namesWidth = () => gantt.querySelector(".machine").offsetWidth;
const windowWidth = () => gantt.clientWidth - namesWidth();
let zoom = 0, wheeled = 0; // the zoom counts doublings

// Keeps still the time that is `anchor` pixels into the window.
function zoomTo(level, anchor = windowWidth() / 2) {
  level = clamp(level, 0, data.ticks.length - 1);
  const left = (gantt.scrollLeft + anchor) * 2 ** (level - zoom) - anchor;
  zoom = level;
  byId("sheet").style.setProperty("--zoom", 2 ** zoom);
  axis.replaceChildren(...data.ticks[zoom].map(([at, text]) => {
    const tick = document.createElement("span");
    tick.style.left = `${at}%`;
    tick.textContent = text;
    return tick;
  }));
  gantt.scrollLeft = left;
}

const zoomAt = (event, level) => zoomTo(level, event.clientX - gantt.getBoundingClientRect().left - namesWidth());

function choose(job) {
  gantt.classList.toggle("choosing", Boolean(job));
  for (const bar of all(".chosen", gantt)) bar.classList.remove("chosen");
  for (const bar of job?.bars ?? []) bar.classList.add("chosen");
  byId("due").classList.toggle("off", (job?.due ?? null) === null);
  byId("due").style.left = `${job?.due}%`;
  byId("found").textContent = job ? [job.name, job.about].filter(Boolean).join(": ") : hint;
}

function frame(bars) {
  const starts = bars.map((bar) => parseFloat(bar.style.left));
  const start = Math.min(...starts), end = Math.max(...bars.map((bar, index) => starts[index] + parseFloat(bar.style.width)));
  zoomTo(Math.floor(Math.log2(80 / (end - start))));
  gantt.scrollLeft = axis.offsetWidth * (start + end) / 200 - windowWidth() / 2;
  gantt.scrollTop = bars[0].closest(".lane").offsetTop - 2 * axis.offsetHeight;
}

onFind((text) => {
  const job = jobs[bestMatch(jobs.map((each) => each.name), text)];
  choose(job);
  if (job?.bars.length) frame(job.bars);
  return Boolean(job);
});

const jobAt = (event) => jobs[event.target.closest(".op")?.dataset.job];
gantt.addEventListener("pointermove", (event) => {
  const job = jobAt(event);
  showTip(job && [job.name, titleOf(event.target.closest(".op")), job.about].filter(Boolean).join("\n"), event);
});
byId("sheet").addEventListener("click", (event) => {
  byId("find").value = jobAt(event)?.name ?? "";
  byId("find").classList.remove("unknown");
  choose(jobAt(event));
});
gantt.addEventListener("dblclick", (event) => zoomAt(event, zoom + 1));
gantt.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return; // the wheel alone scrolls
  event.preventDefault();
  wheeled += event.deltaY; // a touchpad sends many small turns
  if (Math.abs(wheeled) < 40) return;
  zoomAt(event, zoom - Math.sign(wheeled));
  wheeled = 0;
}, { passive: false });
byId("in").addEventListener("click", () => zoomTo(zoom + 1));
byId("out").addEventListener("click", () => zoomTo(zoom - 1));
byId("whole").addEventListener("click", () => { find(""); zoomTo(0); });
addEventListener("beforeprint", () => zoomTo(0));
