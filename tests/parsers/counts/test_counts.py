import subprocess
import sys
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from inflected import STYLES, inflected

from rehang.parsers.check import check_parser
from rehang.parsers.counts import CountsParser, frequencies
from rehang.parsers.counts.eisner import best_tree
from rehang.parsers.counts.encoding import encode
from rehang.treebank.errors import RehangError
from rehang.treebank.sentence import Reading, Sentence, is_tree
from rehang.treebank.treebank import Treebank


def is_projective(heads):
    spans = [sorted(arc) for arc in enumerate(heads, 1)]
    return not any(a < c < b < d for a, b in spans for c, d in spans)


def share_right(gold, parsed, column):
    pairs = zip(gold, parsed, strict=True)
    return np.concatenate(
        [np.equal(getattr(a, column), getattr(b, column)) for a, b in pairs]
    ).mean()


@pytest.mark.parametrize("length", range(1, 7))
@pytest.mark.parametrize("single_root", [False, True])
def test_decoder_matches_brute_force(length, single_root):
    trees = np.array(
        [
            heads
            for heads in product(range(length + 1), repeat=length)
            if is_tree(heads) and is_projective(heads) and (not single_root or heads.count(0) == 1)
        ]
    )
    for seed in range(30):
        scores = np.random.default_rng(seed).normal(size=(length + 1,) * 2).astype(np.float32)
        best = scores[trees, np.arange(1, length + 1)].sum(axis=1).argmax()
        assert best_tree(scores, single_root) == trees[best].tolist()


@pytest.mark.parametrize("style", STYLES)
def test_learns_heads_labels_and_the_root_convention(style):
    test = inflected(30, 1, style)
    parsed = CountsParser().train(inflected(100, 0, style), 1).parse([s.blind() for s in test])
    assert share_right(test, parsed, "heads") == share_right(test, parsed, "labels") == 1


def test_keeps_to_the_protocol():
    assert check_parser(CountsParser(), inflected(40)) == []


def test_parses_500_words_with_one_root():
    model = CountsParser().train(inflected(3, style="ud"), 1)
    words = [row for s in inflected(99, 1, "ud") for row in zip(s.forms, s.upos, strict=True)][:500]
    forms, upos = zip(*words, strict=True)
    [parsed] = model.parse([Sentence.of(forms, upos=upos)])
    assert len(parsed) == 500 and is_tree(parsed.heads)
    assert parsed.heads.count(0) == parsed.labels.count("root") == 1
    assert model.parse([]) == []


def pair(*first_word):
    readings = (
        tuple(Reading("_", t, "_", "_", w) for t, w in first_word),
        (Reading("_", "N", "_", "_"),),
    )
    sentence = Sentence.of("ab", upos=[first_word[0][0], "N"], heads=[2, 0], labels="xy")
    return replace(sentence, readings=readings)


def test_a_tag_counts_with_its_weight():
    def counts(sentences):
        table = CountsParser().train(Treebank(tuple(sentences)), 1).table
        return {key: tuple(row) for key, row in zip(*table, strict=True) if key}

    weighted = counts([pair(("A", 0.75), ("B", 0.25))] * 4)
    assert weighted == counts([pair(("A", 1))] * 3 + [pair(("B", 1))])


def test_an_arc_scores_the_weighted_sum_of_its_frequencies():
    other = pair(("B", 1)).with_tree([0, 1], "yx")
    model = CountsParser().train(Treebank((pair(("A", 1)), other) * 5), 1)

    def frequency(*word):
        nodes = encode([pair(*word)], model.scheme, model.function_words)
        return np.exp(frequencies.arc_scores(model.table, nodes, 0)[2, 1])

    a, b = frequency(("A", 1)), frequency(("B", 1))
    assert a > 5 * b
    assert frequency(("A", 0.3), ("B", 0.7)) == pytest.approx(0.3 * a + 0.7 * b, rel=1e-5)


def test_a_table_that_fills_up_grows(monkeypatch):
    train = inflected(20)
    roomy = CountsParser().train(train, 1).table
    monkeypatch.setattr(frequencies, "MAX_FIRST_SIZE", 1)
    grown = CountsParser().train(train, 1).table
    assert sorted(grown.keys[grown.keys != 0]) == sorted(roomy.keys[roomy.keys != 0])
    assert grown.counts.sum() == roomy.counts.sum()


@pytest.mark.parametrize("sentences", [(), (Sentence.of("ab"),)])
def test_refuses_to_train_without_trees(sentences):
    with pytest.raises(RehangError, match="each with its tree"):
        CountsParser().train(Treebank(sentences), 1)


def test_settings_and_tag_sources_import_no_numba():
    imports = "rehang.parsers.counts, rehang.transforms.tags.source, sys"
    subprocess.run(
        [sys.executable, "-c", f"import {imports}; assert 'numba' not in sys.modules"], check=True
    )


def test_accuracy_on_czech(real):
    dev = real("cs-fictree-prague", "dev")
    model = CountsParser().train(real("cs-fictree-prague", "train"), 1)
    assert share_right(dev, model.parse([s.blind() for s in dev]), "heads") > 0.80
