// The charts of a run. Each is a table whose rows or cells lead to sentences.

const FAMILIES = { named: "Constructions", relations: "Relations", lengths: "Arc lengths" };
const CONCERNED = -1;
const state = { split: 0, metric: "uas", family: "named", on: 0, system: 0 };
const current = () => data.splits[state.split];

const signed = (value, digits = 2) =>
  Number(value.toFixed(digits)) ? (value > 0 ? "+" : "−") + Math.abs(value).toFixed(digits) : (0).toFixed(digits);
const number = (text, more = "") => html("td", { class: `number ${more}` }, text);
const heading = (text, classes = "number") => html("th", { class: classes }, text);
const badge = (verdict) => html("td", {}, verdict && html("span", { class: `badge ${verdict}` }, verdict));
const link = (text) => html("button", { class: "link" }, isolated(text));
const scoreOf = (system, construction) => current().scores[state.metric][system][construction];
const effectOf = (pair, construction) => current().effects[state.metric][pair][construction];
const selectionOf = ({ system, reference }) => ({ split: current(), metric: state.metric, system, reference });
const pairOf = (system) => current().pairs.findIndex((pair) => pair.system === system);
const opener = (pair, construction) => () => openConstruction(selectionOf(pair), construction);

function table(classes, header, rows) {
  const head = html("thead", {}, html("tr", {}, header));
  return html("div", { class: "scroll" }, html("table", { class: classes }, head, html("tbody", {}, rows)));
}

function update(change, control) {
  if ("split" in change) Object.assign(state, { on: 0, system: 0 });
  Object.assign(state, change);
  drawCharts();
  byId(control).focus({ preventScroll: true });
}

function buttons(key, choices) {
  return html("div", { class: "choices" }, choices.map(([value, text]) => {
    const id = `${key}-${value}`;
    return html("button", { id, "aria-pressed": state[key] === value, click: () => update({ [key]: value }, id) }, text);
  }));
}

function menu(id, label, key, choices) {
  const options = choices.map(([value, text]) => new Option(text, value, false, value === state[key]));
  const change = (event) => update({ [key]: Number(event.target.value) }, id);
  return html("label", {}, `${label} `, html("select", { id, change }, options));
}

const systemMenu = (id) => current().systems.length > 1 && menu(id, "Show", "system", [...current().systems.entries()]);

// A shared axis for a column of intervals, with round ticks.
function axis(low, high, format) {
  const rough = (high - low || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= rough);
  const [first, last] = [Math.floor(low / step), Math.max(Math.ceil(high / step), Math.floor(low / step) + 1)];
  const ticks = Array.from({ length: last - first + 1 }, (_, index) => Number(((first + index) * step).toPrecision(6)));
  const at = (value) => 4 + (92 * (value / step - first)) / (last - first);
  const mark = (classes, value, text) => html("span", { class: classes, style: `left:${at(value)}%` }, text);
  const track = (tag, ...marks) => html(tag, { class: "plot" }, html("div", { class: "track", "aria-hidden": true }, marks));
  return {
    heading: track("th", ticks.map((tick) => mark("tick", tick, format(tick)))),
    cell: (...marks) => track("td", ticks.map((tick) => mark(tick ? "rule" : "rule zero", tick)), marks),
    interval: ([value, from, to], classes) => [
      html("span", { class: `range ${classes}`, style: `left:${at(from)}%;width:${at(to) - at(from)}%` }),
      mark(`dot ${classes}`, value),
    ],
  };
}

function effectRows() {
  const { pairs } = current();
  const references = [...new Set(pairs.map((pair) => pair.reference))];
  return references.flatMap((reference) => [
    ...(state.on === CONCERNED ? [] : [{ pair: { system: reference }, on: state.on }]),
    ...pairs.flatMap((pair, index) => {
      const places = pair.reference !== reference ? [] : state.on === CONCERNED ? pair.concerns : [state.on];
      return places.map((on) => ({ pair, on, effect: effectOf(index, on) }));
    }),
  ]);
}

function effectsView() {
  const { pairs, systems, constructions } = current();
  if (!pairs.length) return html("p", {}, "There are no verdicts on these words alone.");
  const rows = effectRows();
  const ends = rows.flatMap(({ effect }) => effect?.slice(1, 3) ?? []);
  const scale = axis(Math.min(0, ...ends), Math.max(0, ...ends), (tick) => String(tick).replace("-", "−"));
  const body = rows.map(({ pair, on, effect }) => {
    const [delta, low, high, p, verdict] = effect ?? [];
    const { name, words } = constructions[on];
    return html(
      "tr",
      { class: `leads ${pair.label ? "" : "reference"}`, click: opener(pair, on) },
      html("td", {}, link(pair.label ?? systems[pair.system]), state.on === CONCERNED && html("div", { class: "hint" }, `${name}, ${counted(words, "word")}`)),
      number(scoreOf(pair.system, on)?.[0].toFixed(2) ?? "no data"),
      number(effect && [signed(delta), html("div", { class: "margin" }, `± ${(high - delta).toFixed(2)}`)]),
      scale.cell(effect && scale.interval(effect, verdict)),
      number(effect && `${signed(low)} to ${signed(high)}`, "aside"),
      number(p, "aside"),
      badge(verdict),
    );
  });
  const places = constructions.map(({ name, words }, index) => [index, `${name} (${counted(words, "word")})`]);
  if (pairs.some((pair) => pair.concerns.length)) places.splice(1, 0, [CONCERNED, "each variant's own construction"]);
  const header = [
    heading("", ""), heading(data.metrics[state.metric]), heading("change"), scale.heading,
    heading("95% interval", "number aside"), heading("p", "number aside"), heading("verdict", ""),
  ];
  return [html("div", { class: "choices" }, menu("effects-on", "On", "on", places)), table("forest", header, body)];
}

