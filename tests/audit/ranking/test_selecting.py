"""Whatever fixes are ranked, and in whatever order, the rows that come of them can be applied."""

from itertools import chain, combinations, product
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reviewing import ud_treebank
from support import head_lists

from rehang.audit.corpus import NONE, CodedCorpus
from rehang.audit.evidence import Evidence, PackedSentences
from rehang.audit.learning.answers import Answer, with_arcs
from rehang.audit.learning.examples import Examples
from rehang.audit.learning.fixes import Fixes
from rehang.audit.learning.moves import Move, heads_after, move_of
from rehang.audit.ranking.selecting import Selector
from rehang.audit.review.conventions import Conventions
from rehang.treebank.sentence import Sentence, is_tree
from rehang.treebank.treebank import Treebank


def evidence_of(treebank):
    packed = PackedSentences.of(treebank.sentences)
    conventions = Conventions.of(treebank.scheme, treebank.sentences)
    return Evidence({}, CodedCorpus.of(treebank), packed, [], [], conventions, {}, {})


def one_tree(heads):
    return Treebank((Sentence.of(["w"] * len(heads), heads=heads, labels=["x"] * len(heads)),))


def selected(evidence, random, answers=()):
    """From every arc within a sentence, with a random label, in random order."""
    corpus = evidence.corpus
    closed = {corpus.starts[a.sentence] + arc.word - 1 for a in answers for arc in a.arcs}
    arcs = [
        (word, head, random.choice([corpus.label[word], random.choice(corpus.label[:-1])]))
        for start, end in zip(corpus.starts, corpus.starts[1:], strict=False)
        for word, head in product(range(start, end), (NONE, *range(start, end)))
        if word != head and word not in closed
    ]
    random.shuffle(arcs)
    word, head, label = np.array(arcs).T
    fixes = Fixes(word, head, label, move_of(corpus, word, head), np.full(len(word), NONE))
    return list(Selector(evidence).select(fixes, answers, Examples.of(evidence, answers)))


@settings(max_examples=300)
@given(head_lists(7), st.integers(0, 10**6))
def test_any_choice_of_rows_leaves_a_tree(heads, seed):
    treebank = one_tree(heads)
    rows = [row.arcs for row in selected(evidence_of(treebank), Random(seed))]
    words = [arc.word for arc in chain(*rows)]
    assert rows
    assert len(words) == len(set(words))
    for size in range(len(rows) + 1):
        for choice in combinations(rows, size):
            assert is_tree(with_arcs(treebank[0], chain(*choice)).heads)


@pytest.mark.parametrize("seed", range(5))
def test_no_row_breaks_a_rule_alone_or_with_the_answers_or_with_all_rows(seed):
    evidence = evidence_of(treebank := ud_treebank())
    firsts = {row.sentence: row.arcs for row in selected(evidence, Random(seed))[::-1]}
    answers = [Answer(index, arcs[0].word, arcs) for index, arcs in firsts.items()]
    rows = selected(evidence, Random(seed + 10), answers)
    assert any(len(row.arcs) > 1 for row in rows)
    for index, sentence in enumerate(treebank):
        checked = evidence.conventions.structure.tree(sentence)
        own = [row.arcs for row in rows if row.sentence == index]
        for arcs in (*own, tuple(chain(*own))):
            assert checked.added_by(arcs) == checked.added_by(firsts[index] + arcs) == []


@given(head_lists(4))
def test_a_move_finds_each_head_that_it_stands_for(heads):
    evidence, words = evidence_of(one_tree(heads)), range(len(heads))
    word, head = np.array([a for a in product(words, (NONE, *words)) if a[0] != a[1]]).T
    move = move_of(evidence.corpus, word, head)
    at, found = heads_after(evidence.shape, word, move)
    assert set(at[found == head[at]]) == set(np.flatnonzero(move != Move.OTHER))
