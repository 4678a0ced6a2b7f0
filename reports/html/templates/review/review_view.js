// Drawing the review: the list with its filters, and the current row with its trees.

const ANSWERS = { yes: "accepted", new: "accepted", no: "rejected" };
const MOST_LINKS = 12;
const wordOf = (forms, head) => (head ? ["“", isolated(forms[head - 1] ?? head), "”"] : "the root");
const arcOf = (forms, head, label) => (head ? [isolated(label), " of ", wordOf(forms, head)] : label === "root" ? "the root" : [isolated(label), " on the root"]);
const answerClass = (row) => (isAccepted(row) ? "yes" : row.accept);
const folded = (text) => text.normalize("NFC").toLowerCase().trim();
const placeOf = (row) => decisions.rows.indexOf(row) + 1;

function filter() {
  const [word, sentence] = ["find-word", "find-sentence"].map((id) => folded(byId(id).value));
  const [relation, answer] = ["find-relation", "find-answer"].map((id) => byId(id).value);
  const hasRelation = (label) => label === relation || [":", "_", "@"].some((sign) => label.startsWith(relation + sign));
  const isId = sentence && decisions.rows.some((row) => folded(row.sent_id) === sentence);
  const isInSentence = (row) => (isId ? folded(row.sent_id) === sentence : folded(`${row.sent_id} ${sentenceOf(row).forms.join(" ")}`).includes(sentence));
  const hasAnswer = (row) => ({ edited: isEdited(row), refused: view.refused.has(row.id) })[answer] ?? (answerClass(row) || "open") === answer;
  return (row) =>
    (!word || folded(row.form).includes(word)) &&
    (!sentence || isInSentence(row)) &&
    (!relation || hasRelation(row.deprel) || hasRelation(row.new_deprel)) &&
    (!answer || hasAnswer(row));
}

