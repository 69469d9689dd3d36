
const REACH = 10; // pixels within which the pointer picks something
const DEEPEST_ZOOM = 400, MOST_NAMES = 80;
const map = byId("map"), { width, height } = map.viewBox.baseVal;
const places = data.places.map(([name, x, y, about, layer]) => ({ name, x, y, about, layer, tours: [] }));
const tours = data.tours.map(([name, about, layer, period, rows]) => ({ name, about, layer, period, stops: rows.map((row) => places[row]) }));
for (const element of all("[data-tour]")) tours[element.dataset.tour].element = element;
for (const tour of tours) for (const place of tour.stops) place.tours.push(tour);
const hiddenLayers = new Set();
let view = { x: width / 2, y: height / 2, zoom: 1 }, period = 0, pointed = null, drag = null;

const isShown = (tour) => tour.period === period && !hiddenLayers.has(tour.layer);
const isSeen = (place) => !hiddenLayers.has(place.layer);
const pixel = () => width / view.zoom / map.clientWidth;
const pointAt = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(map.getScreenCTM().inverse());
const moveTo = (element, place) => (element.style.translate = `${place.x}px ${place.y}px`);

// Once few places are in sight, all are named.
function nameThoseInSight(across, down) {
  const near = places.filter((each) => Math.abs(each.x - view.x) < across / 2 && Math.abs(each.y - view.y) < down / 2);
  const few = view.zoom > 1 && near.length <= MOST_NAMES;
  byId("names").classList.toggle("off", few);
  byId("close-names").replaceChildren(...(few ? near.filter(isSeen) : []).map((place) => {
    const text = document.createElementNS(map.namespaceURI, "text"), depot = place.layer !== null;
    text.setAttribute("class", depot && place.tours.length ? "sign open" : "sign");
    text.setAttribute("y", depot ? -14 : -8);
    text.textContent = place.name;
    moveTo(text, place);
    return text;
  }));
}

function look(x, y, zoom) {
  zoom = clamp(zoom, 1, DEEPEST_ZOOM);
  const across = width / zoom, down = height / zoom;
  view = { x: clamp(x, across / 2, width - across / 2), y: clamp(y, down / 2, height - down / 2), zoom };
  map.setAttribute("viewBox", `${view.x - across / 2} ${view.y - down / 2} ${across} ${down}`);
  map.classList.toggle("close", zoom >= 4);
  byId("signs").style.setProperty("--shrink", 1 / zoom);
  const [distance, unit] = data.ruler;
  if (byId("ruler")) byId("ruler").textContent = (distance / zoom).toLocaleString("en", { maximumSignificantDigits: 2 }) + unit;
  nameThoseInSight(across, down);
}

function zoomAbout(point, factor) {
  factor = clamp(view.zoom * factor, 1, DEEPEST_ZOOM) / view.zoom;
  look(point.x + (view.x - point.x) / factor, point.y + (view.y - point.y) / factor, view.zoom * factor);
}

function frame(stops) {
  const [[left, right], [top, bottom]] = ["x", "y"].map((axis) => {
    const values = stops.map((stop) => stop[axis]).sort((one, other) => one - other);
    return [values[0], values.at(-1)];
  });
  const zoom = Math.min(0.6 * width / (right - left), 0.6 * height / (bottom - top), Math.sqrt(places.length) / 2);
  look((left + right) / 2, (top + bottom) / 2, zoom);
}

function showLayers() {
  period = byId("period")?.selectedIndex ?? 0;
  if (byId("period")) byId("period-name").textContent = byId("period").value;
  for (const tour of tours) tour.element.classList.toggle("off", !isShown(tour));
  for (const each of all("[data-period]")) each.classList.toggle("off", Number(each.dataset.period) !== period);
  for (const each of all("[data-layer]")) each.classList.toggle("off", hiddenLayers.has(Number(each.dataset.layer)));
  look(view.x, view.y, view.zoom);
}

function distanceToLeg(point, from, to) {
  const dx = to.x - from.x, dy = to.y - from.y;
  const along = clamp(((point.x - from.x) * dx + (point.y - from.y) * dy) / (dx * dx + dy * dy || 1), 0, 1);
  return Math.hypot(from.x + along * dx - point.x, from.y + along * dy - point.y);
}

