// Without a server, answers are kept in the browser, and written out as the review file.

const inFile = new Map(data.rows.map((row) => [row.id, row]));
const protectedLabels = new Map(conventions.labels);

// Each row has an item of its own, so that two tabs never overwrite each other.
const itemOf = (row) => `${data.key}|${row.id}`;

const store = {
  start() {
    const outdated = this.load();
    if (outdated) view.say(`The review file is newer than ${counted(outdated, "answer")} kept in this browser, so the page follows the file.`);
    window.addEventListener("storage", (event) => {
      if (!event.key?.startsWith(data.key)) return;
      this.load(decisions.rows.filter((row) => itemOf(row) === event.key));
      view.drawSoon();
    });
  },

  // An answer counts while the file's row is as it was then. Once downloaded, it is the file's.
  load(rows = decisions.rows) {
    let outdated = 0;
    for (const row of rows) {
      const [kept, filed] = [this.read(row), inFile.get(row.id)];
      if (!kept?.answer || !kept.base) continue;
      if (isSameAnswer(kept.base, filed) && (kept.downloadedFrom ?? data.edition) === data.edition) Object.assign(row, kept.answer);
      else outdated += !isSameAnswer(kept.answer, filed);
    }
    return outdated;
  },

  read(row) {
    try {
      return JSON.parse(localStorage.getItem(itemOf(row)));
    } catch {
      return null;
    }
  },

  write(row, downloadedFrom) {
    try {
      localStorage.setItem(itemOf(row), JSON.stringify({ answer: answerOf(row), base: answerOf(inFile.get(row.id)), downloadedFrom }));
    } catch {
      view.alarm("This browser does not let the page keep your answers. Download them before you leave.");
    }
  },

  save(step) {
    for (const { row } of step) this.write(row);
  },

  // The cells come guarded against spreadsheets; only the answers are new.
  reviewFile() {
    const quoted = (cell) => (/["\t\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
    const shown = new Map(decisions.rows.map((row) => [row.id, row]));
    const records = data.rows.map((filed) => {
      const row = shown.get(filed.id) ?? filed;
      const own = { accept: row.accept, new_head: String(row.new_head), new_deprel: protectedLabels.get(row.new_deprel) ?? row.new_deprel, also: row.also && `'${row.also}` };
      const isChanged = (column) => ANSWER_KEYS.includes(column) && (row[column] !== filed[column] || (column === "new_deprel" && isAccepted(row)));
      return data.columns.map((column, place) => (isChanged(column) ? own[column] : filed.cells[place]));
    });
    return "\ufeff" + [data.columns, ...records].map((cells) => cells.map(quoted).join("\t") + "\n").join("");
  },

  download() {
    const href = URL.createObjectURL(new Blob([this.reviewFile()], { type: "text/tab-separated-values" }));
    html("a", { href, download: data.file }).click();
    for (const row of decisions.rows) if (!isSameAnswer(row, inFile.get(row.id))) this.write(row, data.edition);
  },
};