const view = {
  selected: null,
  group: [], // The rows that were shown as the group of the selected one.
  listed: [],
  refused: new Map(),
  items: new Map(),
  message: "",

  say(text) {
    this.message = text;
    this.drawMessage();
  },

  alarm(text) {
    byId("unsaved").textContent = text;
    byId("unsaved").hidden = !text;
  },

  select(row) {
    if (row !== this.selected) {
      byId("edit").querySelector(":focus")?.blur();
      // The next row is read from its top, while the buttons stay where they are.
      const isSearching = byId("filters").contains(document.activeElement);
      if (!isSearching && byId("current").getBoundingClientRect().top < 0) byId("current").scrollIntoView();
      this.message = "";
    }
    this.selected = row;
    this.draw();
    if (!row) return;
    const [item, list] = [this.items.get(row.id), byId("rows")].map((node) => node.getBoundingClientRect());
    if (item.top < list.top || item.bottom > list.bottom - (this.isPointing ? 0 : list.height / 3)) {
      byId("rows").scrollTop += item.top - list.top - list.height / 3;
    }
  },

  drawSoon() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.draw());
  },

  draw() {
    this.refused = decisions.refused();
    const isWanted = filter();
    this.listed = decisions.rows.filter((row) => row === this.selected || isWanted(row));
    this.drawList();
    this.drawTally();
    byId("current").hidden = !this.selected;
    byId("nothing").hidden = Boolean(this.selected);
    if (this.selected) this.drawCurrent(this.selected);
    this.drawMessage();
  },

  drawList() {
    const places = new Map(decisions.rows.map((row, index) => [row, index + 1]));
    const items = this.listed.map((row) => this.item(row, places.get(row)));
    const list = byId("rows");
    // Items that stay are not touched, so that a click on one is never lost.
    items.forEach((item, index) => {
      const there = list.children[index];
      if (there !== item) there ? there.replaceWith(item) : list.append(item);
    });
    while (list.children.length > items.length) list.lastChild.remove();
  },

  item(row, place) {
    if (!this.items.has(row.id)) this.items.set(row.id, html("div", { role: "option", "data-id": row.id }));
    const item = this.items.get(row.id);
    const look = this.refused.has(row.id) ? "refused" : answerClass(row);
    const state = String([place, look, row.new_head, row.new_deprel, row === this.selected]);
    if (item.state === state) return item;
    const change = [
      row.deprel === row.new_deprel ? row.deprel : `${row.deprel} → ${row.new_deprel}`,
      row.head !== row.new_head && [", onto ", wordOf(sentenceOf(row).forms, row.new_head)],
    ];
    Object.assign(item, { state, className: look }).setAttribute("aria-selected", row === this.selected);
    show(item, html("small", {}, place), html("span", {}, html("b", {}, isolated(row.form)), html("small", {}, change)));
    return item;
  },

  drawTally() {
    const { rows, history } = decisions;
    const [yes, no] = ["yes", "no"].map((answer) => rows.filter((row) => answerClass(row) === answer).length);
    Object.assign(byId("progress"), { max: rows.length, value: yes + no });
    byId("tally").textContent = `${whole(yes)} accepted, ${whole(no)} rejected, ${whole(rows.length - yes - no)} open`;
    byId("found").textContent = this.listed.length < rows.length ? `${whole(this.listed.length)} shown` : "";
    byId("refused").textContent = `${counted(this.refused.size, "accepted row")} cannot be applied`;
    byId("refused").hidden = !this.refused.size;
    byId("undo").disabled = !history.length;
  },

  drawCurrent(row) {
    const sentence = sentenceOf(row);
    const { forms } = sentence;
    const others = decisions.rows.filter((other) => other !== row && other.sentence === row.sentence && isAccepted(other));
    const state = JSON.stringify([row.id, row.evidence, answerOf(row), others.map(answerOf)]);
    // Drawing the same again would lose what is being typed, and how far the trees are scrolled.
    if (state === this.drawn) return;
    this.drawn = state;
    this.group = row.group ? decisions.rows.filter((other) => other.group === row.group) : [row];
    for (const member of this.group) member.isSeen = true;
    let also = [];
    refusalOf(() => (also = parseAlso(row.also).map(([, arc]) => arc)));
    const arcs = [[row.word_id, row.new_head, row.new_deprel], ...also].filter(([word, head]) => forms[word - 1] && head !== null && head <= forms.length);
    const link = (other) => [html("button", { class: "link", click: () => this.select(other) }, placeOf(other)), " "];
    const links = (rows) => [rows.slice(0, MOST_LINKS).map(link), rows.length > MOST_LINKS && "…"];
    show(
      byId("detail"),
      html(
        "h2",
        {},
        [wordOf(forms, row.word_id), " is ", arcOf(forms, row.head, row.deprel), ". Make it "],
        [arcOf(forms, row.new_head, row.new_deprel), "? "],
        row.accept && html("span", { class: `badge ${answerClass(row)}` }, ANSWERS[row.accept]),
        isEdited(row) && [" ", html("span", { class: "badge" }, "edited")],
      ),
      also.length > 0 && html("p", { id: "along" }, "With it, ", also.map(([word, head, label], n) => [n > 0 && ", ", wordOf(forms, word), " becomes ", arcOf(forms, head, label)]), "."),
      html("p", { id: "evidence" }, row.evidence),
      html(
        "p",
        { class: "hint" },
        [`Rank ${placeOf(row)} · `, isolated(row.sent_id), `, word ${row.word_id}`],
        this.group.length > 1 && [` · ${whole(this.group.length)} rows in its group: `, links(this.group)],
        others.length > 0 && [" · The proposed tree includes the accepted ", others.length > 1 ? "rows " : "row ", links(others)],
      ),
    );
    const proposed = new Tree(sentence, [...judge(sentence, others).arcs, ...arcs]);
    const marked = (mark) => forms.map((_, index) => (arcs.some(([word]) => word === index + 1) ? mark : ""));
    const trees = [
      { name: "annotated", heads: sentence.heads, labels: sentence.labels, marks: marked("doubted") },
      { name: "proposed", heads: proposed.heads.slice(1), labels: proposed.labels.slice(1), marks: marked("changed") },
    ];
    show(byId("drawing"), drawSentence({ forms, trees, focus: [row.word_id, ...arcs.slice(1).map(([word]) => word)] }));
    editor.fill(row);
    byId("accept-group").disabled = byId("reject-group").disabled = this.group.length < 2;
    byId("reset").disabled = !isEdited(row);
  },

  // What stands in the way of a yes is said before it is tried.
  drawMessage() {
    const row = this.selected;
    const obstacle = (accept) => (row ? editor.fault() || decisions.tried([[row, { accept }]]).reason : "");
    const reason = row && obstacle(yesFor(row));
    byId("message").textContent = [this.message, reason && `This cannot be ${this.refused.has(row.id) ? "applied" : "accepted"}: ${reason}.`].filter(Boolean).join(" ");
    byId("accept-new").hidden = !reason || Boolean(obstacle("new"));
  },
};

// A new label has to be confirmed once.
function yesFor(row) {
  const isConfirmed = (other) => other.accept === "new" && (other === row || other.new_deprel === row.new_deprel);
  return decisions.rows.some((other) => isConfirmed(other) && (other === row || isNewLabel(row.new_deprel))) ? "new" : "yes";
}
