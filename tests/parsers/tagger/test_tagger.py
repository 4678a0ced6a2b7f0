from itertools import product

import numpy as np
import pytest
from inflected import STYLES, inflected

from rehang.parsers.tagger import crf
from rehang.parsers.tagger.features import describe
from rehang.parsers.tagger.lemmas import Lemmatiser
from rehang.parsers.tagger.lexicon import Lexicon
from rehang.parsers.tagger.model import Tagger
from rehang.transforms.tags.quality import tag_quality


def tagged(train, test):
    return Tagger.train(train, train.scheme, 1, {}).readings([s.forms for s in test], {})


@pytest.mark.parametrize("style", STYLES)
def test_resolves_ambiguous_endings_of_new_words(style):
    test = inflected(50, 1, style)
    readings = tagged(inflected(300, 0, style), test)
    assert tag_quality(test, readings, test.scheme)["whole"].mean() > 0.99
    assert [tuple(word[0].lemma for word in words) for words in readings] == [
        s.lemmas for s in test
    ]


def test_weights_are_sorted_and_add_up_to_one():
    words = [word for words in tagged(inflected(5), inflected(30, 1)) for word in words]
    assert max(map(len, words)) > 2
    for word in words:
        weights = [reading.weight for reading in word]
        assert weights == sorted(weights, reverse=True) and sum(weights) == pytest.approx(1)


def test_posteriors_match_the_sum_over_all_tag_sequences():
    train = inflected(4)
    tagger = Tagger.train(train, train.scheme, 1, {})
    lattice = tagger.lexicon.lattice([inflected(1, 1)[0].forms[:4]], {})
    text = describe(lattice, tagger.lexicon, tagger.model.parts, train.scheme)
    work, found = crf._work(tagger.model, text), np.zeros((4, 20), np.float32)
    crf._run(tagger.model, text, np.arange(1), np.zeros(0, np.int32), found, work)
    expected = np.zeros_like(found, float)
    assert text.sizes[lattice.rows].min() > 1
    for path in product(*map(range, text.sizes[lattice.rows])):
        pairs = work.transitions[range(1, 4), path[:-1], path[1:]]
        expected[range(4), path] += work.emissions[range(4), path].prod() * pairs.prod()
    assert found == pytest.approx(expected / expected[0].sum(), abs=1e-6)


def test_a_training_word_is_guessed_as_if_it_had_been_left_out():
    train = list(inflected(40))
    whole, last = Lexicon.of(train), train[-1]
    own = [whole.tag_ids[tag] for tag in zip(last.upos, last.xpos, last.feats, strict=True)]
    discounted = whole.lattice([last.forms], {}, own)
    for word, form in enumerate(last.forms):
        entry = (form, last.lemmas[word], own[word])
        entries = [(*e[:3], e[3] - (e[:3] == entry)) for e in whole.entries]
        fresh = Lexicon(whole.tags, [e for e in entries if e[3]]).lattice([(form,)], {}).candidates
        row = discounted.rows[word]
        assert discounted.candidates.priors[row] == pytest.approx(fresh.priors[0], abs=1e-6)


@pytest.mark.parametrize(
    ("form", "tag", "lemma"),
    [
        ("went", 0, "go"),
        ("bent", 0, "bent"),
        ("carried", 0, "carry"),
        ("unkinder", 1, "kind"),
        ("Brna", 2, "Brno"),
        ("anything", 3, "_"),
        ("anything", 4, "anything"),
    ],
)
def test_lemmas_are_known_or_made_by_analogy(form, tag, lemma):
    seen = [
        ("went", "go", 0, 9),
        ("went", "wend", 0, 1),
        ("tried", "try", 0, 1),
        ("unfairer", "fair", 1, 1),
        ("Kladna", "Kladno", 2, 1),
        ("word", "_", 3, 1),
    ]
    assert Lemmatiser(seen).lemma(form, tag) == lemma


def test_accuracy_on_czech(real):
    dev = real("cs-fictree-prague", "dev")
    readings = tagged(real("cs-fictree-prague", "train"), dev)
    assert tag_quality(dev, readings, dev.scheme)["whole"].mean() > 0.925
