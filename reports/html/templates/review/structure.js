// The scheme's structural rules, as treebank/schemes/structure.py applies them.
// An arc is [word, head, label]; a violation is [rule, ...words]. Arrays go by word number.

const conventions = data.conventions;
const bits = (hex) => BigInt(`0x${hex}`);
const CONDITIONS = ["word", "unless", "head", "unless_child", "unless_sibling"];
const RULES = conventions.rules.map((rule) => ({ ...rule, ...Object.fromEntries(CONDITIONS.map((key) => [key, bits(rule[key])])) }));
const labelMasks = new Map(conventions.labels.map(([label, , mask]) => [label, bits(mask)]));

function labelMatches(label, values) {
  const isMatch = (value) =>
    /^\/.+\/$/s.test(value)
      ? new RegExp(`^(?:${value.slice(1, -1)})$`, "i").test(label)
      : [":", "_", "@"].some((sign) => (label + sign).toLowerCase().startsWith((value + sign).toLowerCase()));
  return [values].flat().some(isMatch);
}

// Only a label that is new to the treebank has to be tested here.
function labelMask(label) {
  const passes = ([wanted, unwanted]) => (!wanted || labelMatches(label, wanted)) && !(unwanted && labelMatches(label, unwanted));
  const withBit = (mask, test, bit) => (passes(test) ? mask | (1n << BigInt(bit)) : mask);
  return labelMasks.get(label) ?? conventions.labelTests.reduce(withBit, 0n);
}

const between = (a, b) => Array.from({ length: Math.max(Math.abs(a - b) - 1, 0) }, (_, n) => Math.min(a, b) + 1 + n);
const ascending = (a, b) => a - b;

class Tree {
  constructor(sentence, arcs = []) {
    this.heads = [0, ...sentence.heads];
    this.labels = ["", ...sentence.labels];
    for (const [word, head, label] of arcs) [this.heads[word], this.labels[word]] = [head, label];
    this.masks = this.labels.map((label, word) => (word ? bits(sentence.masks[word - 1]) & labelMask(label) : 0n));
    this.children = this.heads.map(() => []);
    this.heads.forEach((head, word) => word && this.children[head].push(word));
  }

  cycle() {
    const reachedFrom = [];
    for (let start = 1; start < this.heads.length; start++) {
      let word = start;
      for (; word && !reachedFrom[word]; word = this.heads[word]) reachedFrom[word] = start;
      if (reachedFrom[word] !== start) continue;
      const cycle = [word];
      while (this.heads[cycle.at(-1)] !== word) cycle.push(this.heads[cycle.at(-1)]);
      return cycle;
    }
    return null;
  }

  pathToRoot(word) {
    const path = [];
    for (; word; word = this.heads[word]) path.push(word);
    return path;
  }

  violations() {
    const cycle = this.cycle();
    if (cycle) return [["cycle", ...cycle]];
    const found = conventions.singleRoot && this.children[0].length > 1 ? [["one-root", ...this.children[0]]] : [];
    const hasChild = (word, condition) => condition && this.children[word].some((child) => this.masks[child] & condition);
    this.heads.forEach((head, word) => {
      for (const rule of RULES) {
        if (!this.isMeant(word, rule) || (rule.head && !(this.masks[head] & rule.head))) continue;
        if (hasChild(word, rule.unless_child) || hasChild(head, rule.unless_sibling)) continue;
        for (const others of this.breaches(rule, word, head)) found.push([rule.name, word, ...others]);
      }
    });
    return found;
  }

  isMeant(word, rule) {
    return this.masks[word] & rule.word && !(this.masks[word] & rule.unless);
  }

  breaches(rule, word, head) {
    const when = (isBroken, ...others) => (isBroken ? [others] : []);
    switch (rule.forbid) {
      case "word": return [rule.head ? [head] : []];
      case "on-root": return when(!head);
      case "off-root": return when(head);
      case "before-head": return when(word < head, head);
      case "second": return this.children[head].filter((w) => w < word && this.isMeant(w, rule)).map((w) => [w]);
      case "apart": return when(between(word, head).some((w) => this.heads[w] !== head || !this.isMeant(w, rule)), head);
      case "non-projective": return when(head && this.hasGap(word, head));
      case "crossing": return this.crossed(word, head).map((w) => [w]);
      default: return [];
    }
  }

  hasGap(word, head) {
    const leaves = (w) => (this.heads[w] - word) * (this.heads[w] - head) >= 0;
    return between(word, head).some((w) => leaves(w) && !this.pathToRoot(w).includes(head));
  }

  crossed(word, head) {
    const ancestors = [0, ...this.pathToRoot(head)];
    const passesOver = (w) => Math.min(w, this.heads[w]) < word && word < Math.max(w, this.heads[w]);
    const touching = between(word, head).flatMap((w) => [w, ...this.children[w]]);
    return touching.filter((w) => passesOver(w) && !ancestors.includes(this.heads[w])).sort(ascending);
  }
}

function addedBy(sentence, arcs) {
  sentence.known ??= new Set(new Tree(sentence).violations().map(String));
  return new Tree(sentence, arcs).violations().filter((found) => !sentence.known.has(String(found)));
}

// New arcs for the punctuation that `arcs` would cross, or null if a rule would still be broken.
function punctuationAlong(sentence, arcs, given = []) {
  const moved = [];
  let added = addedBy(sentence, [...given, ...arcs]);
  while (added.length) {
    if (added.some(([rule]) => !conventions.movable.includes(rule))) return null;
    const [made, before] = [[...given, ...arcs, ...moved], new Set(added.map(String))];
    const move = punctuationMoves(sentence, added, arcs, made).find((arc) => {
      const rest = addedBy(sentence, [...made, arc]);
      return rest.length < before.size && rest.every((found) => before.has(String(found)) && found[1] !== arc[0]);
    });
    if (!move) return null;
    moved.push(move);
    added = addedBy(sentence, [...made, move]);
  }
  return moved.sort(([a], [b]) => a - b);
}

function punctuationMoves(sentence, added, own, made) {
  const tree = new Tree(sentence, made);
  const marks = [...new Set(added.map((found) => found[1]))].filter((mark) => !made.some(([word]) => word === mark));
  return marks.sort(ascending).flatMap((mark) => {
    const near = [mark - 1, mark + 1].filter((word) => word < tree.heads.length);
    const above = near.flatMap((word) => tree.pathToRoot(word).reverse());
    const likely = [...own.map((arc) => arc[0]), ...own.map((arc) => arc[1])].filter((word) => above.includes(word));
    const label = sentence.labels[mark - 1];
    const heads = [...new Set([...likely, ...above])].filter((head) => head !== tree.heads[mark] && sentence.labels[head - 1] !== label);
    return heads.map((head) => [mark, head, label]);
  });
}
