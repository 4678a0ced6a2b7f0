// The fields in which a proposal is edited. What they hold is what a yes accepts, or nothing is.

const editor = {
  fill(row, isForced = false) {
    const state = JSON.stringify([row.id, row.new_head, row.new_deprel, row.also]);
    if (state === this.filled && !isForced) return;
    if (row.id !== this.id) {
      const heads = ["root", ...sentenceOf(row).forms].map((form, head) => head !== row.word_id && new Option(`${head} ${form}`, head));
      show(byId("new-head"), heads);
    }
    [this.filled, this.id] = [state, row.id];
    byId("new-head").value = row.new_head;
    byId("new-label").value = row.new_deprel;
    byId("also").value = row.also;
  },

  values() {
    const [label, head, also] = ["new-label", "new-head", "also"].map((id) => byId(id).value.normalize("NFC").trim());
    return { new_deprel: spelling(label), new_head: head ? Number(head) : null, also: also.replace(/^[;,\s]+/, "") };
  },

  // Why the fields cannot even be kept as an edit.
  fault() {
    const { new_deprel, also } = this.values();
    return refusalOf(() => {
      checkLabel(new_deprel, true);
      parseAlso(also);
    });
  },

  // A new root takes the old one under it, and a moved word takes punctuation along.
  furtherArcs(row, { new_head, new_deprel }) {
    if (new_head === row.proposed_head && row.proposed_also !== null) return row.proposed_also;
    const sentence = sentenceOf(row);
    const given = decisions.judged(row.sentence, [[row, { accept: "" }]]).arcs;
    const oldRoot = new Tree(sentence, given).children[0][0];
    const arcs = [[row.word_id, new_head ?? row.head, new_deprel]];
    if (new_head === 0 && conventions.singleRoot && oldRoot && oldRoot !== row.word_id) arcs.push([oldRoot, row.word_id, row.deprel]);
    return formatAlso(sentence, [...arcs.slice(1), ...(punctuationAlong(sentence, arcs, given) ?? [])]);
  },

  // Says whether the row now has what the fields show.
  commit() {
    const [row, values] = [view.selected, this.values()];
    if (this.fault()) {
      view.say("");
      return false;
    }
    if (isSameAnswer(row, { ...row, ...values })) return true;
    const isAlsoOurs = values.also === row.also && (values.new_head !== row.new_head || row.also === this.furtherArcs(row, row));
    if (isAlsoOurs) values.also = this.furtherArcs(row, values);
    report(decisions.make([[row, { ...values, accept: "" }]]));
    return true;
  },

  reset() {
    const row = view.selected;
    const values = { new_head: row.proposed_head ?? row.head, new_deprel: row.proposed_deprel || row.deprel };
    this.fill(row, true);
    report(isEdited(row) ? decisions.make([[row, { ...values, also: this.furtherArcs(row, values), accept: "" }]]) : {});
  },
};
