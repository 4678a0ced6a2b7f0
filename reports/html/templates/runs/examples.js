// The gold and the parses of one split, unpacked. Words are indexed through all its sentences.

function fromGaps(gaps) {
  let word = 0;
  return gaps.map((gap) => (word += gap));
}

class Examples {
  constructor(packed) {
    this.packed = packed;
    this.gold = { heads: packed.heads, labels: packed.labels };
    this.forms = packed.forms.map((line) => line.split("\t"));
    this.sentenceOf = this.forms.flatMap((forms, sentence) => forms.map(() => sentence));
    this.starts = fromGaps([0, ...this.forms.map((forms) => forms.length)]);
    this.scored = new Set(this.members(0));
    this.parses = [];
  }

  members(construction) {
    return fromGaps(this.packed.members[construction]);
  }

  parse(system) {
    if (!this.parses[system]) {
      const { words, heads, labels } = this.packed.parses[system];
      const parse = { heads: [...this.gold.heads], labels: [...this.gold.labels] };
      fromGaps(words).forEach((word, index) => {
        parse.heads[word] = heads[index];
        parse.labels[word] = labels[index];
      });
      this.parses[system] = parse;
    }
    return this.parses[system];
  }

  relation(tree, word) {
    return this.packed.compared.las[tree.labels[word]];
  }

  isRight(system, word, metric) {
    const [parse, compared] = [this.parse(system), this.packed.compared[metric]];
    if (parse.heads[word] !== this.gold.heads[word]) return false;
    return !compared || compared[parse.labels[word]] === compared[this.gold.labels[word]];
  }

  // "right" or "wrong"; or, where the reference has it the other way, "mended" or "broken".
  outcome(word, system, reference, metric) {
    const now = this.isRight(system, word, metric);
    if (reference === undefined || now === this.isRight(reference, word, metric)) {
      return now ? "right" : "wrong";
    }
    return now ? "mended" : "broken";
  }

  // For each sentence that holds some of the words, their numbers in it. Short sentences first.
  bySentence(words) {
    const found = new Map();
    for (const word of words) {
      const sentence = this.sentenceOf[word];
      if (!found.has(sentence)) found.set(sentence, []);
      found.get(sentence).push(word - this.starts[sentence] + 1);
    }
    const awkwardness = (sentence) => Math.abs(this.forms[sentence].length - 9);
    return [...found].sort(([a], [b]) => awkwardness(a) - awkwardness(b));
  }

  tree(name, source, sentence, markOf) {
    const words = this.forms[sentence].map((_, index) => this.starts[sentence] + index);
    return {
      name,
      heads: words.map((word) => source.heads[word]),
      labels: words.map((word) => this.packed.labelTexts[source.labels[word]]),
      marks: words.map((word, index) => (this.scored.has(word) ? markOf(word, index + 1) : "")),
    };
  }
}
