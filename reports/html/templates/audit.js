// The review: a list of suggestions, and the current one with its trees.

const ANSWERS = { yes: "accepted", no: "rejected" };
const NEW_LABEL = /^\p{L}[\p{L}\p{N}_:.-]*$/u;
const decisions = new Decisions();
const indices = [...data.rows.keys()];
const alike = (key, index) => indices.filter((other) => data.rows[other][key] === data.rows[index][key]);
const groupOf = (index) => (data.rows[index].group === "" ? [index] : alike("group", index));
const nextOpen = (from) => [...indices.slice(from + 1), ...indices.slice(0, from + 1)].find((i) => !decisions.answer(i));
let selected = nextOpen(-1) ?? 0;

const wordOf = (forms, head) => (head ? ["“", isolated(forms[head - 1] ?? head), "”"] : "the root");
const items = indices.map((index) => html("div", { role: "option", click: () => select(index) }));

function drawItem(index) {
  const row = decisions.row(index);
  const { forms } = data.sentences[row.sentence];
  const change = [
    row.deprel === row.new_deprel ? row.deprel : `${row.deprel} → ${row.new_deprel}`,
    row.head !== row.new_head && [", onto ", wordOf(forms, row.new_head)],
  ];
  items[index].className = row.accept;
  show(items[index], html("small", {}, row.rank), html("span", {}, html("b", {}, isolated(row.form)), html("small", {}, change)));
}

// Whether the proposal closes a cycle, given the other rows accepted in its sentence.
function makesCycle(index) {
  const row = decisions.row(index);
  const heads = [0, ...data.sentences[row.sentence].heads];
  for (const other of alike("sentence", index)) {
    const { word_id, new_head, accept } = decisions.row(other);
    if (accept === "yes" || other === index) heads[word_id] = new_head;
  }
  let word = row.word_id;
  for (let steps = 0; word && steps < heads.length; steps++) word = heads[word];
  return Boolean(word);
}

function drawCurrent() {
  const row = decisions.row(selected);
  const { forms, heads, labels } = data.sentences[row.sentence];
  const [place, group] = [row.word_id - 1, groupOf(selected)];
  const marked = (mark) => forms.map((_, index) => (index === place ? mark : ""));
  const trees = [
    { name: "annotated", heads, labels, marks: marked("doubted") },
    { name: "proposed", heads: heads.with(place, row.new_head), labels: labels.with(place, row.new_deprel), marks: marked("changed") },
  ];
  show(
    byId("detail"),
    html(
      "h2",
      {},
      [wordOf(forms, row.word_id), " is ", isolated(row.deprel), " of ", wordOf(forms, row.head), ". Make it "],
      [isolated(row.new_deprel), " of ", wordOf(forms, row.new_head), "? "],
      row.accept && html("span", { class: `badge ${row.accept}` }, ANSWERS[row.accept]),
      decisions.isEdited(selected) && [" ", html("span", { class: "badge" }, "edited")],
    ),
    html("p", { id: "evidence" }, row.evidence),
    html(
      "p",
      { class: "hint" },
      [`Rank ${row.rank} · `, isolated(String(row.sent_id)), `, word ${row.word_id}`],
      group.length > 1 && ` · ${group.length} rows in its group: `,
      group.length > 1 && group.map((other) => [html("button", { class: "link", click: () => select(other) }, data.rows[other].rank), " "]),
    ),
  );
  show(byId("drawing"), drawSentence({ forms, trees, focus: [row.word_id] }));
  const options = ["root", ...forms].map((form, head) => head !== row.word_id && new Option(`${head} ${form}`, head));
  show(byId("new-head"), options);
  byId("new-head").value = row.new_head;
  byId("new-label").value = row.new_deprel;
  byId("accept-group").disabled = byId("reject-group").disabled = group.length < 2;
  say(makesCycle(selected) ? "This head would make a cycle. Choose another, or reject the row." : "");
}

const say = (text) => (byId("message").textContent = text);

function drawTally() {
  const [yes, no] = ["yes", "no"].map((answer) => indices.filter((index) => decisions.answer(index) === answer).length);
  byId("progress").value = yes + no;
  byId("tally").textContent = `${whole(yes)} accepted, ${whole(no)} rejected, ${whole(indices.length - yes - no)} open`;
  byId("undo").disabled = !decisions.history.length;
  byId("unsaved").hidden = decisions.isKept;
}