function shownConstructions() {
  return [...current().constructions.entries()].filter(([index, { family }]) => !index || family === state.family);
}

function accuracyView() {
  const compared = pairOf(state.system);
  const pair = current().pairs[compared] ?? { system: state.system };
  const systems = compared < 0 ? [pair.system] : [pair.reference, pair.system];
  const rows = shownConstructions();
  const lows = rows.flatMap(([index]) => systems.map((system) => scoreOf(system, index)?.[1] ?? 99));
  const scale = axis(Math.min(...lows), 100, String);
  const body = rows.map(([index, { name, words, about }]) => {
    const scores = systems.map((system) => scoreOf(system, index));
    const title = html("td", {}, words ? link(name) : isolated(name), about && html("small", {}, about));
    if (!words) return html("tr", {}, title, number(0), html("td", { colspan: 5, class: "hint" }, "no data"));
    const interval = ([, low, high]) => `${low.toFixed(1)} to ${high.toFixed(1)}`;
    const effect = compared >= 0 && effectOf(compared, index);
    return html(
      "tr",
      { class: "leads", click: opener(pair, index) },
      title,
      number(whole(words)),
      scores.map((score, place) => html("td", { class: `number ${effect && !place ? "aside" : ""}`, title: interval(score) }, score[0].toFixed(2))),
      scale.cell(scores.map((score, place) => scale.interval(score, effect ? ["before", "after"][place] : ""))),
      effect ? [number(signed(effect[0]), "aside"), badge(effect[4])] : number(interval(scores[0]), "aside"),
    );
  });
  const header = compared < 0
    ? [heading(data.metrics[state.metric]), scale.heading, heading("95% interval", "number aside")]
    : [heading(`○ ${current().systems[pair.reference]}`, "number aside"), heading("● shown"), scale.heading, heading("change", "number aside"), heading("verdict", "")];
  return [html("div", { class: "choices" }, systemMenu("accuracy-system")), table("forest", [heading("", ""), heading("words"), header], body)];
}

function grid(columns, rows, cell) {
  const header = [html("th"), columns.map((name) => html("th", { scope: "col" }, html("div", {}, isolated(name))))];
  const body = rows.map(({ name, words }, row) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, isolated(name), " ", html("small", {}, whole(words))),
      columns.map((_, column) => html("td", {}, cell(row, column))),
    ),
  );
  return table("grid", header, body);
}

const shaded = (share) => `--strength:${Math.round(14 + 46 * Math.sqrt(Math.min(share, 1)))}%`;

function heatmapView() {
  const { pairs } = current();
  const rows = shownConstructions().filter(([, { words }]) => words);
  return pairs.length > 0 && grid(pairs.map((pair) => pair.label), rows.map(([, row]) => row), (row, column) => {
    const [delta, low, high, , verdict] = effectOf(column, rows[row][0]);
    const title = `${pairs[column].label} on ${rows[row][1].name}: ${signed(delta)} (${signed(low)} to ${signed(high)}), ${verdict}`;
    const attributes = { class: verdict, title, style: shaded(Math.abs(delta) / 10), click: opener(pairs[column], rows[row][0]) };
    return html("button", attributes, verdict === "too-few" ? "·" : signed(delta, 1));
  });
}

function confusionsView() {
  const { relations, words, cells, errors } = current().examples.confusions[state.system];
  const counts = new Map(cells.map(([row, column, count]) => [`${row} ${column}`, count]));
  const most = largest([...counts.values()], 1);
  const listed = cells.reduce((sum, [, , count]) => sum + count, 0);
  const pair = current().pairs[pairOf(state.system)] ?? { system: state.system };
  const summary = `${counted(errors, "wrong label")}${current().seeds > 1 ? " with the first seed" : ""}` +
    (listed < errors ? `; ${whole(listed)} are among these relations.` : ".");
  const cell = (row, column) => {
    const count = counts.get(`${row} ${column}`);
    const click = () => openConfusion(selectionOf(pair), relations[row], relations[column]);
    const title = `${relations[row]} parsed as ${relations[column]}`;
    return count && html("button", { class: "doubted", style: shaded(count / most), title, click }, whole(count));
  };
  return [
    html("div", { class: "choices" }, systemMenu("confusions-system"), html("span", {}, summary)),
    errors > 0 && grid(relations, relations.map((name, row) => ({ name, words: words[row] })), cell),
  ];
}

function drawCharts() {
  show(
    byId("controls"),
    buttons("metric", Object.entries(data.metrics)),
    buttons("family", Object.entries(FAMILIES)),
    data.splits.length > 1 && buttons("split", data.splits.map(({ name }, index) => [index, `On ${name}`])),
  );
  const views = { effects: effectsView, accuracy: accuracyView, heatmap: heatmapView, confusions: confusionsView };
  for (const [name, view] of Object.entries(views)) {
    if (byId(name)) show(byId(`${name}-view`), view());
  }
}

// A treebank with no scheme has hardly any named constructions.
if (shownConstructions().length <= 2) state.family = "relations";
drawCharts();

for (const row of document.querySelectorAll("[data-pair]")) {
  const [split] = data.splits;
  const { system, reference } = split.pairs[row.dataset.pair];
  row.onclick = () => openConstruction({ split, system, reference, metric: "uas" }, Number(row.dataset.construction));
}
