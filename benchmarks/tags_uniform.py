"""Why weights of 1/n do as they do: the sets of tags, the weights, and the normalisation.

    REHANG_DATA=FOLDER python benchmarks/tags_uniform.py [--quick] [--part test] [TREEBANK]

Prints UAS for `counts`, and for a bare model of reduced-tag pairs under three normalisations.
The two oracle dictionaries are made from the gold tags of the scored text too, and no product
code could have them. They stand in for a real analyser, which knows nearly every word.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, permutations

import numpy as np
from measuring import print_table
from tags import arguments, read_part, uas

from rehang.parsers.counts import CountsParser
from rehang.parsers.counts.eisner import best_tree
from rehang.parsers.counts.encoding import function_words
from rehang.parsers.tagger import lexicon
from rehang.parsers.tagset import Word
from rehang.transforms.tags import views
from rehang.transforms.tags.quality import tag_quality
from rehang.transforms.tags.source import tag_source
from rehang.treebank.sentence import Reading, Sentence
from rehang.treebank.treebank import Treebank

NORMALISATIONS = ("per pair", "per pair, no 1/n in parsing", "over all arcs")
POSITIONS = 6
Views = tuple[Sequence[Sentence], Sequence[Sentence]]


def tag_pair_scores(train: Treebank, test: Treebank) -> Iterator[float]:
    """Arcs between two reduced tags, by direction and by adjacent, near or far."""
    ids = defaultdict(lambda: len(ids), {"": 0})
    number = cache(lambda tag: ids[train.scheme.reduced_tag(Reading("_", *tag))])

    def flat(s: Sentence) -> tuple[np.ndarray, ...]:
        """Node, tag and weight of each reading, and the position of each pair of readings."""
        words = enumerate(s.readings or views.column_readings(s), 1)
        rows = [(0, 0, 1.0), *((n, number(r[1:4]), r.weight) for n, word in words for r in word)]
        nodes, tags, weights = map(np.array, zip(*rows, strict=True))
        offsets = nodes - nodes[:, None]
        return nodes, tags, weights, (offsets > 0) * 3 + (abs(offsets) > 1) + (abs(offsets) > 4)

    known, new = list(map(flat, train)), list(map(flat, test))
    arcs, meetings = np.zeros((2, POSITIONS, len(ids), len(ids)))
    for sentence, (nodes, tags, weights, positions) in zip(train, known, strict=True):
        cells, both = (positions, tags[:, None], tags), np.outer(weights, weights)
        np.add.at(meetings, cells, both * (nodes[:, None] != nodes))
        np.add.at(arcs, cells, both * (nodes[:, None] == np.array([-1, *sentence.heads])[nodes]))
    per_pair, over_all = (arcs + 0.01) / (meetings + 1), (arcs + 0.01) / arcs.sum()
    for table, weighted in ((per_pair, True), (per_pair, False), (over_all, True)):
        parsed = []
        for sentence, (nodes, tags, weights, positions) in zip(test, new, strict=True):
            owner = np.equal.outer(np.arange(len(sentence) + 1), nodes)
            owner = owner * (weights if weighted else 1.0)
            scores = np.log(owner @ table[positions, tags[:, None], tags] @ owner.T)
            heads = best_tree(scores.astype(np.float32), train.scheme.single_root)
            parsed.append(sentence.with_tree(heads, sentence.labels))
        yield uas(test, parsed)


def from_source(spec: str, train: Treebank, test: Treebank, shared: dict) -> Views:
    shown, tagging = tag_source(spec).fit(train, 1, shared)
    return shown, tagging.parse(test, list).parsed


def with_threshold(likely: float, train: Treebank, test: Treebank) -> Views:
    usual, lexicon.LIKELY = lexicon.LIKELY, likely
    try:
        return from_source("weighted", train, test, {})
    finally:
        lexicon.LIKELY = usual


def oracle(sentences: Sequence[Sentence]) -> dict[str, Counter[Reading]]:
    """Every reading that a form has anywhere in the sentences."""
    seen: dict[str, Counter[Reading]] = defaultdict(Counter)
    for sentence in sentences:
        for form, word in zip(sentence.forms, views.column_readings(sentence), strict=True):
            seen[form.lower()].update(word)
    return seen


def with_paradigms(seen: dict[str, Counter[Reading]]) -> dict[str, Counter[Reading]]:
    """Add the tags that, in five other forms with the same last letter, go with a form's own."""
    together: dict[object, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for form, readings in seen.items():
        for one, other in permutations(readings, 2):
            if one.lemma == other.lemma:
                together[form[-1], one[1:4]][other[1:4]] += 1
    fuller = {form: readings.copy() for form, readings in seen.items()}
    for form, readings in seen.items():
        for reading in readings:
            for tag, forms in together[form[-1], reading[1:4]].items():
                if forms >= 5:
                    fuller[form][Reading(reading.lemma, *tag)] += 0
    return fuller


def from_oracle(seen: dict[str, Counter[Reading]], train: Treebank, test: Treebank) -> Views:
    # Sorted, since the order of frequency would tell the scored text's own tags.
    words = {form: views.evenly(sorted(readings)) for form, readings in seen.items()}
    return tuple(
        [views.showing(s, tuple(words[form.lower()] for form in s.forms), True) for s in part]
        for part in (train, test)
    )


def reweighted(shown: Views, change) -> Views:
    once = cache(change)
    return tuple(
        [views.showing(s, tuple(map(once, s.readings)), True) for s in part] for part in shown
    )


def settling(forms: Sequence[str], shown: Views) -> Views:
    """These forms keep only their commonest tag."""
    settled = set(forms)

    def settle(s: Sentence) -> Sentence:
        pairs = zip(s.forms, s.readings, strict=True)
        words = (views.best(word) if form.lower() in settled else word for form, word in pairs)
        return views.showing(s, tuple(words), True)

    return tuple(list(map(settle, part)) for part in shown)


def by_rank(word: Word) -> Word:
    """A word's commonest tag gets half of the weight, its second a quarter, and so on."""
    total = 1 - 0.5 ** len(word)
    return tuple(r._replace(weight=0.5**rank / total) for rank, r in enumerate(word, 1))


def conditions(train: Treebank, test: Treebank) -> Iterator[tuple[str, Views]]:
    shared: dict = {}
    gold, tagger, posterior, uniform = (
        from_source(spec, train, test, shared)
        for spec in ("gold", "tagger", "posterior", "weighted")
    )
    yield "gold", gold
    yield "tagger", tagger
    yield "posterior", posterior
    yield "1/n, guessed sets (`weighted`)", uniform
    yield "1/n, smaller guessed sets", with_threshold(0.5, train, test)
    yield "1/n, larger guessed sets", with_threshold(0.005, train, test)
    yield "1/n in training, gold in parsing", (uniform[0], gold[1])
    yield "gold in training, 1/n in parsing", (gold[0], uniform[1])
    yield "1/n, but one tag for the 100 commonest forms", settling(function_words(train), uniform)
    yield "guessed sets, weighted by rank", reweighted(uniform, by_rank)
    yield "1/n over the tagger's shortlist", reweighted(posterior, views.evenly)
    seen = oracle(list(chain(train, test)))
    yield "1/n, oracle: attested tags", from_oracle(seen, train, test)
    yield "1/n, oracle: full paradigms", from_oracle(with_paradigms(seen), train, test)


def main() -> None:
    given = arguments(__doc__, "dev").parse_args()
    train, test = read_part(given, "train"), read_part(given, given.part)
    rows = []
    for name, (known, new) in conditions(train, test):
        shown = train.with_sentences(known)
        offered = [s.readings or views.column_readings(s) for s in new]
        quality = tag_quality(test, offered, test.scheme)
        counts = uas(test, CountsParser().train(shown, 1).parse([s.blind() for s in new]))
        with_trees = (s.with_tree(g.heads, g.labels) for s, g in zip(new, test, strict=True))
        pairs = tag_pair_scores(shown, test.with_sentences(with_trees))
        rows.append([name, quality["count"].mean(), 100 * quality["among"].mean(), counts, *pairs])
    head = ("Tags", "Tags a word", "Right tag offered", "counts")
    print_table((*head, *(f"Tag pairs, {name}" for name in NORMALISATIONS)), rows)


if __name__ == "__main__":
    main()
