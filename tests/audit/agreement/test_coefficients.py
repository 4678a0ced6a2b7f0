"""The figures of `agree`, against the krippendorff package and against counting."""

from dataclasses import replace
from itertools import combinations, permutations
from random import Random

import krippendorff
import numpy as np
import pytest
from sketches import UD, random_sentence, tree

import rehang
from rehang.audit.agreement.coefficients import figures
from rehang.treebank.arrays import Words
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank

LABELS = ["obj", "obl", "obl:arg", "conj"]


def annotation(random, texts, name):
    """Most of the texts, shuffled, with some words hung on the top word, relabelled or undone."""
    sentences = []
    for s in random.sample(texts, len(texts) * 3 // 4):
        top, undone = s.heads.index(0) + 1, random.choice([0, 0, 0.3])
        heads = [top if head and random.random() < 0.2 else head for head in s.heads]
        labels = [random.choice(LABELS) if random.random() < 0.2 else x for x in s.labels]
        sentences.append(
            s.with_tree(
                [-1 if random.random() < undone else head for head in heads],
                ["_" if random.random() < undone else label for label in labels],
            )
        )
    return Treebank(tuple(sentences), name=name)


@pytest.fixture(scope="module")
def annotators():
    random = Random(0)
    texts = [random_sentence(random, UD, random.randint(5, 12)) for _ in range(60)]
    texts = [
        replace(s, comments=(f"# sent_id = {n}",), labels=tuple(random.choices(LABELS, k=len(s))))
        for n, s in enumerate(texts)
    ]
    return [annotation(random, texts, name) for name in ("ann", "bo", "cy")]


def choices(treebanks, measure):
    """For each word, what each annotator chose, or None."""
    words = {}
    for row, treebank in enumerate(treebanks):
        for s in treebank:
            for word, (head, label) in enumerate(zip(s.heads, s.labels, strict=True), 1):
                head = None if head < 0 else f"{head - word}" if head else "root"
                label = None if label == "_" else label
                relation = label and label.partition(":")[0]
                values = {"uas": head, "label": relation, "las": head and label and head + relation}
                values["las_full"] = head and label and head + label
                words.setdefault((s.id, word), [None] * len(treebanks))[row] = values[measure]
    return words


def package_alpha(words):
    codes = {}
    data = [[codes.setdefault(v, len(codes)) if v else np.nan for v in row] for row in words]
    return krippendorff.alpha(np.array(data).T, level_of_measurement="nominal")


def counted(words):
    """For each choice, the share of the word's other annotators who made it too."""
    given = [[value for value in row if value] for row in words]
    shares = [(row.count(v) - 1) / (len(row) - 1) for row in given if len(row) > 1 for v in row]
    return 100 * np.mean(shares)


def test_overall_and_per_pair(annotators):
    summary = rehang.agree(*annotators, scheme=UD).summary
    groups = [annotators, *combinations(annotators, 2)]
    for treebanks, found in zip(groups, [summary, *summary["pairs"]], strict=True):
        for measure in ("uas", "las", "las_full", "label"):
            assert found[measure] == pytest.approx(counted(choices(treebanks, measure).values()))
        for measure, alpha in (("uas", "alpha_head"), ("label", "alpha_label")):
            assert found[alpha] == pytest.approx(
                package_alpha(choices(treebanks, measure).values())
            )
            assert found[f"{alpha}_interval"][0] < found[alpha] < found[f"{alpha}_interval"][1]


def test_a_word_is_in_a_construction_if_anyone_puts_it_there(annotators):
    summary = rehang.agree(*annotators, scheme=UD).summary
    labels, heads = choices(annotators, "label"), choices(annotators, "uas")
    expected = counted(heads[word] for word in heads if "obj" in labels[word])
    found = summary["constructions"]["relation:obj"]
    assert found["uas"] == pytest.approx(expected)
    chance = (100 - summary["uas"]) / (1 - summary["alpha_head"])
    assert found["alpha_head"] == pytest.approx(1 - (100 - expected) / chance)


def test_finished_sentences_have_figures_of_their_own(annotators):
    finished = [[s for s in one if -1 not in s.heads and "_" not in s.labels] for one in annotators]
    alone = rehang.agree(*finished, scheme=UD).summary
    among = rehang.agree(*annotators, scheme=UD).summary["finished"]
    assert alone["finished"] is None
    for key in ("sentences", "words", "las", "alpha_head"):
        assert among[key] == pytest.approx(alone[key])


def test_the_order_of_the_arguments_changes_nothing(annotators):
    first, *others = (rehang.agree(*order, scheme=UD).summary for order in permutations(annotators))
    assert first["patterns"]
    assert all(other == first for other in others)


def test_intervals_hold_the_truth_where_disagreement_clusters_in_sentences():
    random, held = np.random.default_rng(0), []
    text = Words([Sentence.of("x" * 12)] * 60, UD)
    everything = {"all": np.ones(len(text), bool)}
    for _ in range(300):
        # Each annotator keeps a word's category or draws anew, so alpha is the mean of kept².
        kept = random.choice([0.6, 1.0], 60)[text.sentence]
        true, *drawn = random.choice(3, (3, len(text)), p=[0.6, 0.3, 0.1])
        values = np.where(random.random((2, len(text))) < kept, true, drawn)
        found = figures({"label": values}, values >= 0, text, everything)["all"]
        low, high = found["alpha_label_interval"]
        held.append(low <= (0.6**2 + 1) / 2 <= high)
    assert 0.92 <= np.mean(held) <= 0.98


def test_no_variation_and_no_labels_are_no_data():
    word = tree("go/VERB/0/root")
    summary = rehang.agree([word], [word], scheme=UD).summary
    assert (summary["uas"], summary["alpha_head"]) == (100, None)
    assert summary["uas_interval"][0] < 50
    bare = Sentence.of("ab", heads=[0, 1])
    summary = rehang.agree([bare], [bare]).summary
    assert (summary["alpha_head"], summary["las"], summary["alpha_label"]) == (1, None, None)
