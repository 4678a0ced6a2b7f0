// The panel that shows the sentences behind a number.

const AT_ONCE = 10;
const viewer = byId("viewer");
const PANEL_KEYS = ["open", "parsed", "of", "against", "in", "tab"];
let drawnPanel = "";

function closePanel() {
  drawnPanel = "";
  viewer.close();
  address.closePanel(PANEL_KEYS);
}
byId("viewer-close").onclick = closePanel;
viewer.oncancel = closePanel;
viewer.onclick = (event) => event.target === viewer && closePanel();

// `what` has a construction to `open`, or a gold relation and what it was `parsed` as.
function openPanel(split, { system, reference }, what) {
  const other = split !== current() && split.key;
  address.go({ ...what, of: split.systems[system], against: split.systems[reference], in: other });
}

function drawPanel(view) {
  const split = data.splits.find(({ key }) => key === view.get("in")) ?? current();
  const [system, reference] = ["of", "against"].map((key) => named(split.systems, view.get(key)));
  const construction = named(split.constructions, view.get("open"));
  const isOpen = system >= 0 && (view.has("parsed") ? view.has("open") : construction >= 0);
  const wanted = isOpen ? JSON.stringify([split.key, state.metric, ...PANEL_KEYS.slice(0, -1).map((key) => view.get(key))]) : "";
  const selection = { split, system, reference: reference < 0 ? undefined : reference, metric: state.metric };
  if (drawnPanel !== (drawnPanel = wanted)) {
    if (!isOpen) viewer.close();
    else if (view.has("parsed")) openConfusion(selection, view.get("open"), view.get("parsed"));
    else openConstruction(selection, construction);
  }
  if (isOpen) viewer.chooseTab(view.get("tab"));
}

const examplesOf = (split) => (split.unpacked ??= new Examples(split.examples));

function specimenCard({ split, system, reference, metric }, sentence, focus) {
  const examples = examplesOf(split);
  const plain = (number) => (focus.includes(number) ? "focus" : "");
  const parsed = (own, other) =>
    examples.tree(split.systems[own], examples.parse(own), sentence, (word, number) => {
      const outcome = examples.outcome(word, own, other, metric);
      return outcome === "right" ? plain(number) : outcome;
    });
  const trees = [
    examples.tree("gold", examples.gold, sentence, (_, number) => plain(number)),
    ...(reference === undefined ? [] : [parsed(reference)]),
    parsed(system, reference),
  ];
  return html(
    "article",
    { class: "card" },
    html("div", { class: "hint" }, isolated(split.examples.ids[sentence])),
    drawSentence({ forms: examples.forms[sentence], trees, focus }),
  );
}

function showTab(selection, words) {
  const waiting = examplesOf(selection.split).bySentence(words);
  const [list, more] = [byId("viewer-sentences"), byId("viewer-more")];
  show(list, !waiting.length && html("p", {}, "This page holds no such sentence."));
  inBatches(list, more, waiting, AT_ONCE, (found) => specimenCard(selection, ...found));
  byId("viewer-body").scrollTop = 0;
}

function caveats({ split, metric }) {
  const { ids, total } = split.examples;
  return [
    ids.length < total &&
      html("b", {}, `Only a sample is shown: ${whole(ids.length)} of ${counted(total, "sentence")}, picked so that rare cases appear. The counts above are those of the sample. `),
    split.seeds > 1 && "These are the parses of the first seed; scores and effects are means over all seeds. ",
    metric === "uas" ? "Only heads are judged, not labels." : "Heads and labels are judged.",
  ];
}

// `tabs` are pairs of a name and words. By default, the first that has words is shown.
function openViewer(selection, title, tabs) {
  const buttons = tabs.map(([tab, words]) => html("button", { click: () => address.go({ tab }) }, `${tab}: ${counted(words.length, "word")}`));
  let shown;
  viewer.chooseTab = (tab) => {
    const chosen = tabs.find(([name]) => name === tab) ?? tabs.find(([, words]) => words.length) ?? tabs[0];
    buttons.forEach((button, index) => button.setAttribute("aria-pressed", tabs[index] === chosen));
    if (shown !== (shown = chosen)) showTab(selection, chosen[1]);
  };
  const key = { wrong: "wrong", ...(selection.reference !== undefined && { mended: "✓ mended", broken: "✗ broken" }) };
  show(byId("viewer-title"), title);
  show(byId("viewer-tabs"), buttons);
  show(byId("viewer-note"), caveats(selection));
  show(byId("viewer-key"), keyTo(key, "concerned"));
  if (!viewer.open) viewer.showModal();
}

function openConstruction(selection, construction) {
  const { split, system, reference, metric } = selection;
  const examples = examplesOf(split);
  const words = { mended: [], broken: [], wrong: [], right: [] };
  for (const word of examples.members(construction)) {
    words[examples.outcome(word, system, reference, metric)].push(word);
  }
  const isAlone = reference === undefined;
  const names = isAlone
    ? { wrong: "Wrong", right: "Right" }
    : { mended: "Mended", broken: "Broken", wrong: "Wrong in both", right: "Right in both" };
  const { name } = split.constructions[construction];
  const title = [
    isolated(construction ? name : "All words"), ": ", isolated(split.systems[system]),
    !isAlone && [" against ", isolated(split.systems[reference])],
  ];
  const tabs = Object.entries(names).map(([outcome, tab]) => [tab, words[outcome]]);
  // Whichever explains the effect comes first.
  if (words.broken.length > words.mended.length) tabs.unshift(...tabs.splice(1, 1));
  openViewer(selection, title, tabs);
}

function openConfusion(selection, gold, parsed) {
  const examples = examplesOf(selection.split);
  const parse = examples.parse(selection.system);
  const words = examples
    .members(0)
    .filter((word) => examples.relation(examples.gold, word) === gold && examples.relation(parse, word) === parsed);
  const title = [isolated(gold), " parsed as ", isolated(parsed), ": ", isolated(selection.split.systems[selection.system])];
  openViewer({ ...selection, metric: "las" }, title, [["Confused", words]]);
}
