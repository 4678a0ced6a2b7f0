// What the reviewer has decided: kept in the browser, and written out as the review file.

const protectedLabels = new Map(data.labels);

class Decisions {
  constructor() {
    this.changes = {}; // By row: what the reviewer set here, of `accept`, `new_head`, `new_deprel`.
    this.history = [];
    this.isKept = true;
    this.load();
  }

  load() {
    try {
      const stored = JSON.parse(localStorage.getItem(data.key));
      if (stored && typeof stored === "object") this.changes = stored;
    } catch {
      this.save();
    }
  }

  save() {
    try {
      localStorage.setItem(data.key, JSON.stringify(this.changes));
    } catch {
      this.isKept = false;
    }
  }

  row(index) {
    return { ...data.rows[index], ...this.changes[index] };
  }

  answer(index) {
    return this.changes[index]?.accept ?? data.rows[index].accept;
  }

  isEdited(index) {
    const row = this.row(index);
    return row.new_head !== row.proposed_head || row.new_deprel !== row.proposed_deprel;
  }

  change(indices, values) {
    this.history.push(indices.map((index) => [index, this.changes[index]]));
    for (const index of indices) this.changes[index] = { ...this.changes[index], ...values };
    this.save();
  }

  // Returns the row on which the step was taken.
  undo() {
    const step = this.history.pop() ?? [];
    for (const [index, before] of step) this.changes[index] = before;
    this.save();
    return step[0]?.[0];
  }

  // The cells come guarded against spreadsheets; only the reviewer's three columns are new.
  reviewFile() {
    const quoted = (cell) => (/["\t\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
    const records = data.rows.map((_, index) => {
      const { cells, accept, new_head, new_deprel } = this.row(index);
      const own = { accept, new_head: String(new_head), new_deprel: protectedLabels.get(new_deprel) ?? new_deprel };
      return data.columns.map((column, place) => own[column] ?? cells[place]);
    });
    return "\ufeff" + [data.columns, ...records].map((cells) => cells.map(quoted).join("\t") + "\n").join("");
  }
}
