// Whether `rehang correct` would apply a sentence's accepted rows, as audit/review/judging.py decides.

const CHANGE = /^(\d{1,9})\s*:\s*(\d{1,9})\s+(\S+?)\s*(?:->|→)\s*(\d{1,9})\s+(\S+)$/;
const NEW_LABEL = new RegExp(`^(?:${conventions.newLabel})$`);

class Refusal extends Error {}
const refuse = (reason) => { throw new Refusal(reason); };

// The message of the refusal, if the action ends in one.
function refusalOf(action) {
  try {
    action();
    return "";
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

const isAccepted = (row) => row.accept === "yes" || row.accept === "new";
const isNewLabel = (label) => !labelMasks.has(label);
const spelling = (label) => (isNewLabel(label) && [...labelMasks.keys()].find((known) => known.toLowerCase() === label.toLowerCase())) || label;

function checkLabel(label, isMeant) {
  if (!isNewLabel(label)) return;
  if (!NEW_LABEL.test(label)) refuse(`“${label}” is not a label`);
  const { relations, scheme } = conventions;
  if (relations.length && !relations.includes(label.split(/[:@_]/)[0])) refuse(`“${label}” is neither in the treebank nor in the scheme ${scheme}`);
  if (!isMeant) refuse(`the treebank has no label “${label}”`);
  if (refusesToCompile(label)) refuse(`this browser cannot check the new label “${label}”, so answer in a spreadsheet`);
}

// A scheme may have expressions that only Python reads.
function refusesToCompile(label) {
  try {
    labelMask(label);
    return false;
  } catch {
    return true;
  }
}

// Pairs of an old and a new arc.
function parseAlso(cell) {
  return cell.split(/[;,]\s*(?=\d+\s*:|$)/).map((item) => item.trim()).filter(Boolean).map((item) => {
    const [, word, oldHead, oldLabel, head, label] = CHANGE.exec(item) ?? refuse(`“${item}” is not written like “7: 3 punct -> 5 punct”`);
    return [[+word, +oldHead, oldLabel], [+word, +head, label]];
  });
}

const formatAlso = ({ heads, labels }, arcs) =>
  arcs.map(([word, head, label]) => `${word}: ${heads[word - 1]} ${labels[word - 1]} -> ${head} ${label}`).join("; ");

// The arcs that a row changes, each checked on its own.
function arcsOf(sentence, row) {
  const own = [[row.word_id, row.head, row.deprel], [row.word_id, row.new_head, row.new_deprel]];
  const changes = [own, ...parseAlso(row.also)];
  if (new Set(changes.map(([[word]]) => word)).size < changes.length) refuse("it gives one word two arcs");
  let proposed = [];
  refusalOf(() => (proposed = parseAlso(row.proposed_also ?? "").map(([, arc]) => arc)));
  return changes.flatMap(([old, arc], index) => {
    const [word, head, label] = arc;
    const last = sentence.heads.length;
    if (word < 1 || word > last) refuse(`the sentence has no word ${word}`);
    if (head === null || head > last) refuse(`the new head must be a number from 0 to ${last}`);
    checkLabel(label, row.accept === "new" || (index ? proposed.some((arc) => arc[0] === word && arc[2] === label) : label === row.proposed_deprel));
    const now = [word, sentence.heads[word - 1], sentence.labels[word - 1]];
    if (String(now) === String(arc)) return [];
    if (String(now) !== String(old)) refuse(`word ${word} is ${now[2]} of ${now[1]}, not ${old[2]} of ${old[1]}`);
    return [arc];
  });
}

function told(sentence, [rule, ...words]) {
  const named = words.filter(Boolean).map((word) => `${word} “${sentence.forms[word - 1]}”`).join(", ");
  return `it would ${rule === "cycle" ? "make a cycle" : `break the rule ${rule}: ${conventions.says[rule]}`} (${named})`;
}

// The reason for each refused row, by its id, and the arcs of the others.
function judge(sentence, rows) {
  const [refused, made] = [new Map(), new Map()];
  const arcsBut = (id) => [...made].flatMap(([other, arcs]) => (other === id ? [] : arcs));
  for (const row of rows) {
    const reason = refusalOf(() => {
      const arcs = arcsOf(sentence, row);
      const clash = arcsBut().find((other) => arcs.some((arc) => arc[0] === other[0] && String(arc) !== String(other)));
      if (clash) refuse(`another accepted row gives word ${clash[0]} another fix`);
      if (arcs.length) made.set(row.id, arcs);
    });
    if (reason) refused.set(row.id, reason);
  }
  for (const violation of made.size ? addedBy(sentence, arcsBut()) : []) {
    const touches = (id) => made.get(id).some(([word]) => violation.includes(word));
    const isNeeded = (id) => !addedBy(sentence, arcsBut(id)).map(String).includes(String(violation));
    const ids = [...made.keys()];
    const causes = ids.filter([touches, isNeeded].find((test) => ids.some(test)) ?? Boolean);
    for (const id of causes) if (!refused.has(id)) refused.set(id, told(sentence, violation));
  }
  return { refused, arcs: arcsBut() };
}
