// The charts of a run. Each is a table whose rows or cells lead to sentences.

const FIRST_CONFUSIONS = 12;
const signed = (value) => (value ? (value > 0 ? "+" : "−") + Math.abs(value).toFixed(2) : "0.00");
// In a narrow window there is no header row, and each number stands under its `label`.
const number = (text, label) => html("td", { class: "number", "data-label": label }, text);
const heading = (text, classes = "number") => html("th", { class: classes }, text);
const link = (text) => html("button", { class: "link" }, isolated(text));
const scoreOf = (system, construction) => current().scores[state.metric][system][construction];
const effectOf = (pair, construction) => current().effects[state.metric][pair][construction];
const pairOf = (system) => current().pairs.findIndex((pair) => pair.system === system);
const opener = (pair, construction) => () => openPanel(current(), pair, { open: current().constructions[construction].name });

function badge(effect) {
  const [verdict, , loss] = effect?.slice(4) ?? [];
  const but = loss && html("div", { class: "loss" }, `but ${loss.replace("-", "−")}`);
  return html("td", {}, verdict && html("span", { class: `badge ${verdict}` }, verdict), but);
}

function table(classes, header, rows) {
  const head = html("thead", {}, html("tr", {}, header));
  return html("div", { class: "scroll" }, withArrowKeys(html("table", { class: classes }, head, html("tbody", {}, rows))));
}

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
      number(scoreOf(pair.system, on)?.[0].toFixed(2) ?? "no data", data.metrics[state.metric]),
      number(effect && signed(delta), "change"),
      scale.cell(effect && scale.interval(effect, verdict)),
      number(effect && `${signed(low)} to ${signed(high)}`, "95% interval"),
      number(p, "p"),
      badge(effect),
    );
  });
  const header = [
    heading("", ""), heading(data.metrics[state.metric]), heading("change"), scale.heading,
    heading("95% interval"), heading("p"), heading("verdict", ""),
  ];
  return table("forest stack", header, body);
}

// All words stay on top. `pairs` are those whose largest change counts.
function shownConstructions(pairs) {
  const [all, ...others] = [...current().constructions.entries()].filter(([index, { family }]) => !index || family === state.family);
  const judged = (index) => pairs.map((pair) => effectOf(pair, index)).filter((effect) => effect && effect[4] !== "too-few");
  const rank = {
    words: ([, { words }]) => -words,
    score: ([index]) => scoreOf(state.system, index)?.[0] ?? 101,
    change: ([index]) => -largest(judged(index).map(([delta]) => Math.abs(delta)), -1),
  }[state.sort];
  return [all, ...(rank ? others.sort((a, b) => rank(a) - rank(b)) : others)];
}

function accuracyView() {
  const compared = pairOf(state.system);
  const pair = current().pairs[compared] ?? { system: state.system };
  const systems = compared < 0 ? [pair.system] : [pair.reference, pair.system];
  const rows = shownConstructions(compared < 0 ? [...current().pairs.keys()] : [compared]);
  const lows = rows.flatMap(([index]) => systems.map((system) => scoreOf(system, index)?.[1] ?? 99));
  const scale = axis(Math.min(...lows), 100, String);
  const body = rows.map(([index, { name, words, about }]) => {
    const scores = systems.map((system) => scoreOf(system, index));
    const title = html("td", {}, words ? link(name) : isolated(name), about && html("small", {}, about));
    if (!words) return html("tr", {}, title, number(0, "words"), html("td", { colspan: 5, class: "hint" }, "no data"));
    const interval = ([, low, high]) => `${low.toFixed(2)} to ${high.toFixed(2)}`;
    const effect = compared >= 0 && effectOf(compared, index);
    return html(
      "tr",
      { class: "leads", click: opener(pair, index) },
      title,
      number(whole(words), "words"),
      scores.map((score, place) => html("td", { class: "number", "data-label": effect ? ["before", "after"][place] : data.metrics[state.metric], title: interval(score) }, score[0].toFixed(2))),
      scale.cell(scores.map((score, place) => scale.interval(score, effect ? ["before", "after"][place] : ""))),
      effect ? [number(signed(effect[0]), "change"), badge(effect)] : number(interval(scores[0]), "95% interval"),
    );
  });
  const header = compared < 0
    ? [heading(data.metrics[state.metric]), scale.heading, heading("95% interval")]
    : [heading(`○ ${current().systems[pair.reference]}`), heading("● shown"), scale.heading, heading("change"), heading("verdict", "")];
  return table("forest stack", [heading("", ""), heading("words"), header], body);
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
  const rows = shownConstructions([...pairs.keys()]).filter(([, { words }]) => words);
  return pairs.length > 0 && grid(pairs.map((pair) => pair.label), rows.map(([, row]) => row), (row, column) => {
    const [delta, low, high, , verdict, short, loss] = effectOf(column, rows[row][0]);
    const title = `${pairs[column].label} on ${rows[row][1].name}: ${signed(delta)} (${signed(low)} to ${signed(high)}), ${verdict}${loss && `, but ${loss}`}`;
    const attributes = { class: loss ? "mixed" : verdict, title, style: shaded(Math.abs(delta) / 10), click: opener(pairs[column], rows[row][0]) };
    return html("button", attributes, verdict === "too-few" ? "·" : [short, loss && "†"]);
  });
}

function download(name, text) {
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function confusionsView() {
  const { pairs, errors, csv } = current().examples.confusions[state.system];
  const compared = current().pairs[pairOf(state.system)] ?? { system: state.system };
  const rows = pairs.map(([gold, parsed, called, count, words], index) => {
    const click = () => openPanel(current(), compared, { open: gold, parsed });
    const bar = html("div", { class: "bar", style: `width:${(100 * count) / pairs[0][3]}%` });
    const cells = [html("td", {}, link(`${gold} parsed as ${called}`)), number(whole(count), "words"), html("td", { class: "plot" }, bar), number(whole(words), "of gold words")];
    return Object.assign(html("tr", { class: "leads", click }, cells), { hidden: index >= FIRST_CONFUSIONS });
  });
  const unfold = (event) => {
    for (const row of rows) row.hidden = false;
    rows[FIRST_CONFUSIONS].querySelector("button").focus();
    event.target.remove();
  };
  return [
    html("p", { class: "hint" }, `${counted(errors, "wrong label")}${current().seeds > 1 ? " with the first seed" : ""}.`),
    errors > 0 && [
      table("forest stack", [heading("", ""), heading("words"), heading(""), heading("of gold words")], rows),
      html(
        "div",
        { class: "choices" },
        rows.length > FIRST_CONFUSIONS && html("button", { id: "confusions-more", click: unfold }, `Show the largest ${rows.length}`),
        html("button", { id: "confusions-save", click: () => download("confusions.csv", csv) }, "Save as CSV"),
      ),
    ],
  ];
}

// Opening and closing the panel leaves the charts alone, so that the focus can return to its row.
let drawnState;
address.onChange = () => {
  readState(address.read());
  drawControls();
  if (drawnState !== (drawnState = JSON.stringify(state))) {
    const views = { effects: effectsView, accuracy: accuracyView, heatmap: heatmapView, confusions: confusionsView };
    for (const [name, view] of Object.entries(views)) {
      if (byId(name)) show(byId(`${name}-view`), view());
    }
  }
  drawPanel(address.read());
};
address.onChange();

for (const row of document.querySelectorAll("[data-pair]")) {
  const [split] = data.splits;
  row.onclick = () => openPanel(split, split.pairs[row.dataset.pair], { open: row.dataset.construction });
}
