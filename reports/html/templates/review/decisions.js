// The rows and their answers. No step leaves accepted rows that `rehang correct` would refuse.

const ANSWER_KEYS = ["accept", "new_head", "new_deprel", "also"];
const answerOf = (row) => Object.fromEntries([...ANSWER_KEYS, "byGroup"].map((key) => [key, row[key]]));
const isSameAnswer = (a, b) => ANSWER_KEYS.every((key) => a[key] === b[key]);
const isEdited = (row) => row.new_head !== row.proposed_head || row.new_deprel !== row.proposed_deprel || row.also !== row.proposed_also;
const sentenceOf = (row) => data.sentences[row.sentence];

// A change is a pair of a row and its new values.
class Decisions {
  constructor() {
    this.rows = data.rows.filter((row) => row.sentence !== null).map((row) => ({ ...row }));
    this.history = [];
    this.verdicts = new Map();
  }

  // The judgement on one sentence, as it would be after the changes.
  judged(sentence, changes = []) {
    const values = new Map(changes);
    const rows = this.rows.filter((row) => row.sentence === sentence).map((row) => ({ ...row, ...values.get(row) }));
    return judge(data.sentences[sentence], rows.filter(isAccepted));
  }

  // By id. Only a spreadsheet or another tab can have accepted such rows.
  refused() {
    const accepted = new Map();
    for (const row of this.rows.filter(isAccepted)) accepted.set(row.sentence, [...(accepted.get(row.sentence) ?? []), row]);
    return new Map([...accepted].flatMap(([sentence, rows]) => {
      const key = JSON.stringify(rows.map((row) => [row.id, row.proposed_deprel, answerOf(row)]));
      if (!this.verdicts.has(key)) this.verdicts.set(key, [...judge(data.sentences[sentence], rows).refused]);
      return this.verdicts.get(key);
    }));
  }

  // Why the changes cannot be made, or else the accepted rows that cannot stand after them.
  tried(changes) {
    const dependent = [];
    for (const sentence of new Set(changes.map(([row]) => row.sentence))) {
      const accepting = changes.filter(([row, values]) => row.sentence === sentence && isAccepted(values)).map(([row]) => row.id);
      const before = this.judged(sentence).refused;
      for (;;) {
        const { refused } = this.judged(sentence, [...changes, ...dependent]);
        const ids = [...refused.keys()].filter((id) => accepting.includes(id) || !before.has(id));
        if (!ids.length) break;
        if (accepting.length) return { reason: refused.get(accepting.find((id) => refused.has(id)) ?? ids[0]) };
        dependent.push(...this.rows.filter((row) => ids.includes(row.id)).map((row) => [row, { accept: "" }]));
      }
    }
    return { dependent };
  }

  make(changes, isUndoing = false) {
    const { reason, dependent } = this.tried(changes);
    if (reason) return { reason };
    const step = [...changes, ...dependent].map(([row, values]) => {
      const before = answerOf(row);
      return { row, before, after: answerOf(Object.assign(row, { byGroup: false }, values)) };
    });
    if (!isUndoing) this.history.push(step);
    store.save(step);
    return { reopened: dependent.map(([row]) => row) };
  }

  // A row that has been answered elsewhere since keeps that later answer.
  undo() {
    const step = this.history.pop();
    const own = step.filter(({ row, after }) => isSameAnswer(row, after));
    const outcome = own.length ? this.make(own.map(({ row, before }) => [row, before]), true) : {};
    return { ...outcome, row: step[0].row, kept: step.length - own.length };
  }
}

const decisions = new Decisions();