// The place or, failing that, the route that is nearest to the pointer.
function pick(event) {
  const point = pointAt(event);
  let found = null, least = REACH * pixel();
  const offer = (thing, distance) => { if (distance < least) [found, least] = [thing, distance]; };
  // A depot's sign covers the customers around it, so it counts as nearer.
  for (const place of places.filter(isSeen)) offer(place, Math.hypot(place.x - point.x, place.y - point.y) / (place.layer === null ? 1 : 1.5));
  for (const tour of found ? [] : tours.filter(isShown)) {
    tour.stops.forEach((stop, index) => offer(tour, distanceToLeg(point, tour.stops.at(index - 1), stop)));
  }
  return found;
}

const toursOf = (thing) => (thing?.stops ? [thing] : thing?.tours.filter(isShown) ?? []);

function describe(thing) {
  const lines = [thing.name, thing.about];
  for (const tour of thing.stops ? [] : toursOf(thing)) {
    const stop = tour.stops.indexOf(thing);
    if (stop) lines.push(`${tour.name} from ${tour.stops[0].name}: stop ${stop} of ${tour.stops.length - 1}`);
  }
  if (data.missed[period].includes(places.indexOf(thing))) lines.push("Not served");
  return lines.join("\n");
}

function choose(thing) {
  const chosen = new Set(toursOf(thing)), isPlace = Boolean(thing?.tours);
  map.classList.toggle("choosing", chosen.size > 0);
  for (const tour of tours) tour.element.classList.toggle("chosen", chosen.has(tour));
  byId("found").textContent = thing ? describe(thing) : "";
  byId("ring").classList.toggle("off", !isPlace);
  if (isPlace) moveTo(byId("ring"), thing);
}

function point(thing) {
  if (thing === pointed) return;
  for (const each of all(".pointed", map)) each.classList.remove("pointed");
  for (const tour of toursOf(thing)) tour.element.classList.add("pointed");
  map.classList.toggle("pointing", Boolean(thing));
  pointed = thing;
}

onFind((text) => {
  const things = [...places, ...tours], thing = things[bestMatch(things.map((each) => each.name), text)];
  if (thing?.stops && !isShown(thing)) {
    if (byId("period")) byId("period").selectedIndex = thing.period;
    for (const box of all(".layer")) box.checked = true;
    hiddenLayers.clear();
    showLayers();
  }
  choose(thing);
  if (thing) frame([...(thing.stops ? [] : [thing]), ...toursOf(thing).flatMap((tour) => tour.stops)]);
  return Boolean(thing);
});

map.addEventListener("pointerdown", (event) => (drag = { x: event.clientX, y: event.clientY, from: view, moved: false }));
map.addEventListener("pointermove", (event) => {
  if (drag && event.buttons) {
    const dx = event.clientX - drag.x, dy = event.clientY - drag.y;
    drag.moved ||= Math.hypot(dx, dy) > 4;
    if (drag.moved) look(drag.from.x - dx * pixel(), drag.from.y - dy * pixel(), view.zoom);
    return showTip();
  }
  point(pick(event));
  showTip(pointed && describe(pointed), event);
});
map.addEventListener("pointerleave", () => { point(null); showTip(); });
map.addEventListener("click", (event) => {
  if (drag?.moved) return;
  const thing = pick(event);
  byId("find").value = thing?.name ?? "";
  byId("find").classList.remove("unknown");
  choose(thing);
});
map.addEventListener("dblclick", (event) => zoomAbout(pointAt(event), 2));
map.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return; // the wheel alone scrolls the page
  event.preventDefault();
  zoomAbout(pointAt(event), Math.exp(-clamp(event.deltaY, -40, 40) / 100));
}, { passive: false });
byId("in").addEventListener("click", () => zoomAbout(view, 2));
byId("out").addEventListener("click", () => zoomAbout(view, 0.5));
byId("whole").addEventListener("click", () => { find(""); look(0, 0, 1); });
byId("period")?.addEventListener("change", () => { find(""); showLayers(); });
for (const box of all(".layer")) {
  box.addEventListener("change", () => {
    hiddenLayers[box.checked ? "delete" : "add"](Number(box.value));
    showLayers();
  });
}
