from collections import defaultdict
from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import head_lists, tree

from rehang.audit.corpus import CodedCorpus
from rehang.audit.detectors.nuclei import find_pairs, find_variation, label_name
from rehang.audit.evaluation.precision import paper_tables
from rehang.audit.evaluation.truth import align
from rehang.treebank.errors import RehangError
from rehang.treebank.scheme import load_scheme
from rehang.treebank.sentence import Sentence
from rehang.treebank.treebank import Treebank


def treebank_of(*texts):
    return Treebank(tuple(map(tree, texts)), load_scheme("ud"))


def varying(treebank, unit="form", nils="strict"):
    corpus = CodedCorpus.of(treebank)
    found = find_variation(find_pairs(corpus, unit), nils)
    places = corpus.sentence[found.left], corpus.word_id(found.left), corpus.word_id(found.right)
    return set(zip(*places, (label_name(corpus, label) for label in found.label), strict=True))


def by_definition(sentences, nils):
    nuclei = defaultdict(list)
    for index, s in enumerate(sentences):
        words = (None, *s.forms, None)
        for a, b in combinations(range(1, len(s) + 1), 2):
            label = f"{s.labels[a - 1]}-R" if s.heads[a - 1] == b else "NIL"
            label = f"{s.labels[b - 1]}-L" if s.heads[b - 1] == a else label
            nuclei[words[a - 1 : a + 2], words[b - 1 : b + 2]].append(
                (words[a:b], (index, a, b, label))
            )
    for places in nuclei.values():
        spans = {span for span, place in places if place[3] != "NIL"}
        counted = [place for span, place in places if nils == "plain" or span in spans]
        if len({place[3] for place in counted}) > 1:
            yield from counted


@st.composite
def sentences(draw):
    heads = draw(head_lists(7))
    forms, labels = (
        draw(st.text(abc, min_size=len(heads), max_size=len(heads))) for abc in ("ab", "xy")
    )
    return Sentence.of(forms, heads=heads, labels=labels)


@given(st.lists(sentences(), min_size=1, max_size=8), st.sampled_from(["strict", "plain"]))
def test_nuclei_follow_the_definition(drawn, nils):
    assert varying(Treebank(tuple(drawn)), nils=nils) == set(by_definition(drawn, nils))


def test_a_strict_nil_needs_the_same_words_between():
    treebank = treebank_of(
        "a/0/root b/1/obj c/2/det d/2/det e/1/obl",
        "a/0/root b/1/obj c/2/det C/2/det d/2/det e/2/obl",
    )
    assert (1, 1, 6, "NIL") in varying(treebank, nils="plain")
    assert (1, 1, 6, "NIL") not in varying(treebank)


def test_lemmas_join_forms():
    one, other = treebank_of("saw/0/root it/1/obj", "sees/0/root it/1/obl")
    treebank = Treebank(tuple(replace(s, lemmas=("see", "it")) for s in (one, other)))
    assert not varying(treebank)
    assert varying(treebank, "lemma") == {(0, 1, 2, "obj-L"), (1, 1, 2, "obl-L")}


def test_the_tables_count_as_the_paper_does():
    right, wrong = "go/0/root home/1/obl", "go/0/root home/1/obj"
    old = treebank_of(right, right, wrong, wrong, right)
    new = treebank_of(right, right + ":npmod", right, wrong, right)
    corpus = CodedCorpus.of(old)
    pairs = find_pairs(corpus)
    tables = paper_tables(pairs, find_variation(pairs), align(old, corpus, new))
    rows = tables["table1"].set_index("model")[["fit", "changes", "changed", "overall"]]
    assert list(rows.loc["3"]) == list(rows.loc["majority"]) == [60, 2, 50, 80]
    assert list(rows.loc["no change"].fillna(-1)) == [100, 0, -1, 80]
    assert [len(tables[f"table{n}"]) for n in (1, 2, 3, 4)] == [10, 4, 4, 4]


def test_the_truth_may_be_reordered_and_retokenized():
    def named(name, text):
        return replace(tree(text), comments=(f"# sent_id = {name}",))

    old = Treebank((
        named("a", "I/2/s go/0/r to/4/c it/2/o"), tree("so/2/x on/0/r"), named("gone", "no/0/r"),
    ))  # fmt: skip
    new = Treebank((
        tree("new/0/r"), named("b", "so/2/y on/0/r"),
        named("a", "Oh/3/d I/3/s go/0/r to/3/c it/3/o"),
    ))  # fmt: skip
    truth = align(old, CodedCorpus.of(old), new)
    assert list(truth.known) == [1, 1, 1, 1, 1, 1, 0]
    assert list(truth.changed) == [0, 0, 1, 0, 1, 0, 0]
    with pytest.raises(RehangError, match="has no sentence of"):
        align(old, CodedCorpus.of(old), new[:1])