function select(index) {
  if (index !== selected) byId("new-head").blur();
  items[selected].setAttribute("aria-selected", false);
  selected = Math.min(Math.max(index, 0), indices.length - 1);
  items[selected].setAttribute("aria-selected", true);
  const [item, list] = [items[selected], byId("rows")].map((node) => node.getBoundingClientRect());
  if (item.top < list.top || item.bottom > list.top + list.height / 2) {
    byId("rows").scrollTop += item.top - list.top - list.height / 3;
  }
  drawCurrent();
  drawTally();
}

function change(rows, values) {
  decisions.change(rows, values);
  rows.forEach(drawItem);
}

// A group's answer goes to its open rows only, as a row's own answer counts first.
function decide(accept, isForGroup) {
  if (accept === "yes" && makesCycle(selected)) return;
  if (accept === "yes" && isForGroup && decisions.isEdited(selected)) {
    return say("An edited proposal cannot stand for its group. Accept it alone.");
  }
  const isOpen = (index) => index !== selected && !decisions.answer(index) && !decisions.isEdited(index);
  const others = isForGroup ? groupOf(selected).filter((i) => isOpen(i) && !(accept === "yes" && makesCycle(i))) : [];
  change([selected, ...others], { accept });
  select(accept ? nextOpen(selected) ?? selected : selected);
}

function edit() {
  const [new_deprel, new_head] = [byId("new-label").value.trim(), Number(byId("new-head").value)];
  const row = decisions.row(selected);
  if (!protectedLabels.has(new_deprel) && !NEW_LABEL.test(new_deprel)) {
    byId("new-label").value = row.new_deprel;
    return say("That is not a label. Start with a letter, and use no spaces.");
  }
  if (new_deprel === row.new_deprel && new_head === row.new_head) return;
  change([selected], { new_deprel, new_head, accept: "" });
  select(selected);
}

function redraw(index = selected) {
  indices.forEach(drawItem);
  select(index);
}

function download() {
  const href = URL.createObjectURL(new Blob([decisions.reviewFile()], { type: "text/tab-separated-values" }));
  html("a", { href, download: data.file }).click();
}

const BUTTONS = {
  accept: ["y", () => decide("yes")],
  reject: ["n", () => decide("no")],
  "accept-group": ["Y", () => decide("yes", true)],
  "reject-group": ["N", () => decide("no", true)],
  clear: ["c", () => decide("")],
  undo: ["u", () => redraw(decisions.undo())],
  download: ["d", download],
};
const KEYS = {
  ...Object.fromEntries(Object.values(BUTTONS)),
  j: () => select(selected + 1),
  k: () => select(selected - 1),
  ArrowDown: () => select(selected + 1),
  ArrowUp: () => select(selected - 1),
  o: () => select(nextOpen(selected) ?? selected),
  e: () => byId("new-label").select(),
};

for (const [id, [, action]] of Object.entries(BUTTONS)) byId(id).onclick = action;
byId("edit").onchange = edit;
byId("edit").onsubmit = (event) => event.preventDefault();

document.addEventListener("keydown", (event) => {
  const isTyping = event.target === byId("new-label");
  if (isTyping || (event.target === byId("new-head") && event.key.length > 1)) {
    if (event.key === "Escape") drawCurrent();
    if (event.key === "Enter" || event.key === "Escape") event.target.blur();
    return;
  }
  // Shift decides between row and group, so that Caps Lock cannot answer for a whole group.
  const key = event.key.length > 1 ? event.key : event.key[event.shiftKey ? "toUpperCase" : "toLowerCase"]();
  if (!Object.hasOwn(KEYS, key) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (event.repeat && "yn".includes(key.toLowerCase())) return;
  KEYS[key]();
  byId("review").scrollIntoView({ block: "start" });
});

// The same review may be open in another tab.
window.addEventListener("storage", (event) => {
  if (event.key !== data.key) return;
  decisions.load();
  redraw();
});

show(byId("rows"), items);
redraw();
