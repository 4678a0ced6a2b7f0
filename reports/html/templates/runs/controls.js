// What the charts show, as the address says it, and the buttons and menus that change it.

const FAMILIES = { named: "Constructions", relations: "Relations", lengths: "Arc lengths" };
const SORTS = { "": "the usual order", words: "most words", score: "lowest score", change: "largest change" };
const CONCERNED = "(concerned)";
const state = {};
const current = () => data.splits[state.split];
const named = (list, name) => list.findIndex((item) => (item.name ?? item) === name);

// What the address leaves out, or names wrongly, takes its default.
function readState(view) {
  const among = (key, choices, otherwise) => (Object.hasOwn(choices, view.get(key)) ? view.get(key) : otherwise);
  state.split = Math.max(0, data.splits.findIndex(({ key }) => key === view.get("split")));
  const { constructions, systems, pairs } = current();
  // A treebank with no scheme has hardly any named constructions.
  const hasNamed = constructions.filter(({ family }) => family === "named").length > 2;
  const isConcerned = view.get("on") === CONCERNED && pairs.some((pair) => pair.concerns.length);
  Object.assign(state, {
    metric: among("metric", data.metrics, "uas"),
    family: among("family", FAMILIES, hasNamed ? "named" : "relations"),
    sort: among("sort", SORTS, ""),
    on: isConcerned ? CONCERNED : Math.max(0, named(constructions, view.get("on"))),
    system: Math.max(0, named(systems, view.get("system"))),
  });
}

function buttons(key, choices) {
  const button = ([value, text]) => html("button", { id: `${key}-${value}`, click: () => address.go({ [key]: value }) }, text);
  return html("div", { class: "choices" }, choices.map(button));
}

function menu(id, label, key, choices) {
  const options = choices.map(([value, text]) => new Option(text, value));
  const change = (event) => address.go({ [key]: event.target.value }, id);
  return html("label", {}, `${label} `, html("select", { id, change, autocomplete: "off", "data-key": key }, options));
}

// Controls are built once, and menus once for each split: one that is replaced loses what is typed.
function buildMenus() {
  const { constructions, systems, pairs } = current();
  const places = constructions.map(({ name, words }) => [name, `${name} (${counted(words, "word")})`]);
  if (pairs.some((pair) => pair.concerns.length)) places.splice(1, 0, [CONCERNED, "each variant's own construction"]);
  if (byId("effects")) show(byId("effects-menu"), pairs.length > 0 && menu("effects-on", "On", "on", places));
  for (const section of ["accuracy", "confusions"]) {
    const choices = systems.map((name) => [name, name]);
    show(byId(`${section}-menu`), systems.length > 1 && menu(`${section}-system`, "Show", "system", choices));
  }
}

function drawControls() {
  const { key, constructions, systems } = current();
  if (byId("controls").dataset.split !== key) buildMenus();
  byId("controls").dataset.split = key;
  const pressed = [`metric-${state.metric}`, `family-${state.family}`, `split-${key}`];
  for (const button of byId("controls").querySelectorAll("button")) button.setAttribute("aria-pressed", pressed.includes(button.id));
  const values = { on: constructions[state.on]?.name ?? CONCERNED, system: systems[state.system], sort: state.sort };
  for (const select of document.querySelectorAll("select[data-key]")) {
    if (select.value !== values[select.dataset.key]) select.value = values[select.dataset.key];
  }
}

show(
  byId("controls"),
  buttons("metric", Object.entries(data.metrics)),
  buttons("family", Object.entries(FAMILIES)),
  data.splits.length > 1 && buttons("split", data.splits.map(({ key, name }) => [key, `On ${name}`])),
  menu("sort", "Sort by", "sort", Object.entries(SORTS).filter(([sort]) => sort !== "change" || byId("effects"))),
);

// A table is one tab stop, and the arrow keys move within it.
function withArrowKeys(table) {
  const rows = () => [...table.tBodies[0].rows].map((row) => [...row.querySelectorAll("button")]).filter((row) => row.length && !row[0].closest("[hidden]"));
  const stopAt = (button) => table.querySelectorAll("button").forEach((other) => (other.tabIndex = other === button ? 0 : -1));
  stopAt(rows()[0]?.[0]);
  table.addEventListener("focusin", (event) => stopAt(event.target));
  table.addEventListener("keydown", (event) => {
    const all = rows();
    const row = all.findIndex((cells) => cells.includes(event.target));
    if (row < 0 || event.altKey || event.ctrlKey || event.metaKey) return;
    const column = all[row].indexOf(event.target);
    const places = {
      ArrowUp: [row - 1, column], ArrowDown: [row + 1, column], ArrowLeft: [row, column - 1], ArrowRight: [row, column + 1],
      Home: [0, 0], End: [all.length - 1, all.at(-1).length - 1],
    };
    if (!places[event.key]) return;
    event.preventDefault();
    all[places[event.key][0]]?.[places[event.key][1]]?.focus();
  });
  return table;
}
