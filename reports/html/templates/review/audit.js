// What the keys and buttons of the review do.

function nextOpen() {
  const at = view.listed.indexOf(view.selected) + 1;
  return [...view.listed.slice(at), ...view.listed.slice(0, at)].find((row) => !row.accept) ?? view.selected;
}

function move(by) {
  view.select(view.listed[view.listed.indexOf(view.selected) + by] ?? view.selected);
}

function report({ reopened = [] }, ...notes) {
  const places = reopened.map(placeOf).join(", ");
  if (places) notes.push(`Open again, as it cannot stand without that fix: row ${places}.`);
  view.draw();
  view.say(notes.filter(Boolean).join(" "));
}

// A group's answer goes to its open rows, and reverses an earlier answer for the whole group.
function groupChanges(row, accept) {
  // A file does not tell which answers were a group's, so there a unanimous group counts as such.
  const isUnanimous = view.group.every((other) => !other.byGroup && answerClass(other) === answerClass(row));
  const others = view.group.filter((other) => other !== row && !isEdited(other) && (!other.accept || other.byGroup || isUnanimous));
  const changes = [[row, { accept, byGroup: true }]];
  for (const other of others) {
    const change = [other, { accept, byGroup: true }];
    const inSentence = changes.filter(([{ sentence }]) => sentence === other.sentence);
    if (accept === "no" || !decisions.tried([...inSentence, change]).reason) changes.push(change);
  }
  return { changes, passedOver: others.length + 1 - changes.length };
}

function decide(answer, isForGroup) {
  const row = view.selected;
  const isYes = isAccepted({ accept: answer });
  if (isYes && !editor.commit()) return;
  if (!isYes) editor.fill(row, true);
  byId("edit").querySelector(":focus")?.blur();
  if (isYes && isForGroup && isEdited(row)) return view.say("An edited proposal cannot stand for its group. Accept it alone.");
  const accept = answer === "yes" && !isForGroup ? yesFor(row) : answer;
  const { changes, passedOver } = isForGroup ? groupChanges(row, accept) : { changes: [[row, { accept }]] };
  const outcome = decisions.make(changes);
  if (outcome.reason) return view.say("");
  if (accept) view.select(nextOpen());
  report(outcome, passedOver && `${counted(passedOver, "row")} of that group would break a rule, and got no yes.`);
}

function undo() {
  if (!decisions.history.length) return;
  const outcome = decisions.undo();
  view.select(outcome.row);
  report(outcome, outcome.kept && "A later answer, given elsewhere, stays.", outcome.reason && `Not undone: ${outcome.reason}.`);
}

function showRefused() {
  view.select(decisions.rows.find((row) => view.refused.has(row.id)));
}

function download() {
  if (view.selected && !editor.commit()) return;
  if (!view.refused.size) return store.download();
  showRefused();
  view.say("Mend or clear this row before you download.");
}

function search() {
  const wanted = decisions.rows.filter(filter());
  view.select(wanted.includes(view.selected) ? view.selected : (wanted.find((row) => !row.accept) ?? wanted[0] ?? null));
}

const onRow = (action) => () => view.selected && action();
const BUTTONS = {
  accept: ["y", onRow(() => decide("yes"))],
  "accept-new": ["+", onRow(() => byId("accept-new").hidden || decide("new"))],
  reject: ["n", onRow(() => decide("no"))],
  "accept-group": ["Y", onRow(() => decide("yes", true))],
  "reject-group": ["N", onRow(() => decide("no", true))],
  clear: ["c", onRow(() => decide(""))],
  reset: ["r", onRow(() => editor.reset())],
  undo: ["u", undo],
  ...(store.download && { download: ["d", download] }),
};
const MOVES = {
  j: onRow(() => move(1)),
  k: onRow(() => move(-1)),
  ArrowDown: onRow(() => move(1)),
  ArrowUp: onRow(() => move(-1)),
};
const KEYS = {
  ...Object.fromEntries(Object.values(BUTTONS)),
  ...MOVES,
  o: onRow(() => view.select(nextOpen())),
  e: onRow(() => byId("new-label").select()),
  "/": () => byId("find-word").select(),
};

for (const [id, [, action]] of Object.entries(BUTTONS)) {
  // A click leaves no focus behind for Space to press, and a double click counts once.
  byId(id).onmousedown = (event) => event.preventDefault();
  byId(id).onclick = (event) => event.detail > 1 || action();
}
byId("refused").onclick = showRefused;
byId("rows").onclick = (event) => {
  const id = event.target.closest("[data-id]")?.dataset.id;
  view.isPointing = true;
  if (id) view.select(decisions.rows.find((row) => row.id === id));
  view.isPointing = false;
};
byId("edit").onchange = () => editor.commit();
byId("filters").oninput = search;
for (const id of ["edit", "filters"]) byId(id).onsubmit = (event) => event.preventDefault();

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, select")) {
    if (event.key === "Escape" && event.target.form === byId("edit")) {
      editor.fill(view.selected, true);
      view.say("");
    }
    if ((event.key === "Enter" && !event.isComposing) || event.key === "Escape") event.target.blur();
    return;
  }
  if (event.repeat && event.key === "Enter") return event.preventDefault();
  // Shift decides between row and group, so that Caps Lock cannot answer for a whole group.
  const key = event.key.length > 1 ? event.key : event.key[event.shiftKey ? "toUpperCase" : "toLowerCase"]();
  if (!Object.hasOwn(KEYS, key) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (event.repeat && !Object.hasOwn(MOVES, key)) return;
  KEYS[key]();
  byId("review").scrollIntoView({ block: "start" });
});

store.start();
const notice = view.message;
view.select(decisions.rows.find((row) => !row.accept) ?? decisions.rows[0]);
view.say(notice);
