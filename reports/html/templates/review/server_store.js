// With `rehang review`, the server judges and saves each step, and ranks the open rows again.

const store = {
  waiting: [], // The steps that are not saved yet, each with its rows as they were sent.
  isBusy: false,

  start() {
    // Another tab or a spreadsheet may have answered in the meantime.
    window.addEventListener("focus", () => this.send());
    window.addEventListener("beforeunload", (event) => this.waiting.length && event.preventDefault());
  },

  save(step) {
    this.waiting.push({ step, sent: step.map(({ row }) => ({ ...row, version: row.version++ })) });
    this.send();
  },

  async send() {
    if (this.isBusy) return;
    this.isBusy = true;
    const steps = this.waiting.map(({ sent }) => sent);
    if (steps.length) byId("saved").textContent = "Saving…";
    const { reply, failure } = await this.post(steps);
    this.isBusy = false;
    if (failure) return this.takeBack(failure);
    this.waiting.splice(0, steps.length);
    data.sentences.push(...reply.sentences);
    if (steps.length || byId("saved").textContent === "Saved") view.alarm("");
    if (this.waiting.length) return this.send();
    this.merge(reply.rows);
    if (steps.length) byId("saved").textContent = "Saved";
    view.draw();
  },

  async post(steps) {
    try {
      const body = JSON.stringify({ steps, sentences: data.sentences.length });
      const response = await fetch(`answers${location.search}`, { method: "POST", body });
      return response.ok ? { reply: await response.json() } : { failure: await response.text() };
    } catch {
      return { failure: "The server does not answer. Start rehang review again, and open its new address." };
    }
  },

  // The page shows no answer that the file does not have.
  takeBack(failure) {
    const lost = this.waiting.splice(0);
    if (!lost.length) return byId("unsaved").hidden && view.alarm(failure);
    for (const { step } of lost.toReversed()) {
      for (const { row, before } of step) Object.assign(row, before, { version: row.version - 1 });
    }
    decisions.history = decisions.history.filter((step) => !lost.some((one) => one.step === step));
    const words = [...new Set(lost.map(({ step }) => `“${step[0].row.form}”`))].join(", ");
    byId("saved").textContent = "Not saved";
    view.alarm(`Not saved: your answer on ${words}. ${failure}`);
    view.draw();
    this.send(); // For what was answered elsewhere.
  },

  // A row that the reviewer has seen keeps its place and its proposal. The ranking fills the rest.
  merge(fresh) {
    const known = new Map(decisions.rows.map((row) => [row.id, row]));
    const isPinned = (row) => row.isSeen || row.accept || row.version || isEdited(row);
    const ranked = [];
    for (const row of fresh.filter(({ sentence }) => sentence !== null)) {
      const own = known.get(row.id);
      if (own && (!isPinned(own) || row.version > own.version)) Object.assign(own, row, { byGroup: false });
      if (!own || !isPinned(own)) ranked.push(own ?? row);
    }
    const at = decisions.rows.indexOf(view.selected) + 1;
    const [above, below] = [decisions.rows.slice(0, at), decisions.rows.slice(at)];
    const filled = (rows, from) => rows.map((row) => (isPinned(row) ? row : from.shift())).filter(Boolean);
    // Places above the current row get the least likely errors, as the review goes downwards.
    const weakest = ranked.splice(Math.max(ranked.length - above.filter((row) => !isPinned(row)).length, 0));
    decisions.rows = [...filled(above, weakest), ...filled(below, ranked), ...ranked];
  },
};
